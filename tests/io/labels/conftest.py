import pytest
from turns import rows

from pyannote_bicseg.io.labels import read_labels


@pytest.fixture
def load(tmp_path):
    """Save text or bytes as a file called talk, and read its recordings."""

    def load(suffix, content, **options):
        path = tmp_path / f"talk{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labels(path, **options)

    return load


@pytest.fixture
def read(load):
    """The same, for the rows of its one recording."""

    def read(suffix, content, **options):
        (labels,) = load(suffix, content, **options).values()
        return rows(labels.annotation)

    return read
