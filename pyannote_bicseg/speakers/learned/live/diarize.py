"""The live diarizer: listen, follow the speakers, and decide what can wait no longer."""

from collections.abc import Hashable

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.arriving import ArrivingFrames
from pyannote_bicseg.features.frames import FrameGrid
from pyannote_bicseg.features.levels import frame_powers
from pyannote_bicseg.speakers.learned.activity import detect_speech
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures
from pyannote_bicseg.speakers.learned.frontend import whole_frames
from pyannote_bicseg.speakers.learned.live.followers import Follower, Window
from pyannote_bicseg.speakers.learned.live.listening import Listener
from pyannote_bicseg.speakers.learned.model import BACKGROUND_FRAMES, FrameOutputs, SpeakerModel
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings
from pyannote_bicseg.speakers.turns import NOBODY, bridged

# In frames of 80 ms.
PAST = 20  # of context before those that are decided
LONGEST_STEP = 25
SHORT_PAUSE = 0.7  # of `pause_in_turn`


class LearnedLiveDiarizer:
    """Hears about half the latency at a time, which leaves the other half to look ahead."""

    def __init__(
        self, model: SpeakerModel, settings: DiarizationSettings, follower: Follower, latency: float
    ) -> None:
        mel, self.model, self.settings = model.front_end.mel, model, settings
        self.sample_rate, self.grid = mel.sample_rate, FrameGrid(mel.hop / mel.sample_rate, np.inf)
        frame, self.lag = SUBFRAMES * self.grid.step, self.grid.step
        self.step = frame * min(int((latency - 0.07) / 2 / frame), LONGEST_STEP)
        window = BACKGROUND_FRAMES * int(np.ceil((latency / frame + PAST) / BACKGROUND_FRAMES))
        self._arriving = ArrivingFrames(mel.hop, 1, SUBFRAMES)
        self._listener, self._follower = Listener(model, window), follower
        self._pauses = self.grid.frames([settings.pause_in_turn, follower.between_turns])
        self._labellings: Ints = np.empty((1, 0), np.int32)  # of the listener's window
        self._decided = 0
        self._before: Ints = np.empty(0, np.int32)  # the last decided, to bridge a pause from

    @property
    def names(self) -> dict[Hashable, str]:
        return self._follower.names

    def hear(self, block: Floats, *, last: bool) -> None:
        mel, (samples, new) = self.model.front_end.mel, self._arriving.push(block, last=last)
        if new.stop == new.start:
            return
        rows = self._listener.hear(power := whole_frames(mel(samples)[new]))
        outputs, activity = FrameOutputs.of(rows), self.model.calibration.activity
        speech = detect_speech(outputs.speech, self.settings.speech_threshold, activity)
        powers = whole_frames(frame_powers(samples, mel.hop)[new])
        features, frames = SpeakerFeatures(outputs, speech, self.grid), len(power) // SUBFRAMES
        window = Window(features, rows, self._listener.first, frames, powers)
        self._labellings = self._follower.follow(window)

    def decide(self, until: int) -> Ints:
        labellings = self._labellings[:, self._decided - self._listener.first * SUBFRAMES :].copy()
        held, length = len(self._before), until - self._decided
        floor = np.concatenate([self._before, labellings[0]])
        # A pause that is still short will most likely end soon, and with the same speaker.
        lately = floor[-int(SHORT_PAUSE * self._pauses[0]) - 1 :]
        expected = lately[lately != NOBODY][-1:]
        labellings[0] = bridged(np.append(floor, expected), *self._pauses)[held : len(floor)]
        self._decided, self._before = until, floor[: held + length][-self._pauses.max() - 1 :]
        return self._follower.given_out(until - length, labellings[:, :length])
