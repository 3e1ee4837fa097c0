"""The engine's faults, as exceptions."""

import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any


class JunctureError(Exception):
    """Any fault that the engine reports."""

    code: str = "internal"
    """As in the HTTP service."""
    line: int | None = None
    """Where the fault lies in a file, or which row of a frame has it, from 1."""


class InputError(JunctureError, ValueError):
    """The request, the model or the table is wrong."""


class ImpossibleError(InputError):
    """The evidence has probability zero."""

    conflict: Sequence[str] = ()
    """Findings that cannot hold together."""


class LimitError(JunctureError):
    """The work needs more memory or time than it may have."""


class EngineError(JunctureError, RuntimeError):
    """The engine could not start, or it failed."""


class JunctureWarning(UserWarning):
    """Something was adjusted or left out when a model was read or written."""


class FileError(JunctureError, OSError):
    """A file could not be written."""


_CLASSES: dict[str, type[JunctureError]] = {
    "bad_input": InputError,
    "impossible": ImpossibleError,
    "limit": LimitError,
    "not_found": FileError,
    "forbidden": FileError,
}


def exception(fault: dict[str, Any]) -> JunctureError:
    message, in_request = re.subn(r"^request(:\d+)?: ", "", fault.pop("message"))
    if in_request:  # which is a text that the caller never saw
        fault.pop("line", None)
    error = _CLASSES.get(fault["code"], EngineError)(message)
    vars(error).update(fault)
    return error


def warn(notes: Iterable[str], stacklevel: int) -> None:
    for note in notes:
        warnings.warn(note, JunctureWarning, stacklevel)
