"""The CPU time of every feature, from Python and from the shell, on small and large inputs.

    python benchmarks/sweep.py SPEECH WORK [--rows REGEX] [--inputs NAME...] [--profile]

SPEECH holds a folder of recordings for each speaker. The inputs are made from it once, in WORK.
BICSEG_CAMPPLUS may name that model's file.
"""

import common  # isort: skip

import argparse
import cProfile
import json
import os
import pstats
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import av
import numpy as np
import soundfile
from pyannote.core import Annotation, Segment

from pyannote_bicseg import PhoneSegmentation, SpeakerDiarization, metrics, registry
from pyannote_bicseg.evaluation import score
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import FORMATS, read_labels, write_labels
from pyannote_bicseg.io.labels.folders import labelled_files, read_folder
from pyannote_bicseg.io.paths import find_files

INPUTS = {  # the title, files, seconds in each, speakers in each, suffix, codec and rate
    "word": ("2 s WAV", 1, 2, 1, ".wav", "pcm_s16le", 44_100),
    "clip": ("30 s FLAC", 1, 30, 2, ".flac", "flac", 16_000),
    "hour": ("1 h M4A", 1, 3_600, 6, ".m4a", "aac", 44_100),
    "folder": ("1,000 × 3 s FLAC", 1_000, 3, 1, ".flac", "flac", 16_000),
}
COMMANDS = {
    "diarization": "diarize",
    "changes": "changes",
    "clustering": "cluster",
    "phones": "phones",
}

Work = Callable[[], object] | list[str]  # a call or a command line


def converse(speakers: list[Path], seconds: int, chance: random.Random) -> tuple:
    """The samples and the turns of speakers who each say one of their recordings at random."""
    samples, turns, held = [], Annotation(), 0
    while held < seconds * common.RATE:
        speaker = chance.choice(speakers)
        samples.append(open_recording(chance.choice(find_files(speaker))).samples(common.RATE))
        start, held = held, held + len(samples[-1])
        turns[Segment(start / common.RATE, min(held / common.RATE, seconds))] = speaker.name
    return np.concatenate(samples)[: seconds * common.RATE], turns


def make(name: str, speech: Path, folder: Path) -> None:
    """Write an input's audio and turns, its phones, a second opinion on both, words and a voice."""
    _, files, seconds, voices, suffix, codec, rate = INPUTS[name]
    chance, speakers, phones = random.Random(name), sorted(speech.iterdir()), PhoneSegmentation()
    options = {"aac_coder": "fast"} if codec == "aac" else {}
    (folder / "voices").mkdir(parents=True)
    soundfile.write(folder / "voices/A.flac", converse(speakers[:1], 15, chance)[0], common.RATE)
    for number in range(files):
        samples, turns = converse(chance.sample(speakers, voices), seconds, chance)
        path = folder / "reference" / f"{number}{suffix}"
        write_labels(turns, path.with_suffix(".rttm"))
        with av.open(path, "w") as container:
            stream = container.add_stream(codec, rate, options, layout="mono")
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate = common.RATE
            container.mux([*stream.encode(frame), *stream.encode()])
        file = {"waveform": samples[None], "sample_rate": common.RATE, "uri": path.stem}
        found = phones.annotate(file)
        write_labels(found, path.with_suffix(".TextGrid"), tier="phones")
        write_labels(delayed(turns, 0.3), folder / "turns" / f"{number}.rttm")
        write_labels(delayed(found, 0.015), folder / "phones" / f"{number}.csv")
        write_words(found, folder, number)


def write_words(phones: Annotation, folder: Path, number: int) -> None:
    """A made-up word for each four phones, as a TextGrid and as Whisper's JSON."""
    spans = [*phones.itersegments()]
    spans = [first | last for first, last in zip(spans[::4], spans[3::4], strict=False)]
    grid = Annotation.from_records((span, 0, "sama") for span in spans)
    write_labels(grid, folder / "words" / f"{number}.TextGrid", tier="words")
    words = [{"word": " sama", "start": start, "end": end} for start, end in spans]
    cues = [
        {"start": own[0]["start"], "end": own[-1]["end"], "text": " sama" * len(own), "words": own}
        for own in (words[first : first + 12] for first in range(0, len(words), 12))
    ]
    (folder / "transcripts").mkdir(exist_ok=True)
    (folder / "transcripts" / f"{number}.json").write_text(json.dumps({"segments": cues}))


def delayed(labels: Annotation, seconds: float) -> Annotation:
    tracks = labels.itertracks(yield_label=True)
    return Annotation.from_records(
        (Segment(segment.start + seconds, segment.end + seconds), *rest)
        for segment, *rest in tracks
    )


def each(work: Callable[..., object], *columns: list) -> Work:
    return lambda: [work(*row) for row in zip(*columns, strict=True)]


def floor(file: dict) -> None:
    common.bare_fft(open_recording(file).samples(common.RATE))


