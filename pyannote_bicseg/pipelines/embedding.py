"""What `embedding=` names: a model on the hub, an ONNX file or a function of samples."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pyannote_bicseg.errors import SettingError, brief
from pyannote_bicseg.io.hub import HubFile, sha256
from pyannote_bicseg.speakers.learned.second_opinion import RATE, EmbedSamples, embed_samples

EmbeddingChoice: TypeAlias = str | os.PathLike[str] | EmbedSamples

ON_THE_HUB = {
    "campplus": HubFile(
        repository="csukuangfj/speaker-embedding-models",
        revision="0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        name="3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        sha256="aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    )
}


@dataclass(frozen=True, eq=False)
class Embedding:
    """The user's speaker model. It is small when pickled, and each process loads it once."""

    source: str | Path | EmbedSamples  # a name on the hub, an absolute path or a function

    @classmethod
    def of(cls, choice: EmbeddingChoice) -> "Embedding":
        if callable(choice):
            return cls(choice)
        if isinstance(choice, str) and choice.lower() in ON_THE_HUB:
            return cls(choice.lower())
        if isinstance(choice, str | os.PathLike) and (path := Path(choice).expanduser()).is_file():
            return cls(path.absolute())
        shown = brief(os.fspath(choice) if isinstance(choice, os.PathLike) else choice)
        raise SettingError(
            f"embedding {shown} is no file: give {', '.join(ON_THE_HUB)}, the path of an ONNX "
            "model or a function of samples"
        )

    @cached_property
    def digest(self) -> str:
        """The same in any process. A function is known by what it makes of one fixed sound."""
        if isinstance(self.source, str):
            return ON_THE_HUB[self.source].sha256
        if isinstance(self.source, Path):
            return sha256(self.source)
        sound = np.random.default_rng(0).normal(0, 0.05, 2 * RATE).astype(np.float32)
        return hashlib.sha256(embed_samples(self.source, sound).round(4).tobytes()).hexdigest()

    def loaded(self) -> EmbedSamples:
        """The function, after any download."""
        return self.source if callable(self.source) else _onnx_model(self.source, self.digest)


@lru_cache(maxsize=2)
def _onnx_model(source: str | Path, digest: str) -> EmbedSamples:
    del digest  # only a key, so that a file which has changed is read again
    try:
        from pyannote_bicseg.speakers.learned.onnx_model import OnnxModel

        return OnnxModel(source if isinstance(source, Path) else ON_THE_HUB[source].fetched())
    except ImportError as error:
        raise SettingError(
            f'an ONNX model needs {error.name}: pip install "pyannote-bicseg[embedding]"'
        ) from error
