"""Long recordings, large corpora and kills, through the command line with the default methods.

BICSEG_CORPORA=corpora BICSEG_READERS=data/test python benchmarks/scale.py [length] [jobs] [kills]

`length` needs 1.3 GB of temporary space. `jobs` measures wall time, so it needs two idle cores.
"""

import common  # isort: skip

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import soundfile
from pyannote.core import Annotation, Segment

from pyannote_bicseg.io.labels import read_labels, write_labels

KILLS = 20


def source() -> Path:
    return common.corpora() / "spliced" / "speakers7.flac"


def turns_in(path: Path) -> Annotation:
    (labels,) = read_labels(path).values()
    return labels.annotation


def write_readers(seconds: int, path: Path) -> None:
    """Twenty readers, with their turns beside them. They begin again after about three hours."""
    turns, rate = Annotation(path.stem), common.RATE
    with soundfile.SoundFile(path, "w", rate, 1) as sound:
        for name, samples in (each for seed in count() for each in common.sentences(20, seed)):
            start = sound.frames / rate
            sound.write(samples[: seconds * rate - sound.frames])
            turns[Segment(start, sound.frames / rate)] = name
            if sound.frames == seconds * rate:
                break
    write_labels(turns, path.with_suffix(".rttm"))


def length(folder: Path) -> None:
    paths = [folder / f"{name}.wav" for name in ("start-up", "1h", "10h")]
    for seconds, path in zip((1, 3_600, 36_000), paths, strict=True):
        write_readers(seconds, path)

    def cost(name: str, path: Path, runs: int) -> common.Cost:
        """The median run. Each has a folder of its own, or it would find its work done."""
        segments = ["--segments", path.with_suffix(".rttm")] if name == "cluster" else []
        command = common.command(name, path, *segments, "--into")
        costs = [common.process_cost([*command, f"{folder}/{name}{run}"]) for run in range(runs)]
        return sorted(costs, key=lambda cost: cost.cpu_seconds)[runs // 2]

    def row(name: str) -> list[object]:
        start, hour, ten = cost(name, paths[0], 3), cost(name, paths[1], 3), cost(name, paths[2], 1)
        short, long = hour.cpu_seconds - start.cpu_seconds, ten.cpu_seconds - start.cpu_seconds
        counts = name in ("diarize", "cluster")
        speakers = len(turns_in(folder / f"{name}0/10h.rttm").labels()) if counts else ""
        return [name, short, long, long / short, hour.peak_megabytes, ten.peak_megabytes, speakers]

    common.print_table(
        ["command", "1 h, s", "10 h, s", "ratio", "1 h, MB", "10 h, MB", "speakers in 10 h"],
        map(row, ["diarize", "changes", "cluster", "phones"]),
    )


def clips(folder: Path, files: int) -> Path:
    """A folder of different half-minute FLAC files."""
    samples, rate = soundfile.read(source(), dtype="int16")
    (folder / "clips").mkdir()
    for number in range(files):
        first = number * (len(samples) - 30 * rate) // files
        soundfile.write(folder / "clips" / f"{number}.flac", samples[first:][: 30 * rate], rate)
    return folder / "clips"


def jobs(folder: Path) -> None:
    diarize = common.command("diarize", clips(folder, 1_000), "--into")
    one, two = (common.process_cost([*diarize, f"{folder}/{n}", f"--jobs={n}"]) for n in (1, 2))
    common.print_table(
        ["1,000 half-minute files", "wall seconds", "CPU seconds", "speed-up"],
        [
            [
                f"--jobs {n}",
                cost.wall_seconds,
                cost.cpu_seconds,
                one.wall_seconds / cost.wall_seconds,
            ]
            for n, cost in enumerate((one, two), 1)
        ],
    )


def kills(folder: Path) -> None:
    diarize = common.command("diarize", clips(folder, 300), "--jobs=2", "--into")
    common.process_cost([*diarize, str(folder / "unbroken")])
    out, chance = folder / "killed", random.Random(0)

    def results(folder: Path, pattern: str) -> dict[str, bytes]:
        paths = (path for path in folder.glob(pattern) if "ledger" not in path.name)
        return {path.name: path.read_bytes() for path in paths}

    expected = results(folder / "unbroken", "*")
    killed = wrong = 0
    for _ in range(KILLS):
        before = len(results(out, "*.rttm"))
        with subprocess.Popen([*diarize, str(out)], start_new_session=True) as process:
            while process.poll() is None and len(list(out.glob("*.rttm"))) == before:
                time.sleep(0.01)
            time.sleep(chance.uniform(0, 0.05))
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                killed += 1
        wrong += len(results(out, "*.rttm").items() - expected.items())
    common.process_cost([*diarize, str(out)])
    found = results(out, "*")
    common.print_table(
        ["kills", "results lost", "extra files", "half written or wrong"],
        [[killed, len(expected.items() - found.items()), len(found.keys() - expected), wrong]],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (length, jobs, kills)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[name](Path(temporary))
