"""Our diarizers beside others, on the real conversations in their five alike forms.

    python benchmarks/peers.py FOLDER --ours PYTHON --senko PYTHON --plot docs/speed.png

Each PYTHON belongs to an environment that holds only that system: see docs/benchmarks.md. FOLDER
keeps each system's results on each form, and a run does only what it lacks.
"""

import common  # isort: skip

import argparse
import json
import pickle
import subprocess
import sys
from itertools import product
from multiprocessing import Process
from pathlib import Path
from typing import Any

METHODS = "learned", "campplus", "sequential"
PEERS = "sherpa-onnx", "senko", "s4d"
FORMS = 5
WARM_UP_SECONDS = 5
DER, SPEED = "varied DER", "times real time"


def write_inputs(folder: Path) -> None:
    """The 16 kHz, 16-bit mono files that every system can read: a warm-up, then each form."""
    import soundfile
    import variations

    from pyannote_bicseg.cli.demo import AUDIO

    warm_up = common.decoded(AUDIO)["waveform"][0, : WARM_UP_SECONDS * common.RATE]
    soundfile.write(folder / "warm-up.wav", warm_up, common.RATE)
    cases = []
    for number, form in enumerate(variations.ALIKE):
        cases.append([])
        for n, (uri, (samples,), reference) in enumerate(variations.in_form(form)):
            cases[-1].append((uri, reference, len(samples) / common.RATE))
            soundfile.write(folder / f"{number}-{n:03d}.wav", samples.clip(-1, 1), common.RATE)
    (folder / "cases.pickle").write_bytes(pickle.dumps(cases))


def run(system: str, python: str, folder: Path, form: int) -> None:
    result, worker = folder / f"{system}.running", Path(__file__).with_name("peers_worker.py")
    wavs = [folder / "warm-up.wav", *sorted(folder.glob(f"{form}-*.wav"))]
    cost = common.process_cost(list(map(str, [python, worker, system, result, *wavs])))
    print(f"{system} took {cost.cpu_seconds:.0f} s", file=sys.stderr)
    found = json.loads(result.read_text())
    size = subprocess.check_output(["du", "-sm", found["environment"]]).split()[0]
    found |= {"peak": cost.peak_megabytes, "size": float(size)}
    (folder / f"{system}-{form}.json").write_text(json.dumps(found))


def figures(system: str, folder: Path) -> dict[str, object]:
    import numpy as np
    import variations
    from pyannote.core import Annotation, Segment

    def annotation(turns: list) -> Annotation:
        records = ((Segment(start, end), n, who) for n, (start, end, who) in enumerate(turns))
        return Annotation.from_records(records)

    runs = [json.loads(path.read_text()) for path in sorted(folder.glob(f"{system}-?.json"))]
    cases = pickle.loads((folder / "cases.pickle").read_bytes())[: len(runs)]
    forms = [
        {
            uri: (truth, annotation(t))
            for (uri, truth, _), t in zip(own, found["turns"], strict=True)
        }
        for own, found in zip(cases, runs, strict=True)
    ]
    heard = sum(seconds for own in cases for *_, seconds in own)
    return {
        "forms": len(forms),
        **variations.steadiness(forms),
        "95% interval of the DER": "{:.1f} to {:.1f}".format(*variations.interval(forms)),
        SPEED: heard / sum(found["seconds"] for found in runs),
        "peak MB": max(found["peak"] for found in runs),
        "start-up, s": np.min([found["start-up"] for found in runs]),
        "install MB": runs[0]["size"],
    }


def plot(table: dict[str, dict[str, Any]], path: Path) -> None:
    from pyannote_bicseg.plots.style import BLUE, GREY, panels

    title, xlabel = "Error against speed", "times real time on one core"
    figure, (axes,) = panels(3, title=title, xlabel=xlabel, width=6)
    for system, row in table.items():
        point, is_ours = (row[SPEED], row[DER]), system in METHODS
        axes.plot(*point, "o", markersize=8, color=BLUE if is_ours else GREY)
        name = f"bicseg, {system}" if is_ours else system
        axes.annotate(name, point, (0, 8), textcoords="offset points", ha="center")
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.2)
    axes.set(ylim=(0, None), ylabel="varied DER, %")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for name in "ours", "campplus", *PEERS:
        parser.add_argument(f"--{name}", metavar="PYTHON", dest=name)
    parser.add_argument("--forms", type=int, default=FORMS, help="run only the first few")
    parser.add_argument("--plot", type=Path, help="draw error against speed in this file")
    options = parser.parse_args()
    pythons, folder = (
        vars(options) | dict.fromkeys(["learned", "sequential"], options.ours),
        options.folder,
    )

    if not (folder / "cases.pickle").exists():
        folder.mkdir(exist_ok=True)
        # In a process of its own, or its memory would count in every system's peak.
        writer = Process(target=write_inputs, args=[folder])
        writer.start()
        writer.join()
    for form, system in product(range(options.forms), METHODS + PEERS):
        if pythons[system] and not (folder / f"{system}-{form}.json").exists():
            run(system, pythons[system], folder, form)
    table = {s: figures(s, folder) for s in METHODS + PEERS if (folder / f"{s}-0.json").exists()}
    rows = ([key, *(row[key] for row in table.values())] for key in next(iter(table.values())))
    common.print_table(["", *table], rows)
    if options.plot:
        plot(table, options.plot)


if __name__ == "__main__":
    main()
