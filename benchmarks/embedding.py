"""The accuracy and cost of diarization with a large speaker model, with the count not given.

BICSEG_CORPORA=corpora BICSEG_READERS=data/test python benchmarks/embedding.py EMBEDDING [PART...]

EMBEDDING is `campplus` or an ONNX file. A folder from `training.collect` means the teacher, with
PYTHONPATH=. and the extra `training`. The parts are `cost` and `varied`.
"""

import common  # isort: skip

import sys
from pathlib import Path

import numpy as np
import variations
from common import hour_of_readers
from diarization import waveform

from pyannote_bicseg import SpeakerDiarization


def cost(pipeline: SpeakerDiarization) -> None:
    files = {
        "10 minutes of sarawak": common.decoded(*common.recordings("conversations/sarawak")),
        "an hour of ten readers": hour_of_readers(5),
    }
    rows = ([name, *common.cost_in_ffts(pipeline, file, repeats=2)] for name, file in files.items())
    common.print_table(["recording", "FFTs", "times real time"], rows)


def varied(pipeline: SpeakerDiarization) -> None:
    forms = [
        {uri: (truth, pipeline(waveform(heard))) for uri, heard, truth in variations.in_form(form)}
        for form in variations.ALIKE
    ]
    figures, originals = variations.steadiness(forms), variations.conversations().values()
    alone = [samples for pair in originals for samples in variations.monologues(*pair)]
    whole = np.mean([len(pipeline(waveform(samples)).labels()) == 1 for samples in alone])
    common.print_table([*figures, "whole monologues"], [[*figures.values(), f"{whole:.0%}"]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cost, varied)}
    if Path(embedding := sys.argv[1]).is_dir():
        from training.speakers.teacher import Teacher

        embedding = Teacher(Path(embedding))
    for name in sys.argv[2:] or parts:
        parts[name](SpeakerDiarization(embedding=embedding))
