"""A package's names, imported on first use, so that what is quick need not wait for SciPy."""

from collections.abc import Mapping
from importlib import import_module


def load(package: str, modules: Mapping[str, str], name: str) -> object:
    """Serve a package's `__getattr__` from the submodule that holds each name."""
    if name not in modules:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return getattr(import_module(f"{package}.{modules[name]}"), name)
