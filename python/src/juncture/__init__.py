"""Exact inference, decisions and learning in discrete graphical models.

>>> import juncture
>>> asia = juncture.load("examples/asia.bif")
>>> round(asia.infer({"smoke": "yes", "xray": "yes"}).marginals["lung"]["yes"], 3)
0.646
"""

from ._child import Progress
from ._engine import configure, shutdown
from ._errors import EngineError, FileError, ImpossibleError, InputError, JunctureError, JunctureWarning, LimitError
from ._learning import fit, learn, score, validate
from ._model import Model, Variable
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
    Validation,
)
from ._sources import build, load, loads

__all__ = [
    "Comparison",
    "Decision",
    "EngineError",
    "Explanation",
    "FileError",
    "FitReport",
    "ImpossibleError",
    "InputError",
    "JunctureError",
    "JunctureWarning",
    "LearnReport",
    "LimitError",
    "Model",
    "MostProbable",
    "Plan",
    "Posterior",
    "Progress",
    "Result",
    "Score",
    "Simulation",
    "Validation",
    "Variable",
    "build",
    "configure",
    "fit",
    "learn",
    "load",
    "loads",
    "score",
    "shutdown",
    "validate",
]
