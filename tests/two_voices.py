"""The demo's two voices, to be laid out anew in time and over channels."""

import numpy as np
from workspace import DEMO, RATE

from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import read_labels

TALK = DEMO / "demo.ogg"
SAMPLES = open_recording(TALK).samples(RATE)
(TRUTH,) = (labels.annotation for labels in read_labels(DEMO / "demo.rttm").values())
# The first speaker has the even ones.
TURNS = [SAMPLES[round(start * RATE) : round(end * RATE)] for start, end in TRUTH.itersegments()]


def audio(samples):
    return {"waveform": np.atleast_2d(np.float32(samples)), "sample_rate": RATE}


def on_channels(*gains):
    """The talk, with each turn at its own gains, of which there is one for each channel."""
    channels = np.zeros((len(gains[0]), len(SAMPLES)), np.float32)
    for number, (start, end) in enumerate(TRUTH.itersegments()):
        own = slice(round(start * RATE), round(end * RATE))
        channels[:, own] = np.outer(gains[number % len(gains)], SAMPLES[own])
    return channels


def speakers_of_turns(found):
    """Who has most of each of the talk's turns."""
    return [found.argmax(turn) for turn in TRUTH.itersegments()]
