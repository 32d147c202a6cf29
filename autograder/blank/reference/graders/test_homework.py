"""Students get this file, so it must hold no key."""

from autograder import assert_close, grades
from autograder.maths import Expression, Symbols


@grades("mean")
def test_mean(student, reference, case):
    """mean averages the values"""
    assert_close(student.mean(*case), reference.mean(*case))


@grades("slope")
def test_slope(answer, keys):
    """The derivative of a square"""
    formula = answer.read(Expression(Symbols(real="x a")))
    return keys.slope(formula)
