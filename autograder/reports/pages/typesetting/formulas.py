"""LaTeX as the MathML that browsers draw. math-core converts it, and escapes all that was typed."""

import re
from functools import lru_cache
from itertools import accumulate

from math_core import LatexError, LatexToMathML

MAX_LENGTH = 4000
MAX_DEPTH = 100

# Commands that are usual in homework, and that math-core lacks or allows only in a whole document.
_MACROS = {
    "emph": r"\textit{#1}",
    "eqref": r"\text{(#1)}",
    "hdots": r"\dots",
    "mathbbm": r"\mathbb{#1}",
    "mbox": r"\text{#1}",
    "qed": r"\blacksquare",
    "ref": r"\text{#1}",
    "sgn": r"\operatorname{sgn}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "tag": r"\qquad\text{(#1)}",
    "tr": r"\operatorname{tr}",
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"%(?<!\\%)", r"\\%"),  # More likely a percentage than a comment.
        (r"\\(?:label|[hv]space)\*?\{[^{}]*\}|\\no(?:number|tag)\b", " "),
        (r"(\\\\)\[-?[0-9.]+[a-z]{2}\]", r"\1"),
        # Each formula would count its equations from 1, so none is numbered.
        (r"\\(?:begin|end)\{equation\*?\}", " "),
        (r"(\\begin|\\end)\{(?:align|eqnarray|split)\*?\}", r"\1{aligned}"),
        (r"(\\begin|\\end)\{(?:gather|multline)\*?\}", r"\1{gathered}"),
    ]
]
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:new|renew|provide)command)(?![a-zA-Z])")
_ENVIRONMENT = re.compile(r"\\begin\{.*\\end\{|\\substack\{[^{}]*\}", re.DOTALL)
# Whoever marks an answer must see all that was typed, and none of it may cover the page.
_HIDING = re.compile(r'<mphantom|<a |="-?[0-9]{2}[0-9.]*[a-z]{2}"')
_STYLE = re.compile(r" style=(?=[^<>]*>)")
_TAG = re.compile(r"<(/?)[^>]*(?<!/)>")

_converter = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False)


@lru_cache(maxsize=2048)
def formula(latex: str, is_display: bool = False) -> str:
    """MathML, or nothing if the LaTeX is malformed, too long or too deep, or could hide a part."""
    if len(latex) > MAX_LENGTH or _DEFINITION.search(latex):
        return ""
    try:
        markup = _converter.convert_with_local_state(_prepared(latex), displaystyle=is_display)
    except (LatexError, UnicodeError):
        return ""
    if _HIDING.search(markup) or _is_too_deep(markup):
        return ""
    # The pages allow no inline styles. formulas.css applies those that are harmless.
    return _STYLE.sub(" data-style=", markup)


def _prepared(latex: str) -> str:
    for pattern, replacement in _REWRITES:
        if pattern.search(latex):  # Few formulas need any, and `sub` is slow to start.
            latex = pattern.sub(replacement, latex)
    # Lines typed with no environment around them would be refused, or run together.
    outside = _ENVIRONMENT.sub("", latex).replace(r"\&", "")
    if "&" in outside or "\\\\" in outside:
        kind = "aligned" if "&" in outside else "gathered"
        return f"\\begin{{{kind}}}{latex}\\end{{{kind}}}"
    return latex


def _is_too_deep(markup: str) -> bool:
    if markup.count("</") <= MAX_DEPTH:
        return False
    return max(accumulate(-1 if slash else 1 for slash in _TAG.findall(markup))) > MAX_DEPTH
