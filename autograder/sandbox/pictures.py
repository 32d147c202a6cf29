"""Draws a figure as a PNG file, for staff to look at."""

import io
from contextlib import suppress
from functools import partial
from typing import Any

from autograder.sandbox.shortcuts import shortcuts

_PIXELS = 900


def picture(figure: Any) -> bytes:
    with suppress(Exception), shortcuts():  # They may not suit every version of matplotlib.
        return _whole(figure)
    return _whole(figure)


def _whole(figure: Any) -> bytes:
    """With whatever reaches past the figure's edge, as Jupyter shows it."""
    figure.set_dpi(min(100, _PIXELS / max(figure.get_size_inches())))
    save = partial(figure.savefig, format="png", pil_kwargs={"compress_level": 3})
    save(image := io.BytesIO(), dpi=figure.dpi)
    if _reaches_out(figure):  # Asked first, as fitting the picture takes twice as long.
        # One stray text far away must not shrink the plot to a dot.
        near = figure.bbox_inches.expanded(3, 3)
        box = near.intersection(near, figure.get_tightbbox().padded(0.1))
        dpi = min(figure.dpi, _PIXELS / max(box.size))
        save(image := io.BytesIO(), dpi=dpi, bbox_inches=box)
    return image.getvalue()


def _reaches_out(figure: Any) -> bool:
    """Of a figure that has been drawn. An axis's label, even an empty one, lies past its ticks."""
    legends, parts = [*figure.legends], [*figure.texts, *figure.artists]
    for axes in figure.axes:
        legends += filter(None, [axes.get_legend()])
        parts += [axes, axes.title, axes.xaxis.label, axes.yaxis.label]
        parts += [*axes.texts, *axes.tables, *axes.artists, *axes.child_axes]
    boxes = (each.get_window_extent() for each in parts + [each.legendPatch for each in legends])
    return any((each.min < 0).any() or (each.max > figure.bbox.max).any() for each in boxes)
