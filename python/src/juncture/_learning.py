"""Networks from data."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from . import _tables
from ._child import Buffer, Child
from ._engine import run
from ._model import Model
from ._results import LearnReport, Score, Validation
from ._tables import Table
from ._values import Names, named, names, text

Arcs = Iterable[tuple[str, str]]
"""Each parent with its child."""


def request(options: Mapping[str, Any]) -> dict[str, Any]:
    """Put the options of learn into the shape of its request. None leaves a default alone."""
    fields = named(options)
    for key in fields.keys() & {"required", "forbidden", "initial"}:
        fields[key] = list(fields[key])
        if any(isinstance(arc, str) for arc in fields[key]):
            raise TypeError(f"{key} is a list of (parent, child) pairs")
        fields[key] = [{"from": text(parent), "to": text(child)} for parent, child in fields[key]]
    return fields


def _prepare(cases: Table, options: Mapping[str, Any]) -> tuple[dict[str, Any], list[Buffer]]:
    """Return a request and its file. A frame's categories are states, even if they look like numbers or identifiers."""
    fields, file = _tables.encode(cases)
    fields |= request(options)
    if not isinstance(cases, str | os.PathLike):
        other = {*fields.get("drop", ()), *fields.get("cuts", ()), fields.get("weight"), fields.get("intervention")}
        typed = {text(name).strip(): None for name, dtype in cases.dtypes.items() if dtype.name == "category"}
        wanted = re.split(r"[][|:]", fields["dag"]) if "dag" in fields else fields.get("columns", typed)
        used = [name for name in wanted if name in typed and name not in other]
        fields["categorical"] = list(dict.fromkeys(fields.get("categorical", []) + used))
    return fields, file


def learn(
    cases: Table,
    *,
    method: str | None = None,
    score: str | None = None,
    class_: str | None = None,
    required: Arcs | None = None,
    forbidden: Arcs | None = None,
    max_parents: int | None = None,
    seconds: float | None = None,
    **options: Any,
) -> Model:
    """Learn a network's arcs and tables. The model's report has the score, and says how each column was read.

    Other options: tiers, max_treewidth, initial, bootstrap, hidden, pseudo_count; and for the
    columns, columns, drop, categorical, discretize, bins, cuts, weight, weighting, intervention, missing.
    """
    options |= {"method": method, "score": score, "class": class_, "max_parents": max_parents, "seconds": seconds}
    fields, file = _prepare(cases, options | {"required": required, "forbidden": forbidden, "name": "learnt"})

    def work(child: Child) -> Model:
        result = child.call("learn", "", fields, file)[0]
        return Model._adopt(child, result.pop("model"), LearnReport(result))

    return run(work)


def validate(cases: Table, targets: Names | None = None, **options: Any) -> Validation:
    """Say how well learn predicts cases that it has not seen. It takes folds, and the options of learn."""
    fields, file = _prepare(cases, options | {"targets": targets})
    return Validation(run(lambda child: child.call("validate", "", fields, file))[0])


def score(cases: Table, *, dag: str, **options: Any) -> Score:
    """Score a graph that is written like [A][B|A][C|A:B]. It takes the options of learn for the columns."""
    fields, file = _prepare(cases, options | {"dag": dag})
    return Score(run(lambda child: child.call("score", "", fields, file))[0])


def fit(arcs: Arcs, cases: Table, *, isolated: Names | None = None, **options: Any) -> Model:
    """Return the network with just these arcs and any isolated variables, with states and tables from the cases.

    It takes pseudo_count, and the options of learn for the columns.
    """
    pairs = {(text(parent), text(child)): None for parent, child in arcs}
    columns = list(dict.fromkeys([*(name for pair in pairs for name in pair), *names(isolated)]))
    return learn(cases, method="given", required=pairs, columns=columns, **options)
