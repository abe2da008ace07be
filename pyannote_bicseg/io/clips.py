"""Cut a recording into WAV files in one pass, at its own rate and with its own channels."""

from collections import deque
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import soundfile

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.io.audio import Recording

LARGEST_WAV = 2**32 - 2**16  # bytes, past which a file must be RF64


class _Clip:
    """A file that is open only from its first sample to its last."""

    def __init__(self, path: Path, spans: Floats, recording: Recording) -> None:
        self.path, self._recording = path, recording
        edges = np.rint(spans * recording.sample_rate).astype(int)
        self.spans = deque(edges.tolist())
        self._length = int(np.diff(edges).sum())
        self._file: soundfile.SoundFile | None = None

    def take(self, block: Floats, first: int) -> None:
        """Write its part of a block, which begins at sample `first`."""
        while self.spans and self.spans[0][0] < first + block.shape[1]:
            start, end = self.spans[0]
            if (part := block[:, max(start - first, 0) : max(end - first, 0)]).size:
                self._write(part)
            if end > first + block.shape[1]:
                return
            self.spans.popleft()
        if not self.spans:
            self.close()

    def _write(self, part: Floats) -> None:
        if self._file is None:
            rate, subtype = self._recording.sample_rate, self._recording.subtype
            format = "RF64" if 4 * len(part) * self._length > LARGEST_WAV else "WAV"
            self._file = soundfile.SoundFile(self.path, "w", rate, len(part), subtype, None, format)
        if len(part) != self._file.channels:  # as in joined files
            part = np.tile(part.mean(axis=0), (self._file.channels, 1))
        self._file.write(part.T)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None


def write_clips(recording: Recording, clips: Mapping[Path, Floats]) -> list[Path]:
    """Give each file the sound of its sorted, disjoint spans. Return those that got any."""
    made = (_Clip(path, spans, recording) for path, spans in clips.items())
    waiting = deque(sorted(made, key=lambda clip: clip.spans[0]))
    active: list[_Clip] = []
    first = 0
    try:
        for block in recording.channel_blocks(recording.sample_rate, centred=False):
            while waiting and waiting[0].spans[0][0] < first + block.shape[1]:
                active.append(waiting.popleft())
            for clip in active:
                clip.take(block, first)
            active = [clip for clip in active if clip.spans]
            first += block.shape[1]
    finally:
        for clip in active:
            clip.close()
    return [path for path in clips if path.exists()]