def live(file: dict) -> None:
    stream, samples = SpeakerDiarization().stream(), open_recording(file).samples(common.RATE)
    for first in range(0, len(samples), common.RATE // 10):
        stream.feed(samples[first : first + common.RATE // 10])
    stream.close()


def from_python(folder: Path, out: Path) -> Iterator[tuple[str, Work]]:
    files = labelled_files(reference := folder / "reference")
    audio = [{"audio": file["audio"], "segments": file["annotation"]} for file in files]
    yield "floor: decoding and one FFT", each(floor, audio)
    for name in COMMANDS:
        kind = registry.load("pipelines", name)
        for method in kind.methods:
            yield f"{name}, `{method}`", each(kind(method=method), audio)

    @cache
    def labels(side: str, task: str) -> list[Annotation]:
        found = read_folder(folder / side, task=task).recordings
        return [one.annotation for one in found.values()]

    yield "diarization, live", each(live, audio)
    yield (
        "diarization, `voices`",
        each(partial(SpeakerDiarization(), voices=folder / "voices"), audio),
    )
    if campplus := os.environ.get("BICSEG_CAMPPLUS"):
        yield "diarization, CAM++", each(SpeakerDiarization(embedding=campplus), audio)

    def inside(file: dict, words: Annotation, *, transcribed: bool) -> Annotation:
        return phones.annotate(file, within=words, transcribed=transcribed)

    phones = PhoneSegmentation()
    for row, transcribed in ("`within`", False), ("`transcribed`", True):
        work = partial(inside, transcribed=transcribed)
        yield f"phones, {row}", each(work, audio, labels("words", "words"))
    for name in metrics.__all__:
        task = "phones" if name in ("BoundaryFMeasure", "RValue") else "speakers"
        sides = labels("reference", task), labels("phones" if task == "phones" else "turns", task)
        yield f"`{name}`", each(getattr(metrics, name)(), *sides)
    for task in "diarization", "changes", "phones":
        other = folder / ("phones" if task == "phones" else "turns")
        yield f"`score`, {task}", lambda o=other, t=task: score(reference, o, task=t).total
    for name, format in FORMATS.items():
        paths = [out / f"{number}{format.suffix}" for number in range(len(files))]
        write = partial(write_labels, tier="phones")
        yield f"write {name}", each(write, labels("reference", "phones"), paths)
        yield f"read {name}", each(partial(read_labels, task="phones"), paths)


def from_shell(folder: Path, out: Path) -> Iterator[tuple[str, list[object]]]:
    reference, turns = folder / "reference", folder / "turns"
    audio = find_files(reference)
    for name in COMMANDS.values():
        segments = ["--segments", reference] if name == "cluster" else []
        yield name, [name, reference, *segments, "--into", out / name]
    yield "diarize, all done", ["diarize", reference, "--into", out / "diarize"]
    options = {
        "diarize --transcript": [folder / "transcripts"],
        "diarize --voices": [folder / "voices"],
        "phones --transcribed": ["--within", folder / "words"],
        "split --by": ["turn", "--labels", turns],
    }
    for row, rest in options.items():
        yield row, [*row.split(), *rest, reference, "--into", out / row]
    yield "stats", ["stats", turns]
    if len(audio) == 1:
        yield "view", ["view", *audio, "--labels", turns, "-o", out / "view.html"]
    yield "score", ["score", reference, turns]
    yield "score --task phones", ["score", reference, folder / "phones", "--task=phones"]
    yield "score --html", ["score", reference, turns, "--html", out / "page.html"]
    yield "compare", ["compare", reference, turns, reference]
    if len(audio) == 1 and audio[0].suffix != ".m4a":  # whose index comes last
        yield "diarize --live", ["diarize", *audio, "--live"]
    if len(audio) == 1 and find_spec("matplotlib"):
        yield "plot", ["plot", *audio, "-o", out / "turns.png"]
        yield "plot --kind phones", ["plot", *audio, "--kind=phones", "-o", out / "phones.png"]
    if len(audio) > 1:
        yield "tune --trials 5", ["tune", reference, "--trials=5", "--into", out / "tuned"]
    if folder.name in ("hour", "folder"):
        yield "fit", ["fit", reference, "--into", out / "fitted"]
    if folder.name == "word":
        yield "config", ["config", "--into", out / "config"]
        yield from ((name, [name]) for name in ("list", "demo", "--help"))


def milliseconds(work: Work, profile: bool) -> float:
    if isinstance(work, list):
        return 1000 * common.process_cost(work).cpu_seconds
    if profile:
        with cProfile.Profile() as profiler:
            work()
        pstats.Stats(profiler).strip_dirs().sort_stats("tottime").print_stats(14)
    seconds = common.cpu_seconds(work, repeats=1)
    return 1000 * (seconds if seconds > 0.5 else common.cpu_seconds(work))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", default="", help="time only the rows that match this")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--profile", action="store_true", help="profile the rows run in Python")
    options = parser.parse_args()

    table: dict[str, dict[str, float]] = {}
    for name in options.inputs:
        if not (folder := options.work / name).exists():
            make(name, options.speech, draft := folder.with_suffix(".part"))
            draft.rename(folder)
        with tempfile.TemporaryDirectory() as out:
            commands = from_shell(folder, Path(out))
            rows = [*from_python(folder, Path(out))]
            rows += [(f"`$ {row}`", common.command(*line)) for row, line in commands]
            for row, work in rows:
                if re.search(options.rows, row):
                    table.setdefault(row, {})[name] = milliseconds(work, options.profile)
                    print(f"{name}: {row}: {table[row][name]:.1f} ms", file=sys.stderr)
    common.print_table(
        ["CPU milliseconds", *(INPUTS[name][0] for name in options.inputs)],
        ([row, *(times.get(name, "") for name in options.inputs)] for row, times in table.items()),
    )


if __name__ == "__main__":
    main()
