"""Results that follow from a recording's features, kept beside them and never in them."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")

_RESULTS: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered(features: object, inputs: Hashable, step: Callable[[], T]) -> T:
    """Run `step` once for these features and other `inputs`, for as long as the features live."""
    results, key = _RESULTS.setdefault(features, {}), (step.__qualname__, inputs)
    if key not in results:
        results[key] = step()
    result: T = results[key]
    return result
