"""What the four pipelines share: methods, settings, inputs, hooks and storage."""

import hashlib
import json
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import Field, asdict, dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar, cast, overload

import pyannote.pipeline
from pyannote.pipeline.parameter import Frozen, Integer, Parameter, Uniform

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.audio import AudioInput, Recording, open_recording
from pyannote_bicseg.pipelines import config
from pyannote_bicseg.pipelines.config import Arrays, require_known
from pyannote_bicseg.pipelines.embedding import Embedding, EmbeddingChoice
from pyannote_bicseg.settings import Settings
from pyannote_bicseg.threads import spare_cores

File: TypeAlias = MutableMapping[str, Any]
Input: TypeAlias = AudioInput
Hook: TypeAlias = Callable[..., object]
Presets: TypeAlias = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Method:
    """One way to do a pipeline's job.

    Each pipeline subclasses this to declare the step that turns the features into a result.
    """

    settings_class: ClassVar[type[Settings]]
    presets: ClassVar[Presets] = {}
    takes_embedding: ClassVar[bool] = False

    settings: Any  # of `settings_class`
    arrays: Arrays = field(default_factory=dict)  # what `fit` learned, if anything
    embedding: Embedding | None = None  # the user's speaker model

    def analyse(self, recording: Recording, /) -> Any:
        """Read the whole recording into features, which all the trials of a tuning share."""
        raise NotImplementedError


@dataclass(frozen=True)
class Analysis:
    """A recording, reduced to what a method decides on."""

    uri: str
    duration: float
    features: Any


M = TypeVar("M", bound=Method)
R = TypeVar("R")


