"""Take a name such as Var(X), ∂L/∂w or ‖w‖² apart: what it does, and to what."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

_OF = r" ?(?:_\{[^{}]*\}|_\S)? ?(?P<of>[(\[].*[)\]])"
_SQUARE, _SCRIPT = r"\^\{?2\}?", r"(?:_\{[^{}]*\}|_\w+)?"
_WRT = r"(?P<wrt>\{(?:[^{}]|\{[^{}]*\})*\}|\S[\u0300-\u036f]?)"
# What a name may do to its operand, by the vocabulary's word for it. The first that fits counts.
_STEPS = [
    (word, re.compile(pattern))
    for word, pattern in [
        ("negative", r"- ?(?P<of>.+)"),
        ("hessian", rf"∇{_SCRIPT} ?{_SQUARE}{_SCRIPT}(?P<of>.*)|(?P<of2>[^\W\d]\w*)''.*"),
        ("hessian", rf"(?:\\frac ?\{{)? ?[∂d] ?{_SQUARE}(?P<of>.*?)(?:/|\}} ?\{{) ?[∂d].*"),
        ("gradient", r"∇ ?(?P<wrt>[wθβb](?:_?\{?\d\}?)?)"),
        ("gradient", rf"∇ ?(?:(?:_ ?|(?=[α-ω] ?\w)){_WRT})?(?P<of>.*)"),
        (
            "gradient",
            r"(?:\\frac ?\{|\()? ?[∂d] ?(?:/|\} ?\{) ?[∂d] ?(?P<wrt>\w[^\s)}]*)[)} ]+(?P<of>.*)",
        ),
        ("gradient", r"\\frac ?\{ ?[∂d](?P<of>.*)\} ?\{ ?[∂d](?P<wrt>.*)\}.*"),
        ("gradient", r"[∂d](?P<of>.*)/ ?[∂d](?P<wrt>.*)"),
        ("gradient", r"(?P<of>[^\W\d]\w*|\(.*\))'(?:\(.*\))?(?<=\))|(?P<of2>\(.*\))'"),
        ("gradient", r"D\[(?P<of>[^\W\d]\w*),(?P<wrt>.*)\]|(?P<of2>[FJL])_\{(?P<wrt2>\w_?\d)\}"),
        ("gradient", r"(?:d|grad_?|∂_?)(?P<wrt>[^\W\d_]_?\d?)|grad(?:ient)?"),
        ("variance", rf"(?i:var){_OF}|V(?P<of2>[(\[][A-Z][)\]])(?<=\])|(?i:var)"),
        ("variance", rf"[σs]\u0302?{_SCRIPT}{_SQUARE}{_SCRIPT}"),
        ("deviation", rf"σ\u0302?{_SCRIPT}|(?i:sd|std)(?:{_OF})?"),
        ("square", rf"(?P<of>.+){_SQUARE}|(?P<of2>R)2"),
        ("inverse", r"(?P<of>.+)\^\{?-1\}?"),
        ("transpose", r"(?P<of>.+)\^\{?T\}?"),
        ("log", r"(?:log|ln)(?:_\S)? ?(?P<of>[^\s_-].*)(?<![a-z]{3})"),
        ("probability", rf"(?:Pr?|Prob|p)\u0302?{_OF}"),
        ("mean", rf"E{_OF}|μ\u0302?{_SCRIPT}|(?P<of2>.)\u0304"),
        ("covariance", rf"(?i:cov){_OF}"),
        ("correlation", rf"(?i:corr){_OF}"),
        ("bias", rf"(?i:bias){_OF}"),
        ("entropy", r"H(?P<of>\([A-Z].*\))"),
        ("gain", r"IG.*"),
        ("divergence", rf"(?i:KL|D_?\{{?KL\}}?){_OF}|D(?P<of2>\(.*[‖|].*\))"),
        ("norm", rf"(?:‖|\|\|)(?P<of>[^‖]+)(?:‖|\|\|){_SCRIPT}"),
        ("determinant", r"det(?P<of>.*)|\|(?P<of2>[A-ZΣ])\|"),
        ("trace", r"[tT]r(?P<of>[(\[].*| ?[A-ZΣ])"),
        ("change", r"Δ ?(?P<of>.+)"),
        ("precision", r"(?i:prec)"),
        ("recall", r"(?i:rec)|TPR"),
        ("accuracy", r"(?i:acc)"),
    ]
]
_DERIVATIVES = "gradient", "hessian"
_ENTRY = re.compile(r"^([(\[].*[)\]])_\{?[ijkl,]+\}?$")
# These act on any formula, which is then a step of the working and no name.
_ARITHMETIC = frozenset({"negative", "square", "inverse", "transpose", "log"})
_SYMBOL = re.compile(
    r"(?P<head>[^\W\d_]{1,5}?)(?P<scripts>(?:[\d'*\u0300-\u036f]|[_^](?:\{[^{}]*\}|\([^()]*\))"
    r"|_\w+|\^\w)*) ?(?:[(\[](?P<inside>(?:[^()\[\]]|[(\[][^()\[\]]*[)\]])*)[)\]])?"
)


class Name(NamedTuple):
    """‖∇_w L‖ has the steps norm and gradient, the operand L, and the variable w."""

    steps: tuple[str, ...]
    operand: str
    variable: str = ""


class Symbol(NamedTuple):
    """V_2(s) has the head V, the script _2, and s inside."""

    head: str
    scripts: str
    inside: str

    @property
    def is_found(self) -> bool:
        """Whether an accent or a star marks it as an estimate or an optimum."""
        return bool(re.search("[\u0302\u0303*]|star", self.scripts))


@lru_cache(maxsize=2048)
def name_of(label: str) -> Name:
    text = _unbracketed(_ENTRY.sub(r"\1", normalize("NFD", label).strip().removesuffix("*")))
    for word, pattern in _STEPS:
        if match := pattern.fullmatch(text):
            found = {group.rstrip("2"): text for group, text in match.groupdict().items() if text}
            operand = _unbracketed(found.get("of", "").strip())
            if _OF in pattern.pattern and operand == found.get("of"):  # As in E[X] - E[Y].
                continue
            # What is differentiated is the sigmoid, and no deviation.
            is_whole = word == "probability" or (operand == "σ" and word in _DERIVATIVES)
            inner = Name((), operand) if is_whole else name_of(operand)
            if word in _ARITHMETIC and not (inner.steps or symbol_of(operand)):
                break
            variable = variable_in(found.get("wrt", "")) or inner.variable
            return Name((word, *inner.steps), inner.operand, variable)
    return Name((), text)


def variable_in(text: str) -> str:
    """Its letter and its number. An index such as j tells no two derivatives apart."""
    match = re.match(r"\W*([^\W\d_])[\u0300-\u036f]?[_{ ]*(\d*)", text)
    return match[1] + match[2] if match else ""


def quantity_of(label: str) -> str:
    return "".join(name_of(label).steps[:1])


def symbol_of(text: str) -> Symbol | None:
    match = _SYMBOL.fullmatch(normalize("NFD", text))
    return Symbol(match["head"], match["scripts"], match["inside"] or "") if match else None


def _is_balanced(text: str) -> bool:
    return min(accumulate((sign in "([{") - (sign in ")]}") for sign in f" {text}")) >= 0


def _unbracketed(text: str) -> str:
    is_held = text[1:] and text[0] in "([{" and text[-1] in ")]}" and _is_balanced(text[1:-1])
    return text[1:-1].strip() if is_held else text
