"""The graders of the written answers. Each reads one answer, and hands it to its key."""

# The keys are absent from the handout, so their types are not known here.
# mypy: warn-return-any=False

from typing import Any

from autograder import Answer, Verdict, grades

from . import forms


@grades("vc.line")
def test_line_dimension(answer: Answer, keys: Any) -> Verdict:
    """The VC dimension of half-spaces on the line"""
    dimension = answer.read(forms.VC_DIMENSION)
    return keys.vc.line(dimension)


@grades("vc.line.points")
def test_line_points(answer: Answer, keys: Any) -> Verdict:
    """A largest shattered set on the line"""
    points = answer.read(forms.POINTS_ON_A_LINE)
    return keys.vc.line_points(points)


@grades("vc.plane")
def test_plane_dimension(answer: Answer, keys: Any) -> Verdict:
    """The VC dimension of half-spaces in the plane"""
    dimension = answer.read(forms.VC_DIMENSION)
    return keys.vc.plane(dimension)


@grades("vc.plane.points")
def test_plane_points(answer: Answer, keys: Any) -> Verdict:
    """A largest set that half-spaces shatter in the plane"""
    points = answer.read(forms.POINTS_IN_THE_PLANE)
    return keys.vc.plane_points(points)


@grades("vc.squares")
def test_squares_dimension(answer: Answer, keys: Any) -> Verdict:
    """The VC dimension of axis-aligned squares"""
    dimension = answer.read(forms.VC_DIMENSION)
    return keys.vc.squares(dimension)


@grades("vc.squares.points")
def test_squares_points(answer: Answer, keys: Any) -> Verdict:
    """A largest set that squares shatter"""
    points = answer.read(forms.POINTS_IN_THE_PLANE)
    return keys.vc.squares_points(points)


@grades("regression.density")
def test_density(answer: Answer, keys: Any) -> Verdict:
    """The density of one observation"""
    density = answer.read(forms.DENSITY)
    return keys.regression.density(density)


@grades("regression.loglik")
def test_log_likelihood(answer: Answer, keys: Any) -> Verdict:
    """The conditional log likelihood"""
    likelihood = answer.read(forms.LOG_LIKELIHOOD)
    return keys.regression.log_likelihood(likelihood)


@grades("regression.grad_w0")
def test_gradient_w0(answer: Answer, keys: Any) -> Verdict:
    """The derivative with respect to w0"""
    derivative = answer.read(forms.GRADIENT_W0)
    return keys.regression.gradient(derivative, weight=0)


@grades("regression.grad_w1")
def test_gradient_w1(answer: Answer, keys: Any) -> Verdict:
    """The derivative with respect to w1"""
    derivative = answer.read(forms.GRADIENT_W1)
    return keys.regression.gradient(derivative, weight=1)


@grades("regression.grad_w2")
def test_gradient_w2(answer: Answer, keys: Any) -> Verdict:
    """The derivative with respect to w2"""
    derivative = answer.read(forms.GRADIENT_W2)
    return keys.regression.gradient(derivative, weight=2)


@grades("regression.posterior")
def test_map_objective(answer: Answer, keys: Any) -> Verdict:
    """An objective that the MAP estimate minimises"""
    objective = answer.read(forms.MAP_OBJECTIVE)
    return keys.regression.map_objective(objective)


@grades("pac.decision_list")
def test_decision_list_bound(answer: Answer, keys: Any) -> Verdict:
    """The sample bound for decision lists"""
    bound = answer.read(forms.DECISION_LIST_BOUND)
    return keys.pac.decision_list(bound)


@grades("pac.threshold")
def test_threshold_bound(answer: Answer, keys: Any) -> Verdict:
    """The sample bound for thresholds"""
    bound = answer.read(forms.THRESHOLD_BOUND)
    return keys.pac.threshold(bound)


@grades("pac.selection")
def test_selection_bound(answer: Answer, keys: Any) -> Verdict:
    """The sample bound for choosing among classes"""
    bound = answer.read(forms.SELECTION_BOUND)
    return keys.pac.selection(bound)


@grades("kernel.gaussian")
def test_gaussian_matrix(answer: Answer, keys: Any) -> Verdict:
    """The Gaussian kernel matrix"""
    matrix = answer.read(forms.KERNEL_MATRIX)
    return keys.kernel.gaussian(matrix)


@grades("kernel.gaussian.nearest")
def test_gaussian_nearest(answer: Answer, keys: Any) -> Verdict:
    """The nearest training images under the Gaussian kernel"""
    images = answer.read(forms.NEAREST_IMAGES)
    return keys.kernel.gaussian_nearest(images)


@grades("kernel.gaussian.correct")
def test_gaussian_correct(answer: Answer, keys: Any) -> Verdict:
    """Whether the Gaussian kernel classifies each test image correctly"""
    outcomes = answer.read(forms.CLASSIFIED_CORRECTLY)
    return keys.kernel.gaussian_correct(outcomes)


@grades("kernel.shift")
def test_shift_matrix(answer: Answer, keys: Any) -> Verdict:
    """The shift kernel matrix"""
    matrix = answer.read(forms.KERNEL_MATRIX)
    return keys.kernel.shift(matrix)


@grades("kernel.shift.nearest")
def test_shift_nearest(answer: Answer, keys: Any) -> Verdict:
    """The nearest training images under the shift kernel"""
    images = answer.read(forms.NEAREST_IMAGES)
    return keys.kernel.shift_nearest(
        images, lambda: answer.other("kernel.shift", forms.KERNEL_MATRIX)
    )


@grades("kernel.shift.correct")
def test_shift_correct(answer: Answer, keys: Any) -> Verdict:
    """Whether the shift kernel classifies each test image correctly"""
    outcomes = answer.read(forms.CLASSIFIED_CORRECTLY)
    return keys.kernel.shift_correct(
        outcomes, lambda: answer.other("kernel.shift", forms.KERNEL_MATRIX)
    )


@grades("rcd.expectation")
def test_expected_step(answer: Answer, keys: Any) -> Verdict:
    """The expected step of coordinate descent"""
    scale = answer.read(forms.EXPECTED_STEP)
    return keys.rcd.expectation(scale)


@grades("rcd.descent")
def test_descent_rate(answer: Answer, keys: Any) -> Verdict:
    """The rate at which one step lowers the loss"""
    rate = answer.read(forms.DESCENT_RATE)
    return keys.rcd.descent(rate)
