"""Spell a transcription's phones as the chain of units that the aligner walks through."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pyannote_bicseg.phones.sounds import CLASS_OF, CLOSURE_OF
from pyannote_bicseg.phones.transcription import UNKNOWN, Phone

ONSET, RELEASE, GLIDE, NEVER = range(4)  # how a unit begins: at which boundary, or at none
CLOSURES = set(CLOSURE_OF.values())


class Unit(NamedTuple):
    """One steady sound: a phone, a part of one, or a pause that the text allows."""

    sound: str
    entry: int = ONSET
    is_optional: bool = False
    stretch: float = 1.0  # its length over that of its class


PAUSE = Unit("pause", is_optional=True)
END = Unit("pause", NEVER)  # closes a chain, and holds no frame


def units_of(words: Sequence[Sequence[Phone]]) -> list[tuple[Phone | None, tuple[Unit, ...]]]:
    """The units of each phone, and of the pause that may stand at either end of each word."""
    chain: list[tuple[Phone | None, tuple[Unit, ...]]] = [(None, (PAUSE,))]
    for word in words:
        has_closures = any(phone.sounds[0] in CLOSURES for phone in word)  # as TIMIT has
        before = "pause"
        for phone in word:
            chain.append((phone, _parts(phone, before, has_closures)))
            before = phone.sounds[-1]
        chain.append((None, (PAUSE,)))
    return chain


@lru_cache(maxsize=4096)
def _parts(phone: Phone, before: str, has_closures: bool) -> tuple[Unit, ...]:
    stretch, sounds = 2.0 if phone.is_long else 1.0, phone.sounds
    parts: list[Unit] = []
    for sound, following in zip(sounds, (*sounds[1:], UNKNOWN), strict=True):
        is_released = before in CLOSURES
        if sound not in CLOSURE_OF:
            is_diphthong = CLASS_OF.get(sound) == "vowel" and len(sounds) > 1
            entry = RELEASE if is_released and CLASS_OF.get(sound) == "fricative" else ONSET
            entry = GLIDE if is_diphthong and parts else entry
            parts.append(Unit(sound, entry, False, stretch * (0.8 if is_diphthong else 1)))
            before = sound
            continue
        # After a pause or a nasal, the closure may have no sound of its own. Elsewhere the release.
        is_open = has_closures or CLASS_OF.get(before) in ("pause", "nasal")
        if not has_closures:
            parts.append(Unit(CLOSURE_OF[sound], ONSET, is_open, stretch))
            before, stretch = CLOSURE_OF[sound], 1.0
        if CLASS_OF.get(following) != "fricative":  # which is an affricate's release
            parts.append(Unit(sound, RELEASE, not is_open))
            before = sound
    return tuple(parts)
