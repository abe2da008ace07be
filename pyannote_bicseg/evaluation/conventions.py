"""The choices that change a score. Every report states them."""

import math
from dataclasses import dataclass
from typing import Any

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.metrics.boundaries import DEFAULT_TOLERANCE, Kind
from pyannote_bicseg.metrics.purity import Unit

TASKS = "diarization", "changes", "phones"
_LIKE = {
    "md-eval": "As in md-eval, DER scores each channel apart, and a speaker counts once at a time.",
    "dscore": "As in dscore, channels are laid on one, a speaker's overlapping turns are joined, "
    "and JER has its own mapping, in frames of 10 ms, with overlap and no collar.",
}
PROGRAMS = tuple(_LIKE)
PHONE_TOLERANCES = 0.02, 0.015, 0.01


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """How to score. `collar` is a total width and `tolerance` a distance, both in seconds."""

    task: str = "diarization"
    collar: float = 0.0
    skip_overlap: bool = False
    map_first: bool = False  # map speakers before collars and overlap are left out, as md-eval does
    like: str | None = None  # one of `PROGRAMS`, in place of pyannote.metrics
    tolerance: float | None = None
    lenient: bool = False
    average: bool = False
    unit: Unit = "segment"

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise SettingError(f"task must be one of {', '.join(TASKS)}, not {self.task!r}")
        for name, seconds in ("collar", self.collar), ("tolerance", self.tolerance or 0):
            if not 0 <= seconds < math.inf:
                raise SettingError(f"{name} must be 0 or more seconds, not {seconds!r}")
        if self.like not in (None, *PROGRAMS):
            raise SettingError(f"like must be one of {', '.join(PROGRAMS)}, not {self.like!r}")
        if self.task != "diarization" and (self.collar or self.skip_overlap or self.maps_first):
            raise SettingError(
                f"--collar, --skip-overlap, --map-first and --like apply to DER, not to {self.task}"
            )

    @property
    def maps_first(self) -> bool:
        return self.map_first or self.like is not None

    @property
    def kind(self) -> Kind:
        return "edges" if self.task == "phones" else "changes"

    @property
    def tolerances(self) -> list[float]:
        """The main tolerance, then the others that are reported."""
        main = DEFAULT_TOLERANCE[self.kind] if self.tolerance is None else self.tolerance
        return list(dict.fromkeys([main, *(PHONE_TOLERANCES if self.task == "phones" else ())]))

    def as_dict(self) -> dict[str, Any]:
        """The conventions that bear on the task."""
        settings: dict[str, Any] = {"task": self.task}
        if self.task == "diarization":
            settings |= {"collar": self.collar, "skip_overlap": self.skip_overlap}
            settings |= {"map_first": self.maps_first, "like": self.like, "unit": self.unit}
        return settings | {
            "tolerance": self.tolerances[0],
            "matching": "lenient" if self.lenient else "one to one",
            "total": "averaged" if self.average else "pooled",
        }

    def sentences(self) -> list[str]:
        """The same, for people."""
        matching = "leniently (one may serve several)" if self.lenient else "one to one"
        total = "are means over recordings" if self.average else "pool all recordings"
        boundary = (
            "Every inner edge of the labels is a boundary"
            if self.task == "phones"
            else "A change is where the floor passes (whoever started last holds it)"
        )
        sentences = [
            f"{boundary}, matched {matching} within ±{self.tolerances[0]:g} s.",
            f"Totals {total}.",
        ]
        if self.task != "diarization":
            return sentences
        unit = "reference segments" if self.unit == "segment" else "seconds"
        return [
            f"{'DER' if self.like == 'dscore' else 'DER and JER'}: "
            f"collar {self.collar:g} s in total width ({self.collar / 2:g} s a side), "
            f"overlapped speech is {'left out' if self.skip_overlap else 'scored'}.",
            f"DER maps speakers on {'all' if self.maps_first else 'the scored'} speech.",
            *([_LIKE[self.like]] if self.like else []),
            f"ACP, ASP and K count {unit}.",
            *sentences,
        ]
