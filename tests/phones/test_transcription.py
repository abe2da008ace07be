import unicodedata

import pytest

from pyannote_bicseg.phones.transcription import UNKNOWN, phones_of
from pyannote_bicseg.phones.units import units_of


def labels(text):
    return " | ".join(" ".join(phone.label for phone in word) for word in phones_of(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ˈt͡ʃʰaːˌk͜pã", "t͡ʃʰ aː k͜p ã"),
        ("tsa", "t s a"),
        ("ʧʰaⁿʣ", "ʧʰ a ⁿʣ"),
        ("ma˥˩ ma214 ma²¹ ꜜmá", "m a | m a | m a | m á"),
        ("/pa.ta/, [ka‿a] | ‖", "p a t a | k a a"),
        ("k'ːam'a: 'pa", "k'ː a m' a: | p a"),
        ("ⁿdaᵐba ʰta bⁿa", "ⁿd a ᵐb a | ʰt a | bⁿ a"),
        ("?a!o? ǂʰa", "? a ! o | ǂʰ a"),
        ("ça v̩̱", "ç a | v̩̱"),
        ("p\x00a\u200d", "p a"),
        ("жа☃@", "ж а ☃ @"),
        ("\u0361a\u0361", "a\u0361"),
        ("HH AH0 L OW1", "HH AH0 L OW1"),
        ("h# dh ax-h tcl t pau", "h# dh ax-h tcl t pau"),
        ("sil ay sp", "sil ay sp"),
        ("sh", "sh"),
        ("sh a", "s h | a"),
        ("sil", "s i l"),
        ("... 12 ˈ", ""),
    ],
)
def test_texts_are_cut_into_the_users_own_symbols(text, expected):
    assert labels(text) == expected


def test_accents_keep_their_spelling():
    assert labels(unicodedata.normalize("NFD", "pã")) == "p a\u0303"
    assert labels("p\u00e3") == "p \u00e3"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aɓʷõ", ["a", "voiced closure b", "o"]),
        ("at͡sʰ", ["a", "closure s"]),
        ("aʧaⁿʣ", ["a", "closure ʃ", "a", "n voiced closure z"]),
        ("ak͡p", ["a", "closure p"]),
        ("ⁿd", ["n voiced closure d"]),
        ("aж", ["a", UNKNOWN]),
        ("AY1 T", ["a ɪ", "closure t"]),
        ("ay tcl t dcl jh", ["a ɪ", "closure", "t", "voiced closure", "ʒ"]),
    ],
)
def test_what_is_listened_for(text, expected):
    chain = units_of(phones_of(text))
    assert [" ".join(unit.sound for unit in units) for phone, units in chain if phone] == expected
