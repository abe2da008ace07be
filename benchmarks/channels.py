"""The error on calls with one party a channel, by default and with `per_channel`.

BICSEG_CORPORA=corpora python benchmarks/channels.py

The calls are those of `stereo`, and the talks of `spokenwoz` and `sarawak` with each speaker's
turns copied to a channel of their own. Where those overlap, both channels hold both voices, so
overlap is left out of their score.
"""

import common  # isort: skip

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import CondensedErrorRate

RATE = common.RATE
FOLDERS = "stereo", "conversations/spokenwoz", "conversations/sarawak"


def calls(folder: str) -> Iterator[tuple[Floats, Annotation]]:
    """The (channel, time) samples of each call, and its reference."""
    for file in labelled_files(common.corpora() / folder):
        channels, reference = (
            np.hstack([*open_recording(file).channel_blocks(RATE)]),
            file["annotation"],
        )
        if folder != "stereo":
            own = np.zeros((len(reference.labels()), channels.shape[1]), bool)
            for turn, _, speaker in reference.itertracks(yield_label=True):
                row = reference.labels().index(speaker)
                own[row, round(turn.start * RATE) : round(turn.end * RATE)] = True
            channels = channels[0] * own
        yield channels, reference


def with_bleed(channels: Floats, rng: Generator) -> Floats:
    """Each channel also hears the other, 12 to 25 dB down and 1 to 5 ms late."""
    gains, delays = 10 ** (-rng.uniform(12, 25, 2) / 20), rng.integers(RATE // 1000, RATE // 200, 2)
    late = [np.pad(row, (delay, 0))[:-delay] for row, delay in zip(channels, delays, strict=True)]
    return channels + (gains[:, None] * late)[::-1].astype(np.float32)


def errors(form: Callable[[Floats, Generator], Floats], **options: bool) -> list[str]:
    """The DER of each folder, then of all, and how many calls get two speakers."""
    pipeline, rng, metrics, counts = SpeakerDiarization(), np.random.default_rng(0), [], []
    for folder in FOLDERS:
        metrics.append(CondensedErrorRate(collar=0.5, skip_overlap=folder != "stereo"))
        for channels, reference in calls(folder):
            turns = pipeline({"waveform": form(channels, rng), "sample_rate": RATE}, **options)
            metrics[-1](reference, turns, uem=Timeline([Segment(0, channels.shape[1] / RATE)]))
            counts.append(len(turns.labels()))
    rates = [abs(metric) for metric in metrics]
    rates.append(np.average(rates, weights=[metric["total"] for metric in metrics]))
    return [*(f"{100 * rate:.1f}" for rate in rates), f"{counts.count(2)} of {len(counts)}"]


RUNS = {
    "mixed down": (lambda channels, _: channels.sum(axis=0), {}),
    "default": (lambda channels, _: channels, {}),
    "per channel": (lambda channels, _: channels, {"per_channel": True}),
    "with bleed, default": (with_bleed, {}),
    "with bleed, per channel": (with_bleed, {"per_channel": True}),
}

if __name__ == "__main__":
    rows = ([name, *errors(form, **options)] for name, (form, options) in RUNS.items())
    common.print_table(["calls", *FOLDERS, "DER of all", "two speakers"], rows)
