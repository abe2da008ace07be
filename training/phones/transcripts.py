"""What each training clip says, as broad phones that all its languages share."""

import csv
import ctypes
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

# The Common Voice languages whose spelling eSpeak NG turns into usable IPA.
LANGUAGES = "as ca cs cv cy de el en eo es et eu fa fi fr ga hi hu ia id it ka lt lv nl or pa pl pt"
LANGUAGES += " ro ru sl sv ta tr tt"
MERGED = {
    "i": "i", "ɪ": "ɪᵻ", "e": "e", "ɛ": "ɛ", "æ": "æ", "a": "aA", "ɑ": "ɑɒ", "ɔ": "ɔ", "o": "o",
    "ʊ": "ʊ", "u": "u", "y": "yʉ", "ø": "øœɵ", "ə": "əɐ", "ʌ": "ʌ", "ɨ": "ɨɯ", "ɚ": "ɚɜ",
    "p": "p", "t": "tʈ", "k": "kqc", "b": "b", "d": "dɖ", "g": "ɡgɟ",
    "f": "f", "v": "vʋβ", "θ": "θ", "ð": "ð", "s": "s", "z": "z", "ʃ": "ʃʂɕɬ", "ʒ": "ʒʑʐ",
    "x": "xχç", "ɣ": "ɣʁ", "h": "hɦ", "m": "m", "n": "nɳɲ", "ŋ": "ŋ",
    "l": "lɭɫʎ", "ɹ": "ɹɻ", "r": "r", "ɾ": "ɾɽ", "w": "w", "j": "jʝ",
}  # fmt: skip
PHONE_OF = {symbol: phone for phone, symbols in MERGED.items() for symbol in symbols}
DIPHTHONGS = ("aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ")
# A stop is a closure and a release, and an affricate a closure and a fricative.
CLOSURE_OF = dict.fromkeys("ptk", "closure") | dict.fromkeys("bdg", "voiced closure")
PHONES = ["pause", "closure", "voiced closure", *MERGED, *DIPHTHONGS]
SONORANTS = {*"iɪeɛæaɑɔoʊuyøəʌɨɚlɹrɾwj", *DIPHTHONGS}
CLIPS_PER_SPEAKER = 30


def sentences(sources: Path) -> Iterator[tuple[str, str, str]]:
    """The stem, language and text of each transcribed clip of LibriSpeech and Common Voice."""
    for path in sorted(sources.rglob("*.trans.txt")):
        for line in path.read_text().splitlines():
            stem, text = line.split(" ", 1)
            yield stem, "en", text.lower()
    for path in sorted(sources.rglob("validated.tsv")):
        with path.open() as table:
            for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
                yield Path(row["path"]).stem, row["locale"].split("-")[0], row["sentence"]


def phones_of(symbols: str) -> list[str]:
    """The broad phones of one of eSpeak NG's phonemes."""
    bare = re.sub("[ˈˌː]", "", symbols)
    if bare in DIPHTHONGS:
        return [bare]
    phones = [
        PHONE_OF[s] for s in unicodedata.normalize("NFD", bare.replace("ç", "x")) if s in PHONE_OF
    ]
    if phones and phones[0] in CLOSURE_OF:
        return [CLOSURE_OF[phones[0]], phones[-1]]
    return phones


class Speller:
    """eSpeak NG's rules from letters to sounds."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libespeak-ng.so.1")
        self.library.espeak_Initialize(2, 0, None, 0)
        self.library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        self.language = ""

    def __call__(self, language: str, text: str) -> list[list[str]]:
        """The phones of each word, or nothing if the text is beyond the rules."""
        if language not in LANGUAGES.split():
            return []
        if language != self.language:
            self.library.espeak_SetVoiceByName(b"en-us" if language == "en" else language.encode())
            self.language = language
        rest, ipa = ctypes.c_char_p(text.encode()), ""
        while rest.value:
            clause = self.library.espeak_TextToPhonemes(ctypes.byref(rest), 1, 2 | ord("_") << 8)
            ipa += " " + clause.decode()
        if "(" in ipa:  # a switch to another language
            return []
        words = ([p for part in word.split("_") for p in phones_of(part)] for word in ipa.split())
        return [word for word in words if word]


def transcribed(speech: Path, sources: Path) -> Iterator[tuple[Path, list[list[str]]]]:
    """The clips under `speech` whose words are known, each with the phones of its words."""
    known = {stem: (language, text) for stem, language, text in sentences(sources)}
    clips = []
    for speaker in speech.glob("*/*"):
        own = []
        for path in sorted(speaker.glob("*/*"), key=lambda path: path.stem[::-1]):
            folder, _, stem = path.stem.rpartition("+")
            if speaker.parent.name == "speech-commands":  # whose folders are its words
                own.append((("en", folder), path))
            elif stem in known:
                own.append((known[stem], path))
        clips += own[:CLIPS_PER_SPEAKER]
    spell = Speller()
    for (language, text), path in sorted(clips):
        if words := spell(language, text):
            yield path, words
