"""Results. Each has the fields of the command's --json output as its attributes."""

import reprlib
from typing import TYPE_CHECKING, Any

from . import _html

if TYPE_CHECKING:
    import pandas as pd

    from ._model import Model

Marginals = dict[str, dict[str, float]]

_short = reprlib.Repr()
_short.maxdict = _short.maxlist = 8
_short.maxstring = _short.maxother = 80


class Result:
    """The engine's answer. A field that the question did not call for is None."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__ = fields

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as the engine gave them."""
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    def __repr__(self) -> str:
        fields = ", ".join(f"{key}={_short.repr(value)}" for key, value in self.to_dict().items())
        return f"{type(self).__name__}({fields})"

    def _repr_html_(self) -> str:
        return _html.describe(self.to_dict())


class Posterior(Result):
    """What a model believes, given some evidence. Belief functions give beliefs and conflict instead."""

    marginals: Marginals
    log_evidence: float
    method: str
    exact: bool
    joint: dict[str, Any] | None = None
    quality: dict[str, Any] | None = None
    cutset: list[str] | None = None
    trace: dict[str, Any] | None = None
    beliefs: dict[str, dict[str, Any]] | None = None
    conflict: float | None = None

    _model: "Model"
    _request: dict[str, Any]

    def to_frame(self) -> "pd.DataFrame":
        """Return the marginals, with the columns variable, state and probability."""
        import pandas as pd

        rows = [(name, *entry) for name, marginal in self.marginals.items() for entry in marginal.items()]
        return pd.DataFrame(rows, columns=["variable", "state", "probability"])

    def draw(self) -> str:
        """Draw the network, with a bar for each state of each target."""
        bars = {name: list(marginal.values()) for name, marginal in self.marginals.items()}
        evidence = {key: self._request.get(key) for key in ("evidence", "likelihood", "jeffrey", "do")}
        return self._model.draw(**evidence, marginals=bars)

    def _repr_html_(self) -> str:
        if not self._model._is_easily_drawn():
            return super()._repr_html_()
        rest = {key: value for key, value in self.to_dict().items() if key != "marginals"}
        return _html.picture(self.draw(), "The network with its posterior marginals") + _html.describe(rest)


class MostProbable(Result):
    """The most probable joint state."""

    assignment: dict[str, str]
    log_probability: float
    exact: bool
    top: list[dict[str, Any]] | None = None
    upper: float | None = None


class Explanation(Result):
    """Why one state of a target has its probability, and what would change it."""

    target: str
    state: str
    probability: float
    influence: dict[str, Any] | None = None
    next: dict[str, Any] | None = None
    sensitivity: dict[str, Any] | None = None
    tuning: dict[str, Any] | None = None


class Decision(Result):
    """The best strategy of an influence diagram or a decision tree."""

    expected_utility: float
    policies: list[dict[str, Any]]
    memory: str
    exact: bool
    next: dict[str, str] | None = None
    certainty_equivalent: float | None = None
    upper: float | None = None
    risk_profile: list[dict[str, float]] | None = None
    marginals: Marginals | None = None
    information: list[dict[str, Any]] | None = None
    tree: dict[str, Any] | None = None


class Plan(Result):
    """The best policy of an MDP (values, policy, error_bound) or a POMDP (lower, upper, action)."""

    value: float
    converged: bool
    method: str
    solve_seconds: float
    start: str | None = None
    values: dict[str, float] | None = None
    policy: dict[str, str | None] | None = None
    error_bound: float | None = None
    lower: float | None = None
    upper: float | None = None
    action: str | None = None
    policy_file: Any = None
    """With with_policy=True, what simulate takes as its policy."""


class Simulation(Result):
    """The mean return of a policy, within a 95% interval. Given observations, it has only the policy's turns."""

    mean: float
    low: float
    high: float
    episodes: int
    planned: float | None = None
    returns: list[float] | None = None
    turns: list[dict[str, Any]] | None = None


class Score(Result):
    """How well a graph explains some cases."""

    loglik: float
    aic: float
    bic: float
    bdeu: float
    k2: float
    mdl_bits: float
    notes: list[str]


class Validation(Result):
    """How well a way of learning predicts unseen cases. Each target has accuracy, log_loss, auc and more."""

    folds: int
    cases: float
    log_loss: float
    targets: list[dict[str, Any]]
    notes: list[str]


class Comparison(Result):
    """The arcs in which two networks differ, and their structural Hamming distance."""

    shd: int
    only_first: list[dict[str, str]]
    only_second: list[dict[str, str]]
    redirected: list[dict[str, str]]


class FitReport(Result):
    """How a model's tables were fitted. If optimal is False, they are at best a local optimum."""

    log_likelihood: float
    rows: int
    iterations: int
    converged: bool
    optimal: bool
    notes: list[str]


class LearnReport(Result):
    """How a network was learnt. If optimal is False, another graph may score higher."""

    score: float
    score_name: str
    parents: dict[str, list[str]]
    method: str
    optimal: bool
    columns: list[dict[str, Any]]
    notes: list[str]
    strengths: list[dict[str, Any]] | None = None
