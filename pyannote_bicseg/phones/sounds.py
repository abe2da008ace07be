"""The sounds that the network tells apart, their broad classes, and the IPA letters of each."""

# A stop's letter names its release. The network was trained on this order.
LETTERS = {
    "pause": {"pause": ""},
    "closure": {"closure": "", "voiced closure": "", "ʔ": "ʔʡ"},
    "stop": {"p": "pʘ", "t": "tʈǀǃǂǁ", "k": "kqc", "b": "bɓ", "d": "dɖɗ", "g": "ɡgɟɢɠʄʛ"},
    "fricative": {
        "f": "fɸ", "v": "vʋβⱱ", "θ": "θ", "ð": "ð", "s": "s", "z": "z", "ʃ": "ʃʂɕɬɧ",
        "ʒ": "ʒʑʐɮ", "x": "xχçħʜʍ", "ɣ": "ɣʁʕʢɰ", "h": "hɦ",
    },
    "nasal": {"m": "mɱ", "n": "nɳɲ", "ŋ": "ŋɴ"},
    "approximant": {
        "l": "lɭɫʎʟ", "ɹ": "ɹɻ", "r": "rʀʙ", "ɾ": "ɾɽɺ", "w": "w", "j": "jʝɥ",
    },
    "vowel": {
        "i": "i", "ɪ": "ɪᵻɩ", "e": "e", "ɛ": "ɛ", "æ": "æ", "a": "aɶ", "ɑ": "ɑɒ", "ɔ": "ɔ",
        "o": "oɤ", "ʊ": "ʊɷ", "u": "u", "y": "yʉʏ", "ø": "øœɵɞ", "ə": "əɐɘ", "ʌ": "ʌ",
        "ɨ": "ɨɯɿʅ", "ɚ": "ɚɜɝ",
    },
}  # fmt: skip
CLASS_OF = {sound: name for name, sounds in LETTERS.items() for sound in sounds}
SOUNDS = list(CLASS_OF)
SOUND_OF = {
    letter: sound
    for sounds in LETTERS.values()
    for sound, letters in sounds.items()
    for letter in letters
}
CLOSURE_OF = dict.fromkeys("ptk", "closure") | dict.fromkeys("bdg", "voiced closure")
