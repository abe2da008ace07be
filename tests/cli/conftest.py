import shutil

import pytest
from click.testing import CliRunner

from pyannote_bicseg.cli import main


@pytest.fixture
def bicseg(workspace, tmp_path, monkeypatch):
    """Runs a command line in a copy of the workspace, and checks its exit status."""
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "work"))

    def run(line, status=0, input=None):
        result = CliRunner().invoke(main, line, input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
