"""Collects what code draws with matplotlib, even if it then shows, clears or closes the figure."""

import copy
import inspect
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np

MAX_FIGURES = 20
NOTEBOOK = "__notebook__"  # A name that only a notebook's globals have.
_BOX = "whislo", "q1", "med", "q3", "whishi"
# All that a pair of axes shows comes through one of these methods.
_DRAWS = "add_line add_collection add_patch add_image add_artist add_table text annotate"

# The figures that were drawn on, and whether each has been shown or saved since.
_drawn: dict[Any, bool] = {}


def watch() -> None:
    """Does nothing until pyplot is loaded, and nothing the second time."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None or pyplot.show is _show:
        return
    for method in _DRAWS.split():
        _before(pyplot.Axes, method, lambda axes: _note(axes.figure.figure))
    _before(pyplot.Figure, "savefig", _mark_seen)
    _before(pyplot.Figure, "clear", _keep_copy)
    _before(pyplot.Axes, "clear", _keep_copy_if_seen)
    draw_boxes = pyplot.Axes.bxp

    @wraps(draw_boxes)
    def keep_boxes(axes: Any, *args: Any, **kwargs: Any) -> Any:
        """Once drawn, a box is only a few lines among the others."""
        given = inspect.signature(draw_boxes).bind(axes, *args, **kwargs).arguments
        boxes, places = given["bxpstats"], given.get("positions")
        for place, box in zip(count(1) if places is None else places, boxes, strict=False):
            vars(axes).setdefault("_boxes", []).append([place, *map(box.get, _BOX)])
        return draw_boxes(axes, *args, **kwargs)

    pyplot.Axes.bxp = keep_boxes
    legend = import_module("matplotlib.legend").Legend
    make_legend = legend.__init__

    @wraps(make_legend)
    def keep_names(self: Any, parent: Any, handles: Any, labels: Any, **options: Any) -> None:
        """A legend shows only likenesses of what it names."""
        handles, labels = list(handles), list(labels)
        make_legend(self, parent, handles, labels, **options)
        texts = self.get_texts()  # They may yet be changed. What it cannot draw, it leaves out.
        self._named = list(
            zip(handles, texts if len(texts) == len(labels) else labels, strict=False)
        )

    legend.__init__ = keep_names
    # There is no screen, and no LaTeX.
    pyplot.switch_backend("agg")
    pyplot.rcParams.validate["text.usetex"] = lambda _: False
    vars(pyplot)["show"] = _show
    vars(sys.modules["matplotlib"])["use"] = lambda *_, **__: None


def _before(owner: Any, name: str, listen: Callable[[Any], None]) -> None:
    method = getattr(owner, name)

    @wraps(method)
    def listening(self: Any, *args: Any, **kwargs: Any) -> Any:
        listen(self)
        return method(self, *args, **kwargs)

    setattr(owner, name, listening)


def _note(figure: Any) -> None:
    if figure in _drawn or len(_drawn) < MAX_FIGURES:
        _drawn[figure] = False


def _mark_seen(figure: Any) -> None:
    if figure in _drawn:
        _drawn[figure] = True


def _keep_copy(figure: Any) -> None:
    """Of a figure that is about to be wiped."""
    if _drawn.pop(figure, None) is not None:
        _note(kept := copy.deepcopy(figure))
        sys.modules["matplotlib.pyplot"].close(kept)


def _keep_copy_if_seen(axes: Any) -> None:
    """Libraries, too, clear a pair of axes, in the midst of a drawing."""
    if _drawn.get(axes.figure.figure):
        _keep_copy(axes.figure.figure)


def _show(*_: object, block: bool | None = None, **__: object) -> None:
    """A window that waits is closed before the code goes on, and so is a notebook's figure."""
    pyplot = sys.modules["matplotlib.pyplot"]
    for figure in _open_figures():
        _mark_seen(figure)
    waits = not pyplot.isinteractive() if block is None else block
    if waits or NOTEBOOK in sys._getframe(1).f_globals:
        pyplot.close("all")


def take() -> list[Any]:
    """Closes every figure, and gives those drawn on since the last time."""
    watch()
    if still_open := _open_figures():
        for figure in still_open:  # The code may itself have loaded pyplot, and so gone unwatched.
            if any(axes.has_data() for axes in figure.axes):
                _note(figure)
        sys.modules["matplotlib.pyplot"].close("all")
    taken = list(_drawn)
    _drawn.clear()
    return taken


def _open_figures() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [each.canvas.figure for each in sorted(managers, key=lambda each: each.num)]


def described(figure: Any) -> dict[str, Any]:
    """As the fields of grading's Figure."""
    plots = [each for each in figure.axes if each.get_label() != "<colorbar>"]
    plots.sort(key=_place)
    return {"heading": figure.get_suptitle(), "plots": [_plot(each) for each in plots]}


def _place(axes: Any) -> tuple[int, int]:
    """In the order of reading, whichever was made first."""
    box = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
    return -round(box.y1), round(box.x0)


