"""The accuracy and cost of the default speaker methods, with the speaker count not given.

BICSEG_CORPORA=corpora BICSEG_READERS=data/test python benchmarks/diarization.py [PART...]

The parts are `varied`, `clean`, `readers` and `cost`. BICSEG_READERS is the folder of readers whom
`training.collect` keeps for tests.
"""

import common  # isort: skip  # first, so that BLAS starts with one thread

import sys
from typing import Any

import numpy as np
import variations
from common import hour_of_readers

from pyannote_bicseg import SpeakerChangeDetection, SpeakerClustering, SpeakerDiarization

DER, F = "diarization error rate", "boundary F-measure"
DER_PARTS = DER, "missed detection", "false alarm", "confusion"


def percent(figures: dict[str, float], *names: str) -> list[str]:
    return [f"{100 * figures[name]:.1f}" for name in names]


def waveform(channels: np.ndarray) -> dict[str, Any]:
    return {"waveform": np.atleast_2d(channels), "sample_rate": common.RATE}


def varied() -> None:
    """Real conversations, in forms that should not matter."""
    pipeline = SpeakerDiarization()
    forms = {
        form: {
            uri: (reference, pipeline(waveform(channels)))
            for uri, channels, reference in variations.in_form(form)
        }
        for form in variations.FORMS
    }
    errors = {form: variations.error(pairs) for form, pairs in forms.items()}
    common.print_table(["form", "DER"], errors.items())

    figures = variations.steadiness([forms[form] for form in variations.ALIKE])
    figures |= {
        f"{f} adds": errors[f] - errors["clean"] for f in forms if f not in variations.ALIKE
    }
    originals = variations.conversations().values()
    alone = [samples for pair in originals for samples in variations.monologues(*pair)]
    whole = np.mean([len(pipeline(waveform(samples)).labels()) == 1 for samples in alone])
    common.print_table([*figures, "whole monologues"], [[*figures.values(), f"{whole:.0%}"]])


def clean() -> None:
    """Each corpus as it is, for each of the three pipelines."""
    corpora = "conversations", "hard", "spliced", "studio"
    turns = {corpus: common.scored(corpus, SpeakerDiarization(), collar=0.5) for corpus in corpora}
    folders = turns["conversations"].groups("folder") | {"hard": turns["hard"].total}
    rows = ([name, *percent(figures, *DER_PARTS)] for name, figures in folders.items())
    common.print_table(["folder", "DER", "missed", "false", "confused"], rows)

    def row(corpus: str) -> list[str]:
        changes = common.scored(corpus, SpeakerChangeDetection()).total
        clusters = common.scored(corpus, SpeakerClustering()).files.values()
        k = np.mean([file["K-measure"] for file in clusters])
        return [corpus, *percent(changes, F), f"{k:.3f}"]

    common.print_table(["corpus", "change F", "mean K, reference segments"], map(row, corpora))


def readers() -> None:
    counts = [len(SpeakerDiarization()(hour_of_readers(seed)).labels()) for seed in range(5)]
    common.print_table(["speakers in five hours of ten readers"], [[counts]])


def cost() -> None:
    talk, hour = common.decoded(*common.recordings("conversations/sarawak")), hour_of_readers(5)
    for file in talk, hour:
        file["segments"] = SpeakerChangeDetection()(file)
    rows = (
        [kind.__name__, *common.cost_in_ffts(kind(), talk), *common.cost_in_ffts(kind(), hour)]
        for kind in (SpeakerDiarization, SpeakerChangeDetection, SpeakerClustering)
    )
    speed = "times real time"
    common.print_table(["pipeline", "FFTs, 10 minutes", speed, "FFTs, an hour", speed], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (varied, clean, readers, cost)}
    for name in sys.argv[1:] or parts:
        parts[name]()
