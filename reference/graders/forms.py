"""How each written answer is read. Students get this file, so it holds no key."""

from autograder.maths import YES_OR_NO, Choices, Expression, Matrix, Number, PointSet, Symbols

VC_DIMENSION = Number(
    label=r"(?i).*(?:vc|dim|answer).*",
    words="""vc vc-dimension vc-dim vcdim vcd dim dimension half-spaces halfspaces half-space
        half-planes spaces halfspace planes line plane real squares axis-aligned aligned points
        linear classifiers classifier separators thresholds intervals rays dimensions dimensional
        hypothesis vapnik-chervonenkis vapnik chervonenkis shatter shatters shattered""",
)
POINTS_ON_A_LINE = PointSet(1)
POINTS_IN_THE_PLANE = PointSet(2)

_REGRESSION_WORDS = """normal gaussian density pdf likelihood log-likelihood log observation
    observations data residual residuals squared squares sum weights noise model additive
    independent independence depend chain intercept bias penalty regularizer regulariser
    regularization regularisation"""
_REGRESSION_SPELLINGS = {
    r"(?<![A-Za-z])X(?![A-Za-z])": "x",
    r"(?<![A-Za-z])Y(?![A-Za-z])": "y",
    r"(?<![A-Za-z])[Wω](?![A-Za-z])": "w",
    r"(?<![A-Za-z])N(?![A-Za-z]|\s*[(\[{])": "n",
    r"(?<=[-+] )(?:K\b|C\([στ^2{}n, ]+\))": "C",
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
        label=rf"(?!.*[∂d][rŷ]).*(?:∂|∇|d|grad).*{weight}\W*(?:[A-Z]\S*)?",
        about="y x r λ",
        words=_REGRESSION_WORDS,
    )


DENSITY = Expression(
    _regression(positive="σ", observed=False),
    label=r"(?:[Ppf]|Pr)[(\[]y.*",
    about="σ",
    words=_REGRESSION_WORDS,
)
LOG_LIKELIHOOD = Expression(
    _regression(positive="σ τ λ", constants="C"),
    label=r"(?:l|LL|ll|log|ln).*",
    about="y r",
    words=_REGRESSION_WORDS,
    role="maximise",
)
GRADIENT_W0, GRADIENT_W1, GRADIENT_W2 = (_gradient(weight) for weight in "012")
MAP_OBJECTIVE = Expression(
    _regression(positive="σ τ", constants="C"),
    about="y r",
    words=f"{_REGRESSION_WORDS} map estimate posterior log-posterior negative prior priors",
    role="minimise",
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
    words="kernel gaussian shift gram images image similarity similarities shift-invariant",
)


def _image(number: int, ordinal: str) -> str:
    return rf"(?:(?:I|image|img) ?_?[{{(]?)?{number}[}})]?(?!-?n)|{ordinal} (?:training )?image"


_TEST_IMAGES = {"I3": _image(3, "third"), "I4": _image(4, "fourth")}
_IMAGE_WORDS = """image images test nearest closest similar most close closer nearer more neighbour
    neighbor neighbours neighbors nn match matches matched maps goes kernel gaussian shift zero ones
    digit label labels labelled labeled classified classifies classify classification classifier
    predicted predicts prediction assigned second k_g k_shift"""
NEAREST_IMAGES = Choices(
    _TEST_IMAGES, {"I1": _image(1, "first"), "I2": _image(2, "second")}, words=f"{_IMAGE_WORDS} 1"
)
CLASSIFIED_CORRECTLY = Choices(
    _TEST_IMAGES,
    YES_OR_NO,
    words=f"{_IMAGE_WORDS} 0 1 1nn i1 i2 i_1 i_2 actually true truly really",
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
        rf"[(\[]\s*g\s*[)\]]{_COORDINATE}": r" g_\1",
    },
)
_DESCENT_WORDS = "coordinate coordinates chosen change decrease update uniform uniformly steps"
EXPECTED_STEP = Expression(_DESCENT, label=r"c|E.*", about="η", words=_DESCENT_WORDS)
DESCENT_RATE = Expression(_DESCENT, label=r".*lim.*|E.*", about="g", words=_DESCENT_WORDS)
