"""Results that follow from a recording's features, kept beside them and never in them."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")

_RESULTS: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered(step: Callable[..., T], features: object, *inputs: Hashable) -> T:
    """`step(features, *inputs)`, which runs once for as long as the features live."""
    results, key = _RESULTS.setdefault(features, {}), (step, inputs)
    if key not in results:
        results[key] = step(features, *inputs)
    result: T = results[key]
    return result
