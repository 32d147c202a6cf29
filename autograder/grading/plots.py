"""What a grader sees of a figure that code drew."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from autograder.errors import StudentError

_PNG = b"\x89PNG\r\n\x1a\n"
_KINDS = "lines", "points", "bars", "boxes", "images"


class Series(Struct, frozen=True):
    """A line, a set of points, or a set of bars by their centres and lengths."""

    label: str
    x: np.ndarray[Any, Any]
    y: np.ndarray[Any, Any]


class Plot(Struct, frozen=True):
    """One pair of axes."""

    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    xscale: str = "linear"
    yscale: str = "linear"
    xticks: list[str] = []
    yticks: list[str] = []
    legend: list[str] = []
    texts: list[str] = []
    lines: list[Series] = []
    points: list[Series] = []
    bars: list[Series] = []
    horizontal: bool = False  # Whether the bars lie on their side.
    turned: bool = False  # Whether the axis that they stand on runs backwards.
    # From left to right: the lower whisker, the three quartiles and the upper whisker.
    boxes: list[np.ndarray[Any, Any]] = []
    images: list[np.ndarray[Any, Any]] = []


class Figure(Plot, frozen=True):
    """It has the fields of its first plot, so that a figure of one plot needs no index."""

    plots: list[Plot] = []


def figures_in(described: Any) -> list[Figure]:
    """Those with a plot in them. The description is the child's, and may be anything."""
    try:
        found = []
        for each in described:
            heading = msgspec.convert(each["heading"], str)
            if plots := msgspec.convert(each["plots"], list[Plot], dec_hook=_array):
                fields: Any = msgspec.structs.asdict(plots[0]) | {
                    "title": plots[0].title or heading
                }
                found.append(Figure(**fields, plots=plots))
        return found
    except (msgspec.ValidationError, TypeError, LookupError):
        raise StudentError("Its figures cannot be read.") from None


def layout_of(figures: Sequence[Figure]) -> list[list[list[int]]]:
    """How many marks of each kind there are in each plot. The same data can be drawn many ways."""

    def layout(plot: Plot) -> list[int]:
        return [*(len(getattr(plot, kind)) for kind in _KINDS), plot.horizontal, plot.turned]

    return [list(map(layout, each.plots)) for each in figures]


def pictures_in(sent: Any) -> tuple[bytes, ...]:
    arrays: Sequence[Any] = sent if isinstance(sent, list) else []
    files = (each.tobytes() for each in arrays if isinstance(each, np.ndarray))
    return tuple(each for each in files if each.startswith(_PNG))


def _array(_: type, value: Any) -> NDArray[Any]:
    if not (isinstance(value, np.ndarray) and value.dtype.kind in "biuf"):
        raise TypeError("not an array of numbers")
    return value
