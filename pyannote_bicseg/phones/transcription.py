"""Cut a transcription into phones, and say which sounds to listen for in each."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from pyannote_bicseg.phones.sounds import CLASS_OF, CLOSURE_OF, SOUND_OF

UNKNOWN = "unknown"  # the sound of a symbol that is not IPA

# TIMIT's and ARPAbet's symbols. A stop is its release, as in `SOUNDS`.
_ARPABET_PAIRS = """
    aa:ɑ ae:æ ah:ʌ ao:ɔ aw:aʊ ax:ə ax-h:ə axr:ɚ ay:aɪ eh:ɛ er:ɚ ey:eɪ ih:ɪ ix:ɪ iy:i ow:oʊ oy:ɔɪ
    uh:ʊ uw:u ux:y b:b ch:tʃ d:d dh:ð dx:ɾ el:l em:m en:n eng:ŋ f:f g:g hh:h h:h hv:h jh:dʒ k:k l:l
    m:m n:n ng:ŋ nx:n p:p q:ʔ r:ɹ s:s sh:ʃ t:t th:θ v:v w:w wh:w y:j z:z zh:ʒ
"""
ARPABET = {pair.split(":")[0]: tuple(pair.split(":")[1]) for pair in _ARPABET_PAIRS.split()}
ARPABET |= {f"{stop}cl": (closure,) for stop, closure in CLOSURE_OF.items()}
ARPABET |= {"h#": ("pause",), "pau": ("pause",), "epi": ("closure",)}
# What aligners add to ARPAbet. Alone, each is as likely to be a word in IPA.
_ALIGNERS = {"sil": ("pause",), "sp": ("pause",), "spn": (UNKNOWN,)}

# Stress, tones that stand after a letter, breaks and links.
_NO_SEGMENT = re.compile(r"[ˈˌ˥-˩꜀-ꜟ↑↓↗↘|‖‿=~+<>\d⁰¹²³⁴-⁹₀-₉]")
_TYPED_MARKS = "'’:"  # for ʼ and ː
_PRENASAL = "ᵐⁿᵑᶮᶯᶬᶰ"
_LIGATURES = str.maketrans({"ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ", "ʨ": "tɕ", "ʥ": "dʑ"})


class Phone(NamedTuple):
    """A segment under the user's `label`, in which its `sounds` are heard in turn."""

    label: str
    sounds: tuple[str, ...]
    is_long: bool = False


def phones_of(text: str) -> list[tuple[Phone, ...]]:
    """The phones of a text, in groups between which there may be a pause.

    >>> [[phone.label for phone in word] for word in phones_of("ˈt͡ʃʰaː ka˥")]
    [['t͡ʃʰ', 'aː'], ['k', 'a']]
    """
    tokens = text.split()
    known = [_arpabet(token, len(tokens) > 1) for token in tokens]
    if tokens and all(known):
        return [tuple(filter(None, known))]
    return [word for word in map(_ipa, tokens) if word]


@lru_cache(maxsize=1024)
def _arpabet(token: str, has_company: bool) -> Phone | None:
    symbol = re.sub(r"(?<=^[aeiou].)[012]$", "", token.lower())  # less a vowel's stress
    sounds = ARPABET.get(symbol) or (_ALIGNERS.get(symbol) if has_company else None)
    return Phone(token, sounds) if sounds else None


@lru_cache(maxsize=65_536)
def _ipa(word: str) -> tuple[Phone, ...]:
    from ipatok import tokenise

    bare = "".join(map(_as_spoken, word, word[1:] + " "))
    while bare and (unicodedata.combining(bare[0]) or bare[0] in _TYPED_MARKS):
        bare = bare[1:]
    labels: list[str] = []
    waiting = ""  # marks that stand before their letter, as in ⁿd
    for token in tokenise(bare, tones=True, unknown=True):
        if not _is_mark(token[0]):
            if labels and labels[-1][-1] in _PRENASAL and _class_of(token) in ("stop", "fricative"):
                labels[-1], waiting = labels[-1][:-1], labels[-1][-1]
            labels.append(waiting + token)
            waiting = ""
        elif labels:
            labels[-1] += token
        else:
            waiting += token
    form: Literal["NFC", "NFD"] = "NFC" if unicodedata.is_normalized("NFC", word) else "NFD"
    return tuple(
        Phone(unicodedata.normalize(form, label), _sounds_of(label), "ː" in label or ":" in label)
        for label in labels
    )


def _as_spoken(character: str, following: str) -> str:
    """Nothing for punctuation and the like. Before a letter, ? and ! are typed for ʔ and ǃ."""
    category = unicodedata.category(character)
    if character in _TYPED_MARKS + "@" or (character in "?!" and following.isalpha()):
        return character
    is_silent = category[0] == "P" or category in ("Cc", "Cf") or _NO_SEGMENT.match(character)
    return "" if is_silent else character


def _is_mark(character: str) -> bool:
    return character in _TYPED_MARKS or unicodedata.category(character) in ("Lm", "Mn", "Mc", "Sk")


def _class_of(token: str) -> str | None:
    return CLASS_OF.get(SOUND_OF.get(token.translate(_LIGATURES)[0], UNKNOWN))


def _sounds_of(label: str) -> tuple[str, ...]:
    letters = label.lower().translate(_LIGATURES)
    sounds = [SOUND_OF.get(letter, UNKNOWN) for letter in letters if not _is_mark(letter)]
    if len(sounds) > 1 and sounds[0] in CLOSURE_OF and sounds[1] in CLOSURE_OF:
        del sounds[0]  # k͡p has one closure and one release
    return ("n",) * (label[0] in _PRENASAL) + tuple(sounds)
