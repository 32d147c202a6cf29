"""How each written answer is read. Students get this file, so it holds no key."""

from autograder.maths import YES_OR_NO, Choices, Expression, Matrix, Number, PointSet, Symbols

_SIZE = r"(?:a set of |some |any |these |the )?(\d{1,3})"
_DOUBT = r"\b(?:not?|nothing|none|never|if|suppose|assume|whether|to|rectangles?)\b|n't|cannot"
VC_DIMENSION = Number(
    label=r"(?i).*(?:vc|dim|answer).*",
    words="""vc vc-dimension vc-dim vcdim vcd dim dimension half-spaces halfspaces half-space
        half-planes spaces halfspace planes line plane real squares axis-aligned aligned points
        linear classifiers classifier separators thresholds intervals rays dimensions dimensional
        hypothesis vapnik-chervonenkis vapnik chervonenkis shatter shatters shattered""",
    at_least=rf"(?:^|[.;\n])(?:(?!{_DOUBT})[^.,;\n]){{0,60}}?\b"
    rf"(?:shatters? {_SIZE} points(?! (?:is|would|f))"
    rf"|{_SIZE} points (?:can|are) (?:also )?(?:be )?shattered)",
    below=r"\bno (?:set of )?(\d{1,3}) points (?:can be|is|are) shattered",
)
POINTS_ON_A_LINE = PointSet(1)
POINTS_IN_THE_PLANE = PointSet(2)

_REGRESSION_WORDS = """normal gaussian density pdf likelihood log-likelihood log observation
    observations data residual residuals squared squares sum weights noise model additive
    independent independence depend chain intercept bias penalty regularizer regulariser
    regularization regularisation ridge regression least loss each"""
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
_W_DOT_X = r"(?s)^(?=.*(?:w ?(?:\^\W*T|[·@])\W*x|x\S{0,7} ?(?:\^\W*T|[·@])\W*w))"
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
        label=rf"(?!.*[∂d][rŷ]|[nλσ][∂d\\]).*(?:∂|∇|d|grad).*{weight}\W*(?:[A-Z]\S*)?",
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
    label=r"Σ?(?:l|LL|ll|log|ln).*",
    about="y r",
    words=_REGRESSION_WORDS,
    role="maximise",
    vectors=_VECTORS,
)
GRADIENT_W0, GRADIENT_W1, GRADIENT_W2 = (_gradient(weight) for weight in "012")
MAP_OBJECTIVE = Expression(
    _regression(positive="σ τ", constants="C"),
    about="y r",
    words=f"{_REGRESSION_WORDS} map estimate posterior log-posterior negative prior priors",
    role="minimise",
    vectors=_VECTORS,
)


def _bound(whole: str, families: dict[str, str] | None = None) -> Expression:
    spellings = {
        "Ω": "O",
        r"\b(probability|confidence)(?: of)?(?: at least| ?[≥>])?\s*\(?1 ?- ?δ\)?": r"\1",
    }
    return Expression(
        Symbols(whole=whole, small="ε δ", constants="C", families=families, spellings=spellings),
        label=r"[mnNM](?:\(.*\))?|\|S\|",
        about="ε δ",
        words="""pac complexity learn learning learnable hypothesis hypotheses occam occam's razor
            finite realizable realisable decision list lists threshold thresholds functions
            points data roughly asymptotically polynomial independent many draw most""",
        role="bound",
    )


DECISION_LIST_BOUND = _bound("d k")
THRESHOLD_BOUND = _bound("d")
SELECTION_BOUND = _bound("q H", families={"q": "H"})

KERNEL_MATRIX = Matrix(
    4,
    4,
    label=r"[KkG](?:_?[{(]?[A-Za-z]+[})]?)?",
    words="""kernel gaussian shift gram images image similarity similarities shift-invariant each
        pair""",
)


def _image(number: int, ordinal: str) -> str:
    return rf"(?:(?:I|image|img) ?_?[{{(]?)?{number}[}})]?(?!-?n)|{ordinal} (?:training )?image"


_TEST_IMAGES = {"I3": _image(3, "third"), "I4": _image(4, "fourth")}
_NEARNESS = """nearest closest similar close closer nearer neighbour neighbor neighbours neighbors
    nn match matches matched maps goes answer answers"""
_IMAGE_WORDS = """image images test most more kernel gaussian shift zero ones digit label labels
    labelled labeled classified classifies classify classification classifier predicted
    predicts prediction assigned second k_g k_shift"""
NEAREST_IMAGES = Choices(
    _TEST_IMAGES,
    {"I1": _image(1, "first"), "I2": _image(2, "second")},
    words=f"{_IMAGE_WORDS} 1",
    relation=_NEARNESS,
)
CLASSIFIED_CORRECTLY = Choices(
    _TEST_IMAGES,
    YES_OR_NO,
    words=f"{_IMAGE_WORDS} {_NEARNESS} 0 1 1nn i1 i2 i_1 i_2 actually true truly really",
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
_DESCENT_WORDS = "coordinate coordinates chosen change decrease update uniform uniformly steps each"
EXPECTED_STEP = Expression(_DESCENT, label=r"c|E.*", about="η g", words=_DESCENT_WORDS)
DESCENT_RATE = Expression(_DESCENT, label=r".*lim.*|E.*", about="g", words=_DESCENT_WORDS)
