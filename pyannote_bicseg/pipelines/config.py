"""A pipeline on disk: a `config.yaml` that pyannote.audio loads too, and arrays beside it."""

import io
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import yaml
from numpy.typing import NDArray

from pyannote_bicseg import registry
from pyannote_bicseg.errors import SettingError, brief
from pyannote_bicseg.io.paths import STDIN, open_stdin, write_atomically
from pyannote_bicseg.pipelines.embedding import ON_THE_HUB

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

FORMAT_VERSION = 1
CONFIG_NAME = "config.yaml"
ARRAYS_NAME = "arrays.npz"
EMBEDDING_NAME = "embedding.onnx"
HUB_OPTIONS = ("token", "use_auth_token", "cache_dir")
MAX_ARRAY_BYTES = 1 << 28  # a fit holds about a thousandth of this

_BESIDE = "$model/"  # how pyannote.audio spells the config's own folder
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
_CHOICES = ("format_version", "method", "preset", "embedding", "arrays_file", *HUB_OPTIONS)
_NOTES = ("dependencies", "device", "optimization")  # pyannote.audio's keys that change nothing


def require_known(kind: str, names: Iterable[Any], known: Collection[str]) -> None:
    """Refuse the first of `names` that is not `known`."""
    for name in names:
        if not isinstance(name, str) or name not in known:
            choices = f"choose from {', '.join(known)}" if known else "there are none"
            raise SettingError(f"unknown {kind} {brief(name)}: {choices}")


def class_path(cls: type) -> str:
    """The dotted name to import `cls` by: for ours the public one, which never moves."""
    module = "pyannote_bicseg" if cls.__module__.startswith("pyannote_bicseg.") else cls.__module__
    return f"{module}.{cls.__qualname__}"


def plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with NumPy scalars as Python's own."""
    return {name: np.asarray(value).item() for name, value in settings.items()}


