"""Show a tree as plain text or LaTeX, with brackets wherever there could be doubt."""

import re

from autograder.maths.tree import REDUCTIONS, Node
from autograder.maths.typography import GREEK

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_BINDING = {"add": _SUM, "neg": _SUM, "mul": _PRODUCT, "div": _PRODUCT, "pow": _POWER}
_BINDING |= {"factorial": _POWER, "series": _SUM} | dict.fromkeys(REDUCTIONS, _SUM)

_TEXT = {
    "sum": "Σ_{index} {0}", "prod": "Π_{index} {0}", "largest": "max_{index} {0}",
    "smallest": "min_{index} {0}", "order": "O({0})", "normal": "N({0}; {1}, {2})",
    "abs": "abs({0})", "binom": "binom({0}, {1})", "ceil": "ceil({0})", "floor": "floor({0})",
    "sqrt": "sqrt({0})", "log": "log({0})", "exp": "exp({0})", "max": "max({all})",
    "min": "min({all})", "series": "Σ_{{{index}={0}}}^{1} ({2})",
}  # fmt: skip
_LATEX = {
    "sum": r"\sum_{index} {0}", "prod": r"\prod_{index} {0}", "largest": r"\max_{index} {0}",
    "smallest": r"\min_{index} {0}", "order": r"O\left({0}\right)",
    "normal": r"N\left({0}; {1}, {2}\right)", "abs": r"\left|{0}\right|",
    "binom": r"\binom{{{0}}}{{{1}}}", "ceil": r"\lceil {0} \rceil",
    "floor": r"\lfloor {0} \rfloor", "sqrt": r"\sqrt{{{0}}}", "log": r"\log\left({0}\right)",
    "exp": r"\exp\left({0}\right)", "max": r"\max\left({all}\right)",
    "min": r"\min\left({all}\right)", "div": r"\frac{{{0}}}{{{1}}}",
    "series": r"\sum_{{{index}={0}}}^{{{1}}} \left({2}\right)",
}  # fmt: skip
_COMMANDS = {letter: f"\\{name} " for name, letter in reversed(GREEK.items())} | {"∞": r"\infty "}


def to_text(node: Node) -> str:
    return _show(node, _SUM, latex=False)


def to_latex(node: Node) -> str:
    return _show(node, _SUM, latex=True)


def _show(node: Node, needed: int, latex: bool) -> str:
    shown = _leaf(node, latex) if not node.args else _operation(node, latex)
    if _BINDING.get(node.op, _ATOM) >= needed:
        return shown
    return rf"\left({shown}\right)" if latex else f"({shown})"


def _leaf(node: Node, latex: bool) -> str:
    if not latex:
        return f"{node.name}_{node.subscript}" if node.subscript else node.name
    if node.op == "number":
        return _COMMANDS.get(node.name, node.name)
    stem, digits = re.split(r"(?=\d|$)", node.name, maxsplit=1)
    script = ",".join(filter(None, (digits, node.subscript)))
    return _COMMANDS.get(stem, stem) + (f"_{{{script}}}" if script else "")


def _operation(node: Node, latex: bool) -> str:
    op, args = node.op, node.args
    if template := (_LATEX if latex else _TEXT).get(op):
        parts = [_show(arg, _PRODUCT if op in REDUCTIONS else _SUM, latex) for arg in args]
        return template.format(*parts, index=node.subscript, all=", ".join(parts))
    if op == "add":
        signed = [
            f"- {_show(arg.args[0], _PRODUCT, latex)}"
            if arg.op == "neg"
            else f"+ {_show(arg, _PRODUCT, latex)}"
            for arg in args[1:]
        ]
        first = _show(args[0], _SUM if args[0].op == "neg" else _PRODUCT, latex)
        return " ".join([first, *signed])
    if op == "neg":
        return "-" + _show(args[0], _PRODUCT, latex)
    if op == "mul":
        factors = [
            _show(a, _POWER if a.op == "div" and not latex else _PRODUCT, latex) for a in args
        ]
        return (r" \cdot " if latex else "·").join(factors)
    if op == "div":
        return f"{_show(args[0], _PRODUCT, latex)}/{_show(args[1], _POWER, latex)}"
    if op == "factorial":
        return _show(args[0], _ATOM, latex) + "!"
    base = _show(args[0], _ATOM + (args[0].op in ("log", "exp")), latex)
    if latex:
        return f"{{{base}}}^{{{_show(args[1], _SUM, latex)}}}"
    return (
        f"{base}^{_show(args[1], _ATOM + (args[1].op != 'number' or args[1].name == '1'), latex)}"
    )
