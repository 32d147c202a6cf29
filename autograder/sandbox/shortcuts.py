"""Spares matplotlib work that it repeats as it draws a picture. No pixel changes.

They are in force only for staff's pictures, and never while a student's function is being graded.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_TICK_PARTS = "tick1line", "tick2line", "gridline", "label1", "label2"
_MAX_CORNERS = 32  # Of a marker's outline.

_extents: dict[bytes, Any] = {}  # A child inherits those of the rehearsal.


@contextmanager
def shortcuts() -> Iterator[None]:
    with ExitStack() as undo:
        for module, kind, name, shortened in (
            ("axis", "Axis", "_get_tick", _copying_ticks),
            ("text", "Text", "_get_layout", _remembering_layouts),
            ("path", "Path", "get_extents", _remembering_extents),
        ):
            owner = getattr(sys.modules[f"matplotlib.{module}"], kind)
            if method := vars(owner).get(name):  # Another version may have no such thing.
                undo.callback(setattr, owner, name, method)
                setattr(owner, name, shortened(method))
        yield


def _copying_ticks(new_tick: Any) -> Any:
    """An axis's new ticks are all alike, until it gives them their style and their places."""
    first: dict[tuple[Any, bool], Any] = {}

    def tick_for(axis: Any, major: bool) -> Any:
        if type(axis).__module__ != "matplotlib.axis":  # A polar one, say, has more parts.
            return new_tick(axis, major)
        if (axis, major) not in first:
            first[axis, major] = new_tick(axis, major)
        tick = _twin(first[axis, major])
        vars(tick).update({name: _twin(getattr(tick, name)) for name in _TICK_PARTS})
        return tick

    return tick_for


def _twin(artist: Any) -> Any:
    twin = object.__new__(type(artist))
    vars(twin).update(vars(artist))
    return twin


def _remembering_layouts(lay_out: Any) -> Any:
    """Each text is laid out three times or so."""
    known: dict[object, Any] = {}

    def layout_of(text: Any, renderer: Any) -> Any:
        if text.get_wrap():  # Its lines then depend on where it stands.
            return lay_out(text, renderer)
        alignment = text.get_ha(), text.get_va(), text.get_rotation(), text.get_rotation_mode()
        font = hash(text.get_fontproperties()), text.figure.dpi
        if (key := (text, text.get_text(), renderer, alignment, font)) not in known:
            known[key] = lay_out(text, renderer)
        return known[key]

    return layout_of


def _remembering_extents(measure: Any) -> Any:
    """The curves of a marker are searched for their extremes again in each size."""

    def extents_of(path: Any, transform: Any = None, **options: Any) -> Any:
        is_small = path.codes is not None and 0 < len(path.codes) <= _MAX_CORNERS
        if options or not (is_small and transform and _only_scales(transform)):
            return measure(path, transform, **options)
        if (key := path.codes.tobytes() + path.vertices.tobytes()) not in _extents:
            _extents[key] = measure(path)
        return _extents[key].transformed(transform)

    return extents_of


def _only_scales(transform: Any) -> bool:
    if not transform.is_affine:
        return False
    (x, skew, right), (other_skew, y, up), _ = transform.get_matrix().tolist()
    return bool(x > 0 and y > 0 and skew == other_skew == right == up == 0)