def with_numbers(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with text such as "1e-3" as a number, which PyYAML takes for a string."""
    return {
        name: float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value
        for name, value in settings.items()
    }


def save(
    folder: Path,
    cls: type,
    method: str,
    settings: Mapping[str, Any],
    arrays: Arrays,
    embedding: object,
) -> Path:
    """Write every setting, so that a later change of a default leaves this config as it was."""
    options = {"format_version": FORMAT_VERSION, "method": method}
    if isinstance(embedding, Path):
        write_atomically(folder / EMBEDDING_NAME, embedding.read_bytes())
        options["embedding"] = _BESIDE + EMBEDDING_NAME
    elif isinstance(embedding, str):
        options["embedding"] = embedding
    elif embedding is not None:
        raise SettingError("a config cannot hold a function: save after use_embedding(None)")
    if arrays:
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays)
        write_atomically(folder / ARRAYS_NAME, packed.getvalue())
        options["arrays_file"] = _BESIDE + ARRAYS_NAME
    content = {"pipeline": {"name": class_path(cls), "params": options}, "params": plain(settings)}
    write_atomically(folder / CONFIG_NAME, yaml.safe_dump(content, sort_keys=False))
    return folder / CONFIG_NAME


def load(checkpoint: Path, cls: type) -> Any:
    """Build the stored pipeline, which must be `cls` or a registered subclass of it."""
    path = checkpoint / CONFIG_NAME if checkpoint.is_dir() else checkpoint
    try:
        with open_stdin() if path == STDIN else path.open("rb") as file:
            return _build(parse(file.read()), path.parent, cls)
    except OSError as error:
        raise SettingError(f"{path}: {error.strerror}") from error
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from error


def parse(text: str | bytes) -> Any:
    """YAML as plain values."""
    try:
        return yaml.load(text, _Loader)
    except RecursionError:
        raise SettingError("it is nested too deeply") from None
    except (yaml.YAMLError, ValueError) as error:
        raise SettingError(" ".join(str(error).split())) from error


class _Loader(yaml.SafeLoader):
    """Refuses whole numbers that are too large to compare with a float, or to print."""

    def construct_yaml_int(self, node: yaml.ScalarNode) -> int:
        if len(node.value) > 100:
            raise SettingError(f"the number on line {node.start_mark.line + 1} is too large")
        return int(super().construct_yaml_int(node))


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)


def take_loader_options(options: dict[str, Any], arrays: Arrays | None) -> Arrays:
    """Remove what a loader adds to a constructor's keywords. Return the arrays, given or stored."""
    _check_version(options.pop("format_version", FORMAT_VERSION))
    for name in HUB_OPTIONS:
        options.pop(name, None)
    location = options.pop("arrays_file", None)
    if location is None:
        return {name: np.asarray(array) for name, array in (arrays or {}).items()}
    if arrays:
        raise SettingError("give arrays or arrays_file, not both")
    location = located(location)
    try:
        return _read_arrays(Path(str(location)))
    except Exception as error:  # damage shows as any error of zipfile's, zlib's or NumPy's parser
        cause = " ".join(str(error).split()) or "it is cut off"
        raise SettingError(f"cannot read the fitted arrays in {location}: {cause}") from error


def located(value: Any) -> Any:
    """The value itself, or the path if it is what pyannote.audio makes of "$model/name"."""
    if isinstance(value, Mapping):
        return Path(value.get("checkpoint", ""), value.get("subfolder", ""))
    return value


def _read_arrays(path: Path) -> Arrays:
    with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as stored:
        if not stored:
            raise ValueError("it holds none")
        if stored.zip and sum(item.file_size for item in stored.zip.infolist()) > MAX_ARRAY_BYTES:
            raise ValueError(f"they are larger than the limit of {MAX_ARRAY_BYTES >> 20} MB")
        return {name: np.asarray(array) for name, array in stored.items()}


def _build(content: Any, folder: Path, cls: type) -> Any:
    header = _section(content, "pipeline")
    options = _section(header, "params")
    # First, since a newer format may well have keys that we do not know.
    _check_version(options.get("format_version", FORMAT_VERSION))
    require_known("key", content, ("pipeline", "params", "freeze", *_NOTES))
    require_known("key", header, ("name", "params"))
    if "arrays_file" in options:
        if not isinstance(name := options["arrays_file"], str):
            raise SettingError(f"arrays_file must be a file's name, not {brief(name)}")
        options["arrays_file"] = folder / name.removeprefix(_BESIDE)
    if isinstance(name := options.get("embedding"), str) and name.lower() not in ON_THE_HUB:
        options["embedding"] = folder / Path(name.removeprefix(_BESIDE)).expanduser()
    chosen = {name: options.pop(name) for name in _CHOICES if name in options}
    pipeline = _find_class(header.get("name"), cls)(**chosen).instantiate(options)
    return pipeline.freeze(_section(content, "freeze")).instantiate(_section(content, "params"))


def _section(content: Any, key: str) -> dict[str, Any]:
    section = (content.get(key) or {}) if isinstance(content, dict) else None
    if not isinstance(section, dict):
        raise SettingError(f"expected `{key}:` with `name: value` lines under it")
    return {str(name): value for name, value in section.items()}


def _check_version(version: object) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise SettingError(
            f"format version {brief(version)} is not one that this release reads (up to "
            f"{FORMAT_VERSION}): upgrade pyannote-bicseg"
        )


def _find_class(name: object, cls: type) -> Any:
    """Look the name up rather than import it, so that a config cannot run code."""
    if name == class_path(cls):
        return cls
    for key, entry in registry.entries("pipelines").items():
        if name == f"{entry.module}.{entry.attr}":
            found = registry.load("pipelines", key)
            if issubclass(found, cls):
                return found
    raise SettingError(f"pipeline.name is {brief(name)}, which is not a registered {cls.__name__}")
