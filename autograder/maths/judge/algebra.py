"""Operations on numbers and on matrices of them, in decimal arithmetic, and how they can fail."""

import decimal
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from functools import cache

import numpy as np

from autograder.maths.judge.sampling import Value

PI = Decimal(
    "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899862803"
)
MAX_SIZE = 30
_MAX_FACTORIAL = 2000
_ZERO, _ONE = Decimal(0), Decimal(1)


class Undefined(Exception):
    """The formula has no value at this point: it divides by zero, say."""


class Misfit(Undefined):
    """The shapes of two operands do not fit."""

    def __init__(self, action: str, *operands: Value) -> None:
        self.action, self.shapes = action, [np.shape(operand) for operand in operands]


class Undecided(Exception):
    """The checks cannot settle the matter. The message says why."""


class Likely(Undecided):
    """Staff decide, but the answer is probably right."""


def entries(value: Value) -> list[Decimal]:
    return [value] if isinstance(value, Decimal) else list(value.flat)


def each(function: Callable[..., Decimal], *values: Value) -> Value:
    """Apply a function of numbers to each entry. A number goes with every entry."""
    arrays = [value for value in values if not isinstance(value, Decimal)]
    if not arrays:
        return function(*values)
    if odd := [array for array in arrays if array.shape != arrays[0].shape]:
        raise Misfit("combine", arrays[0], odd[0])
    columns = [[v] * arrays[0].size if isinstance(v, Decimal) else v.flat for v in values]
    return np.array(list(map(function, *columns)), dtype=object).reshape(arrays[0].shape)


def add(total: Value, *terms: Value) -> Value:
    for term in terms:
        if isinstance(term, Decimal) or isinstance(total, Decimal) or term.shape == total.shape:
            total = total + term
        elif pair := _spread(total, term):
            total = pair[0] + pair[1]
        else:
            raise Misfit("add", total, term)
    return total


def _spread(left: Value, right: Value) -> tuple[Value, Value] | None:
    """A matrix, and a vector that lies along the one side of it that has its length."""
    matrix, vector = sorted((left, right), key=np.size, reverse=True)
    if 1 in matrix.shape or 1 not in vector.shape or matrix.shape.count(vector.size) != 1:
        return None
    return matrix, vector.reshape((-1, 1) if vector.size == len(matrix) else (1, -1))


def broadcast(values: list[Value]) -> list[Value]:
    try:
        return list(np.broadcast_arrays(*values)) if any(map(np.ndim, values)) else values
    except ValueError:
        return values


def collapsed(array: Value) -> Value:
    return array[0, 0] if array.size == 1 else array


def dot(left: Value, right: Value) -> Value:
    """As NumPy's @, to which a vector is a row or a column as needed."""
    if isinstance(left, Decimal) or isinstance(right, Decimal):
        return left * right
    if left.shape[1] == right.shape[0]:
        return collapsed(left @ right)
    if left.shape[1] == 1 and len(left) == len(right):
        return collapsed(right.T @ left)
    raise Misfit("multiply", left, right)


def inner(left: Value, right: Value) -> Value:
    """Of two matrices, it is the sum of the products of their entries."""
    is_vectors = all(1 in (np.shape(side) or (1,)) for side in (left, right))
    if np.size(left) != np.size(right) or not (is_vectors or left.shape == right.shape):
        raise Misfit("take the inner product of", left, right)
    return sum(map(operator.mul, entries(left), entries(right)))


def square_root(array: Value) -> Value:
    """Of a positive definite matrix, by the iteration of Denman and Beavers."""
    root, other = array, identity(len(array))
    negligible = max(abs(array).flat).scaleb(10 - decimal.getcontext().prec)
    for _ in range(MAX_SIZE * (max(abs(array - array.T).flat) <= negligible)):
        root, other = (root + inverse(other)) / 2, (other + inverse(root)) / 2
        if max(abs(root @ root - array).flat) <= negligible:
            return root
    raise Undecided("The answer has a root of a matrix that is not positive definite.")


def hadamard(left: Value, right: Value) -> Value:
    if np.ndim(left) and np.ndim(right) and left.shape != right.shape:
        if pair := _spread(left, right):
            return pair[0] * pair[1]
        if len(left) == len(right) and {left.shape[1], right.shape[1]} == {1, len(left)}:
            raise Undecided("The answer may scale the rows of a matrix, or its columns.")
    return each(operator.mul, left, right)


def softmax(value: Value) -> Value:
    """Of a vector, or of each row of a matrix."""
    powers = np.atleast_2d(each(Decimal.exp, value))
    return collapsed(powers / powers.sum(axis=int(powers.shape[1] > 1), keepdims=True))


