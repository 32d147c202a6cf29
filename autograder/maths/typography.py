"""Reduce LaTeX, Markdown, Python and Unicode to one plain spelling, keeping the structure."""

import re
import unicodedata

from autograder.reading import Unreadable

MAX_LENGTH = 4000

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "varepsilon": "ε",
    "eps": "ε", "zeta": "ζ", "eta": "η", "theta": "θ", "kappa": "κ", "lambda": "λ", "lam": "λ",
    "lamb": "λ", "lmbda": "λ", "lamda": "λ", "lmbd": "λ", "lambd": "λ", "mu": "μ", "nu": "ν",
    "pi": "π", "rho": "ρ", "sigma": "σ", "sig": "σ", "tau": "τ", "phi": "φ", "varphi": "φ",
    "psi": "ψ", "omega": "ω", "Delta": "Δ", "Theta": "Θ", "Omega": "Ω", "Sigma": "Σ", "Pi": "π",
    "nabla": "∇", "partial": "∂", "PI": "π",
}  # fmt: skip

_COMMANDS = GREEK | {
    "Pi": "Π", "xi": "ξ", "ell": "l", "infty": "∞", "sum": " Σ", "prod": " Π", "bigcup": " ⋃",
    "cup": "∪", "sqrt": "√", "cdot": "·", "times": "×", "ast": "*", "star": "*", "div": "/",
    "ge": "≥", "geq": "≥", "geqslant": "≥", "gtrsim": "≥", "le": "≤", "leq": "≤", "leqslant": "≤",
    "lesssim": "≤", "gt": ">", "lt": "<", "ne": "≠", "neq": "≠", "approx": "≈", "simeq": "≈",
    "asymp": "≈", "cong": "≈", "equiv": "=", "coloneqq": "=", "triangleq": "=", "doteq": "=",
    "propto": "∝", "sim": " ∼ ", "in": "∈", "to": "→", "rightarrow": "→", "longrightarrow": "→",
    "mapsto": "→", "Rightarrow": "⇒", "implies": "⇒", "Longrightarrow": "⇒", "therefore": "⇒",
    "iff": "⇒", "mid": "|", "vert": "|", "lvert": "|", "rvert": "|", "Vert": "‖", "lVert": "‖",
    "rVert": "‖", "|": "‖", "langle": "⟨", "rangle": "⟩", "lceil": "⌈", "rceil": "⌉",
    "lfloor": "⌊", "rfloor": "⌋", "lbrace": "{", "rbrace": "}", "lbrack": "[", "rbrack": "]",
    "dots": "…", "ldots": "…", "cdots": "…", "dotsb": "…", "dotsc": "…", "top": "T",
    "intercal": "T", "checkmark": "✓", "dfrac": "\\frac", "tfrac": "\\frac", "cfrac": "\\frac",
    "nicefrac": "\\frac", "dbinom": "\\binom", "tbinom": "\\binom", "fbox": "\\boxed",
    "quad": "\n", "qquad": "\n", "newline": "\n", "cr": "\\\\", "[": "\n", "]": "\n", "(": " ",
    ")": " ", ",": " ", ";": " ", ":": " ", " ": " ", "\n": "\n", "!": "", "{": "{", "}": "}",
    "_": "_", "*": "*", "#": "#", "-": "-", "+": "+", ".": ".", "=": "=", "<": "<", ">": ">",
}  # fmt: skip
_COMMANDS |= {name: f" {name}" for name in ("log", "ln", "lg", "exp", "max", "min", "lim", "arg")}
_COMMANDS |= dict.fromkeys(
    ("displaystyle", "textstyle", "limits", "nolimits", "nonumber", "notag", "hline", "rm", "bf",
     "cal", "toprule", "midrule", "bottomrule", "small", "blacksquare", "square", "qed"), "",
)  # fmt: skip

