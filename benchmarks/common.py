"""What the benchmarks share: one thread, the corpora, the unit of cost and the tables.

Import this before NumPy, so that BLAS starts with one thread.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.paths import find_files

RATE = 16_000


def corpora() -> Path:
    """The folder of labelled speech, which BICSEG_CORPORA names."""
    if not os.environ.get("BICSEG_CORPORA"):
        sys.exit("Set BICSEG_CORPORA to the folder of labelled speech.")
    return Path(os.environ["BICSEG_CORPORA"]).resolve()


def recordings(folder: str) -> list[Path]:
    """The audio files of one corpus, such as "conversations/ami". Their labels lie beside them."""
    return find_files(corpora() / folder)


def scored(corpus: str, pipeline: Any, **conventions: Any) -> Any:
    """A speaker pipeline's `Report` on one corpus. Clustering gets the reference's segments."""
    # Imported here, or they would count in the memory of the processes that we start.
    from pyannote_bicseg.evaluation import score
    from pyannote_bicseg.io.labels.folders import labelled_files

    files = labelled_files(corpora() / corpus)
    results = {file["uri"]: pipeline(file | {"segments": file["annotation"]}) for file in files}
    return score(corpora() / corpus, results, task=pipeline.task, **conventions)


def decoded(*paths: Path) -> dict[str, Any]:
    """Recordings decoded and joined end to end, as a pipeline's input."""
    samples = np.concatenate([open_recording(path).samples(RATE) for path in paths])
    return {"waveform": samples[None], "sample_rate": RATE, "uri": paths[0].stem}


def sentences(readers: int, seed: int) -> Iterator[tuple[str, Floats]]:
    """The name and samples of each sentence of some readers from BICSEG_READERS, shuffled."""
    rng = np.random.default_rng(seed)
    folders = rng.choice(sorted(Path(os.environ["BICSEG_READERS"]).glob("*/*")), readers, False)
    owners = {path: folder.name for folder in folders for path in find_files(folder)}
    for path in rng.permutation([*owners]):
        yield owners[path], open_recording(path).samples(RATE)


def hour_of_readers(seed: int) -> dict[str, Any]:
    """Ten readers take turns of a sentence, from any of their chapters. Nothing is said twice."""
    parts, seconds = [], 0.0
    for _, samples in sentences(10, seed):
        parts.append(samples)
        if (seconds := seconds + len(samples) / RATE) >= 3600:
            break
    return {"waveform": np.concatenate(parts)[None], "sample_rate": RATE}


def cpu_seconds(work: Callable[[], object], *, repeats: int = 3) -> float:
    """The least CPU time that `work` takes."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def bare_fft(samples: Floats) -> None:
    """The unit of cost: a float32 512-point FFT every 10 ms, in blocks of 256 frames."""
    frames = sliding_window_view(samples, 512)[:: RATE // 100]
    for first in range(0, len(frames), 256):
        scipy.fft.rfft(frames[first : first + 256])


def cost_in_ffts(
    run: Callable[[dict[str, Any]], object], file: dict[str, Any], *, repeats: int = 3
) -> tuple[float, float]:
    """The cost of `run` on a `decoded` file of 5 minutes or more: in FFTs, and times real time."""
    samples = file["waveform"][0]
    seconds = cpu_seconds(lambda: run(dict(file)), repeats=repeats)
    return seconds / cpu_seconds(lambda: bare_fft(samples)), len(samples) / RATE / seconds


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as it comes. Floats get three significant digits."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
        return str(value)

    print("|", " | ".join(header), "|")
    print("|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(map(cell, row)), "|", flush=True)
    print()


class Cost(NamedTuple):
    """What a whole process took."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def command(*arguments: object) -> list[str]:
    """The command line that runs `pyannote-bicseg` in this environment."""
    return [sys.executable, "-m", "pyannote_bicseg", *map(str, arguments)]


def process_cost(arguments: Sequence[str]) -> Cost:
    """Run a program to its end. Its peak memory counts ours at the start, so stay small."""
    start = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)
