"""A method's constants, declared once for validation, configs, tuning and the docs."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, TypeVar

from pyannote_bicseg.errors import SettingError, brief

T = TypeVar("T")


@dataclass(frozen=True)
class Domain:
    """The values that a setting may take, and the narrower range worth searching."""

    allowed: tuple[float, float] | None
    choices: tuple[Any, ...] | None
    search: tuple[float, float] | None


def setting(
    default: T,
    *,
    allowed: tuple[float, float] | None = None,
    choices: tuple[T, ...] | None = None,
    search: tuple[float, float] | None = None,
) -> T:
    """Declare a field of a `Settings` class: a number in `allowed`, one of `choices`, or a bool.

    Only fields with a `search` range are tuned. They must not change the features, which are
    computed once for all trials.
    """
    if isinstance(default, bool):
        choices = (False, True)  # type: ignore[assignment]
    return field(default=default, metadata={"domain": Domain(allowed, choices, search)})


@dataclass(frozen=True)
class Settings:
    """The base of each method's frozen dataclass of constants, which it validates."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            name, value = declared.name, getattr(self, declared.name)
            domain: Domain = declared.metadata["domain"]
            if domain.choices is not None and value not in domain.choices:
                choices = ", ".join(map(str, domain.choices))
                raise SettingError(f"{name} must be one of {choices}, not {brief(value)}")
            if domain.allowed is not None:
                low, high = domain.allowed
                whole = isinstance(declared.default, int)
                numeric = isinstance(value, Integral if whole else Real)
                if not numeric or isinstance(value, bool) or not low <= value <= high:
                    kind = "a whole number" if whole else "a number"
                    allowed = f"{kind} from {low} to {high}"
                    raise SettingError(f"{name} must be {allowed}, not {brief(value)}")