_CHARACTERS = str.maketrans(
    dict.fromkeys("−‐‑‒", "-")
    | dict.fromkeys("⋅∙", "·")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\u2062\ufeff\ufe0f\u00ad", "")
    | dict.fromkeys('“”"`', " ")
    | {"∑": "Σ", "∏": "Π", "∗": "*", "÷": "/", "⁄": "/", "∕": "/", "∣": "|", "∥": "‖", "’": "'"}
    | {"⩾": "≥", "⩽": "≤", "≳": "≥", "≲": "≤", "≃": "≈", "≅": "≈", "≡": "=", "≔": "=", "⟶": "→"}
    | {"↦": "→", "⟹": "⇒", "∴": "⇒", "⋯": "…", "ɛ": "ε", "⊤": "T", "∆": "Δ", "–": "-", "✔": "✓"}
    | {"½": "(1/2)", "⅓": "(1/3)", "⅔": "(2/3)", "¼": "(1/4)", "¾": "(3/4)"}
)
_SUPERSCRIPTS = re.compile("⁽[^⁾]{1,9}⁾|[⁰¹²³⁴-⁹⁺⁻ⁱⁿʲᵏᵈᵀᵐᴺ𐞥]+")
_SUBSCRIPTS = re.compile("[₀-₉₊₋₌ᵢⱼₖₙₘₐₓ]+")
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0304"}
_ACCENTS |= dict.fromkeys(("tilde", "widetilde"), "\u0303")

_FONT = re.compile(
    r"\\(text(?:rm|bf|it|tt|sf|normal)?|mbox|emph|math(?:rm|bf|it|cal|bb|sf|tt|scr|op)|bm|vec"
    r"|boldsymbol|operatorname\*?|underline)(?![a-zA-Z])\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\})?"
)
_SCRIPT = r"(?:\{[^{}]{1,20}\}|\([^()]{1,20}\)|[^\W_])"
_EMPHASIS = (
    r"(?<![^\s(\[:=|])(\*{1,3}|_{1,2})(?=[^\s*_])([^\n]{1,400}?)(?<=[^\s^_])\1(?![^\s.,;:)\]|])"
)
_MARKDOWN = [
    (r"\r\n?", "\n"),
    (r"(?m)^[ \t]*(?:(?:```|~~~)[\w+-]*[ \t]*$|(?:>(?!=)[ \t]*)+|#{2,6} )", ""),
    (r"(?m)^(?:from [\w.]+ )?import .*", ""),
    (r"~~[^~\n]{1,200}~~", " "),
    (_EMPHASIS, r"\2"),
    (r"(?m)^[ \t]*(?:[*•]|[a-c]\)|-(?= +(?:[$`]|\\\(|[A-Za-z]{3,}:)))[ \t]+", "• "),
    (r"(?m)^[ \t]*-[ \t]+", "⁃ "),
    (r"(?s)^\s*1[.)] +(\S.*\n)\s*2[.)] +", r"• \1• "),
    (r"(?m)(?<=\n)(• .*\n)\s*3[.)] +(.*\n?)(?:\s*4[.)] +)?", r"\1• \2"),
    (r"<sup>([^<]{1,40})</sup>", r"^{\1}"),
    (r"<sub>([^<]{1,40})</sub>", r"_{\1}"),
    (r"<br ?/?>|\$\$|\$[ \t]+\$", "\n"),
]  # fmt: skip
_GROUP = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){1,200}"
_LATEX = [
    (r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])\.?", ""),
    (r"\\(?:tag|label|hspace|phantom|color)\*?\{[^{}]*\}", " "),
    (r"\\(?:begin|end)\{(?:align|equation|gather|split|multline|eqnarray|display)\w*\*?\}", "\n"),
    (r"\\\\\[\d+\w\w\]", r"\\\\"),
    (rf"\\(?:under|over)brace\{{({_GROUP})\}}\s*[_^]\{{{_GROUP}\}}", r" \1 "),
    (r"\\xrightarrow\{[^{}]*\}", "→"),
    (r"\\underset\{([^{}]*)\}\s*\{([^{}]*)\}", r"\2_{\1}"),
    (r"(\\[dt]?frac)\s*(\d)\s*(\d)", r"\1{\2}{\3}"),
    (rf"\{{({_GROUP})\\over(?![a-z])({_GROUP})\}}", r"\\frac{\1}{\2}"),
    (rf"\{{({_GROUP})\\choose(?![a-z])({_GROUP})\}}", r"\\binom{\1}{\2}"),
]  # fmt: skip
_PLAIN = [
    (r"\.{3,}|\. \. \.|···", "…"),
    (r"[$]|(?<=\S)~(?=[^\sN])", " "),
    (r">=", "≥"), (r"<=", "≤"), (r"!=(?<=\s!=)", "≠"), (r"==?>", "⇒"), (r"--?>", "→"),
    (r"~=", "≈"), (r":=|==", "="), (r"~", "∼"),
    (r"(?<=[^\W\d_])_?(?:hat|\{hat\})(?<=[yw_{]hat)(?![a-z])", "\u0302"),
    (r"(?<=\d)\{,\}(?=\d)", "."), (r"\bE(?=\^)", "e"), (r"\b(Exp|Sqrt)\[([^\[\]]*)\]", r"\1(\2)"),
    (r"\^(?:\*|\{\*\})", "_star"),
    (rf"\^({_SCRIPT})_({_SCRIPT})", r"_\2^\1"),
]  # fmt: skip