class Pipeline(pyannote.pipeline.Pipeline, Generic[M, R]):  # type: ignore[misc]
    """A pyannote pipeline that runs one of its `methods`, by default the first, and returns `R`.

    A subclass gives `task`, `methods`, `apply`, `get_metric` and `get_direction`. Each setting is
    a pyannote parameter, frozen unless it has a search range.

    Example:
        pipeline = SpeakerDiarization(method="sequential", preset="paper")
        pipeline.save_pretrained("my-diarizer")
    """

    task: ClassVar[str]  # how its results are scored: "diarization", "changes" or "phones"
    methods: ClassVar[Mapping[str, type[Method]]]
    takes_speech: ClassVar[bool] = True  # if not, `file["speech"]` is refused

    def __init__(
        self,
        *,
        method: str | None = None,
        preset: str | None = None,
        embedding: EmbeddingChoice | None = None,
        arrays: Arrays | None = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.preprocessors: dict[str, Callable[[File], Any]] = {}
        self.arrays = config.take_loader_options(settings, arrays)
        self.method_name = next(iter(self.methods)) if method is None else method
        require_known("method", [self.method_name], self.methods)
        self._method_class = self.methods[self.method_name]
        self.use_embedding(embedding)
        if preset is not None:
            require_known("preset", [preset], self._method_class.presets)
            settings = {**self._method_class.presets[preset], **settings}
        for declared in fields(self._method_class.settings_class):
            setattr(self, declared.name, _parameter(declared))
        self.instantiate(asdict(self._method_class.settings_class()) | settings)

    def initialize(self) -> None:
        """Refuse fitted arrays. A pipeline that uses them checks them here instead."""
        if self.arrays:
            name = f"{type(self).__name__}'s method {self.method_name}"
            raise SettingError(f"{name} uses no fitted arrays: leave them out")

    def use_embedding(self, choice: EmbeddingChoice | None) -> Self:
        """Let a large speaker model judge merges: "campplus", an ONNX file or a function.

        The function takes mono float32 samples at 16 kHz, and returns a vector.

        Example:
            pipeline = SpeakerDiarization.from_pretrained("my-diarizer").use_embedding("campplus")
        """
        if choice is not None and not self._method_class.takes_embedding:
            name = f"{type(self).__name__}'s method {self.method_name}"
            raise SettingError(f"{name} uses no embedding: leave it out")
        self.embedding = None if choice is None else Embedding.of(config.located(choice))
        return self

    @property
    def settings(self) -> Any:
        """The method's `Settings`, as they stand."""
        return self._settings_with({})

    @property
    def method(self) -> M:
        """The chosen method, with the settings as they stand."""
        return cast(M, self._method_class(self.settings, self.arrays, self.embedding))

    def instantiate(self, params: Mapping[str, Any]) -> Self:
        """Change some settings, or none of them if one is unknown or out of range."""
        self._settings_with(params := config.with_numbers(params))
        for declared in fields(self._method_class.settings_class):
            if (name := declared.name) in params:
                # Declared anew, since pyannote only heeds `freeze` on a parameter with no value,
                # and its optimizer would put an untuned setting back to the one first declared.
                untuned = declared.metadata["domain"].search is None
                setattr(self, name, Frozen(params[name]) if untuned else self._parameters[name])
        super().instantiate(params)
        return self

    def freeze(self, params: Mapping[str, Any]) -> Self:
        """Change some settings, and keep tuning from changing them."""
        self._settings_with(params := config.with_numbers(params))
        super().freeze(params)
        super().instantiate(params)
        return self

    def default_parameters(self) -> dict[str, Any]:
        """The settings as they stand, from which pyannote's tuning starts."""
        return asdict(self.settings)

    def _settings_with(self, changes: Mapping[str, Any]) -> Settings:
        require_known("setting", changes, self.parameters())
        return self._method_class.settings_class(
            **{**self.parameters(instantiated=True), **changes}
        )

    @overload
    def __call__(self, file: list[Any], *args: Any, **options: Any) -> Iterator[tuple[File, R]]: ...
    @overload
    def __call__(self, file: Input, *args: Any, **options: Any) -> R: ...
    def __call__(self, file: Input | list[Any], *args: Any, **options: Any) -> Any:
        """Run `apply` on a file. Given a list, yield each file with its result."""
        if isinstance(file, list):
            return ((one, self._call(one, *args, **options)) for one in map(self.prepare, file))
        return self._call(self.prepare(file), *args, **options)

    def _call(self, file: File, *args: Any, preload: bool = False, **options: Any) -> R:
        del preload  # pyannote's way to decode only once, as we always do
        with spare_cores():
            return self.apply(file, *args, **{**file.get("pipeline_kwargs", {}), **options})

    apply: Callable[..., R]  # (file: File, *, hook: Hook | None = None, ...), with own options

    def prepare(self, file: Input) -> File:
        """Any input as a mapping, with a `uri` and the keys that `preprocessors` add."""
        if not isinstance(file, MutableMapping):
            file = dict(file) if isinstance(file, Mapping) else {"audio": file}
        if "uri" not in file:
            # Only writes reach the caller's mapping, which may hold other audio next time.
            file = ChainMap(file, {"uri": open_recording(file).uri})
        if not self.takes_speech and file.get("speech") is not None:
            raise SettingError(f'{type(self).__name__} has no use for file["speech"]: leave it out')
        if not self.preprocessors:
            return file
        from pyannote.database import ProtocolFile

        known = file if isinstance(file, ProtocolFile) else dict(file)  # lazy keys stay lazy
        return ProtocolFile(known, lazy=self.preprocessors)

    @contextmanager
    def analysed(self, file: File, hook: Hook | None = None) -> Iterator[Analysis]:
        """Give the block a prepared file's features, note its `duration`, and keep `hook` told."""

        def tell(step: str, completed: int, artifact: object = None) -> None:
            if hook is not None:
                hook(step, artifact, file=file, total=1, completed=completed)

        tell("analysis", 0)
        analysis = self._cached_analysis(file) if self.training else self._analyse(file)
        file["duration"] = analysis.duration
        tell("analysis", 1, analysis.features)
        tell("decision", 0)
        yield analysis
        tell("decision", 1)

    def _analyse(self, file: File) -> Analysis:
        recording = open_recording(file)
        features = self.method.analyse(recording)
        return Analysis(recording.uri, recording.duration, features)

    def _cached_analysis(self, file: File) -> Analysis:
        key = f"training_cache/{self.fingerprint(tunable=False)}"
        if key not in file:
            file[key] = self._analyse(file)
        analysis: Analysis = file[key]
        return analysis

    def fingerprint(self, *, tunable: bool = True) -> str:
        """A digest of the class, method, settings, arrays and embedding, the same in any process.

        With `tunable=False`, it leaves out the settings that the features do not depend on.
        """
        settings = self.settings
        values = {
            declared.name: getattr(settings, declared.name)
            for declared in fields(settings)
            if tunable or declared.metadata["domain"].search is None
        }
        names = [config.class_path(type(self)), self.method_name, sorted(self.arrays)]
        digest = hashlib.sha256(json.dumps([names, config.plain(values)]).encode())
        for name in sorted(self.arrays):
            digest.update(self.arrays[name].tobytes())
        if self.embedding is not None:
            digest.update(self.embedding.digest.encode())
        return digest.hexdigest()

    def to(self, device: object) -> Self:
        """Stay on the CPU, whatever device a script written for pyannote.audio asks for."""
        return self

    def cuda(self, device: object = None) -> Self:
        """Stay on the CPU, as `to` does."""
        return self

    def save_pretrained(self, folder: str | PathLike[str]) -> Path:
        """Write `config.yaml` in `folder`, with any fitted arrays or ONNX file. Return its path.

        Example:
            SpeakerDiarization(method="sequential").save_pretrained("my-diarizer")
        """
        settings, embedding = asdict(self.settings), self.embedding and self.embedding.source
        return config.save(
            Path(folder), type(self), self.method_name, settings, self.arrays, embedding
        )

    @classmethod
    def from_pretrained(cls, checkpoint: str | PathLike[str], **loader_options: Any) -> Self:
        """Load a `config.yaml`, or the folder that holds one. `token` and the like are ignored.

        Example:
            pipeline = SpeakerDiarization.from_pretrained("my-diarizer")
        """
        require_known("option", loader_options, config.HUB_OPTIONS)
        pipeline: Self = config.load(Path(checkpoint), cls)
        return pipeline


def _parameter(declared: Field[Any]) -> Parameter:
    search = declared.metadata["domain"].search
    if search is None:
        return Frozen(declared.default)
    return Integer(*search) if isinstance(declared.default, int) else Uniform(*search)
