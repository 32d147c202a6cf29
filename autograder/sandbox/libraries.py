"""The values of pandas, PyTorch and SciPy's sparse matrices, taken apart into plain data and back.

None of these is imported until such a value turns up.
"""

import pickle
import re
import sys
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

# The types of column that NumPy lacks, and that their values are enough to make again.
_COLUMN_TYPES = re.compile(r"string|boolean|U?Int\d+|Float\d+|datetime64\[[\w, /]+\]")
# An empty sparse matrix is a few bytes to send, but takes memory for each row.
_MAX_SPARSE_ROWS = 2**23
_COMMON = frozenset([np.ndarray, np.float64, float, int, str, list, tuple, dict])


def kind_of(value: Any) -> str:
    """One of frame, series, index, tensor and sparse, or nothing."""
    if (kind := type(value)) in _COMMON:
        return ""
    if pandas := sys.modules.get("pandas"):
        if issubclass(kind, (pandas.DataFrame, pandas.Series)):
            return "frame" if issubclass(kind, pandas.DataFrame) else "series"
        if issubclass(kind, pandas.Index):
            return "index"
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor):
        return "tensor"
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
        return "sparse"
    return ""


def take_apart(value: Any) -> list[Any] | None:
    """The name of a method of Builder, and its arguments."""
    match kind_of(value):
        case "frame":
            columns = [_column(column) for _, column in value.items()]
            return ["frame", columns, _index(value.index), _index(value.columns)]
        case "series":
            return ["series", _column(value), _index(value.index), value.name]
        case "index":
            return ["index", *_index(value)]
        case "tensor":
            gradient = value.grad if value.is_leaf else None
            return [
                "tensor",
                tensor_values(value),
                gradient,
                value.requires_grad,
                _is_bfloat(value),
            ]
        case "sparse":
            entries = value.tocoo()
            parts = [entries.data, entries.row, entries.col, list(map(int, value.shape))]
            return ["sparse", *parts, value.format, "matrix" in type(value).__name__]
    if (pandas := sys.modules.get("pandas")) is None:
        return None
    if value is pandas.NA or value is pandas.NaT:
        return ["same", None]
    if isinstance(value, (pandas.Interval, pandas.Period)):  # Labels, as `cut` makes them.
        return ["same", str(value)]
    if type(value).__module__ == "pandas.io.formats.style":  # A table, with colours.
        return take_apart(value.data)
    if isinstance(value, pandas.api.extensions.ExtensionArray):
        return ["same", _column(value)[0]]
    return None


def type_name(value: Any) -> str | None:
    """Of a value that is itself a class, or the type of an array, a column or a tensor."""
    if isinstance(value, type):
        return value.__name__
    return str(value) if "dtype" in type(value).__name__.lower() else None


class TensorPickler(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        """By itself, pickle would drop a tensor's `grad`."""
        if kind_of(part) == "tensor" and part.is_leaf and part.grad is not None:
            return *part.__reduce_ex__(4)[:2], part.grad, None, None, _set_gradient
        return NotImplemented


def _set_gradient(tensor: Any, gradient: Any) -> None:
    tensor.grad = gradient


@cache
def _tracked() -> type:
    torch = sys.modules["torch"]

    class Tensor(torch.Tensor):  # type: ignore[name-defined,misc]
        """It says that it required a gradient, but acts and travels on as a detached one."""

        __torch_function__ = torch.nn.Parameter.__torch_function__  # Its results are plain.
        requires_grad = True

        def __reduce_ex__(self, protocol: Any) -> Any:
            return self.detach().__reduce_ex__(protocol)

        def __deepcopy__(self, memo: dict[int, Any]) -> Any:
            return self.clone()

    return Tensor


def tensor_values(tensor: Any) -> Any:
    dense = tensor.detach().to_dense()
    return (dense.float() if _is_bfloat(dense) else dense).numpy(force=True)


def _is_bfloat(tensor: Any) -> bool:
    """NumPy has no such type."""
    return "bfloat" in str(tensor.dtype)


def _column(column: Any) -> list[Any]:
    if isinstance(column.dtype, np.dtype):
        return [column.to_numpy(), ""]
    if column.dtype.name == "category":
        order = [np.asarray(column.dtype.categories.astype(object)), column.dtype.ordered]
        return [np.asarray(column.astype(object)), order]
    # Each version of pandas has a type of its own for plain text, and picks it by itself.
    return [
        np.asarray(column.astype(object)),
        "" if column.dtype.name == "str" else str(column.dtype),
    ]


def _index(index: Any) -> list[Any]:
    levels = [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return [levels, list(index.names)]


class Builder:
    """Its input is untrusted. A part that does not fit makes the library raise."""

    # Only for graders that read `requires_grad`, since such a tensor is not of the plain type.
    tracks_gradients = False

    def __init__(self) -> None:
        self._sparse_rows = 0

    def build(self, kind: str, *parts: Any) -> Any:
        if kind not in ("same", "index", "series", "frame", "tensor", "sparse"):
            raise ValueError(f"no such kind as {kind}")
        return getattr(self, kind)(*parts)

    def same(self, value: Any) -> Any:
        return value

    def index(self, levels: list[Any], names: list[Any]) -> Any:
        pandas, columns = import_module("pandas"), [self._column(*level) for level in levels]
        if len(columns) == 1:
            return pandas.Index(columns[0], name=names[0], tupleize_cols=False)
        return pandas.MultiIndex.from_arrays(columns, names=names)

    def series(self, column: list[Any], index: list[Any], name: Any) -> Any:
        series = self._column(*column)
        series.index, series.name = self.index(*index), name
        return series

    def frame(self, columns: list[Any], index: list[Any], labels: list[Any]) -> Any:
        rows, made = self.index(*index), [self._column(*column) for column in columns]
        if any(len(column) != len(rows) for column in made):
            raise ValueError("a column of another length")
        table = import_module("pandas").DataFrame(dict(enumerate(made)), index=range(len(rows)))
        table.index, table.columns = rows, self.index(*labels)
        return table

    def tensor(self, values: Any, gradient: Any, requires_grad: bool, is_bfloat: bool) -> Any:
        tensor = import_module("torch").from_numpy(values)
        tensor = tensor.bfloat16() if is_bfloat else tensor
        if requires_grad and self.tracks_gradients:
            tensor = tensor.as_subclass(_tracked())
        tensor.grad = gradient
        return tensor

    def sparse(
        self, data: Any, rows: Any, columns: Any, shape: list[int], layout: str, is_matrix: bool
    ) -> Any:
        self._sparse_rows += max(shape)
        if self._sparse_rows > _MAX_SPARSE_ROWS:
            raise ValueError("too large")
        sparse = import_module("scipy.sparse")
        make = sparse.coo_matrix if is_matrix else sparse.coo_array
        entries = make((data, (rows, columns)[-len(shape) :]), shape=tuple(shape))
        # The other layouts can take far more memory than their entries.
        return entries.asformat(layout if layout in ("coo", "csc") else "csr")

    def _column(self, values: Any, dtype: str | list[Any]) -> Any:
        if not isinstance(values, np.ndarray):
            raise ValueError("not a column")
        pandas = import_module("pandas")
        column = pandas.Series(values)
        if isinstance(dtype, list):
            return column.astype(pandas.CategoricalDtype(dtype[0].tolist(), dtype[1]))
        return column.astype(dtype) if _COLUMN_TYPES.fullmatch(dtype) else column
