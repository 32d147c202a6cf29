"""Cut normalised text into tokens, telling mathematics from words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from autograder.maths.read import words
from autograder.maths.read.functions import FUNCTIONS
from autograder.maths.read.typography import GREEK, rewrite, rewrites

REDUCERS = {
    "∑": "sum", "Σ": "sum", "sum": "sum", "Sum": "sum", "SUM": "sum", "⋃": "sum", "∏": "prod",
    "Π": "prod", "prod": "prod", "Product": "prod", "max": "largest", "Max": "largest",
    "min": "smallest", "Min": "smallest", "argmax": "argmax", "argmin": "argmin", "∫": "integral",
    "sup": "largest",
}  # fmt: skip
# A matrix and a list of cases get brackets of their own.
OPENERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "⌈": "⌉", "⌊": "⌋", "⟦": "⟧", "⦃": "⦄"}
CLOSERS = frozenset(OPENERS.values())
INDEX_LETTERS = frozenset("ijklmt")
METHODS = ".sum .mean .dot .shape .pow .square .exp .log .sqrt .abs".split()
_ALWAYS_WORDS = words.KEYWORDS | words.DOUBTS
_VOCABULARY = (words.KNOWN | _ALWAYS_WORDS) - {"sigmoid", "softmax", "max", "min"}


@dataclass(slots=True)
class Token:
    """A number, name, function, reducer, sign, relation, pause or word."""

    kind: str
    text: str
    position: int = 0
    spaced: bool = False


class Misread(Exception):
    def __init__(self, token: Token, problem: str) -> None:
        self.token, self.problem = token, problem


def _listed(match: re.Match[str]) -> str:
    return _rows(match[1])


def _rows(text: str) -> str:
    rows = [row.split() for row in re.split(r"[;\n]", text) if row.strip()]
    return "[" + "; ".join(", ".join(row) for row in rows) + "]"


def _recurring(match: re.Match[str]) -> str:
    """0.1333… with a bar over the 3, as a fraction."""
    start, repeated = match[1] + match[2], match[3] or match[4]
    top = int(start + repeated) - int(start or 0)
    return f"({top}/{'9' * len(repeated)}{'0' * len(match[2])})"


_NUMBER = r"(?:\d+\.\d+|\d+\.(?=[\s,*/+)\]])(?! +[A-Za-z(]|\s*$|\n)|\d+|\.\d+)(?:[eE][-+]?\d+)?"
_CELL = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TERM = r"-?[\w(][^\s,;\[\]]*(?<![-+*/])"
_TO = r"\s*(?:,?(?:\s*2\s*,)?\s*(?:…|\.\.)\s*,?|\bto\b|:)\s*"
_END = r"([A-Za-z](?: ?[-+] ?1)?|\d+)"
_SUM = r"([∑Σ∏Π⋃]|\b(?:[sS]um|SUM|prod|(?:arg)?(?:max|min)))"
_NAME = r"[^\W\d_][\u0300-\u036f]?(?:_\w|_\{[^{}]*\}|\d)?"
# A formula among words goes on to the next comma or word.
_FORMULA = (
    r"(?: of| is|:| ?=)?\s*((?:(?! (?!log|exp|sqrt)(?-i:[A-Z]?[a-z]{2,})(?![\w(])|\.\s)"
    r"[^,;\n])*[^\s,;.])"
)
_NORMAL = (
    r"(?is)(?<![\w-])(?:an? )?(?:normal|normally|gaussian)(?: distribution| distributed| density)?"
    r",? with mean\b(?: of|:|\s*(?:μ ?)?=)?(.{1,80}?)(?:,? and|,) (?:an? )?"
)
# Each list of rules runs only if the text has what its first pattern looks for.
_PHRASES = [
    (re.compile(r"\\(?:begin|end)"), rewrites([
        (r"(?s)\\begin\{vmatrix\}(.*?)\\end\{vmatrix\}", r" det⟦\1⟧"),
        (r"\\begin\{(?:[pbB]?(?:small)?matrix\*?\}|array\}\s*\{[^{}]*\})", "⟦"),
        (r"\\end\{(?:[pbB]?(?:small)?matrix\*?|array)\}", "⟧"),
        (r"(?<=⟧)_\{ ?\d+ ?[x×] ?\d+ ?\}", ""),  # Its size.
        (r"\\begin\{d?cases\*?\}", "⦃"), (r"\\end\{d?cases\*?\}", "⦄"),
    ])),
    (re.compile(r"[\w)\]]\.[^\s\d]|\.[*^/]|λ_|^return|dtype|softmax|\bE\^"), rewrites([
        (r",\s*dtype=[\w.]+|^return |(?<=λ)_(?![\w{(])|(?<=[A-Za-z]\d)\.(?=[*/^])", ""),
        (r"(softmax\((?:[^()]|\([^()]*\))*), *(?:axis|dim) ?= ?-1\)", r"\1)"),
        (r"\bnorm\(([^\n]{1,200})\)\.pdf\((\w+)\)", r"norm.pdf(\2, \1)"),
        (r"\b(?:scipy\.)?(?:stats\.)?norm\.pdf", "normpdf"),
        (r"(pdf\(.{1,40})\bloc ?=(.{1,200})\bscale ?=", r"\1\2"),
        (r"\b(?:np|numpy|torch|jnp)\.(sum|prod|max|min)\b", r" \1§"),
        (r"\b(?:np|numpy|jnp|[mM]ath|sp|sympy|torch|scipy|LA|la|F)\.(?:(?:linalg|special)\.)?"
         r"(?!normal)(?=[A-Za-zπ]{2}|[eπ]\b)", " "),
        (r"\.(?:T\b|t\(\)|transpose\(\))", "^T"),
        (r"\bE(?=\^(?!2|\{2\}))", "e"),
        (r"(?<!\d)\.\*(?!\*)", "⊙"), (r"(?<!\d)\.(?=/)", ""),
        (r"(?i)\bi\.e\b\.?,?", ", ie "), (r"(?i)\bw\.r\.t\.?", " wrt "),
        (r"\b(d\.p|s\.f)\b\.?", lambda match: match[1].replace(".", "")),
        (r"(?<=[^\W\d]|[)}])\.(?=(?:[^\W\d_](?![A-Za-z])|\())", "·"),
    ])),
    (re.compile(r"\|\||\["), rewrites([
        (rf"\[(?:\s*\[ *{_CELL}(?: +{_CELL})+ *\]){{2,}}\s*\]",  # As NumPy prints it.
         lambda rows: _rows(rows[0].replace("]", ";").replace("[", ""))),
        (r"(?<![^\s=])(?<![\[,] )(\[[^\[\]\n=]*,[^\[\]\n=]*\](?: *\n *\[[^\[\]\n=]*\])+)(?!\s*\])",
         lambda rows: f"[{rows[1].replace(chr(10), ', ')}]"),
        (rf"(?<![^\s=])\[ *{_TERM}(?: +{_TERM})+ *\](?: *\n *\[ *{_TERM}(?: +{_TERM})+ *\])+",
         lambda rows: _rows(re.sub(r"[][]", "", rows[0]))),
        (r"\|\|([^|=]+)\|\|", r"‖\1‖"),
        (rf"\[\s*({_CELL}(?:[\s;]+{_CELL})+)\s*\]", _listed),
        (rf"\[ *((?=[^\[\]]*(?:\*|\w \d)){_TERM}(?: +{_TERM})+"
         rf"(?: *; *{_TERM}(?: +{_TERM})+)+) *\]", _listed),
        (r"(?<=[\d.]\])(?:\s+(?=\[-?[\d.]+,)|\n *(?=\[-?[\d.]+\]))", ", "),
    ])),
    (re.compile(r"[∑Σ∏Π⋃∪]|[sS]um|SUM|[pP]rod|max|min"), rewrites([
        (r"([∑Σ∏Π]) ?_\{([a-z] ?= ?\d), ?([a-z] ?= ?\d)\}(\^(?:\w|\{\w\}))?",
         r"\1_{\2}\4 \1_{\3}\4"),
        (r"\b(min|max) over (\w) of\b", r"\1_\2"),
        (r"\barg\s*(min|max)(?:\s*(?=[_(]))?", r" arg\1"),
        (r"\b([sS]um|[pP]roduct)(?:mation)? (?:over|from|for) (?:all )?(?=[a-z]\b)",
         lambda match: "∑_" if match[1].lower() == "sum" else "∏_"),
        (rf"{_SUM}\(([a-z]) ?= ?(\d){_TO}{_END},", r"\1_{\2=\3}^{\4} ("),
        (rf"{_SUM} ?_? ?[{{(\[]([a-z]) ?= ?(\d){_TO}{_END}[}})\]]", r"\1_{\2=\3}^{\4}"),
        (rf"{_SUM}[_ ]([a-z]) ?= ?(\d)(?:{_TO}|\^)([A-Za-z]|\d+)", r"\1_{\2=\3}^{\4}"),
        (rf"{_SUM} ?(_\{{[a-z]) ?(?:∈|in) ?(?:\[|\{{?1{_TO}){_END}[\]}}]?\}}", r"\1\2=1}^{\3}"),
        (r"\b(max|min) ?(\{(?:[^{}]|\{[^{}]*\})*\})(_\{[a-z]=1\}\^(?:\w|\{\w\}))", r"\1\3 \2"),
        (rf"\b(max|min) ?\{{([^:]{{1,99}}): ?([a-z]) ?= ?1{_TO}{_END} ?\}}",
         r"\1_{\3=1}^{\4} (\2)"),
        (r"(_\{ ?[a-z]) +(?:s·t\.?|such that|where|with) ", r"\1: "),
        (r"_\{∀ ?([a-z])\}|_\{\(x_([a-z]), ?y_\2\) ?∈ *[DS]\}", r"_\1\2"),
        (rf"{_SUM} ([ijk]) ", r"\1_\2 "),
        (r"(_\{[a-z]=\d\}\^\{[^{}]*\}|[∑∏]_[a-z]) of\b", r"\1"),
        (rf"(?:, ?[({{]([a-z]), ?(\d), ?{_END}[)}}])(?=[)\]])", r" for \1 in range(\2, \3 + 1)"),
        (rf", ?\{{([a-z]), ?{_END}\}}(?=\])", r" for \1 in range(1, \2 + 1)"),
        (rf"(?:,| for) ?([a-z]) ?= ?(\d){_TO}{_END}(?=\))", r" for \1 in range(\2, \3 + 1)"),
        (r"∪(?=_)|(?<=[|({])∪", "⋃"),
    ])),
    (re.compile(r"[a-z]{4}(?<!frac|sqrt)"), rewrites([
        (rf"{_NORMAL}(?:co)?variance(?: matrix)?{_FORMULA}", r" N(\1, \2)"),
        (rf"{_NORMAL}(?:standard deviation|std|sd){_FORMULA}", r" N(\1, (\2)^2)"),
        (r"(?:\ban? )?\b(?:Beta|β) distribution,? with (?:parameters )?(?:[αa] ?=)?([^=,]+?)"
         r"(?:,? and|,) (?:[βb] ?=)?([^=,]*[^=,.])", r" Beta(\1, \2)"),
        (rf"(?:\ban? )?Γ(?: distribution)?,? with shape(?: of|:| ?=)?([^,;]{{1,80}}?)"
         rf"(?:,? and|,) rate{_FORMULA}", r" Γ(\1, \2)"),
        (r"\( ?shape ?=([^=]*), ?rate ?=", r"(\1,"),
        (r"\(\s*mean\s*=([^=]*),\s*var(?:iance)?\s*=", r"(\1,"),
        (r"\bwith respect to\b", " wrt "), (r"\b(?:ends?|ended|comes?|came) up with\b", "get"),
        (r"\b(?:[iI]f (?:we )?let|[lL]etting|[dD]efining)\b", "let"), (r"\bin which\b", "where"),
        (r"\b(?:if and only if|as long as|so long as|whenever)\b", "when"),
        (r"\b(?:is )?proportional to\b|\bpropto\b", "∝"),
        (r"\b(?:is )?(?:[aA]t least|no (?:less|fewer) than)\b", "≥"),
        (r"\b(?:is )?(?:[aA]t most|no more than)\b", "≤"),
        (r"\b(?:is )?(?:equal to|given by)\b|\b(?:simplifies|reduces) to\b", " is "),
        (r"\b[bB]ig[- ]?O(?: of)? ?(?=\()", "O"),
        (r"(?<=[\w)\]}|‖]) squared\b(?! [a-z]{4})", "^2"),
        (r"\bdivided by\b|(?<=\b\w) over (?=\w\b)", "/"), (r"\bplus\b", "+"),
        (r"\b[mM]inus\b", "-"), (r"\btimes\b(?= *[^\s.,])", "*"), (r" ?\bper ?cent\b", "%"),
        (r"(?<=\d) (thousand|million|billion)\b",
         lambda match: "e" + {"t": "3", "m": "6", "b": "9"}[match[1][0]]),
        (r"(?<=[-+] )(?:an? |some )?[cC]onst(?:ants?|\.)?(?![a-z])", "const"),
        (r"(?<=[-+])\s*[cC]onstants?\b|\b[cC]onstants?(?= *[-+] )", " const"),
    ])),
    (re.compile(r"\d(?:\u0304| ?…| +[-{.\d]|\.? bar| ?[eE] ?[-+{])|\\over|choose"), rewrites([
        (r"(\d{0,9})\.(\d{0,9}?)(?:(\d)\u0304| bar\((\d{1,9})\))", _recurring),
        (r"(\.\d+) ?…(?![ ,+]*[\w\\])", r"\1"),
        (r"(\.\d+) ?[eE] ?\{?([-+]\d+)(?:\}|(?![\d}]))|(\d) ?[eE]\{([-+]\d+)\}",
         r"\1\3e\2\4"),
        (r"^([^={}]+)\\over(?![a-z])([^={}]+)$", r"\\frac{\1}{\2}"),
        (r"(?<== )(\w+) \\over (\w+)$", r"\\frac{\1}{\2}"),
        (r"\(([\w +-]+) \\?choose ([\w +-]+)\)|(?<![^=]) *([\w +-]+) \\choose ([\w +-]+)$",
         r"\\binom{\1\3}{\2\4}"),
        (r"(?<![^\s=(])(?<![-+] )(?!I )(\w|\d+|\([^()]+\)) choose (\w+\b|\([^()]+\))(?! ?[-+])",
         r"\\binom{\1}{\2}"),
        (r"(?<=\d) +\{(-[\d.]+)\}(?= +[-\d{]| *[)\]])", r" \1"),
        (rf"(?<![\w)])\(\s*((?=[^()]*\d\s+[\d.]){_CELL}(?:\s+{_CELL})+)(?<!\d \d{{3}})\s*\)",
         _listed),
    ])),
    # LaTeX does not show braces, so `a {-b}` is a difference.
    (re.compile(r" \{ ?[-+]"), rewrites([
        (r"(\b\w|\)|[_^]\{[^{}]*\}|[_^]\w) +\{( ?[-+][^{},]*)\}", r"\1 \2"),
    ])),
    (re.compile(r"<[^<>=]*,"), rewrites([
        (r"(?:^|(?<=[=+(-])|(?<=[=+-] ))<([^<>=]*,[^<>=]*)>|<([^<>=]*,[^<>=]*)>(?! *-?[\w\\({.])",
         r"⟨\1\2⟩"),
    ])),
    (re.compile(r"→.*="), rewrites([(r"(=.*)→(?![^{}]*\})(?=.*=)", r"\1⇒")])),
    (re.compile(r"[(|;] ?[αaμ] ?="), rewrites([
        (r"((?:Beta|Γ) ?\((?:[^()=]{1,9}[|;])?) ?[αa] ?=([^=]*), ?[βb] ?=", r"\1\2,"),
        (r"(N(?:ormal)? ?\((?:[^()=]{1,9}[|;])?) ?μ ?=([^=]*), ?σ\^\{?2\}? ?=", r"\1\2,"),
    ])),
    (re.compile("_\\{[^{}]*[·*]"), rewrites([
        (r"_\{([a-z]),? ?[·*] ?\}", r"_{\1,:}"), (r"_\{ ?[·*],? ?([a-z])\}", r"_{:,\1}"),
    ])),
    (re.compile("softmax_"), rewrites([(r"softmax(_\w) ?(\([^()]*\))", r"softmax\2\1")])),
    (re.compile("∫"), rewrites([(r"(?<![A-Za-z]{2})d ?([^\W\d_])(?![A-Za-z(])", r" ⅆ\1")])),
    (re.compile(r"[#|]\s*\{"), rewrites([
        (r"(?:#|(\|))\s*\{ ?([a-z]) ?[:|]((?:[^{}]|\{[^{}]*\})+)\}(?(1) ?\|)", r"(∑_{\2: \3} 1)"),
    ])),
    (re.compile(r"^[^=]{1,20}(?:[-+]| [*/]|,[^=]{1,40})="), rewrites([
        (rf"^({_NAME}(?:[(\[][\w, ]+[)\]])?) *([-+]|(?<= )[*/])= *"
         r"([^\n]*\)(?=\W*$)|[^,\n]*[^,.\n])",
         r"\1 ← \1 \2 (\3)"),
        (rf"^({_NAME}(?: ?, ?{_NAME})+) ?= ?((?:[^=,()\[\]{{}}]|\{{[^,=]*\}})+(?:,[^=]+?)+)\.?$",
         r"(\1) = (\2)"),
        (rf"^({_NAME}(?: ?, ?{_NAME})+) ?=(?= *(?:arg|[(\[]))", r"(\1) ="),
    ])),
    (re.compile(r"\biff\b|#"), rewrites([
        (r"\biff\b", "when"), (r"(?<!\S)# *(?:of )?(?=[a-z]{4}[a-z ]* ?[=:≤≥])", "number of "),
    ])),
    (re.compile(r"Id|✓|→|grad|of them|approx|∛|\.shape"), rewrites([
        (r"∛([\d.]+|\w|\([^()]*\))", r"√[3]{\1}"), (r"^\w+\.shape(?= *=)", "shape"),
        (r"(?<![A-Za-z])Id\b", "I"),
        (r"(?<=\S)\s*(?:✓|\(approx\w*\.?\))$|^[xz] *→(?= *[(\[⟦])|(?<=\S) +of them\b", ""),
        (r"^(\w\d?)\.grad\b", r"∇_{\1}"), (r"^grad (?=\w\b[^= ]* ?=)", "∇"),
    ])),
    (re.compile("∼|Ga"), rewrites([(r"∼ *Exp\b", "∼ Exponential"), (r"\bGam?(?= ?\()", "Γ")])),
    (re.compile(r"for|∀|…"), rewrites([
        (r"(,[^,…+·×*=-]+?[\d}]) *… *(?=\w)", r"\1, …, "),
        (rf"(?<=\s)\([ijk] ?= ?1{_TO}[A-Za-z]\)(?=[\s.]*$)", ""),
        (r"(?:,|\n|\bfor\b)[\s,]*(?:for )?[a-z] ?= ?(?:0, ?)?1, ?2, ?(?:3, ?)?…[\s.]*$", ""),
        (rf"(?:,|\n|\bfor\b|∀)[\s,]*(?:for )?(?:all |each |every )?[ijk] ?[=∈] ?\{{?1{_TO}[A-Za-z]"
         r"\}?(?=\s*(?:$|[.,]))|(?:\bfor (?:all|each|every) |∀ ?)[ijk](?=[\s.]*$)", ""),
    ])),
]  # fmt: skip

_TOKEN = re.compile(
    r"(?P<space>[^\S\n]*)(?:"
    r"(?P<grouped>(?=\d)(?<![\^_])(?:[1-9]\d{0,2}(?:(?:,|\{,\}|[ _])\d{3})+(?:\.\d+)?"
    r"|0,\d+|\d+\{,\}\d+)(?!\d|,\d))"
    rf"|(?P<number>(?=[\d.]){_NUMBER}|∞)"
    r"|(?P<letters>(?:log(?:2|10|1p)|expm1|float(?:32|64)|int(?:32|64))(?=\(| \d)"
    r"|[A-Za-z]+(?:(?:(?<=[A-Za-z]{2})'[std]|(?<=\bI)'[md]|'(?:ll|ve|re))\b|§)?(?![\u0300-\u036f]))"
    r"|(?P<relation>[=≥≤<>≈∝∼∈∉←→≠])"
    rf"|(?P<sign>\*\*|//|\.\^|(?:{'|'.join(map(re.escape, METHODS))})(?=[(\[])"
    r"|\\(?:frac|binom|ones)"
    r"|[-+*/^_!·×@⊙⊗∖%'†|‖()\[\]{}⟨⟩⌈⌉⌊⌋⟦⟧⦃⦄…∪∩∧∨¬⁃±∓ⅆ])"
    r"|(?P<pause>\\\\|[\n.,;:?⇒—•#&])"
    r"|(?P<name>\\[a-zA-Z]+|\S[\u0300-\u036f]?))"
)
_PRIMED_INDEX = re.compile(r"(?:[∑Σ∏Π]|max|min) ?_\{([a-z]'|[i-n]_(?:\d|\{\d\}))")
_NEXT_STEP = re.compile(r"[\s&]*=")
_ONE_ARGUMENT = "log(", "ln(", "log2(", "sqrt(", "√(", "exp("
_OPERANDS = "number", "name"
_OPERAND = re.compile(rf"[ &]*(?!(?:{words.any_of(words.KEYWORDS)})\b)[\w(\\|‖√](?!\\)")
_LETTER = re.compile(r" *([A-Za-z])")
_HYPHENATED = re.compile(r"(?:-[A-Za-z]{2,})+")
_JOINING = frozenset("+-⁃*·×/@⊙")


@lru_cache(maxsize=2048)
def to_phrases(text: str) -> str:
    """Rewrite Python's and English's ways of saying things as the usual signs."""
    for sign, rules in _PHRASES:
        if sign.search(text):
            text = rewrite(text, rules)
    # An index such as j' or j_2 is another letter, and no transpose.
    for name in dict.fromkeys(_PRIMED_INDEX.findall(text)):
        if unused := next((each for each in "qzvhb" if each not in text), ""):
            text = text.replace(name, unused)
    return text


def tokenise(text: str, stems: frozenset[str]) -> list[Token]:
    """`stems` are the names that may be run together, as in `nlogn` or `Xw`."""
    tokens: list[Token] = []
    opened: list[str] = []
    position = 0
    while match := _TOKEN.match(text, position):
        kind = match.lastgroup or ""
        token = Token(kind, match[kind], match.start(kind), bool(match["space"]))
        position = match.end()
        if kind == "letters":
            position = _add_letters(tokens, token, text, stems)
            continue
        if kind == "grouped":
            token.kind = "number"
            # In max(0,5) and {1,200} the comma parts two numbers.
            is_one = re.search(r",0\d", token.text) or spelt(tokens[-2:]) in _ONE_ARGUMENT
            first = None if is_one else re.match(r"\d+(?=,)", token.text)
            if opened and opened[-1] != "{" and first:
                token.text, position = first[0], token.position + first.end()
        elif kind == "sign":
            if token.text in OPENERS:
                is_set = token.text == "{" and spelt(tokens[-1:]) not in ("\\frac", "}", "^", "√")
                opened.append("(" if is_set else token.text)
            elif token.text in CLOSERS and opened:
                opened.pop()
        elif token.text == "∇" and (of := _LETTER.match(text, position)) and f"∇{of[1]}" in stems:
            token.text, position = f"∇{of[1]}", of.end()
        elif kind == "name":
            token.kind = _kind_of_letter(token.text, text[position : position + 9], stems)
        elif token.text in ("&", "\\\\", "\n") and not (opened and opened[-1] in "⟦⦃"):
            if token.text == "\\\\" and _NEXT_STEP.match(text, position) and "⟦" not in opened:
                # A bracket that one step leaves open spoils that step, and not the next ones.
                ends = [Token("name", "an open bracket", token.position)] * bool(opened)
                tokens += ends + [Token("sign", OPENERS[each]) for each in reversed(opened)]
                opened.clear()
            # Beside a sign or at the start of a line, an & only aligns.
            is_after = tokens and (tokens[-1].kind in _OPERANDS or tokens[-1].text in CLOSERS)
            if token.text == "&" and is_after and _OPERAND.match(text, position):
                token.kind, token.text = "word", "and"
            elif token.text == "&" or opened:
                continue
            else:
                token.text = "\n"
        elif token.text == "\n":
            continue
        tokens.append(token)
    return _without_wrapping(tokens) if "\n" in text or "\\\\" in text else tokens


def _without_wrapping(tokens: list[Token]) -> list[Token]:
    """A line that ends or starts with an operator is only wrapped."""
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        joins = token.kind == "relation" or token.text in _JOINING
        if token.text in "-⁃" and spelt(kept[-1:]) == "\n":  # A step may start with a minus.
            lines = kept[-2::-1], tokens[at:]
            joins = not all(has_relation(takewhile(lambda t: t.text != "\n", e)) for e in lines)
        joins |= token.text == "{" and spelt(kept[-2:-1]) in ("}", "\\frac")
        is_list = token.text == "⁃" and bool(kept) and kept[0].text in "⁃•"
        if joins and kept and kept[-1].text == "\n" and not is_list:
            kept.pop()
            token.spaced = True
        # Some end a line with the sign that the next one starts with.
        repeated = "=+-" if at and tokens[at - 1].text == "\n" else "="
        if token.text in repeated and token.text == spelt(kept[-1:]):
            continue
        last = kept[-1] if kept else None
        if token.text != "\n" or (
            last and last.kind not in ("relation", "pause", "word") and last.text not in _JOINING
        ):
            kept.append(token)
    return kept


def _kind_of_letter(letter: str, after: str, stems: frozenset[str]) -> str:
    limits = r"_\{? ?\w ?=" if f"{letter}_" in stems else r"_\{? ?(?:\w ?=|[a-z]\b\}? *[\w(\\])"
    is_label = letter == "Σ" and re.match(r"_(?:[A-Z\d]|\{[A-Z\d]\}) ?=", after)
    if letter in REDUCERS and not is_label and (letter not in stems or re.match(limits, after)):
        return "reducer"
    return "function" if letter in FUNCTIONS and letter not in stems else "name"


def _add_letters(tokens: list[Token], token: Token, text: str, stems: frozenset[str]) -> int:
    """Add what a run of letters holds, and give the position after it."""
    run, end = token.text, token.position + len(token.text)
    if tokens and tokens[-1].text == "_" and not token.spaced:
        token.kind, token.text = "name", _subscript(run, text[end : end + 1], stems)
        tokens.append(token)
        return token.position + len(token.text)
    if f"_{run}" in stems and spelt(tokens[-2:]) == "_{":
        token.kind = "name"
        tokens.append(token)
        return end
    after = text[end : end + 24]
    token.kind = _kind_of_run(run, tokens[-1] if tokens else None, after, stems)
    if not token.kind and (pieces := _pieces(run, stems)):
        for offset, (kind, piece) in enumerate(pieces):
            tokens.append(Token(kind, piece, token.position + offset, token.spaced and not offset))
        return end
    if token.kind not in ("", "word"):
        tokens.append(token)
        return end
    if rest := _HYPHENATED.match(text, end):
        token.text, end, after = run + rest[0], rest.end(), text[rest.end() :]
    if run.lower() not in _ALWAYS_WORDS:
        is_glued = after.startswith(("_", "(", "[", "^")) or after[:1].isdigit()
        is_alone = not tokens or tokens[-1].kind != "word"
        # An unknown run beside an operator is a name, as in dL/dw.
        follows_operator = bool(tokens) and tokens[-1].text in "+-*/·"
        is_glued |= not token.kind and (follows_operator or bool(re.match(r"/| ?[+*] ?\w", after)))
        is_label = is_alone and after.lstrip(" \n&").startswith(("=", "≈")) and not token.kind
        token.kind = "name" if (is_glued and run not in words.LINKS) or is_label else "word"
    token.kind = token.kind or "word"
    token.text = token.text.lower() if token.kind == "word" else token.text
    tokens.append(token)
    return end


def _subscript(run: str, following: str, stems: frozenset[str]) -> str:
    """How much of the run is the subscript: all in `x_ij` and `w_old`, but not in `x_iy_i`."""
    if len(run) == 1 or f"_{run}" in stems:
        return run
    if set(run) <= INDEX_LETTERS - stems and following != "_":
        return run
    return run[0] if _pieces(run[1:], stems) else run


def _kind_of_run(run: str, before: Token | None, after: str, stems: frozenset[str]) -> str:
    """The kind of a run that is one token, or nothing for one that may be several."""
    is_called = after.lstrip(" ").startswith(("(", "[", "{", "⟦"))
    follows_prose = not before or before.kind in ("word", "pause")
    if len(run) == 1:
        next_word = run in "aAI" and follows_prose and re.match(r" ([a-z]{2,})(?![\w(])", after)
        if run == "a" and follows_prose and run not in stems and re.match(r" +\d", after):
            return "word"
        if next_word and next_word[1] not in words.KEYWORDS | {"is", "are"}:
            return "word" if next_word[1] in _VOCABULARY or run not in stems else "name"
        return "function" if run in FUNCTIONS and is_called and run not in stems else "name"
    if run in stems or run in ("const", "lim", "span"):
        return "name"
    if is_called and run in ("Pr", "Prob", "Var", "var", "Cov", "cov"):
        return "name"
    if run.removesuffix("§") in REDUCERS:
        return "reducer"
    is_word_too = run in _VOCABULARY or run in ("uniform", "bar", "avg", "Size")
    if run in FUNCTIONS and (is_called or not is_word_too):
        return "function"
    if (word := run.lower()) in _ALWAYS_WORDS:
        return "word"
    # "by" is a word in "given by x", and a product in "ax + by".
    is_beside_word: object = (before and before.kind == "word") or re.match(" [a-z]{3}", after)
    # "US" and "At" are products wherever they can be, but at the start of a sentence.
    is_within = before and before.kind != "pause"
    is_cased = run.islower() or (run.istitle() and not is_within)
    if word in _VOCABULARY and ((is_beside_word and is_cased) or not stems.issuperset(run)):
        return "word"
    return ""


@lru_cache(maxsize=4096)
def _pieces(run: str, stems: frozenset[str]) -> tuple[tuple[str, str], ...]:
    """The kinds and texts of the known names that make up `run`, or nothing."""
    known = (
        {name: ("name", name) for name in [*"ijkeTI", *stems]}
        | {name: ("name", sign) for name, sign in (GREEK | {"xi": "ξ"}).items() if sign in stems}
        | {name: ("function", name) for name in ("log", "ln", "exp", "sqrt", "sin", "cos", "tanh")}
        | {name: ("reducer", name) for name in ("sum", "max")}
        | {"pi": ("name", "π")}
    )
    pieces = []
    while run:
        head = next((run[:size] for size in range(8, 0, -1) if run[:size] in known), "")
        if not head:
            return ()
        pieces.append(known[head])
        run = run[len(head) :]
    # Words such as "keen" are not products, though each letter can be read.
    return () if ("name", "e") in pieces[:-1] and "e" not in stems else tuple(pieces)


def group_at(tokens: list[Token], start: int) -> list[Token]:
    """The token at `start`; or, if it opens a bracket, all up to the one that closes it."""
    if start >= len(tokens) or tokens[start].text not in OPENERS:
        return tokens[start : start + 1]
    depth = 0
    for end in range(start, len(tokens)):
        text = tokens[end].text
        depth += (text in OPENERS) - (text in CLOSERS)
        if not depth:
            return tokens[start : end + 1]
    raise Misread(tokens[start], "is never closed")


def held(tokens: list[Token], openers: str) -> list[Token]:
    """What the tokens hold, if all are in one bracket of these kinds; otherwise nothing."""
    is_whole = tokens[2:] and tokens[0].text in openers and group_at(tokens, 0) == tokens
    return tokens[1:-1] if is_whole else []


def outermost(tokens: list[Token]) -> list[int]:
    """The positions of the tokens that no bracket holds, with the brackets that open there."""
    positions, depth = [], 0
    for position, token in enumerate(tokens):
        if not depth:
            positions.append(position)
        if token.kind == "sign":
            depth += (token.text in OPENERS) - (token.text in CLOSERS and depth > 0)
    return positions


def split_at(tokens: list[Token], *separators: str) -> list[list[Token]]:
    if {token.text for token in tokens}.isdisjoint(separators):
        return [tokens[:]]
    cuts = [position for position in outermost(tokens) if tokens[position].text in separators]
    return [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def has_relation(tokens: Iterable[Token]) -> bool:
    return any(token.kind == "relation" for token in tokens)


def spelt(tokens: list[Token]) -> str:
    return "".join([token.text for token in tokens])


def typed(tokens: list[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()
