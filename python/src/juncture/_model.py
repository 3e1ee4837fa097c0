"""Models, and the questions that they answer."""

import json
import os
import re
from collections.abc import Mapping
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _tables
from ._child import Child
from ._engine import Resident, run
from ._errors import InputError, warn
from ._results import (
    Comparison,
    Decision,
    Explanation,
    FitReport,
    LearnReport,
    MostProbable,
    Plan,
    Posterior,
    Result,
    Score,
    Simulation,
)
from ._tables import Table
from ._values import Names, is_gap, named, names, text

if TYPE_CHECKING:
    import pandas as pd

Findings = Mapping[str, Any]
"""A state for each of some variables. None and NaN are no finding, and a variable with bins takes a number."""


class Variable(NamedTuple):
    """A node of a model. Its kind is chance, decision or utility."""

    name: str
    kind: str
    states: tuple[str, ...]
    parents: tuple[str, ...]


class Model(Resident):
    """A checked model of any kind. It never changes, and can be pickled and shared between threads.

    Get one from load, loads, build, learn or fit. Beside the arguments that it names, each method takes the other
    fields of its request in the HTTP service. Those that take evidence also take likelihood, jeffrey and do.
    """

    kind: str
    """bayesian, markov, influence-diagram, two-slice, belief-functions, decision-tree, mdp or pomdp."""
    title: str
    variables: dict[str, Variable]
    report: FitReport | LearnReport | None = None
    """How the model was learnt or fitted, if it was."""

    _release = "delete"

    def __init__(self, source: bytes, file: str, format: str = "") -> None:
        self._source, self._file, self._format = source, file, format

    def _install(self, child: Child) -> str:
        name = re.sub(r"[^\w-]", "_", Path(self._file).name.partition(".")[0])[:40]  # for messages
        fields = {"file": self._file, "format": self._format, "name": name or "model"}
        return self._describe(child.call("load", "", fields, [self._source])[0])

    def _describe(self, description: dict[str, Any]) -> str:
        self.kind, self.title = description["kind"], description.get("title", "")
        self.variables = {
            v["name"]: Variable(v["name"], v["kind"], tuple(v["states"]), tuple(v["parents"]))
            for v in description["variables"]
        }
        self._states = {name: v.states for name, v in self.variables.items()}
        self._warnings: list[str] = description["warnings"]
        return str(description["name"])

    @classmethod
    def _adopt(cls, child: Child, name: str, report: FitReport | LearnReport | None = None) -> "Model":
        """Take over a model that an operation has left in the child."""
        model = cls(b"", name + ".json")
        model._settle(child, name)
        model._source, model.report = bytes(child.call("export", name, {})[1]), report
        model._describe(child.call("describe", name, {})[0])
        return model

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """Each parent with its child."""
        return [(parent, v.name) for v in self.variables.values() for parent in v.parents]

    def table(self, variable: str) -> "pd.DataFrame":
        """Return a variable's table, with a row for each state of its parents and a column for each of its own."""
        import numpy as np
        import pandas as pd

        cells = self._call("table", {"variable": text(variable)})[0]
        v = self.variables[text(variable)]
        levels, columns = [self.variables[parent].states for parent in v.parents], v.states or ("utility",)
        index = pd.MultiIndex.from_product(levels, names=v.parents) if levels else None
        return pd.DataFrame(
            np.reshape(np.array(cells, float), (-1, len(columns))), index, pd.Index(columns, name=v.name)
        )

    def save(self, path: str | os.PathLike[str], format: str = "", *, keep_names: bool = False) -> None:
        """Write the model whole or not at all, as convert does, and warn of what the format cannot hold."""
        fields = {"path": str(Path(path).absolute()), "format": format, "keep_names": keep_names}
        warn(self._call("write", fields)[0]["notes"], 3)

    def _request(self, evidence: Findings | None, options: dict[str, Any]) -> dict[str, Any]:
        """Add the evidence to the options, and put what the engine takes in place of Python's values."""
        if options:
            options = named(options)
            if options.get("do") is not None:
                options["do"] = self._findings(options["do"])
            for key in ("likelihood", "jeffrey"):
                if options.get(key) is not None:
                    options[key] = {text(name): self._weights(text(name), w) for name, w in options[key].items()}
        if evidence is not None:
            options["evidence"] = self._findings(evidence)
        return options

    def _findings(self, given: Findings) -> dict[str, str]:
        findings = {}
        if type(given) is not dict:
            if hasattr(given, "to_numpy"):
                return self._findings(_row(given))
            if not hasattr(given, "items"):
                raise TypeError(f"evidence maps variables to states, and comes before the targets: got {given!r}")
        for name, state in given.items():
            if type(name) is type(state) is str:  # the usual case, without a call
                findings[name] = state
            elif not is_gap(state):
                findings[text(name)] = self._state(text(name), state)
        return findings

    def _state(self, name: str, value: Any) -> str:
        """Spell a value as the engine would, unless the variable has only Python's spelling, such as True or 1.0."""
        states = self._states.get(name, ())
        spellings = [text(value), str(value)]
        if spellings[0] in ("true", "false"):
            spellings += [spellings[0].upper()]  # as R writes them
        return next((spelling for spelling in spellings if spelling in states), spellings[0])

    def _weights(self, name: str, weights: Any) -> list[float]:
        if not hasattr(weights, "items"):
            return list(weights)
        by_state = {self._state(name, state): weight for state, weight in weights.items()}
        states = self._states.get(name, tuple(by_state))
        if set(by_state) != set(states):
            raise InputError(f"the weights of {name!r} must be for its states {list(states)}, not {list(by_state)}")
        return [by_state[state] for state in states]

    def infer(self, evidence: Findings | None = None, targets: Names | None = None, **options: Any) -> Posterior:
        """Return the marginals of the targets, or of all variables. Options: joint, method, seconds, trace."""
        request = self._request(evidence, options)
        wanted = request["targets"] = names(targets)
        fields, numbers = self._call("infer", request)
        if numbers:  # which come apart from their names: see split in internal/pipe
            cells = iter(memoryview(numbers).cast("d").tolist())
            states = {name: self._states[name] for name in wanted} if wanted else self._states
            fields["marginals"] = dict(zip(states, map(dict, map(zip, states.values(), repeat(cells))), strict=True))
            if "joint" in fields:
                fields["joint"]["probabilities"] = list(cells)
        fields["_model"], fields["_request"] = self, request
        return Posterior(fields)

    def map(self, evidence: Findings | None = None, over: Names | None = None, **options: Any) -> MostProbable:
        """Return the most probable joint state of some variables, or of all. Options: top, method, seconds."""
        return MostProbable(self._call("map", {"over": names(over), **self._request(evidence, options)})[0])

    def explain(self, target: str, evidence: Findings | None = None, **options: Any) -> Explanation:
        """Say why a state of the target has its probability. Options: state, parts, top, costs, wanted and more."""
        return Explanation(self._call("explain", {"target": text(target), **self._request(evidence, options)})[0])

    def decide(self, evidence: Findings | None = None, **options: Any) -> Decision:
        """Solve a diagram or a tree. Options: limited_memory, utility, risk_profile, information and more."""
        return Decision(self._call("decide", self._request(evidence, options))[0])

    def plan(self, **options: Any) -> Plan:
        """Solve an MDP or a POMDP. Options: discount, horizon, start, epsilon, method, seconds, with_policy."""
        return Plan(self._call("plan", named(options))[0])

    def simulate(self, policy: Any = None, **options: Any) -> Simulation:
        """Run a policy: that of plan(with_policy=True), one in a JSON file, or else one that is planned or learnt.

        Options: those of plan; episodes, steps, learner, training; or observations, to follow a POMDP's policy.
        """
        if isinstance(policy, Plan):
            if (policy := policy.policy_file) is None:
                raise InputError("the plan does not hold its policy: make it with with_policy=True")
        elif _tables.is_path(policy):
            policy = json.loads(Path(policy).read_bytes())
        return Simulation(self._call("simulate", named({**options, "policy": policy}))[0])

    def unroll(self, steps: int, **options: Any) -> "Model":
        """Write steps of a two-slice model out as a plain one, in which rain_3 is rain at step 3. Option: sense."""
        request = named({**options, "steps": steps, "name": "unrolled"})
        return run(lambda child: Model._adopt(child, child.call("unroll", self._name_in(child), request)[0]["name"]))

    def compare(self, second: "Model") -> Comparison:
        """List the arcs in which the equivalence classes of two networks differ."""
        return Comparison(
            run(lambda child: child.call("compare", self._name_in(child), {"second": second._name_in(child)}))[0]
        )

    def info(self) -> Result:
        """Return the model's size, and the cost of inference in it."""
        return Result(self._call("info", {})[0])

    def sample(self, rows: int, evidence: Findings | None = None, **options: Any) -> "pd.DataFrame":
        """Draw exact, independent cases, as categorical columns. Options: seed; steps, for a two-slice model."""
        request = {"rows": rows, **self._request(evidence, options), "to": "records"}
        return _tables.decode(*self._call("sample", request))

    def predict(self, cases: Table, targets: Names | None = None, **options: Any) -> "pd.DataFrame":
        """Answer each row, for the targets or for every variable. A target's own column is never its evidence.

        The result has the frame's index, and the columns T_predicted and P(T=state) for each target, log_evidence,
        and error, which marks an impossible case. Its attrs["notes"] say what was not used.
        The texts in missing stand for a gap, in place of the usual ones.

        With impute=True it is the cases with each gap filled, and V_probability beside each variable's column.
        """
        targets, wanted = names(targets), None
        request = {**named(options), "targets": targets}
        if not _tables.is_path(cases):
            wanted = self._call("evidence-columns", {"columns": _tables.column_names(cases), "targets": targets})[0]
        fields, file = _tables.encode(cases, wanted)
        result, data = self._call("predict", {**fields, **request, "to": "records"}, file)
        if wanted is None:
            return _tables.decode(result, data)
        if options.get("impute"):
            return _tables.put_back(_tables.decode(result, data), cases, wanted)
        frame = _tables.decode(result, data, skip=wanted.count(False))
        frame.index = cases.index  # type: ignore[union-attr]
        frame.attrs["notes"] = [note.replace("passed through", "ignored", 1) for note in result["notes"]]
        return frame

    def filter(self, steps: Table, targets: Names | None = None, **options: Any) -> "pd.DataFrame":
        """Follow a two-slice model through a row for each step, and return the columns of the command's CSV.

        Options: ahead, smooth, path, sequence, wide, missing; for an agent, horizon and sense.
        """
        fields, file = _tables.encode(steps)
        request = {**fields, **named(options), "targets": names(targets), "to": "records"}
        frame = _tables.decode(*self._call("filter", request, file)).astype({"step": int})
        if not isinstance(steps, str | os.PathLike) and options.get("wide") is None and len(frame) == len(steps):
            frame.index = steps.index
            for name, column in steps.items():  # those that passed through came back as text
                if text(name) in frame and f"{text(name)}_input" not in frame:
                    frame[text(name)] = column.array
        return frame

    def fit(self, cases: Table, **options: Any) -> "Model":
        """Return a new model with tables fitted to the cases, by EM if there are gaps or hidden variables.

        Options: pseudo_count, equivalent_sample_size, update, fixed, tied, weight, missing and more.
        """
        fields, file = _tables.encode(cases)

        def work(child: Child) -> Model:
            request = {**fields, **named(options), "name": "fitted"}
            result = child.call("fit", self._name_in(child), request, file)[0]
            return Model._adopt(child, result.pop("model"), FitReport(result))

        return run(work)

    def score(self, cases: Table, **options: Any) -> Score:
        """Return loglik, aic, bic, bdeu and k2 of the arcs or, with as_given=True, of the model's own tables."""
        fields, file = _tables.encode(cases)
        request = {**fields, **named(options)}
        return Score(run(lambda child: child.call("score", "", {**request, "model": self._name_in(child)}, file))[0])

    def draw(self, evidence: Findings | None = None, **options: Any) -> str:
        """Return the SVG of a network, a diagram or a solved decision tree. Options: view, bars, targets, to="dot"."""
        return str(self._call("draw", self._request(evidence, options))[1], "utf-8")

    def _is_easily_drawn(self) -> bool:
        return self.kind in ("bayesian", "markov", "influence-diagram", "two-slice") and len(self.variables) <= 250

    def _repr_svg_(self) -> str | None:
        return self.draw() if self._is_easily_drawn() or self.kind == "decision-tree" else None

    def __repr__(self) -> str:
        size = f", {len(self.variables):,} variables" if self.variables else ""
        return f"<juncture.Model {self.title or Path(self._file).name!r}: {self.kind}{size}>"


def _row(row: Any) -> dict[Any, Any]:
    """Return the cells of a frame's row in their own types: as a Python float, a float32 may fall in another bin."""
    if row.ndim != 1:
        raise TypeError("evidence is a mapping or one row of a frame: give a whole frame to predict")
    if row.index.has_duplicates:
        raise InputError(f"the evidence names {row.index[row.index.duplicated()][0]!r} twice")
    return dict(zip(row.index, row.array, strict=True))
