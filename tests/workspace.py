"""A folder of labelled recordings cut from the demo, under the names that the docs use."""

import shutil
from importlib.resources import files
from pathlib import Path

import pytest
import soundfile
from pyannote.core import Annotation, Segment

from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import read_labels, write_labels

DEMO = files("pyannote_bicseg") / "demo"
RATE = 16_000
PIPELINES = "diarization", "changes", "clustering", "phones"

DATABASE = """
Databases:
  Talks: corpus/{uri}.flac
Protocols:
  Talks:
    SpeakerDiarization:
      All:
        development: &all
          uri: corpus.lst
          annotation: corpus/{uri}.rttm
          annotated: corpus.uem
        test: *all
"""


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """A talk and a sentence, a corpus of each, two systems' output and a database.yml."""
    folder = tmp_path_factory.mktemp("workspace")
    samples = open_recording(DEMO / "demo.ogg").samples(RATE)
    (turns,) = read_labels(DEMO / "demo.rttm").values()
    (phones,) = read_labels(DEMO / "phones.TextGrid", task="phones").values()

    def excerpt(name, start, end, gain=1.0):
        path = folder / f"{name}.flac"
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, gain * samples[int(start * RATE) : int(end * RATE)], RATE)

    def labels(name, start, end, late=0.0):
        moved = Annotation(name.rpartition("/")[2])
        for turn, _, speaker in turns.annotation.crop(Segment(start, end)).itertracks(True):
            moved[Segment(turn.start - start + late, turn.end - start)] = speaker
        (folder / name).parent.mkdir(exist_ok=True)
        write_labels(moved, folder / f"{name}.rttm")

    excerpt("talk", 0, 29)
    labels("talk", 0, 29)
    shutil.copy(
        Path(__file__).parent / "transcripts/whisper-tiny/whisper.json", folder / "talk.json"
    )
    talks = {"first": (0, 19), "second": (3.7, 23), "third": (9, 28.7)}
    for name, span in talks.items():
        excerpt(f"corpus/{name}", *span)
        for system, late in ("corpus", 0), ("reference", 0), ("ours", 0.1), ("theirs", 0.9):
            labels(f"{system}/{name}", *span, late)
    (folder / "corpus.lst").write_text("\n".join(talks))
    rows = (f"{name} 1 0 {end - start:.1f}\n" for name, (start, end) in talks.items())
    (folder / "corpus.uem").write_text("".join(rows))
    (folder / "database.yml").write_text(DATABASE)

    for n, name in enumerate(["sentence", *(f"sentences/{n}" for n in range(12))]):
        excerpt(name, 0, phones.uem.extent().end, gain=1 - n / 20)
        (folder / f"{name}.TextGrid").write_bytes((DEMO / "phones.TextGrid").read_bytes())
    return folder
