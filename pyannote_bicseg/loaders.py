"""pyannote.database loaders, so that a `database.yml` can point at TIMIT, Praat or ELAN files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyannote.core import Annotation

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import read_labels
from pyannote_bicseg.io.labels.tiers import PHONE_TIERS, is_called


class LabelLoader:
    """Loads one recording's labels: a speaker from each tier, or else the phones or words.

    Example:
        annotation: corpus/{uri}.TextGrid  # in database.yml
    """

    def __init__(self, path: str | Path) -> None:
        try:
            (self._labels,) = read_labels(path, task="speakers").values()
            aligned = any(is_called(name, PHONE_TIERS) for name in self._labels.tiers or ())
        except LabelError:
            aligned = True
        if aligned:
            (self._labels,) = read_labels(path, task="phones").values()

    def __call__(self, file: Mapping[str, Any]) -> Annotation:
        annotation = self._labels.annotation.copy()
        annotation.uri = file["uri"]
        return annotation
