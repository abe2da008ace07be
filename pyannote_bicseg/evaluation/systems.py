"""Run the systems of a comparison on the spot, and time them."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pyannote.core import Annotation, Timeline

from pyannote_bicseg import registry
from pyannote_bicseg.errors import AudioError, SettingError
from pyannote_bicseg.evaluation.corpus import Corpus
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.paths import STDIN

Progress = Callable[[Iterable[str]], Iterable[str]]


@dataclass
class Run:
    """What a pipeline made of a corpus, and how long it took to read and label the audio."""

    results: dict[str, Annotation | Timeline] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    cpu_seconds: float = 0.0
    audio_seconds: float = 0.0
    given_segments: bool = False  # whether it only relabelled the reference's segments

    @property
    def speed(self) -> float:
        """Times real time."""
        return self.audio_seconds / self.cpu_seconds if self.cpu_seconds else 0.0


def find_pipeline(system: str, task: str) -> Any:
    """The pipeline that `system` stands for, or None if it is a path to labels.

    That is a registered pipeline, a method of the task's (with `:preset`), or a saved config.
    """
    path = Path(system)
    if path == STDIN:
        return None
    is_config = path.suffix in (".yaml", ".yml") or (path / "config.yaml").is_file()
    if path.exists() and not is_config:
        return None
    ours = registry.load("pipelines", task)
    if path.exists():
        return ours.from_pretrained(path)
    method, _, preset = system.partition(":")
    if method in ours.methods:
        return ours(method=method, preset=preset or None)
    if system not in (registered := registry.entries("pipelines")):
        choices = ", ".join([*ours.methods, *registered])
        raise SettingError(f"{system} is no file or folder, nor one of {choices}")
    kind = registry.load("pipelines", system)
    does = getattr(kind, "task", "diarization")
    if does != task and (does, task) != ("diarization", "changes"):
        raise SettingError(f"{system} is a pipeline for --task {does}")
    return kind()


def run(pipeline: Any, corpus: Corpus, *, progress: Progress = iter) -> Run:
    """Label each recording. One that fails is named, and will count as all missed."""
    if not corpus.audio:
        raise AudioError("found no audio of the reference's recordings; name it with --audio")
    with suppress(Exception):  # keeps imports and weights out of the timing
        noise = np.random.default_rng(0).normal(0, 0.1, (1, 16_000)).astype(np.float32)
        pipeline({"uri": "warm-up", "waveform": noise, "sample_rate": 16_000})
    done = Run(given_segments=isinstance(pipeline, registry.load("pipelines", "clustering")))
    for name in progress(corpus.labels.recordings):
        try:
            if name not in corpus.audio:
                raise AudioError("found no audio")
            recording = open_recording(corpus.audio[name])
            recording.measured()  # which also warms the cache
            file: dict[str, Any] = {"uri": name, "audio": corpus.audio[name]}
            if done.given_segments:
                file["segments"] = corpus.labels.recordings[name].annotation.get_timeline()
            start = time.process_time()
            result = pipeline(file)
            done.cpu_seconds += time.process_time() - start
        except Exception as error:  # a plugin can raise anything
            done.failures.append(f"Failed on {name}: {error}.")
        else:
            done.audio_seconds += recording.duration
            done.results[name] = getattr(result, "speaker_diarization", result)
    return done
