"""Read mathematics as people type it, and judge it. docs/notation.md shows how."""

from autograder.maths.bounds import tight_bound
from autograder.maths.choices import YES_OR_NO, Choices, same_choices
from autograder.maths.equality import equal, equal_up_to_constants
from autograder.maths.evaluation import Point
from autograder.maths.expressions import Expression, Number
from autograder.maths.formula import Formula
from autograder.maths.matrices import Matrix, TypedMatrix, entrywise
from autograder.maths.points import Points, PointSet
from autograder.maths.symbols import Symbols

__all__ = [
    "YES_OR_NO",
    "Choices",
    "Expression",
    "Formula",
    "Matrix",
    "Number",
    "Point",
    "PointSet",
    "Points",
    "Symbols",
    "TypedMatrix",
    "entrywise",
    "equal",
    "equal_up_to_constants",
    "same_choices",
    "tight_bound",
]
