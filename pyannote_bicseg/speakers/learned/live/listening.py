"""The frame network on the last few seconds, doing only the work that new audio calls for."""

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.speakers.learned.model import ROW, Rows, SpeakerModel, packed
from pyannote_bicseg.speakers.learned.network import BANDS, FRAME_LAYERS, SUBFRAMES, frame_network


class Listener:
    """`rows` holds the outputs for at most `window` frames, from the frame `first` on.

    The newest have not heard all of their context, and are revised as it comes. In the end they
    are those of the whole recording, if `window` exceeds each step by twice the network's context.
    """

    def __init__(self, model: SpeakerModel, window: int) -> None:
        self.model, self.window = model, window
        self.first, self.rows = 0, np.empty(0, ROW)
        self._log_mel, self._levels = np.empty((0, BANDS), np.float32), np.empty(0)
        self._layers: dict[str, tuple[Floats, Floats]] = {}  # the last input and output of each
        self._dropped = 0

    def hear(self, power: Floats) -> Rows:
        """Take the mel power of whole frames."""
        front_end = self.model.front_end
        log_mel = np.concatenate([self._log_mel, front_end.log_mel(power, self._levels)])
        self._levels = np.concatenate([self._levels, power.mean(axis=1)])[-front_end.level_window :]
        self._log_mel = log_mel[-self.window * SUBFRAMES :]
        self._dropped = (len(log_mel) - len(self._log_mel)) // SUBFRAMES
        self.first += self._dropped
        self.rows = packed(self._log_mel, frame_network(self._log_mel, self._layer))
        return self.rows

    def _layer(self, name: str, inputs: Floats) -> Floats:
        """A layer's last output, worked out again from where its input has changed."""
        shape, rows_per_frame = FRAME_LAYERS[name], len(inputs) * SUBFRAMES // len(self._log_mel)
        if name not in self._layers:
            outputs = self.model.frames(name, inputs)
        else:
            before, outputs = (old[self._dropped * rows_per_frame :] for old in self._layers[name])
            changed = int(np.append((before != inputs[: len(before)]).any(axis=1), True).argmax())
            reach = shape.taps // 2 * shape.dilation
            kept, heard = max(changed - reach, 0), max(changed - 2 * reach, 0)
            fresh = self.model.frames(name, inputs[heard:])
            outputs = np.concatenate([outputs[:kept], fresh[kept - heard :]])
        self._layers[name] = inputs, outputs
        return outputs
