"""Words given the wrong speaker, beside whisperX's `assign_word_speakers`, and the time to join.

    python benchmarks/transcripts.py [FOLDER]

FOLDER holds Whisper's JSON, with word times, for any of the recordings under `conversations`.
whisperX must be importable; `pip install --no-deps whisperx` is enough.
"""

import copy
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import common
import numpy as np
import pandas as pd
from pyannote.core import Annotation, Segment
from pyannote.metrics.diarization import DiarizationErrorRate

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.transcripts import assign_speakers, format_transcript, read_transcript

sys.modules.setdefault("pyannote.audio", MagicMock())  # whisperX imports it, only to diarize

Case = tuple[dict[str, Any], Annotation, Annotation]  # a transcript, turns and the reference


def simulated(seconds: float, seed: int, error: float) -> Case:
    """Sentences of three speakers, with words and turns both `error` seconds off, as a deviation.

    One change of speaker in five comes in mid-sentence. The reference has the true times.
    """
    rng = np.random.default_rng(seed)
    segments, rows, now, speaker = [], [], 1.0, 0
    while now < seconds:
        start, words = now, []
        for _ in range(rng.geometric(0.5)):
            for left in range(rng.geometric(1 / 8), 0, -1):
                mark = "." if left == 1 else "," * (rng.random() < 0.08)
                length, off = rng.uniform(0.12, 0.5), rng.normal(0, error)
                words.append(
                    {"word": f" word{mark}", "start": now + off, "end": now + off + length}
                )
                words[-1]["truth"] = str(speaker)
                now += length + (rng.exponential(0.4) if mark else 0)
        if rng.random() < 0.2:
            words[-1]["word"] = " word"
        rows.append((start, words[-1]["end"] - off, str(speaker)))
        segments += words
        speaker = (speaker + rng.integers(1, 3)) % 3
    chunks = (segments[first : first + 15] for first in range(0, len(segments), 15))
    whole = [{"start": w[0]["start"], "end": w[-1]["end"], "words": w} for w in chunks]
    found = [(Segment(*rng.normal(row[:2], error)), n, row[2]) for n, row in enumerate(rows)]
    turns = Annotation.from_records(row for row in found if row[0])
    return {"segments": whole}, turns, Annotation()


def real(folder: Path, corpus: str) -> Iterator[Case]:
    """The default diarizer's turns, under the names of the reference's speakers."""
    transcripts, pipeline = (
        {path.stem: path for path in folder.rglob("*.json")},
        SpeakerDiarization(),
    )
    for file in labelled_files(common.corpora() / "conversations" / corpus):
        if path := transcripts.get(file["audio"].stem):
            turns, reference = pipeline(file), file["annotation"]
            extent = (turns.get_timeline() | reference.get_timeline()).extent()
            mapping = DiarizationErrorRate().optimal_mapping(reference, turns, uem=extent)
            names = {label: mapping.get(label, f"extra {label}") for label in turns.labels()}
            yield json.loads(path.read_text()), turns.rename_labels(names), reference


def count_errors(
    document: dict[str, Any], turns: Annotation, reference: Annotation
) -> Counter[str]:
    """A word is right if its speaker talks at its middle. Where nobody does, it is not counted."""
    from whisperx.diarize import assign_word_speakers

    rows = [(at.start, at.end, label) for at, _, label in turns.itertracks(yield_label=True)]
    table = pd.DataFrame(rows, columns=["start", "end", "speaker"])
    results = {
        "ours": json.loads(
            format_transcript(assign_speakers(read_transcript(document), turns), "json")
        ),
        "whisperX": assign_word_speakers(table, copy.deepcopy(document)),
        "filled": assign_word_speakers(table, copy.deepcopy(document), fill_nearest=True),
    }
    tracks = list(reference.itertracks(yield_label=True))
    counts: Counter[str] = Counter()
    for name, result in results.items():
        for word in (word for segment in result["segments"] for word in segment["words"]):
            middle = (word["start"] + word["end"]) / 2
            truth = (
                {word["truth"]}
                if "truth" in word
                else {who for at, _, who in tracks if at.overlaps(middle)}
            )
            counts["words"] += bool(truth) and name == "ours"
            counts[name] += bool(truth) and word.get("speaker") not in truth
    return counts


def accuracy(folder: Path | None) -> Iterator[list[object]]:
    def row(name: str, counts: Counter[str]) -> list[object]:
        wrong = [100 * counts[key] / counts["words"] for key in ("ours", "whisperX", "filled")]
        ratios = [counts["ours"] / max(counts[key], 1) for key in ("whisperX", "filled")]
        return [name, counts["words"], *wrong, *ratios]

    for error in 0.1, 0.2, 0.4:
        yield row(f"simulated, {error} s off", count_errors(*simulated(3600, 0, error)))
    if folder is None:
        return
    total, exact = Counter[str](), Counter[str]()
    for corpus in "ami", "misc", "sarawak", "spokenwoz":
        counts = Counter[str]()
        for document, turns, reference in real(folder, corpus):
            counts += count_errors(document, turns, reference)
            exact += count_errors(document, reference, reference)
        total += counts
        if counts:
            yield row(corpus, counts)
    yield row("all four", total)
    yield row("all four, on the reference's turns", exact)


def seconds_to_join(hours: int) -> list[float]:
    document, turns, _ = simulated(3600 * hours, 1, 0.2)
    transcript = read_transcript(document)
    joined = assign_speakers(transcript, turns)
    return [
        common.cpu_seconds(lambda: read_transcript(document)),
        common.cpu_seconds(lambda: assign_speakers(transcript, turns)),
        common.cpu_seconds(lambda: format_transcript(joined, "json")),
    ]


if __name__ == "__main__":
    steps = zip(
        ("read", "join", "write JSON"), seconds_to_join(1), seconds_to_join(10), strict=True
    )
    common.print_table(["step", "1 h, s", "10 h, s", "ratio"], ([*s, s[2] / s[1]] for s in steps))
    common.print_table(
        [
            "turns",
            "words",
            "ours, %",
            "whisperX, %",
            "with fill_nearest, %",
            "ratio",
            "filled ratio",
        ],
        accuracy(Path(sys.argv[1]) if sys.argv[1:] else None),
    )
