"""What any writer writes, its reader reads back, up to the substitutions in docs/labels.md."""

import re
import unicodedata

import numpy as np
import pytest
from turns import annotation, random_turns, rows

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import FORMATS, read_labels, write_labels

SCRAPS = [
    *"aZ0179 .,;:|#'\"\\/<>&=+-@!?[]{}()_\t\n\r\0\x1b\x85\u00a0\u2028\ufeff\udce9",
    *("张伟", "Ş", "t͡ʃʰ", "e\u0308", "😀", "NA", "<NA>", "nan", "0.5", "1e-05", ";;", " - ", "-->"),
    *("start", "end", "start,end", "speaker", "Speaker ID", "words", "phones", "default", "pause"),
    *("silent", "sounding", "sil", "SPEAKER", "WEBVTT", "ooTextFile", "<ANNOTATION_DOCUMENT"),
    *("00:00:01.000", ".eaf", "Begin Time - ", "///"),
]
ROUNDS = 120


def random_name(rng):
    return "".join(SCRAPS[n] for n in rng.integers(len(SCRAPS), size=rng.choice([0, 1, 1, 2, 5])))


def substituted(name, format):
    name = re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]", "_", name)
    name = unicodedata.normalize("NFC", name).strip() or "_"
    if format in ("rttm", "uem"):
        return re.sub(r'(?i)\s|^"|^(?=<NA>|;;)', "_", name)
    return " ".join(name.split()) if format in ("audacity", "phn") else name


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "uem"])
def test_any_names_come_back(tmp_path, format):
    rng, path = np.random.default_rng(0), tmp_path / f"talk{FORMATS[format].suffix}"
    precision = {"eaf": 1e-3, "phn": 1 / 16_000}.get(format, 2e-7)
    for _ in range(ROUNDS):
        turns = random_turns(rng, speakers=rng.integers(1, 4)).support()
        names = {label: random_name(rng) for label in turns.labels()}
        expected = {label: substituted(name, format) for label, name in names.items()}
        if len(set(names.values())) < len(names):
            continue
        named = turns.rename_labels(names)
        named.uri = f"{random_name(rng)}x"
        if len(set(expected.values())) < len(names):
            with pytest.raises(LabelError, match="would both be written as"):
                write_labels(named, path)
            continue
        write_labels(named, path)
        ((uri, labels),) = read_labels(
            path, task="phones" if format == "phn" else "speakers"
        ).items()
        found = rows(labels.annotation)
        assert [row[2] for row in found] == [expected[row[2]] for row in rows(turns)]
        times = [[row[:2] for row in side] for side in (found, rows(turns))]
        np.testing.assert_allclose(*times, rtol=0, atol=precision)
        if found and format in ("rttm", "csv", "json"):
            assert uri == substituted(named.uri, format)


def test_any_turns_come_back_from_a_uem_as_the_time_they_cover(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "talk.uem"
    for _ in range(ROUNDS):
        turns = random_turns(rng) or annotation((0, 1, "a"))
        turns.uri = f"{random_name(rng)}x"
        write_labels(turns, path)
        ((uri, labels),) = read_labels(path).items()
        assert uri == re.sub("^[;#]", "_", substituted(turns.uri, "uem"))
        covered = [tuple(region) for region in turns.get_timeline().support()]
        np.testing.assert_allclose([row[:2] for row in rows(labels.annotation)], covered, atol=2e-7)
