"""Show a tree as plain text or LaTeX, with brackets wherever there could be doubt."""

import re
import unicodedata
from functools import lru_cache

from autograder.maths.read.names import PRIMED
from autograder.maths.read.typography import GREEK
from autograder.maths.tree import FEW, ONE, REDUCTIONS, Node, index

_CONDITION, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_BINDING = (
    dict.fromkeys(("add", "neg", *REDUCTIONS), _SUM)
    | dict.fromkeys(("mul", "div", "dot", "star", "hadamard", "kron"), _PRODUCT)
    | dict.fromkeys(("pow", "factorial", "transpose", "inverse", "pinv", "percent"), _POWER)
)
# Each operation's plain text and LaTeX. Any other is shown as a function of that name.
_AROUND = {
    "order": ("O({})", r"O\left({}\right)"),
    "abs": ("abs({})", r"\left|{}\right|"),
    "bars": ("|{}|", r"\left|{}\right|"),
    "ceil": ("ceil({})", r"\lceil {} \rceil"),
    "floor": ("floor({})", r"\lfloor {} \rfloor"),
    "sqrt": ("sqrt({})", r"\sqrt{{{}}}"),
    "list": ("[{}]", r"\left({}\right)"),
    "tuple": ("({})", r"\left({}\right)"),
    "set": ("{{{}}}", r"\left\{{{}\right\}}"),
    "inner": ("⟨{}⟩", r"\langle {} \rangle"),
    "normal": ("N({})", r"N\left({}\right)"),
}
_BETWEEN = {
    "dot": (" @ ", r" \cdot "), "star": (" * ", " * "), "hadamard": (" ⊙ ", r" \odot "),
    "kron": (" ⊗ ", r" \otimes "),
}  # fmt: skip
_AFTER = {
    "factorial": ("!", "!"), "percent": ("%", r"\%"), "transpose": ("^T", r"^{\top}"),
    "inverse": ("^(-1)", "^{-1}"), "pinv": ("^†", r"^{\dagger}"),
}  # fmt: skip
_REDUCERS = {
    "sum": ("∑", r"\sum"), "prod": ("∏", r"\prod"), "largest": ("max", r"\max"),
    "smallest": ("min", r"\min"), "vector": ("vector", r"\operatorname{vector}"),
    "argmax": ("argmax", r"\operatorname{argmax}"), "argmin": ("argmin", r"\operatorname{argmin}"),
}  # fmt: skip
_COMMANDS = {letter: f"\\{name} " for name, letter in reversed(GREEK.items())} | {
    "∞": r"\infty ", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "ξ": r"\xi ", "¬": r"\neg ",
    "∩": r"\cap ", "π": r"\pi ", "%": r"\%", "#": r"\#", "&": r"\&",
}  # fmt: skip
_PRIMED = {letter: primed for primed, letter in PRIMED.items()}
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}


@lru_cache(maxsize=1024)
def to_text(node: Node, is_claim: bool = False) -> str:
    return _Printer(is_latex=False).whole(node, is_claim)


@lru_cache(maxsize=1024)
def to_latex(node: Node, is_claim: bool = False) -> str:
    return _Printer(is_latex=True).whole(node, is_claim)


