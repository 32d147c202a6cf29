"""How each written answer is read. Students get this file, so it holds no key."""

from autograder.maths import YES_OR_NO, Choices, Expression, Matrix, Number, PointSet, Symbols

_CLASSES = """half-spaces halfspaces half-space half-planes line plane real squares axis-aligned
    linear classifiers"""
VC_DIMENSION = Number(words=f"vc vc-dimension vc-dim vcdim dim {_CLASSES}", unit="points")
_SHATTERED = f"shatter shatters shattered largest non-collinear triangle vertices {_CLASSES}"
POINTS_ON_A_LINE = PointSet(1, words=_SHATTERED)
POINTS_IN_THE_PLANE = PointSet(2, words=_SHATTERED)

_REGRESSION_WORDS = """normal gaussian pdf log-likelihood observation observations dropping
    constants ridge regression similarly"""
_REGRESSION_SPELLINGS = {
    r"(?<![A-Za-z])X(?![A-Za-z])": "x",
    r"(?<![A-Za-z])Y(?![A-Za-z])": "y",
    r"(?<![A-Za-z])[Wω](?![A-Za-z])": "w",
    r"‖ *w_\{1 ?: ?2\} *‖(?:_\{?2\}?)?\^(?:2|\{2\})": "(w1^2 + w2^2)",
    r"(?<![A-Za-z])N(?![A-Za-z]|\s*[(\[{])": "n",
    r"(?<=[-+] )(?:K\b|C\([στ^2{}n, ]+\))": "C",
}
# A product of w and x holds the intercept unless that is written beside it. What a norm of w holds
# is clear only from such a product with the intercept outside; otherwise w must be listed.
_W_DOT_X = r"(?s)^(?=.*(?:w ?(?:\^\W*T|[·@])\W*x|x\S{0,7} ?(?:\^\W*T|[·@]|(?<=i) )\W*w(?![\w{])))"
_VECTORS = {
    rf"{_W_DOT_X}.*(?:[-+] *w_?\{{?0|w_?\{{?0\}}? *[-+])": {"w": "w1 w2", "x": "x1 x2"},
    rf"{_W_DOT_X}(?!.*(?:‖ *w|w ?(?:\^\W*T|[·@])\W*w))": {"w": "w0 w1 w2", "x": "1 x1 x2"},
}
_ANY_OBSERVATION = {r"_\{?i\}?(?!\w|,)|\^\{?\(i\)\}?|\[i\]|(?<=_\{)i,?|,?i(?=\})": ""}


def _regression(*, positive: str, observed: bool = True, constants: str = "") -> Symbols:
    return Symbols(
        real="w0 w1 w2 x1 x2 y",
        positive=positive,
        whole="n" if observed else "",
        constants=constants,
        families={"n": "x1 x2 y"} if observed else {},
        abbreviations={"r": "y - (w0 + w1 x1 + w2 x2)"},
        spellings=_REGRESSION_SPELLINGS | ({} if observed else _ANY_OBSERVATION),
        variate="y",
    )


def _gradient(weight: str) -> Expression:
    return Expression(
        _regression(positive="λ σ"),
        label=f"(?:dw|gw).*{weight}",
        about="y x r λ",
        words=_REGRESSION_WORDS,
        vectors=_VECTORS,
    )


DENSITY = Expression(
    _regression(positive="σ", observed=False),
    label=r"(?:[Ppf]|Pr)[(\[]y.*",
    about="σ",
    vectors=_VECTORS,
    words=_REGRESSION_WORDS,
)
LOG_LIKELIHOOD = Expression(
    _regression(positive="σ τ λ", constants="C"),
    label=r"(?:LL|ll|log|ln).*",
    about="y r",
    words=_REGRESSION_WORDS,
    role="maximise",
    vectors=_VECTORS,
)
GRADIENT_W0, GRADIENT_W1, GRADIENT_W2 = (_gradient(weight) for weight in "012")
MAP_OBJECTIVE = Expression(
    _regression(positive="σ τ", constants="C"),
    about="y r",
    words=f"{_REGRESSION_WORDS} log-posterior negative",
    role="minimise",
    vectors=_VECTORS,
)


