"""Reduce LaTeX, Markdown, Python and Unicode to one plain spelling, dropping only layout."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from html.entities import html5
from string import ascii_letters

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "varepsilon": "ε",
    "eps": "ε", "zeta": "ζ", "eta": "η", "theta": "θ", "vartheta": "θ", "iota": "ι", "kappa": "κ",
    "lambda": "λ", "lam": "λ", "lamb": "λ", "lmbda": "λ", "lamda": "λ", "lmbd": "λ", "lambd": "λ",
    "mu": "μ", "nu": "ν", "pi": "π", "rho": "ρ", "varrho": "ρ", "sigma": "σ", "sig": "σ",
    "tau": "τ", "upsilon": "υ", "phi": "φ", "varphi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω",
    "Gamma": "Γ", "Delta": "Δ", "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ", "Sigma": "Σ", "Phi": "Φ",
    "Psi": "Ψ", "Omega": "Ω", "Pi": "π", "PI": "π", "nabla": "∇", "partial": "∂",
}  # fmt: skip
# Typed without a backslash, these are more often x_i and X_i.
_WORDS = {name: letter for name, letter in GREEK.items() if name != "Xi"}

_COMMANDS = GREEK | {
    "Pi": "Π", "xi": "ξ", "varSigma": "Σ", "ell": "l", "infty": "∞", "sum": " ∑", "prod": " ∏",
    "bigcup": " ⋃", "cup": "∪", "cap": "∩", "land": "∧", "wedge": "∧", "lor": "∨", "vee": "∨",
    "neg": "¬", "lnot": "¬", "forall": "∀", "sqrt": "√", "cdot": "·", "cdotp": "·", "bullet": "·",
    "times": "×", "ast": "*", "star": "*", "div": " / ", "odot": "⊙", "circ": "⊙", "otimes": "⊗",
    "oslash": "/", "bigotimes": "⊗", "bigodot": "⊙",
    "ge": "≥", "geq": "≥", "geqslant": "≥", "gtrsim": "≥", "le": "≤", "leq": "≤", "leqslant": "≤",
    "leqq": "≤", "geqq": "≥",
    "pm": "±", "mp": "∓", "int": "∫", "notin": "∉", "emptyset": "∅", "varnothing": "∅",
    "perp": "⊥", "ddots": "…", "bigtriangledown": "∇", "triangledown": "∇",
    "gg": ">>", "ll": "<<", "setminus": "∖", "backslash": "∖",
    "lesssim": "≤", "gt": ">", "lt": "<", "ne": "≠", "neq": "≠", "approx": "≈", "simeq": "≈",
    "thickapprox": "≈", "approxeq": "≈", "asymp": "≈", "cong": "≈", "equiv": "=", "coloneqq": "=",
    "coloneq": "=", "defeq": "=", "eqdef": "=", "transpose": "T", "sup": " sup ", "e": " e",
    "triangleq": "=", "doteq": "=", "propto": "∝", "sim": " ∼ ", "in": "∈", "to": "→",
    "rightarrow": "→", "longrightarrow": "→", "mapsto": "→", "leftarrow": "←", "gets": "←",
    "Rightarrow": "⇒", "implies": "⇒", "Longrightarrow": "⇒", "therefore": "⇒", "iff": "⇒",
    "Leftrightarrow": "⇒", "Longleftrightarrow": "⇒", "mid": "|", "vert": "|", "lvert": "|",
    "rvert": "|", "Vert": "‖", "lVert": "‖", "rVert": "‖", "parallel": "‖", "|": "‖",
    "langle": "⟨", "rangle": "⟩", "lceil": "⌈", "rceil": "⌉", "lfloor": "⌊", "rfloor": "⌋",
    "lbrace": "{", "rbrace": "}", "lbrack": "[", "rbrack": "]", "llbracket": "[", "rrbracket": "]",
    "dots": "…", "ldots": "…", "cdots": "…", "dotsb": "…", "dotsc": "…", "dotsm": "…",
    "hdots": "…", "vdots": "…", "top": "T", "T": "T",
    "intercal": "T", "prime": "'", "dagger": "†", "checkmark": "✓", "colon": ":",
    "dfrac": "\\frac", "tfrac": "\\frac", "cfrac": "\\frac", "nicefrac": "\\frac",
    "sfrac": "\\frac", "dbinom": "\\binom", "tbinom": "\\binom",
    "quad": "\n ", "qquad": "\n ", "newline": "\n", "par": "\n", "cr": "\\\\", "[": "\n", "]": "\n",
    "(": " ", ")": " ", ",": " ", ";": " ", ":": " ", " ": " ", "\n": "\n", "!": "",
}  # fmt: skip
_COMMANDS |= dict.fromkeys("enspace thinspace medspace thickspace space".split(), " ")
# Fonts, as the usual macros name them: \boldx, \bmu, \mcL, \uplambda.
_COMMANDS = {
    font + name: f" {_COMMANDS.get(name, name)}"
    for font in ("bold", "bf", "bm", "mb", "mc", "cal", "vec", "b", "up")
    for name in [*GREEK, *(ascii_letters if font not in ("b", "up") else "")]
} | _COMMANDS
_COMMANDS |= dict.fromkeys("leadsto leftrightarrow longleftrightarrow rightsquigarrow".split(), "⇒")
_COMMANDS |= {"because": " because ", "Rarr": "⇒", "rarr": "→"}
_COMMANDS |= {"EE": " E ", "PP": " P ", "RR": " R ", "VV": " Var "}
_COMMANDS |= {sign: sign for sign in "{}_*#%-+.=<>"}
# Operators, with the macros that most preambles define for them.
_COMMANDS |= {
    name: f" {name} "
    for name in """log ln lg exp max min lim arg argmin argmax sin cos tan cot sec csc sinh cosh
        tanh coth sech arcsin arccos arctan det tr Tr trace diag sign sgn relu ReLU softmax sigmoid
        span norm abs Pr P E Var var Cov cov R""".split()
}
_COMMANDS |= dict.fromkeys(
    """displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag hline
    rm bf it sf tt cal
    bfseries toprule midrule bottomrule small large Large normalsize noindent centering hfill
    smallskip medskip bigskip blacksquare square qed qedhere ensuremath Box QED item indent
    textcircled allowbreak nobreak smash mathstrut strut begingroup endgroup relax protect LARGE
    huge Huge tiny footnotesize scriptsize boldmath mathlarger mathclap substack blacktriangleleft
    xspace qty underbrace overbrace""".split(),
    "",
)

_CHARACTERS = str.maketrans(
    dict.fromkeys("⇔⟺↔⟷⇨⇝↝⇾➔➜➙➝➞➡⮕", "⇒")
    | dict.fromkeys("−‐‑‒–", "-")
    | dict.fromkeys("⋅∙", "·")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\u2062\ufeff\ufe0f\u00ad\u20d7", "")
    | dict.fromkeys('“”"`', " ")
    | {"∗": "*", "÷": " / ", "⁄": "/", "∕": "/", "∣": "|", "∥": "‖", "’": "'", "′": "'", "∘": "⊙"}
    | {"⩾": "≥", "⩽": "≤", "≳": "≥", "≲": "≤", "≃": "≈", "≅": "≈", "≡": "=", "≔": "=", "⟶": "→"}
    | {"⊘": "/", "↦": "→", "⟹": "⇒", "∴": "⇒", "⋯": "…", "ɛ": "ε", "⊤": "T", "∆": "Δ", "✔": "✓"}
    | {"。": ". ", "、": ", ", "∎": "", "✅": "✓", "\u0305": "\u0304", "≫": ">>", "≪": "<<"}
)
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0304"}
_ACCENTS |= dict.fromkeys(("tilde", "widetilde"), "\u0303")
_ACCENTS |= {name.title(): _ACCENTS[name] for name in ("hat", "bar", "tilde")}

Replacement = str | Callable[[re.Match[str]], str]
Rewrites = list[tuple[re.Pattern[str], Replacement]]


def rewrites(rules: Iterable[tuple[str, Replacement]]) -> Rewrites:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


def rewrite(text: str, rules: Rewrites) -> str:
    for pattern, replacement in rules:
        # Searching first is several times faster than a substitution that finds nothing.
        if pattern.search(text):
            text = pattern.sub(replacement, text)
    return text


def _fraction(match: re.Match[str]) -> str:
    return "\\frac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", match[0]).split("⁄"))


def _unwrap(match: re.Match[str]) -> str:
    content = match[2] or ""
    if match.string[match.start() - 1 : match.start()] in ("_", "^"):
        return f"{{{content}}}" if content else ""
    # A command just before would otherwise run into the content: \cdot\mathbf{x}.
    return f" {content}"


def _accent(match: re.Match[str]) -> str:
    accent, letter, rest = _ACCENTS[match[1]], match[2] or match[4], (match[3] or "").strip()
    # The mean of x² is not the square of the mean of x.
    if rest[:1] not in ("", "_") and not (accent == _ACCENTS["hat"] and rest[0] == "^"):
        return f" {'bar' if accent == _ACCENTS['bar'] else match[1]}({letter}{rest})"
    return letter + accent + rest


def _one_line(display: re.Match[str]) -> str:
    """In displayed mathematics a line break is a space, unless another equation follows."""
    return re.sub(r"\n(?![^={}\n]*(?:\{[^={}]*\}[^={}\n]*)*=)", " ", display[0])


_GROUP = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){1,400}"
_SCRIPT = r"(?:\{(?:[^{}]|\{[^{}]{1,9}\}){1,20}\}|\([^()]{1,20}\)|[^\W_])"
_ARRAY = r"\\begin\{array\}\s*\{[^{}]*\}((?:(?!\\(?:begin|end)\{array).)*)\\end\{array\}"
_LAYOUT = "align|equation|gather|split|multline|eqnarray|display|center|flalign|math|dmath"
_LAYOUT += "|itemize|enumerate"


def _scripts(kind: str) -> str:
    """Every small raised or lowered character, since normalising would put it on the line."""
    blocks = (0xB2, 0xBA), (0x2B0, 0x2E5), (0x1D2C, 0x1DC0), (0x2070, 0x209D), (0x10780, 0x107BB)
    found = [chr(code) for block in blocks for code in range(*block)] + [*"ⱼⱽꟲꟳꟴ"]
    return "".join(each for each in found if unicodedata.decomposition(each).startswith(kind))


_UNICODE = rewrites([
    (f"[{_scripts('<sub>')}]+", r"_{\g<0>}"),
    (f"⁽[^⁾]{{1,9}}⁾|(?:(?![⁽⁾])[{_scripts('<super>')}])+", r"^{\g<0>}"),
    ("[¼-¾⅐-⅞]", _fraction),
    ("[𝟙𝟏]", r"\\ones "),
])  # fmt: skip
_LINES = rewrites([
    (r"\r\n?", "\n"),
    (r"(?m)^[ \t]*(?:(?:```|~~~)[\w+-]*[ \t]*$|(?:>(?!=)[ \t]*)+(?=[^\d\s.])|#{2,6} )", ""),
    (r"(?m)^(?:from [\w.]+ )?import [\w., ]+$|^ *(?:-{2,}|\*{3,}) *$", ""),
    (r"(?m)^[ \t]*%.*\n", ""),
    (r"(?<= )%.*(?=\n(?s:(?!\\begin).){0,400}?\\end\{\w*matrix)", ""),
    (r"(?s)\$\$[^$]*\$\$|\$(?:(?!\n\s*\n)[^$])+\$|\\\[.{0,900}?\\\]|"
     r"\\begin\{(?:align|equation).*?\\end\{", _one_line),
    (r"(?m)^ *1\. +(?=\(?[a-z]\) )", ""),  # Markdown numbers each item of such a list itself.
    (r"(?s)^\s*1[.)] +(\S.*\n)\s*2[.)] +", r"• \1• "),
    (r"(?m)(?<=\n)(• .*\n)\s*3[.)] +(.*\n?)(?:\s*4[.)] +)?", r"\1• \2"),
])  # fmt: skip
_MARKDOWN = rewrites([
    (r"(?<![^\s(\[:=|])(\*{1,3}|_{1,2})(?=[^\s*_])([^\n]{1,400}?)(?<=[^\s^_])\1(?![^\s.,;:)\]|])",
     r"\2"),
    (r"(?m)^[ \t]*(?:[*•]|-(?= +(?:[$`]|\\\(|[A-Za-z]{3,}:)))[ \t]+", "• "),
    (r"(?m)^[ \t]*-[ \t]+", "⁃ "),
    (r"</?(?:font|span|center|div|p|u|b|i|em|strong|mark|code)(?: \w+ ?=[^<>]{1,80})?>"
     r"(?=[^<]*</|\W*$)", " "),
    (r"(?<!\S)==(?=\S)([^=\n]{1,200})(?<=\S)==(?!\w)", r"\1"),
    (r"(?<!\S)\*\* ([A-Za-z]{2}[^*\n]{1,200})\*\*(?=[.\s]*$)", r"\1"),
    (r"<sup>([^<]{1,40})</sup>", r"^{\1}"),
    (r"<sub>([^<]{1,40})</sub>", r"_{\1}"),
    (r"(?<=matrix\})\$[ \t]+\$(?=\\begin)", " "),
    (r"<br ?/?>|\$\$|\$[ \t]+\$", "\n"),
])  # fmt: skip
_FONT = (
    r"\\(text(?:rm|bf|it|tt|sf|sc|up|normal)?|mbox|emph|math(?:rm|bf|it|cal|bb|bbm|ds|sf|tt|scr|op"
    r"|frak|normal|rel|bin|ord)|(?:bf|rm)(?= ?\{)|num|vb|vect|mat|bm|pmb|[vV]ec|overrightarrow"
    r"|bold|boldsymbol|operatorname\*?|underline|uline|href\{[^{}]*\}"
    r"|(?:text)?color(?:box)? ?\{[^{}]*\})"
    r"(?!(?<!\})[a-zA-Z])\s*"
    r"(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\})?"
)
_LATEX = rewrites([
    (r"\\\$ ?(\d(?:[\d,]*\d)?(?:\.\d+)?)", r"\1 dollars"),
    (r"\\\[(?:Curly)?([A-Z][a-z]+)\]", lambda match: f" {match[1].lower()}"),
    (rf"(?s)\\left\s*\\(?:\{{|lbrace)\s*{_ARRAY}\s*\\right\s*\.", r"\\begin{cases}\1\\end{cases}"),
    (r"(?s)\\left\s*\\(?:\{|lbrace)\s*\\begin\{(aligned|matrix|split)\}(.{1,900}?)\\end\{\1\}\s*"
     r"\\right\s*\.", r"\\begin{cases}\2\\end{cases}"),
    (r"\\p?dv\{(\\?\w+)\}(?!\s*\{)", r"\\frac{∂}{∂\1}"),
    (r"\[\\!\[", "["), (r"\]\\!\]", "]"),
    (rf"\\p?dv\{{({_GROUP})\}}\{{({_GROUP})\}}", r"\\frac{∂\1}{∂\2}"),
    (rf"\\norm\*? *\{{({_GROUP})\}}|\\begin\{{Vmatrix\}}([^&]{{1,200}}?)\\end\{{Vmatrix\}}",
     r" ‖\1\2‖"),
    (rf"\\(floor|ceil|abs)\*? *\{{({_GROUP})\}}", r" \1(\2)"),
    (r"(?<=\\propto)_\w", " "),
    (r"(?<=_)(\\(?:math\w\w|text\w*)\{)\\script\w+ *\{(\w+)\}", r"\1\2"),
    (rf"\\braket\{{({_GROUP})\}}", r"⟨\1⟩"),
    (r"\\overset\{([^{}]*)\}\s*\{\s*\\underset\{([^{}]*)\}\s*\{\s*(\\sum|\\prod)\s*\}\s*\}",
     r"\3_{\2}^{\1}"),
    (r"(?<=[\d.])\\dot *\{?(\d)\}?", r"\\bar{\1}"),
    (r"\\xrightarrow\{ ?[dD] ?\}", "∼"), (r"(?<=matrix\*\})\[[lcr]\]", ""),
    (r"\\left\s*<", "⟨"), (r"\\right\s*>", "⟩"),
    (r"\\(?:m?left|m?right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])\.?", ""),
    (rf"\\(?:label|[hv]space|[hv]?phantom|cline)\*?\{{(?:{_GROUP})?\}}"
     r"|\\tag\*?\{(?:[^{} ]*|\$[^$]*\$)\}|\\m?(?:kern|hskip) *-?[\d.]+ ?[a-z]{2}", " "),
    (rf"\\parbox\{{[^{{}}]*\}}\{{({_GROUP})\}}", r" \1 "),
    (r"\\\\\[(?:-?[\d.]+\w\w|\\[a-z]+amount)\]", r"\\\\"),
    (r"(?:\\\\\s*\.\s*){2,}(?=\\\\)", r"\\\\ …"),
    (r"\\begin\{(?:alignat|alignedat|IEEEeqnarray)\*?\}\{\w+\}|\\end\{IEEEeqnarray\*?\}", "\n"),
    (r"(?<![\w}^_\\])\{\}(?![_^])", " "),
    (r"\\(?:eq)?ref\{[^{}]*\}", " above "),
    # A note beside a step, as in `&& \text{by symmetry}`.
    (r"(?:&&?|\\q?quad)\s*\\text\{ *\(?(?:by|using|from) [A-Za-z' -]{3,40}\)? *\}"
     r"(?=\s*\\\\)", ""),
    (rf"\\(?:begin|end)\{{(?:{_LAYOUT})\w*\*?\}}", "\n"),
    (rf"(?s)([(\[|{{]\s*)?{_ARRAY}",
     lambda m: m[0] if m[1] or not re.search(r"=|\\approx|\{l\}", m[0]) else f"\n{m[2]}\n"),
    (rf"\\(?:under|over)brace\{{({_GROUP})\}}\s*[_^](?:\{{{_GROUP}\}}|\w)", r"{\1}"),
    (r"\\(?:stackrel|overset)\{(?:[^{}]|\{[^{}]*\})*\}\s*(?:\{(=|\\approx)\}|(=))", r"\1\2 "),
    (r"\\underset\{((?:[^{}]|\{[^{}]*\})*)\}\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r"\2_{\1}"),
    (r"\\(?:math(?:bbm?|bf|ds)|bm|boldsymbol|vec)\s*(?:\{\s*1\s*\}|1)|(?<!\\)\\1",
     r"\\ones "),
    (r"(\\[dt]?(?:frac|binom)\s*)(\d)", r"\1{\2}"),
    (r"(\\[dt]?(?:frac|binom)\s*\{[^{}]*\})\s*(\d)", r"\1{\2}"),
    (r"\{\s*\\(?:cal|rm|bf|it|sf)\s+(\\?\w+)\s*\}", r"\\mathrm{\1}"),
    (rf"^[\s$]*\{{({_GROUP})\\over(?![a-z])({_GROUP})\}}(?=\s*=)", r"\\frac{\1}{\2}"),
    (rf"\{{({_GROUP})\\over(?![a-z])({_GROUP})\}}", r"{\\frac{\1}{\2}}"),
    (rf"\{{({_GROUP})\\choose(?![a-z])({_GROUP})\}}", r"{\\binom{\1}{\2}}"),
    (r"(?:\\q?quad\s*)+(?=\\(?:text|mbox)\{ *(?!if|for|where|when|s\.t|sub)[a-z])", " "),
    (r"\\(?:square|Box)(?=[$ ]+\(?\w)", "☐"), (r"\\blacksquare(?=[$ ]+\(?\w)", "☑"),
    (r"\\not\s*=", "≠"), (r"\\not\s*\\in\b", "∉"),
    (_FONT, _unwrap), (_FONT, _unwrap), (_FONT, _unwrap),
    (r"(?s)\\([a-zA-Z]+|.)", lambda match: _COMMANDS.get(match[1], match[0])),
    (rf"\\({'|'.join(_ACCENTS)})\s*(?:\{{[\s{{]*?(\w)((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}|(\w))",
     _accent),
])  # fmt: skip
_SIGNS = {
    ">=": "≥", "<=": "≤", "!=": "≠", "=>": "⇒", "==>": "⇒", "->": "→", "-->": "→", "<-": "←",
    "~=": "≈", ":=": "=", "==": "=", "~": "∼",
}  # fmt: skip
# A pattern is found much faster if it starts with a plain sign, so these look behind that sign.
_PLAIN = rewrites([
    (r"(?<![A-Za-z\\])[A-Za-z]{2,10}(?![A-Za-z])", lambda match: _WORDS.get(match[0], match[0])),
    (r"^[\s$]*(?:→|-+>)", ""),
    (r"(log ?_2)(?=\d)", r"\1 "), (r": =", "="),
    (r"\b[Ee]qn?s?\.[ ~]", "equation "),
    (r"(?m)\s(?<!-\d\)\s)(?:-{2,}>?|…+|\.{3,}) *\(\d{1,2}\)(?=[\s$]*$)", ""),
    (r"<=+>|<-+>", "⇒"), (r"(?<=\d)  +(?=\w+ ?=)", "\n"),
    (r"\.{3,}|\. \. \.|···", "…"),
    (r"[$]|~(?<=[^\s(|,]~)(?=[^\sN=])", " "),
    (r"~=(?:(?<=[\w)\]]~=)|(?<=[\w)\]] ~=))"
     r"(?=(?:[^()\[\]]|\([^()]*\))*[)\]]| *\w+ else)", "≠"),
    (r"~(?<![\w)] ~)(?<![\w)]~)(?=\([^()]*[<>=])", "¬"),
    (r">=|<=|!=(?<!\b\d!=)(?<!\d\d!=)|==?>|--?>|<-(?= )|~=|:=|==|~",
     lambda match: _SIGNS[match[0]]),
    (r"\b(Exp|Sqrt|Log)\[([^\[\]]*)\]", r"\1(\2)"),
    (r"\+/-|\+-(?<![\w)\]}]\+-)(?<![\w)\]}] \+-)|\+-(?=sqrt|√| )|plus (?:or )?minus", "±"),
    (r"-\+", "∓"),
    (r">>(?= ?0)", ">"), (r"\^(?<![\w)}]\^)\{(\d)\}√", r"√[\1]"),
])  # fmt: skip
_NAMED_ACCENTS = rewrites([
    (r"(?<![A-Za-z])([^\W\d_])(?:_\{ ?(hat|bar|tilde)\}|[_-]?(hat|bar|tilde)(?![a-z]))",
     lambda m: m[0] if m[0].lower() in ("that", "what") else m[1] + _ACCENTS[m[2] or m[3]]),
    (r"\b(hat|bar|tilde)[({](\w)[)}]", lambda match: match[2] + _ACCENTS[match[1]]),
])  # fmt: skip
_RAISED = rewrites([
    (r"(?:\^|(?<=[A-Za-zα-κμ-ω])_)(?:\*|\{ ?\*\})", "_{star}"),
    (r"\^\{([(\[][^{}()]{1,5}[)\]])\s*\^?(?:\{ ?T\}|T)\}", r"^{\1}^T"),
    (r"\^(?:(')|\{ ?('+)\})", r"\1\2"),
    (r"(?<=[A-Z)α-ω])\^t(?=[A-Za-z](?![a-z]))", "^t "),
    (r"\^-T\b", "^{-T}"),
    (r"\^T(?=[A-Za-z])|\^\{ ?tr\}", "^T "),
    (r"\^(\d)_([A-Z]{2,})\b", r"_{\2}^\1"),
    (rf"\^({_SCRIPT})_({_SCRIPT})", r"_\2^\1"),
])  # fmt: skip
# With no LaTeX around it, the backslash of `A \ b` is MATLAB's, and no space.
_LEFT_DIVISION = re.compile(r"^([^\\$]*(?:[)A-Z]|\}(?= *\\ *\{)) *)\\(?=(?:[ (]|[a-z]\b)[^\\$]*$)")
_PRIME = re.compile(r"(?<=[A-Z])`(?=\w)")
_HAS_MARKUP = re.compile(r"[*<&$•]|==|^[ \t]*-[ \t]|(?<![^\s(])_", re.MULTILINE)


@lru_cache(maxsize=2048)
def normalise(text: str) -> str:
    """Greek as letters, scripts as `^{…}` and `_{…}`, and no fonts, sizes or emphasis."""
    if "&" in text:
        text = re.sub(r"&(\w{2,20};)", lambda entity: html5.get(entity[1], entity[0]), text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", rewrite(text, _UNICODE))
    if "\n" in text or "\r" in text:
        text = rewrite(text, _LINES)
    if _HAS_MARKUP.search(text):
        text = rewrite(text, _MARKDOWN)
    if text.count("`") % 2:  # Some type a prime so.
        text = text.replace("`(", "'(")
    text = _PRIME.sub("'", text) if "`" in text else text
    text = text.translate(_CHARACTERS)
    if "\\" in text:
        text = rewrite(_LEFT_DIVISION.sub(r"\1∖", text), _LATEX)
    text = rewrite(text, _PLAIN)
    if "hat" in text or "bar" in text or "tilde" in text:
        text = rewrite(text, _NAMED_ACCENTS)
    if "^" in text or "*" in text:
        text = rewrite(text, _RAISED)
    return unicodedata.normalize("NFC", text).strip()
