"""Python's values as the names that the engine takes."""

import numbers
import sys
from collections.abc import Iterable, Mapping
from typing import Any

Names = str | Iterable[str]
"""One name, or several."""

# The fields of requests that hold a name, or a list of names.
_NAME = {"class", "intervention", "sequence", "start", "state", "weight"}
_LIST = {"before", "categorical", "columns", "drop", "fixed", "joint", "missing", "observations", "observe", "order"}
_LIST |= {"parts", "sense", "targets", "wide"}


def text(value: Any) -> str:
    """Spell a value as the engine does in a table, so that 1.0 is the state 1 and True the state true."""
    if isinstance(value, str):
        return str.__str__(value)  # the value of an enumeration, not its name
    if type(value).__name__ in ("bool", "bool_"):  # NumPy's too
        return "true" if value else "false"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral) and float(value).is_integer():
        return str(int(float(value)))
    return str(value)


def is_gap(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and value is pandas.NA) or bool(value != value)


def names(given: Names | None) -> list[str]:
    if given is None:
        return []
    if type(given) is str:
        return [given]
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [text(given)]
    return [text(name) for name in given]


def named(options: Mapping[str, Any]) -> dict[str, Any]:
    """Spell the names in some options, so that a column's label may be a number, and one name needs no list.

    None leaves a default alone, and class_ stands for class.
    """
    fields = {key.removesuffix("_"): value for key, value in options.items() if value is not None}
    for key, value in fields.items():
        if key in _NAME:
            fields[key] = text(value)
        elif key in _LIST:
            fields[key] = names(value)
        elif key == "tiers":
            fields[key] = [names(tier) for tier in value] if isinstance(value, list | tuple) else value
        elif key == "tied":  # a bare name is left to be refused, since a group of one would tie nothing
            fields[key] = [names(group) if isinstance(group, list | tuple | set) else group for group in value]
    return fields
