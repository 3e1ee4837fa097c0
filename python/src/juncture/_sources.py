"""Models from files, texts and Python's own values."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._child import to_json
from ._engine import run
from ._errors import InputError, warn
from ._model import Model
from ._values import names, text


def _open(source: bytes, file: str, format: str) -> Model:
    model = Model(source, file, format)
    run(model._name_in)
    warn(model._warnings, 4)
    return model


def load(path: str | os.PathLike[str], format: str = "") -> Model:
    """Read a model, gzipped or not, in the format that the file's extension names. The file is not needed again."""
    return _open(Path(path).read_bytes(), os.fspath(path), format)


def loads(source: str | bytes, format: str = "yaml") -> Model:
    """Read a model from its text."""
    return _open(source.encode() if isinstance(source, str) else source, "model", format)


def build(variables: Mapping[str, Mapping[str, Any]] | None = None, **keys: Any) -> Model:
    """Make a model from the keys of the native format.

    A table may also be an array or nested lists, with an axis for each parent and then one for the variable's states.

    >>> lawn = build({
    ...     "rain": {"states": ["yes", "no"], "table": [0.2, 0.8]},
    ...     "lawn": {"states": ["wet", "dry"], "parents": ["rain"], "table": [[0.9, 0.1], [0.2, 0.8]]},
    ... })
    """
    document = {"format": 1, **keys}
    if variables is not None:
        specs = {text(name): dict(spec) for name, spec in variables.items()}
        for name, spec in specs.items():
            if any(isinstance(spec.get(key), set | frozenset) for key in ("states", "parents")):
                raise TypeError(f"the states and parents of {name!r} must be in order, so not in a set")
            spec.update({key: names(spec[key]) for key in ("states", "parents") if key in spec})
        for name, spec in specs.items():
            if "table" in spec and all(parent in specs for parent in spec.get("parents", ())):
                levels = [specs[parent].get("states", []) for parent in spec.get("parents", ())]
                spec["table"] = _keyed(name, spec["table"], levels)
        document["variables"] = specs
    try:
        return _open(to_json(document).encode(), "model", "json")
    except InputError as error:  # its line is one of a text that the caller never saw
        error.args, error.line = (re.sub(r"^model(:\d+)*: ", "", str(error)),), None
        raise


def _keyed(name: str, table: Any, levels: Sequence[Sequence[str]]) -> Any:
    """Give each axis of an array the states of its parent as keys."""
    if hasattr(table, "columns"):
        raise TypeError(f"the table of {name!r} must be a mapping or an array, not a frame")
    if hasattr(table, "items"):
        return {text(key): _keyed(name, row, levels[1:]) for key, row in table.items()}
    if not levels or isinstance(table, str) or not isinstance(table, Iterable):
        return table
    rows = list(table)
    if len(rows) != len(levels[0]):
        raise InputError(f"the table of {name!r} has {len(rows)} entries for a parent with the states {levels[0]}")
    return {state: _keyed(name, row, levels[1:]) for state, row in zip(levels[0], rows, strict=True)}