Rewrites = list[tuple[re.Pattern[str], str]]


def rewrites(rules: list[tuple[str, str]]) -> Rewrites:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


def rewrite(text: str, rules: Rewrites) -> str:
    for pattern, replacement in rules:
        # Searching first is several times faster than a substitution that finds nothing.
        if pattern.search(text):
            text = pattern.sub(replacement, text)
    return text


_MARKDOWN_RULES, _LATEX_RULES, _PLAIN_RULES = map(rewrites, (_MARKDOWN, _LATEX, _PLAIN))
# In displayed mathematics a line break is only a space, unless a row or an equation follows.
_DISPLAY = re.compile(r"\$\$[^$]*\$\$|\\\[.{0,800}?\\\]", re.DOTALL)
_WRAP = re.compile(r"(?<=[^\s\\$])[ \t]*\r?\n(?=[ \t]*[\\(e][^=&\n]*(?:\n|$))")
_MATHEMATICA = re.compile(r"\\\[(?:Curly)?([A-Z][a-z]+)\]")
_COMMAND = re.compile(r"\\([a-zA-Z]+|.)", re.DOTALL)
_ACCENT = re.compile(rf"\\({'|'.join(_ACCENTS)})\s*(?:\{{\s*(\w)([^{{}}]*)\}}|(\w))")
_WORD = re.compile(r"(?<![A-Za-z\\])[A-Za-z]{2,10}(?![A-Za-z])")


def normalise(text: str) -> str:
    """Greek as letters, scripts as `^{…}` and `_{…}`, and no fonts, sizes or emphasis."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"The answer is too long to read: keep it under {MAX_LENGTH} characters.")
    if not text.isascii():
        text = _SUPERSCRIPTS.sub(r"^{\g<0>}", _SUBSCRIPTS.sub(r"_{\g<0>}", text))
        text = unicodedata.normalize("NFKC", re.sub("[½⅓⅔¼¾]", _fraction, text))
    text = _MATHEMATICA.sub(lambda match: f" {match[1].lower()}", text)
    if "\n" in text:
        text = _DISPLAY.sub(lambda match: _WRAP.sub(" ", match[0]), text)
    text = rewrite(text, _MARKDOWN_RULES).translate(_CHARACTERS)
    if "\\" in text:
        text = rewrite(text, _LATEX_RULES)
        text = _FONT.sub(_unwrap, _FONT.sub(_unwrap, text))
        text = _COMMAND.sub(lambda match: _COMMANDS.get(match[1], match[0]), text)
        text = _ACCENT.sub(lambda m: (m[2] or m[4]) + _ACCENTS[m[1]] + (m[3] or ""), text)
    text = _WORD.sub(lambda match: GREEK.get(match[0], match[0]), text)
    return unicodedata.normalize("NFC", rewrite(text, _PLAIN_RULES)).strip()


def _fraction(match: re.Match[str]) -> str:
    return match[0].translate(_CHARACTERS)


def _unwrap(match: re.Match[str]) -> str:
    content = match[2] or ""
    is_script = match.string[match.start() - 1 : match.start()] in ("_", "^")
    if is_script:
        return f"{{{content}}}" if content else ""
    # A command just before would otherwise run into the content: \cdot\mathbf{x}.
    return f" {content}"
