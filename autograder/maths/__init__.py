"""Read mathematics as people type it, and judge it. docs/checking.md shows how."""

from autograder.maths.forms.choices import YES_OR_NO, Choices
from autograder.maths.forms.claim import YesOrNo
from autograder.maths.forms.equation import Equation, Objective
from autograder.maths.forms.expression import Expression, Number, Shape
from autograder.maths.forms.matrix import Matrix, TypedMatrix
from autograder.maths.forms.pair import ChoiceAndValue
from autograder.maths.forms.points import Points, PointSet
from autograder.maths.forms.selection import Selected, Selection
from autograder.maths.judge.bounds import tight_bound
from autograder.maths.judge.choices import in_equal_shares, same_choices, same_selection
from autograder.maths.judge.entries import entrywise
from autograder.maths.judge.equality import equal, equal_up_to_constants, proportional
from autograder.maths.judge.examples import satisfies
from autograder.maths.judge.formula import Formula
from autograder.maths.judge.sampling import Point
from autograder.maths.symbols import Symbols
from autograder.reading import Unreadable

__all__ = [
    "YES_OR_NO",
    "ChoiceAndValue",
    "Choices",
    "Equation",
    "Expression",
    "Formula",
    "Matrix",
    "Number",
    "Objective",
    "Point",
    "PointSet",
    "Points",
    "Selected",
    "Selection",
    "Shape",
    "Symbols",
    "TypedMatrix",
    "Unreadable",
    "YesOrNo",
    "entrywise",
    "equal",
    "equal_up_to_constants",
    "in_equal_shares",
    "proportional",
    "same_choices",
    "same_selection",
    "satisfies",
    "tight_bound",
]
