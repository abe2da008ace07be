"""Pack folders of single-speaker clips into one array, with model-labelled speech activity.

python -m training.speakers.prepare DATA/ROLE PACKED/ROLE

The folder holds CORPUS/SPEAKER/SITTING/CLIP. Silero VAD finds the speech, and energy sharpens its
edges.
"""

import sys
from functools import cache
from importlib.metadata import distribution
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import binary_closing, binary_dilation, binary_opening

from pyannote_bicseg.arrays import Bools, Floats, Ints
from training.augment import audio_files, read, rms
from training.speakers.voices import HOP, LEVEL

MARGIN = 12  # frames of a clip's own room tone and breath that stay around its speech
SILERO_HOP, SILERO_CONTEXT = 512, 64


@cache
def silero() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return onnxruntime.InferenceSession(str(model), options)


def speech_frames(samples: Floats) -> Bools:
    padded = np.pad(samples, (SILERO_CONTEXT, SILERO_HOP))
    windows = sliding_window_view(padded, SILERO_CONTEXT + SILERO_HOP)[::SILERO_HOP]
    state = np.zeros((1, 1, 128), np.float32)
    probability = silero().run(None, {"input": windows.copy(), "h": state, "c": state})[0]
    frames = np.diff(samples, prepend=0).reshape(-1, HOP) + 0.1 * samples.reshape(-1, HOP)
    voiced = probability[np.arange(len(frames)) * HOP // SILERO_HOP] > 0.5
    level = 10 * np.log10(np.mean(frames**2, axis=1) + 1e-12)
    floor, peak = np.percentile(level, [5, 95])
    loud = level > np.clip(floor + 6, peak - 35, peak - 15)
    speech = np.pad(binary_dilation(voiced, iterations=2) & loud, 16)
    return binary_opening(binary_closing(speech, np.ones(11)), np.ones(4))[16:-16]


def packed_clip(path: Path) -> tuple[Ints, Bools, Ints] | None:
    """A clip's frames in and around speech, which of them are speech, and the other frames."""
    try:
        samples = read(path)
    except soundfile.LibsndfileError:
        return None
    samples = samples[: len(samples) // HOP * HOP]
    if len(samples) < 10 * HOP or (speech := speech_frames(samples)).sum() < 10:
        return None
    frames = samples.reshape(-1, HOP)
    frames = np.clip(frames * (LEVEL / rms(frames[speech].ravel())), -32767, 32767).astype(np.int16)
    kept = binary_dilation(speech, iterations=MARGIN)
    return frames[kept], speech[kept], frames[~kept]


def main(folder: Path, packed: Path) -> None:
    packed.mkdir(parents=True, exist_ok=True)
    paths, labels, speakers, sittings = audio_files(folder), [], [], []
    with (
        Pool() as pool,
        (packed / "audio.s16").open("wb") as audio,
        (packed / "pauses.s16").open("wb") as pauses,
    ):
        for path, clip in zip(paths, pool.imap(packed_clip, paths, 32), strict=True):
            if clip:
                corpus, speaker, sitting, _ = path.relative_to(folder).parts
                audio.write(clip[0])
                labels.append(clip[1])
                pauses.write(clip[2])
                speakers.append(f"{corpus}/{speaker}")
                sittings.append(sitting)
    np.savez(
        packed / "clips.npz",
        speech=np.concatenate(labels),
        starts=np.cumsum([0, *map(len, labels)]),
        speakers=speakers,
        sittings=sittings,
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
