"""Variations of a recording that should not change who speaks when."""

import common  # isort: skip

import io
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

import av
import numpy as np
from pyannote.core import Annotation, Segment
from scipy.signal import lfilter
from scipy.stats import bootstrap

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.evaluation import score
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import CondensedErrorRate

RATE = common.RATE
SLIGHT = 3.0  # seconds; a speaker with less may be counted or not
Varied = tuple[
    Floats, list[float]
]  # (channel, time) samples, and where the original starts in them


def delayed(seconds: float, samples: Floats) -> Varied:
    return np.pad(samples, (round(seconds * RATE), 0))[None], [seconds]


def mp3(samples: Floats) -> Varied:
    """A round trip through MP3 at 32 kbit/s."""
    frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
    frame.sample_rate, coded = RATE, io.BytesIO()
    with av.open(coded, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", RATE, layout="mono", bit_rate=32_000)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return open_recording(coded).samples(RATE)[None], [0.0]


def fan(samples: Floats) -> Varied:
    """From halfway on, low-pass noise 10 dB below the recording."""
    noise = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=len(samples)))
    noise *= samples.std() / noise.std() * 10 ** (-10 / 20)
    noise[: len(noise) // 2] = 0
    return (samples + noise).astype(np.float32)[None], [0.0]


def spaced(samples: Floats) -> Varied:
    """Two microphones, the second 0.5 ms further off."""
    return np.stack([samples, np.pad(samples, (RATE // 2000, 0))[: len(samples)]]), [0.0]


def repeated(samples: Floats) -> Varied:
    """Four times over, at other gains and with gaps that differ."""
    gaps = {1.0: 0.237, 0.7: 0.263, 1.2: 0.251, 0.9: 0.0}
    parts = [np.pad(gain * samples, (0, round(gap * RATE))) for gain, gap in gaps.items()]
    starts = np.cumsum([0, *map(len, parts[:-1])]) / RATE
    return np.concatenate(parts)[None], starts.tolist()


ALIKE: dict[str, Callable[[Floats], Varied]] = {
    "clean": partial(delayed, 0.0),
    **{f"{ms} ms late": partial(delayed, ms / 1000) for ms in (7, 19, 33)},
    "mp3": mp3,
}
FORMS = ALIKE | {"fan": fan, "spaced": spaced, "repeated": repeated}


def moved(reference: Annotation, starts: list[float]) -> Annotation:
    """The reference's turns, once from each start."""
    turns = [
        (Segment(turn.start + start, turn.end + start), speaker)
        for start in starts
        for turn, _, speaker in reference.itertracks(yield_label=True)
    ]
    return Annotation.from_records((turn, n, speaker) for n, (turn, speaker) in enumerate(turns))


def monologues(samples: Floats, reference: Annotation, shortest: float = 15.0) -> list[Floats]:
    """The joined speech of each speaker who has `shortest` seconds alone."""
    overlap, joined = reference.get_overlap(), []
    for speaker in reference.labels():
        alone = reference.label_timeline(speaker).support().extrude(overlap)
        if alone.duration() >= shortest:
            parts = [samples[round(start * RATE) : round(end * RATE)] for start, end in alone]
            joined.append(np.concatenate(parts))
    return joined


@cache
def conversations() -> dict[str, tuple[Floats, Annotation]]:
    """The samples and the reference of each real conversation."""
    files = [
        f for name in ("conversations", "hard") for f in labelled_files(common.corpora() / name)
    ]
    return {f["uri"]: (open_recording(f).samples(RATE), f["annotation"]) for f in files}


def in_form(form: str) -> Iterator[tuple[str, Floats, Annotation]]:
    """The name, the channels and the reference of each conversation in one form."""
    for uri, (samples, reference) in conversations().items():
        channels, starts = FORMS[form](samples)
        yield uri, channels, moved(reference, starts)


def error(pairs: Mapping[str, tuple[Annotation, Annotation]]) -> float:
    """The pooled DER, in percent, of each recording's reference and hypothesis."""
    sides = ({uri: pair[side] for uri, pair in pairs.items()} for side in (0, 1))
    return 100 * score(*sides, collar=0.5).total["diarization error rate"]


def interval(forms: list[Mapping[str, tuple[Annotation, Annotation]]]) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean DER, over recordings, each with all of its forms."""
    rates = [CondensedErrorRate(collar=0.5) for _ in forms[0]]
    for rate, uri in zip(rates, forms[0], strict=True):
        for form in forms:
            rate(*form[uri], uem=Segment(0, 1e6))
    seconds = [abs(rate) * rate["total"] for rate in rates], [rate["total"] for rate in rates]
    return bootstrap(
        seconds, lambda wrong, total: 100 * wrong.sum() / total.sum(), paired=True, rng=0
    ).confidence_interval


def steadiness(forms: list[Mapping[str, tuple[Annotation, Annotation]]]) -> dict[str, object]:
    """The figures of one system on the forms that are alike."""
    counts = np.array([[len(found.labels()) for _, found in form.values()] for form in forms])
    seconds = [[own for _, own in reference.chart()] for reference, _ in forms[0].values()]
    fewest, most = [sum(own >= SLIGHT for own in each) for each in seconds], [*map(len, seconds)]
    return {
        "varied DER": np.mean([error(form) for form in forms]),
        "right count": f"{np.mean((fewest <= counts) & (counts <= most)):.0%}",
        "steady count": f"{np.mean(np.ptp(counts, axis=0) == 0):.0%}",
    }
