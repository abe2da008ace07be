"""The errors that this package raises. Each message is one line that names the cause."""

import reprlib

_short = reprlib.Repr()
_short.maxlevel, _short.maxstring, _short.maxother = 2, 100, 100


def brief(value: object) -> str:
    """A user's value for a message: short, however large it is."""
    return _short.repr(value)


class BicsegError(Exception):
    """The root of every error that this package raises on purpose."""


class AudioError(BicsegError):
    """A recording cannot be read, or cannot be read whole."""


class AudioWarning(UserWarning):
    """A recording was read, but a track was left out or its end may be missing."""


class LabelError(BicsegError):
    """Labels cannot be read, written or used."""


class SettingError(BicsegError, ValueError):
    """A setting, an option or a stored configuration is unknown or out of range."""
