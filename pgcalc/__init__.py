"""Exact, annotated working for policy-gradient exam numericals."""

from typing import TYPE_CHECKING, Any

from pgcalc.errors import InputError

if TYPE_CHECKING:
    from pgcalc.api import derive, formulas, load, solve, train
    from pgcalc.results import Formulas, Lesson, Report, Solution, SolvedStep, Training

__version__ = "2.1.0"
__all__ = [
    "Formulas",
    "InputError",
    "Lesson",
    "Report",
    "Solution",
    "SolvedStep",
    "Training",
    "derive",
    "formulas",
    "load",
    "solve",
    "train",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that --help and completion need no SymPy."""
    if name not in __all__:
        raise AttributeError(f"module 'pgcalc' has no attribute {name!r}")
    from pgcalc import api, results

    return getattr(api if hasattr(api, name) else results, name)