class _Printer:
    def __init__(self, is_latex: bool) -> None:
        self.is_latex = is_latex

    def whole(self, node: Node, is_claim: bool) -> str:
        """A comparison that is no claim is an indicator."""
        return self.condition(node) if is_claim else self.show(node)

    def show(self, node: Node, needed: int = _SUM) -> str:
        if not node.args:
            name = _PRIMED.get(node.name, node.name)
            return _latex_name(name) if self.is_latex else name
        if node.op == "row":
            return self.show(node.args[0], needed)
        shown = self.operation(node)
        return shown if _BINDING.get(node.op, _ATOM) >= needed else self.bracketed(shown)

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)" if self.is_latex else f"({text})"

    def listed(self, nodes: tuple[Node, ...]) -> str:
        return ", ".join(map(self.show, nodes))

    def function(self, name: str, args: tuple[Node, ...]) -> str:
        if self.is_latex:
            is_word = name.isascii() and name.isalpha()
            name = rf"\operatorname{{{name}}}" if is_word else _latex_name(name)
        return name + self.bracketed(self.listed(args))

    def operation(self, node: Node) -> str:
        op, args, name = node
        latex = self.is_latex
        if op in _AROUND:
            return _AROUND[op][latex].format(self.listed(args))
        if op in _BETWEEN:
            return _BETWEEN[op][latex].join(self.show(arg, _POWER) for arg in args)
        if op in _AFTER:
            base = self.show(args[0], _ATOM)
            return (f"{{{base}}}" if latex else base) + _AFTER[op][latex]
        if op == "integral":
            sign, gap = (r"\int", r"\,") if latex else ("∫", " ")
            body, (low, high) = self.show(args[0], _PRODUCT), map(self.show, args[1:])
            return f"{sign}_{{{low}}}^{{{high}}} {body}{gap}d{self.show(index(name))}"
        if op in REDUCTIONS:
            limits = f"_{{{name}={self.show(args[1])}}}^{{{self.show(args[2])}}}"
            limits = f"_{{{self.show(index(name))}}}" if args[2] == FEW else limits
            return f"{_REDUCERS[op][latex]}{limits} {self.show(args[0], _PRODUCT)}"
        if op in ("compare", "and", "or"):
            return f"[{self.condition(node)}]"
        match op:
            case "add":
                return self.terms(args)
            case "neg":
                return "-" + self.show(args[0], _PRODUCT)
            case "mul":
                is_tight = [a.op in _BETWEEN or (a.op == "div" and not latex) for a in args]
                factors = [self.show(a, _PRODUCT + t) for a, t in zip(args, is_tight, strict=True)]
                return (r" \cdot " if latex else "·").join(factors)
            case "div" if name == "log":
                base = f"log_{{{self.show(args[1].args[0])}}}"
                return "\\" * latex + base + self.bracketed(self.show(args[0].args[0]))
            case "div" if latex:
                return rf"\frac{{{self.show(args[0])}}}{{{self.show(args[1])}}}"
            case "div":
                return f"{self.show(args[0], _PRODUCT)}/{self.show(args[1], _POWER)}"
            case "pow":
                return self.power(args[0], args[1], is_entrywise=bool(node.name))
            case "entry":
                base, indices = self.show(args[0], _ATOM), self.listed(args[1:])
                if latex:
                    return f"{{{base}}}_{{{indices}}}"
                return f"{base}_{indices}" if len(indices) == 1 else f"{base}_{{{indices}}}"
            case "norm":
                bar, order = r"\|" if latex else "‖", _COMMANDS.get(name, name) if latex else name
                return f"{bar}{self.show(args[0])}{bar}" + f"_{{{order}}}" * bool(name)
            case "identity" | "ones":
                sign = "I" if op == "identity" else r"\mathbf{1}" if latex else "𝟙"
                return sign if name else f"{sign}_{{{self.show(args[0])}}}"
            case "matrix" if latex:
                rows = r" \\ ".join(" & ".join(map(self.show, row.args)) for row in args)
                return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
            case "matrix":
                return "[" + "; ".join(self.listed(row.args) for row in args) + "]"
            case "member":
                places = [
                    (self.show(index(a)), self.show(b)) for a, b in zip(name, args[1:], strict=True)
                ]
                renamed = ", ".join(f"{a}={b}" for a, b in places if a != b)
                return self.show(args[0]) + f"[{renamed}]" * bool(renamed)
            case "problem":
                words = [rf"\text{{{each}}}" if latex else each for each in (f"{name} ", " s.t. ")]
                limits = ", ".join(map(self.condition, args[1:]))
                return (
                    words[0] * bool(name) + self.show(args[0]) + (words[1] + limits) * bool(limits)
                )
            case "cases":
                return self.cases(args)
            case "call":
                return self.function(name, args[1:])
            case "entries":
                return self.function({"largest": "max", "smallest": "min"}.get(name, name), args)
        return self.function(name or op, args)

    def terms(self, args: tuple[Node, ...]) -> str:
        signed = [
            f"- {self.show(arg.args[0], _PRODUCT)}"
            if arg.op == "neg"
            else f"+ {self.show(arg, _PRODUCT)}"
            for arg in args[1:]
        ]
        return " ".join([self.show(args[0], _SUM if args[0].op == "neg" else _PRODUCT), *signed])

    def power(self, base: Node, exponent: Node, is_entrywise: bool = False) -> str:
        shown = self.show(base, _ATOM + (base.op in ("log", "exp"))) + "." * is_entrywise
        if self.is_latex:
            return f"{{{shown}}}^{{{self.show(exponent)}}}"
        is_plain = exponent.op == "number" and exponent != ONE
        return f"{shown}^{self.show(exponent) if is_plain else self.bracketed(self.show(exponent))}"

    def condition(self, node: Node) -> str:
        if node.op == "compare":
            sign = _COMMANDS.get(node.name, node.name) if self.is_latex else node.name
            return f" {sign} ".join(map(self.show, node.args))
        word = rf" \text{{ {node.op} }} " if self.is_latex else f" {node.op} "
        tests = [(self.condition(test), test.op) for test in node.args]
        return word.join(self.bracketed(text) if op == "or" else text for text, op in tests)

    def cases(self, args: tuple[Node, ...]) -> str:
        tests = [self.condition(test) for test in args[1::2]]
        values = list(map(self.show, args[::2]))
        if not self.is_latex:
            rows = [f"{value} if {test}" for value, test in zip(values, tests, strict=False)]
            return f"({', '.join(rows + [f'{value} otherwise' for value in values[len(tests) :]])})"
        pairs = zip(values, [*tests, r"\text{otherwise}"], strict=False)
        return r"\begin{cases} " + r" \\ ".join(map(" & ".join, pairs)) + r" \end{cases}"


@lru_cache(maxsize=1024)
def _latex_name(name: str) -> str:
    if name[0] not in "0123456789." and not name.isalpha():
        name = re.sub(r"(?<=[^\W\d_])(\d+)$|_([A-Za-z]{2,}|\d{2,})", r"_{\1\2}", name)
    if name.isascii():
        return name
    letters = unicodedata.normalize("NFD", name)
    name = re.sub(f"(.)([{''.join(_ACCENTS)}])", lambda m: rf"\{_ACCENTS[m[2]]}{{{m[1]}}}", letters)
    return "".join(_COMMANDS.get(letter, letter) for letter in name)
