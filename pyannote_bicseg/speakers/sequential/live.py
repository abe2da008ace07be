"""The paper's system on audio that is still arriving: a piece is clustered once it has begun."""

from collections.abc import Hashable
from itertools import pairwise

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.arriving import ArrivingFrames
from pyannote_bicseg.features.frames import FrameGrid
from pyannote_bicseg.features.mfcc import mfcc
from pyannote_bicseg.speakers.sequential.changes import template_changes
from pyannote_bicseg.speakers.sequential.clustering import MOST_CLUSTERS, cluster
from pyannote_bicseg.speakers.sequential.diarize import TemplateAndGmmSettings
from pyannote_bicseg.speakers.sequential.features import CepstralFeatures
from pyannote_bicseg.speakers.turns import NOBODY

LEVELS_KEPT = 60.0  # seconds from which the noise and the peaks are measured
MOST_REMEMBERED = 3000  # frames of each speaker
DRIFT = 0.5  # seconds by which a change may move as the window does, and be the same change


def least_latency(settings: TemplateAndGmmSettings) -> float:
    """A change shows once both templates fit after it, and the window waits for its advance."""
    return 2 * settings.template + settings.template_offset + settings.advance


class SequentialLiveDiarizer:
    def __init__(self, settings: TemplateAndGmmSettings, most: float, latency: float) -> None:
        mel, self.settings, self.most = settings.spectrogram, settings, min(most, MOST_CLUSTERS)
        self.sample_rate, self.grid = mel.sample_rate, FrameGrid(mel.hop / mel.sample_rate, np.inf)
        margin = -(-mel.window // mel.hop) + 2 * settings.deltas
        self.step, self.lag = settings.advance, (margin + 1) * self.grid.step
        self.names: dict[Hashable, str] = {}
        self._arriving = ArrivingFrames(mel.hop, margin)
        self._searched = int(self.grid.frames(latency + settings.window))
        self._frames = np.empty((0, settings.cepstra * (1 + settings.deltas)), np.float32)
        self._levels = np.empty(0, np.float32)
        self._heard = self._given = 0
        self._remembered: list[Floats] = []  # an even sample of each speaker's frames
        self._speaker, self._change = NOBODY, 0  # who holds the floor, and since which frame

    def hear(self, block: Floats, *, last: bool) -> None:
        samples, new = self._arriving.push(block, last=last)
        frames, levels = (each[new] for each in mfcc([samples], self.settings))
        kept = self._searched + int(self.grid.frames(LEVELS_KEPT))
        self._frames = np.concatenate([self._frames, frames])[-self._searched :]
        self._levels = np.concatenate([self._levels, levels])[-kept:]
        self._heard += len(frames)

    def decide(self, until: int) -> Ints:
        features = CepstralFeatures.of(self._frames, self._levels, self.grid, self.settings)
        first, labels = self._heard - len(self._frames), np.full(len(self._frames), NOBODY)
        changes = self.grid.frames(template_changes(features, self.settings, None).times)
        begin, end = self._given - first, until - first
        for start, stop in pairwise([0, *changes.tolist(), len(labels)]):
            due = slice(max(start, begin), min(stop, end))
            if not features.speech[due].any():
                continue
            is_new = start and (first + start - self._change) * self.grid.step > DRIFT
            if is_new or self._speaker == NOBODY:
                piece = features.frames[start:stop][features.usable[start:stop]]
                self._speaker, self._change = self._speaker_of(piece), first + start
            self._remember(features.frames[due][features.usable[due]])
            labels[due] = np.where(features.speech[due], self._speaker, NOBODY)
        self._given = until
        return labels[None, begin:end]

    def _speaker_of(self, piece: Floats) -> int:
        known = self._remembered
        labels = cluster([*known, piece], self.grid.step, self.settings, most=self.most)
        if len(alike := np.flatnonzero(labels[:-1] == labels[-1])):
            return int(max(alike, key=lambda speaker: len(known[speaker])))
        if len(known) >= self.most:
            return self._speaker
        known.append(piece[:0])
        return len(known) - 1

    def _remember(self, frames: Floats) -> None:
        frames = np.concatenate([self._remembered[self._speaker], frames])
        self._remembered[self._speaker] = frames[:: 1 + (len(frames) > MOST_REMEMBERED)]
