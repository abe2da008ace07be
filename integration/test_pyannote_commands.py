import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from pyannote.audio.__main__ import app
from pyannote.metrics.diarization import DiarizationErrorRate
from typer.testing import CliRunner

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.evaluation.protocols import protocol_files

PROTOCOL = "Talks.SpeakerDiarization.All"


@pytest.fixture
def pyannote_audio(workspace, tmp_path, monkeypatch):
    """Runs the `pyannote-audio` command in a folder with our config and an empty `out`."""
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "work"))
    SpeakerDiarization().save_pretrained("bicseg")
    Path("out").mkdir()

    def run(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_apply(pyannote_audio):
    expected = SpeakerDiarization()("talk.flac")
    assert pyannote_audio("apply bicseg talk.flac") == expected.to_rttm() != ""
    Path("in").mkdir()
    shutil.copy("talk.flac", "in")
    pyannote_audio("apply bicseg/config.yaml in --into out")
    assert json.loads(Path("out/talk.json").read_text()) == expected.serialize()


@pytest.mark.parametrize(("config", "count"), [("bicseg", None), ("bicseg/config.yaml", 2)])
def test_benchmark(pyannote_audio, config, count):
    oracle = "--num-speakers oracle" if count else ""
    pyannote_audio(f"benchmark {config} {PROTOCOL} out --registry database.yml {oracle}")
    metric = DiarizationErrorRate()
    for file in protocol_files(PROTOCOL, "database.yml"):
        turns = SpeakerDiarization()(file, num_speakers=count)
        metric(file["annotation"], turns, uem=file["annotated"])
    (table,) = (path for path in Path("out").glob("*.csv") if "SpeakerCount" not in path.name)
    report = pd.read_csv(table, header=[0, 1], index_col=0)
    assert report.loc["TOTAL"].iloc[0] == pytest.approx(100 * abs(metric))


@pytest.mark.filterwarnings("ignore")
def test_optimize_writes_a_config_that_we_load(pyannote_audio):
    pyannote_audio(
        f"optimize bicseg/config.yaml {PROTOCOL} --registry database.yml --max-iterations 2"
    )
    (path,) = Path("bicseg").glob("config.*.yaml")
    best = yaml.safe_load(path.read_text())["params"]
    assert SpeakerDiarization.from_pretrained(path).default_parameters() == best
