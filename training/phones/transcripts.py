"""What each training clip says, as broad phones that all its languages share."""

import csv
import ctypes
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pyannote_bicseg.phones.sounds import CLOSURE_OF, LETTERS, SOUND_OF, SOUNDS
from training import collect
from training.collect import files

MANIFEST = Path(collect.__file__).with_name("manifest.toml")
# The Common Voice languages whose spelling eSpeak NG turns into usable IPA.
LANGUAGES = "as ca cs cv cy de el en eo es et eu fa fi fr ga hi hu ia id it ka ky lt lv mt nl or pa"
LANGUAGES += " pl pt ro ru sl sv ta tr tt"
DIPHTHONGS = ("aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ")
PHONES = [*SOUNDS, *DIPHTHONGS]
VOWELS = {*LETTERS["vowel"], *DIPHTHONGS}
SONORANTS = {*VOWELS, *LETTERS["approximant"]}
CLIPS_PER_SPEAKER = 30


def sentences(clones: Path) -> Iterator[tuple[str, str, str]]:
    """The stem, language and text of each transcribed clip of LibriSpeech and Common Voice."""
    for source in tomllib.loads(MANIFEST.read_text())["source"]:
        if source.get("corpus") not in ("librispeech", "common-voice"):
            continue
        pattern = r".*\.trans\.txt|(.*/)?validated\.tsv"
        for path, content in files(clones / source["repository"], source["commit"], pattern):
            lines = content.decode().splitlines()
            if path[0].endswith(".txt"):
                for stem, text in (line.split(" ", 1) for line in lines):
                    yield stem, "en", text.lower()
            else:
                for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
                    if row["locale"]:
                        yield Path(row["path"]).stem, row["locale"].split("-")[0], row["sentence"]


def phones_of(symbols: str) -> list[str]:
    """The broad phones of one of eSpeak NG's phonemes."""
    bare = re.sub("[ˈˌː]", "", symbols)
    if bare in DIPHTHONGS:
        return [bare]
    letters = unicodedata.normalize("NFD", bare.replace("ç", "x").replace("A", "a"))
    phones = [SOUND_OF[letter] for letter in letters if letter in SOUND_OF]
    if phones and phones[0] in CLOSURE_OF:  # with a release, or with an affricate's fricative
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


def transcribed(speech: Path, clones: Path) -> Iterator[tuple[Path, list[list[str]]]]:
    """The clips under `speech` whose words are known, each with the phones of its words."""
    known = {stem: (language, text) for stem, language, text in sentences(clones)}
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
