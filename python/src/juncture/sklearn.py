"""A classifier that follows scikit-learn's conventions. It needs scikit-learn and pandas."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ._errors import ImpossibleError
from ._learning import learn
from ._results import LearnReport
from ._values import text

__all__ = ["BayesianNetworkClassifier"]


class BayesianNetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a network over the features and the class, and predicts by exact inference.

    Features may be numbers, texts or categories, and may have gaps. A category that fit did not see counts as a gap.
    The parameters are those of juncture.learn, whose score is scoring here, and None keeps its default. After fit,
    model_ is the network, and target_ the name of the class in it.
    """

    def __init__(
        self,
        method: str = "tan",
        *,
        scoring: str | None = None,
        max_parents: int | None = None,
        discretize: str = "supervised",
        bins: int | None = None,
        pseudo_count: float | None = None,
    ) -> None:
        self.method = method
        self.scoring = scoring
        self.max_parents = max_parents
        self.discretize = discretize
        self.bins = bins
        self.pseudo_count = pseudo_count

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _features(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame) or X.empty:  # a frame's columns keep their own types
            X = check_array(X, dtype=None, ensure_all_finite="allow-nan", estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        columns = getattr(self, "feature_names_in_", [f"x{i}" for i in range(X.shape[1])])
        return pd.DataFrame(X).set_axis(columns, axis=1).reset_index(drop=True)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the network."""
        frame = self._features(X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y", estimator=self)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.target_ = "class"
        while self.target_ in frame.columns.str.strip():
            self.target_ += "_"
        # Labels such as "1" and "01" would be one state.
        self._states = [str(label) for label in self.classes_]
        if not all(state.isidentifier() for state in self._states):
            self._states = [f"class{i}" for i in range(len(self.classes_))]

        options = self.get_params()
        self.model_ = learn(
            frame.assign(**{self.target_: pd.Categorical.from_codes(codes, self._states)}),
            class_=self.target_,
            score=options.pop("scoring"),
            missing=[],
            **options,
        )
        assert isinstance(self.model_.report, LearnReport)
        self._names = [column["name"] for column in self.model_.report.columns[:-1]]  # the engine drops padding
        frame = frame.set_axis(self._names, axis=1)
        binned = {column["name"] for column in self.model_.report.columns if column.get("cuts")}
        self._seen = {
            name: frame[name].dropna().unique()
            for name in frame
            if name in self.model_.variables and name not in binned
        }
        return self

    def predict_proba(self, X: Any) -> Any:
        """Return the probability of each of classes_, for each row."""
        check_is_fitted(self)
        frame = self._features(X, reset=False).set_axis(self._names, axis=1)
        frame = frame[[name for name in frame if name in self.model_.variables]].copy()
        for name, seen in self._seen.items():
            # A value that was seen may come in another type, such as "1" for 1.
            cells, states = frame[name], set(self.model_.variables[name].states)
            respelt = [value for value in cells.dropna().unique() if text(value) in states]
            frame[name] = cells.where(cells.isin(seen) | cells.isin(respelt))
        frame[self.target_] = None  # so that there is a column, even if no feature was of use
        result = self.model_.predict(frame, self.target_, missing=[])
        if len(faults := result["error"].dropna()):
            raise ImpossibleError(f"row {faults.index[0]}: {faults.iloc[0]}; a pseudo_count above 0 rules this out")
        return result[[f"P({self.target_}={state})" for state in self._states]].to_numpy(copy=True)

    def predict(self, X: Any) -> Any:
        """Return the most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