def _plot(axes: Any) -> dict[str, Any]:
    legends = [
        each for each in dict.fromkeys(axes.get_children()) if hasattr(each, "legend_handles")
    ]
    legends = legends or axes.figure.legends[:1]
    titles = (axes.get_title(place) for place in ("center", "left", "right"))
    lines = [each for each in axes.lines if len(each.get_xdata())]
    lines.sort(key=lambda each: each.get_transform() is not axes.transData)  # As from `axhline`.
    scattered = [each for each in axes.collections if type(each).__name__ == "PathCollection"]
    meshes = [each for each in axes.collections if type(each).__name__ == "QuadMesh"]
    bars = [each for each in axes.containers if hasattr(each, "patches")]
    marks = {*lines, *scattered}
    labels = _labels([each for each in axes.get_children() if each in marks] + bars, axes, legends)

    def series(artist: Any, pairs: Any) -> dict[str, Any]:
        x, y = np.asarray(pairs, dtype=float).reshape(-1, 2).T
        return {"label": labels[id(artist)], "x": _as_days(x, axes), "y": y}

    # Bars and their names go from left to right or upwards, even on an axis that is turned.
    is_horizontal = any(each.orientation == "horizontal" for each in bars)
    along = axes.yaxis if is_horizontal else axes.xaxis
    is_turned = bool(bars and along.get_inverted())
    tops = (sorted((_top(e, each.orientation) for e in each), reverse=is_turned) for each in bars)
    boxes = np.array(vars(axes).get("_boxes", []), dtype=float).reshape(-1, 1 + len(_BOX))
    return {
        "title": next(filter(None, titles), ""),
        "xlabel": axes.get_xlabel() or axes.figure.get_supxlabel(),
        "ylabel": axes.get_ylabel() or axes.figure.get_supylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xticks": _ticks(axes.xaxis, is_turned and not is_horizontal),
        "yticks": _ticks(axes.yaxis, is_turned and is_horizontal),
        "legend": [each.get_text() for legend in legends for each in legend.get_texts()],
        "texts": [each.get_text() for each in axes.texts],
        "lines": [series(each, each.get_xydata()) for each in lines],
        "points": [series(each, each.get_offsets()) for each in scattered],
        "bars": list(map(series, bars, tops)),
        "horizontal": is_horizontal,
        "turned": is_turned,
        "boxes": list(boxes[boxes[:, 0].argsort(kind="stable"), 1:]),
        "images": [_shown(each.get_array()) for each in (*axes.images, *meshes)],
    }


def _shown(image: Any) -> Any:
    """A cell that is masked is blank, whatever lies under the mask."""
    is_masked = np.any(getattr(image, "mask", False))
    return image.astype(float).filled(np.nan) if is_masked else np.asarray(image)


def _as_days(x: Any, axes: Any) -> Any:
    """pandas counts evenly spaced dates in months or the like, where matplotlib counts days."""
    if not (freq := getattr(axes, "freq", None)) or not (x % 1 == 0).all():
        return x
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas deprecates the business days that it draws in.
        periods = sys.modules["pandas"].arrays.PeriodArray(x.astype("i8"), dtype=f"period[{freq}]")
        return import_module("matplotlib.dates").date2num(periods.to_timestamp().to_numpy())


def _labels(drawn: list[Any], axes: Any, legends: list[Any]) -> dict[int, str]:
    """What a reader would call each, by its id: the legend's words for it, else its own."""
    labels = {id(each): str(each.get_label() or "") for each in drawn}
    labels |= {id(e.lines[0]): str(e.get_label()) for e in axes.containers if hasattr(e, "lines")}
    labels = {key: "" if label.startswith("_") else label for key, label in labels.items()}
    entries = (e for one in legends for e in zip(one.legend_handles, one.get_texts(), strict=False))
    texts_by_colour = defaultdict(list)
    # Such as a shaded band, which often has the colour of a line.
    others = {e.get_label() for e in (*axes.collections, *axes.containers) if id(e) not in labels}
    for handle, text in entries:
        if text.get_text() not in others:
            texts_by_colour[_colour(handle)].append(text.get_text())
    for colour, texts in texts_by_colour.items():
        alike = [id(each) for each in drawn if colour and _colour(each) == colour]
        if len(alike) == len(texts) and sorted(map(labels.__getitem__, alike)) != sorted(texts):
            labels.update(zip(alike, texts, strict=True))
    for each, text in (pair for legend in legends for pair in getattr(legend, "_named", ())):
        line = getattr(each, "lines", [each])[0]  # The first part of error bars.
        labels[id(line)] = text.get_text() if hasattr(text, "get_text") else str(text)
    return labels


def _colour(artist: Any) -> tuple[float, ...]:
    """Nothing, unless it has just one."""
    from matplotlib.colors import to_rgba_array

    parts = getattr(artist, "patches", [artist])
    getters = (getattr(e, "get_facecolor", None) or getattr(e, "get_color", list) for e in parts)
    colours = {tuple(row[:3]) for get in getters for row in to_rgba_array(get()).round(3)}
    return colours.pop() if len(colours) == 1 else ()


def _ticks(axis: Any, is_turned: bool) -> list[str]:
    """From the formatter, since making the ticks themselves costs more than the whole plot."""
    sides = ("labelleft", "labelright", "labeltop", "labelbottom")
    if not any(map(axis.get_tick_params().get, sides)):
        return []
    texts = axis.get_major_formatter().format_ticks(places := axis.get_majorticklocs())
    return [texts[each] for each in np.argsort(places, kind="stable")[:: -1 if is_turned else 1]]


def _top(bar: Any, orientation: str) -> tuple[float, float]:
    """Where a bar stands and how long it is, whichever way it points."""
    if orientation == "horizontal":
        return bar.get_y() + bar.get_height() / 2, bar.get_width()
    return bar.get_x() + bar.get_width() / 2, bar.get_height()