def _bound(whole: str, families: dict[str, str] | None = None) -> Expression:
    spellings = {
        "Ω": "O",
        r",? with (?:probability|confidence)(?: of)?(?: at least| ?[≥>])?\s*\(?1 ?- ?δ\)?": "",
        # A class stands for its size, so these are the largest class and the one that is right.
        r"\|H\|_\{?\s*(max|min)\}?": r"H_\1",
        r"_\{?([ijk])(?:_\{star\}|\*(?=[|}]))\}?": r"_\1",
        r"(?<=[\d}…]) [Uu] (?=[H…])|\bU(?=_)": " ∪",
    }
    return Expression(
        Symbols(whole=whole, small="ε δ", constants="C", families=families, spellings=spellings),
        label=r"[mnNM](?:\(.*\))?|\|S\|",
        about="ε δ",
        words="pac training data asymptotically tightest upper",
        role="bound",
    )


DECISION_LIST_BOUND = _bound("d k")
THRESHOLD_BOUND = _bound("d")
SELECTION_BOUND = _bound("q H", families={"q": "H"})

KERNEL_MATRIX = Matrix(
    4,
    4,
    label="K",
    words="kernel gaussian shift gram similarity",
)


def _image(number: int, ordinal: str) -> str:
    return rf"(?:(?:I|image|img) ?_?[{{(]?)?{number}[}})]?(?!-?n)|{ordinal} (?:training )?image"


_TEST_IMAGES = {"I3": _image(3, "third"), "I4": _image(4, "fourth")}
_NEARNESS = "nearest closest similar closer nearer neighbour neighbor nn matches maps most more"
_IMAGE_WORDS = "image images test kernel gaussian shift k_g k_shift"
NEAREST_IMAGES = Choices(
    _TEST_IMAGES,
    {"I1": _image(1, "first"), "I2": _image(2, "second")},
    words=_IMAGE_WORDS,
    relation=_NEARNESS,
)
CLASSIFIED_CORRECTLY = Choices(
    _TEST_IMAGES,
    YES_OR_NO,
    words=f"{_IMAGE_WORDS} classified classifies classification 1-nn",
)

_AT_BETA = r"(?:\s*\(\s*β(?:\s*[_^]\s*(?:\{[^{}]*\}|\([^()]*\)|\w))?\s*\))?"
_COORDINATE = r"_\{?([ijk])\}?"
_DESCENT = Symbols(
    real="g",
    positive="η",
    whole="d",
    families={"d": "g"},
    spellings={
        rf"∂\s*L{_AT_BETA}\s*/\s*∂\s*β{_COORDINATE}{_AT_BETA}": r" g_\1",
        rf"\bdL{_AT_BETA}\s*/\s*d ?(?:β|beta){_COORDINATE}": r" g_\1",
        rf"\\frac\{{\s*∂\s*L{_AT_BETA}\s*\}}\{{\s*∂\s*β{_COORDINATE}\s*\}}{_AT_BETA}": r" g_\1",
        rf"(?:∇|∂|\bgrad){_COORDINATE}\s*L{_AT_BETA}": r" g_\1",
        rf"(?:∇(?:_\{{?β\}}?)?|\bgrad_?)\s*L{_AT_BETA}|\bgrad\(L{_AT_BETA}\)|\bgrad\b": " g",
        r"\b(?:lr|learning[ _]rate|step_size)\b(?= ?[/*])": "η",
        rf"[(\[]\s*g\s*[)\]]{_COORDINATE}": r" g_\1",
    },
)
_DESCENT_WORDS = "coordinate chosen step scalar"
EXPECTED_STEP = Expression(_DESCENT, label="E.*", about="η g", words=_DESCENT_WORDS)
DESCENT_RATE = Expression(_DESCENT, label="E.*", about="g", words=_DESCENT_WORDS)
