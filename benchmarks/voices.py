"""How many known people get their names, and how many speakers get a wrong one.

BICSEG_READERS=data/test python benchmarks/voices.py [EMBEDDING]

Each of 20 readers whom no network has heard gives a sample of 15 s from one chapter. Conversations
of four are made from their other chapters, and pass through another microphone or a codec. Each is
diarized several times, with ten people enrolled, of whom two speak in it.
"""

import common  # isort: skip

import io
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import variations
from numpy.random import Generator
from pyannote.core import Annotation, Segment
from scipy.signal import butter, fftconvolve, firwin2, resample_poly, sosfilt

from pyannote_bicseg import AudioError, SpeakerDiarization
from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.paths import find_files
from pyannote_bicseg.pipelines.embedding import Embedding

RATE = common.RATE
CONVERSATIONS, ROSTERS, TURNS_EACH = 30, 5, 3


def microphone(samples: Floats, rng: Generator) -> Floats:
    """A room with 0.4 s of echo, a response that is uneven by some 6 dB, and hiss 25 dB down."""
    echo = rng.normal(size=int(0.4 * RATE)) * np.logspace(0, -3, int(0.4 * RATE))
    room = np.r_[1, np.zeros(80), 0.5 * echo / np.linalg.norm(echo)]
    response = firwin2(257, np.linspace(0, 1, 9) ** 2, 10 ** (rng.normal(0, 6, 9) / 20))
    heard = fftconvolve(fftconvolve(samples, response, "same"), room)[: len(samples)]
    return heard + rng.normal(0, heard.std() * 10 ** (-25 / 20), len(heard))


def telephone(samples: Floats, rng: Generator) -> Floats:
    """300 to 3,400 Hz, in μ-law."""
    narrow = sosfilt(butter(4, (300, 3400), "bandpass", fs=RATE, output="sos"), samples)
    narrow, coded = resample_poly(narrow, 1, 2), io.BytesIO()
    soundfile.write(coded, 0.5 * narrow / np.abs(narrow).max(), RATE // 2, "ULAW", format="WAV")
    return open_recording(coded).samples(RATE)


def mp3(samples: Floats, rng: Generator) -> Floats:
    return variations.mp3(samples)[0][0]


CHANNELS = microphone, telephone, mp3


@cache
def readers() -> dict[str, tuple[Floats, list[Path]]]:
    """Each one's sample, and the sentences of their other chapters."""
    found = {}
    for folder in sorted(Path(os.environ["BICSEG_READERS"]).glob("*/*")):
        first, *others = (find_files(chapter) for chapter in sorted(folder.iterdir()))
        sample = common.decoded(*first[:8])["waveform"][0, : 15 * RATE]
        found[folder.name] = sample, [path for chapter in others for path in chapter]
    return found


def conversation(number: int) -> tuple[Floats, Annotation, str]:
    """Turns of up to 6 s, their reference, and the name of what they passed through."""
    rng, parts, reference = np.random.default_rng(number), [], Annotation()
    cast = rng.choice([*readers()], 4, replace=False).tolist()
    unsaid = {name: iter(rng.permutation(readers()[name][1])) for name in cast}
    for name in (name for _ in range(TURNS_EACH) for name in rng.permutation(cast).tolist()):
        start = sum(map(len, parts)) / RATE
        parts.append(open_recording(next(unsaid[name])).samples(RATE)[: 6 * RATE])
        reference[Segment(start, start + len(parts[-1]) / RATE)] = name
    channel = CHANNELS[number % len(CHANNELS)]
    return channel(np.concatenate(parts), rng).astype(np.float32), reference, channel.__name__


def roster(cast: list[str], rng: Generator) -> list[str]:
    """Ten people, of whom half of the cast are two."""
    absent = [name for name in readers() if name not in cast]
    return [*rng.permutation(cast)[:2].tolist(), *rng.permutation(absent)[:8].tolist()]


def outcomes(reference: Annotation, turns: Annotation, known: list[str]) -> Counter[str]:
    """Each person is judged by the label that most of their speech has."""
    counts: Counter[str] = Counter()
    for person in reference.labels():
        label = turns.argmax(reference.label_timeline(person))
        counts.update(
            speakers=1,
            known=person in known,
            named=label == person,
            wrong=label in known and label != person,
        )
    return counts


def hearing_once(embed: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    """The rosters of a conversation mostly ask about the same clips."""
    by_content = cache(lambda content: embed(np.frombuffer(content, np.float32)))
    return lambda samples: by_content(samples.tobytes())


def waveform(samples: Floats) -> dict[str, object]:
    return {"waveform": samples[None], "sample_rate": RATE}


def refused(pipeline: SpeakerDiarization) -> str:
    """How many samples are refused, if each has 7.5 s of two readers."""
    halves, count = [sample[: len(sample) // 2] for sample, _ in readers().values()], 0
    for pair in zip(halves, halves[1:] + halves[:1], strict=True):
        try:
            pipeline.enrol({"both": waveform(np.concatenate(pair))})
        except AudioError:
            count += 1
    return f"{count} of {len(halves)}"


def main(folder: Path, embedding: str | None = None) -> None:
    for name, (sample, _) in readers().items():
        soundfile.write(folder / f"{name}.wav", sample, RATE)
    pipeline = SpeakerDiarization(
        embedding=embedding and hearing_once(Embedding.of(embedding).loaded())
    )
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for number in range(CONVERSATIONS):
        samples, reference, channel = conversation(number)
        rng = np.random.default_rng(number)
        for known in (roster(reference.labels(), rng) for _ in range(ROSTERS)):
            voices = {name: folder / f"{name}.wav" for name in known}
            totals[channel] += outcomes(
                reference, pipeline(waveform(samples), voices=voices), known
            )
    totals["all"] = sum(totals.values(), Counter())
    common.print_table(
        ["through", "speakers", "known people named", "speakers given a wrong name"],
        (
            [
                name,
                n["speakers"],
                f"{n['named'] / n['known']:.1%}",
                f"{n['wrong'] / n['speakers']:.1%}",
            ]
            for name, n in totals.items()
        ),
    )
    common.print_table(["samples of two people that are refused"], [[refused(pipeline)]])


if __name__ == "__main__":
    with TemporaryDirectory() as samples:
        main(Path(samples), *sys.argv[1:])
