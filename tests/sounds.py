"""Beeps at known times, and the means to store them in any kind of file."""

import io
from fractions import Fraction

import av
import numpy as np
import soundfile

from pyannote_bicseg.io.audio import open_recording

RATE = 16_000
SECONDS = 6
BEEPS = [1.0, 2.5, 5.0]


def beeps(rate=RATE):
    """Three tones of 0.3 s, whose onsets show whether a reader keeps times."""
    time = np.arange(SECONDS * rate) / rate
    sounding = sum((start <= time) & (time < start + 0.3) for start in BEEPS)
    noise = np.random.default_rng(0).normal(0, 0.002, len(time))
    return (0.4 * np.sin(2 * np.pi * 440 * time) * sounding + noise).astype(np.float32)


def onsets(file):
    samples = np.abs(open_recording(file).samples(RATE))
    loud = np.flatnonzero(samples > 0.4 * samples.max()) / RATE
    return list(loud[np.diff(loud, prepend=-1) > 0.1])


def wav_bytes(samples=None, rate=RATE, **options):
    buffer = io.BytesIO()
    soundfile.write(
        buffer, beeps(rate) if samples is None else samples, rate, **{"format": "WAV"} | options
    )
    return bytearray(buffer.getvalue())


def encode(
    path,
    codec,
    *,
    rate=48_000,
    layout="mono",
    delay=0,
    video=0,
    lost=(0, 0),
    samples=None,
    **options,
):
    """Write the beeps `delay` seconds late, with `video` seconds of pictures, less `lost` ones."""
    with av.open(str(path), "w", options=options) as container:
        audio = container.add_stream(codec, rate, layout=layout)
        audio.cctx.bit_rate = (
            64_000 if codec == "wmav2" else audio.cctx.bit_rate or 0
        )  # it has no default
        if video:
            pictures = container.add_stream("mpeg4", 5, width=16, height=16)
        mono = beeps(rate) if samples is None else samples
        frame = av.AudioFrame.from_ndarray(np.tile(mono, (audio.cctx.channels, 1)), "fltp", layout)
        frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), delay * rate
        packets = audio.encode(frame) + audio.encode()
        packets = [p for p in packets if not lost[0] < p.pts * p.time_base < lost[1]]
        if video:
            for _ in range(5 * video):
                packets += pictures.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), "u1")))
        container.mux(sorted(packets, key=lambda packet: packet.pts * packet.time_base))
    return path
