"""The user's limits on the number of speakers."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from pyannote_bicseg.errors import SettingError


@dataclass(frozen=True)
class SpeakerCount:
    """The fewest and the most speakers to find. `most` is infinite if the user set no limit."""

    fewest: int = 1
    most: float = np.inf

    @classmethod
    def of(cls, exactly: int | None, fewest: int | None, most: int | None) -> "SpeakerCount":
        """From a pipeline's options. As in pyannote.audio, an exact count overrides the others."""
        options = {"num_speakers": exactly, "min_speakers": fewest, "max_speakers": most}
        for name, value in options.items():
            whole = isinstance(value, Integral) and not isinstance(value, bool)
            if value is not None and not (whole and value >= 1):
                raise SettingError(f"{name} must be a whole number from 1 up, not {value!r}")
        count = cls(exactly or fewest or 1, exactly or most or np.inf)
        if count.fewest > count.most:
            raise SettingError(f"min_speakers ({fewest}) is above max_speakers ({most})")
        return count