def kronecker(left: Value, right: Value) -> Value:
    if np.size(left) * np.size(right) > (2 * MAX_SIZE) ** 2:
        raise Undecided("The answer has a matrix that is too large to evaluate.")
    return collapsed(np.kron(np.atleast_2d(left), np.atleast_2d(right)))


def square(value: Value, action: str) -> Value:
    array = np.array([[value]], dtype=object) if isinstance(value, Decimal) else value
    if array.shape[0] != array.shape[1]:
        raise Misfit(action, array)
    return array


def length(size: Value) -> int:
    if not isinstance(size, Decimal) or not 1 <= size <= MAX_SIZE or size % 1:
        raise Undecided("The answer has a matrix of a size that cannot be evaluated.")
    return int(size)


def identity(size: int) -> Value:
    return np.eye(size, dtype=int).astype(object) + _ZERO


def _eliminated(array: Value) -> tuple[Decimal, Value]:
    """The determinant and the inverse, by Gauss-Jordan. A singular matrix gives 0 and None."""
    size = len(array)
    rows, product = np.hstack([array, identity(size)]), _ONE
    negligible = max(abs(array).flat).scaleb(8 - decimal.getcontext().prec)
    for k in range(size):
        best = max(range(k, size), key=lambda row: abs(rows[row, k]))
        if abs(pivot := rows[best, k]) <= negligible:
            return _ZERO, None
        rows[[k, best]] = rows[[best, k]]
        product *= pivot if best == k else -pivot
        scaled = rows[k] / pivot
        rows -= np.outer(rows[:, k], scaled)
        rows[k] = scaled
    return product, rows[:, size:]


def determinant(value: Value) -> Decimal:
    return _eliminated(square(value, "take the determinant of"))[0]


def inverse(value: Value) -> Value:
    if (result := _eliminated(square(value, "invert"))[1]) is None:
        raise Undefined
    return collapsed(result)


def pseudoinverse(array: Value) -> Value:
    if isinstance(array, Decimal):
        return inverse(array)
    if array.shape[0] < array.shape[1]:
        return pseudoinverse(array.T).T
    is_square = array.shape[0] == array.shape[1]
    try:
        return inverse(array) if is_square else np.dot(inverse(array.T @ array), array.T)
    except Undefined:
        raise Undecided("The answer has the pseudoinverse of a singular matrix.") from None


def blocks(*rows: list[Value]) -> Value:
    try:
        return collapsed(np.block([[np.atleast_2d(cell) for cell in row] for row in rows]))
    except ValueError:
        raise Undecided("The answer has a matrix whose blocks do not fit.") from None


def stacked(*cells: Value) -> Value:
    if not all(isinstance(cell, Decimal) for cell in cells):
        raise Undecided("The answer has a list whose entries are vectors or matrices.")
    return blocks(*([cell] for cell in cells))


def joined(*parts: Value) -> Value:
    return stacked(*(entry for part in parts for entry in entries(part)))


def factorial(value: Decimal) -> Decimal:
    if value > _MAX_FACTORIAL:
        raise Undecided("The answer has a factorial that is too large to evaluate.")
    if value % 1:
        return from_mpmath("gamma", value + 1)
    if value < 0:
        raise Undefined
    return +_whole_factorial(int(value))


@cache
def _whole_factorial(count: int) -> Decimal:
    return Decimal(math.factorial(count))


def from_mpmath(name: str, value: Decimal) -> Decimal:
    import mpmath

    if not abs(value) < 10**9:
        raise Undecided("The answer is too large to evaluate.")
    with mpmath.workdps(decimal.getcontext().prec + 5):
        result = getattr(mpmath, name)(mpmath.mpf(str(value)))
        if not isinstance(result, mpmath.mpf):
            raise Undefined
        return +Decimal(str(result))


def normal(value: Value, mean: Value, variance: Value) -> Value:
    if isinstance(variance, Decimal) or 1 in variance.shape:

        def density(x: Decimal, centre: Decimal, spread: Decimal) -> Decimal:
            return (-((x - centre) ** 2) / (2 * spread)).exp() / (2 * PI * spread).sqrt()

        return each(density, value, mean, variance)
    gap = add(value, -mean)
    height = each(Decimal.exp, -dot(gap, dot(inverse(variance), gap)) / 2)
    return height / ((2 * PI) ** len(variance) * determinant(variance)).sqrt()


def logarithm(value: Decimal) -> Decimal:
    if not value:
        raise Undefined
    return value.ln()
