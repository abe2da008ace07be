"""What the heading of a column, a JSON key or the name of a tier says about its content."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.io.labels.times import MILLISECOND


def _each(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# For each role, the words that name it, the likeliest first.
START = _each("start starttime begin onset tmin xmin from")
END = _each("end endtime stop offset tmax xmax finish to")
DURATION = _each("duration dur length")
RECORDING = _each(
    "uri recording reco file filename filepath fileid session meeting conversation call episode "
    "interview audio wav video path"
)
SPEAKER = _each(
    "speaker speakers speakerid spk spkr spkid participant talker who person "
    "sprecher locuteur hablante"
)
PHONE = _each("phone phones phoneme phonemes")
# These may hold labels of any kind, so they count only in a heading that says nothing else.
ANY_LABEL = _each("label name tier cluster")
TEXT = _each("text word words transcript transcription sentence content annotation")
# Words that add nothing to a heading: `speaker_id` holds speakers, and `speaker_gender` does not.
FILLERS = frozenset(
    _each(
        "id ids name names label labels tag code no nr number index idx key of the in at time "
        "timestamp pred predicted hyp hypothesis ref reference true auto"
    )
)
# What a column may say of a segment without ever naming its recording.
ATTRIBUTES = frozenset((*SPEAKER, *PHONE, *TEXT, *START, *END, *DURATION)).union(
    _each("gender sex age role channel confidence conf score prob probability language emotion")
)

_SECONDS = frozenset(_each("s sec secs second seconds ss hh mm"))
_MILLISECONDS = frozenset(_each("ms msec msecs millis millisecond milliseconds"))
_OTHER_UNITS = frozenset(
    _each("sample samples frame frames min mins minutes hours pal ntsc cs us ns microseconds ticks")
)
UNITS = _SECONDS | _MILLISECONDS | _OTHER_UNITS
ROLES = "start", "end", "duration", "label", "recording"


def by_role(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's choice of headings, under the names of `ROLES`."""
    aliases = {"speaker": "label", "phone": "label", "word": "label"}
    chosen = {aliases.get(role.lower(), role.lower()): name for role, name in columns.items()}
    if unknown := chosen.keys() - set(ROLES):
        roles = ", ".join([*aliases, *ROLES])
        raise SettingError(f"a column's role is one of {roles}, not {unknown.pop()!r}")
    return chosen


@lru_cache(maxsize=1024)
def words_of(heading: str) -> tuple[str, ...]:
    """The words of `speaker_id`, `SpeakerID` or `Speaker ID`."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", heading))


def holding(names: Sequence[str], headings: Mapping[int, str]) -> list[int]:
    """The columns whose heading holds one of `names` and is no sentence."""
    spelled = ((n, words_of(heading)) for n, heading in headings.items())
    return [n for n, words in spelled if len(words) <= 6 and not set(names).isdisjoint(words)]


def naming(names: Sequence[str], headings: Mapping[int, str], *, alone: bool = False) -> list[int]:
    """The columns whose heading is one of `names`, with fillers, the plainest first.

    If there are none, and unless `alone`, those that end on it, as `main_speaker` does.
    """
    plain, qualified = [], []
    for n in holding(names, headings):
        words = words_of(headings[n].partition("(")[0]) or words_of(headings[n])
        telling = [word for word in words if word in names or word not in FILLERS | UNITS]
        if telling and set(telling) <= set(names):
            plain.append((min(map(names.index, telling)), len(words), n))
        elif telling and telling[-1] in names and telling[0] not in ("is", "has", "num", "n"):
            qualified.append(n)
    return [n for *_, n in sorted(plain)] or ([] if alone else qualified)


def is_readable_unit(heading: str) -> bool:
    return _OTHER_UNITS.isdisjoint(words_of(heading))


def unit_of(heading: str, where: str) -> float:
    """The seconds in one unit of a column of times."""
    words = set(words_of(heading))
    if not is_readable_unit(heading) and "sec" not in words:  # min:sec is a clock
        unit = min(words & _OTHER_UNITS)
        raise LabelError(f"{where}: times must be in seconds or milliseconds, not {unit}")
    return MILLISECOND if words & _MILLISECONDS and not words & _SECONDS else 1.0
