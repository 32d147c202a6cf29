"""The functions that every question knows, under the names that people give them."""

# Operations of the tree, with how many arguments each takes.
PRIMITIVES = dict.fromkeys(
    """log exp sqrt abs ceil floor sign factorial gamma erf sin cos asin acos atan order transpose
    inverse pinv trace det diag mean identity ones""".split(),
    1,
) | {"pow": 2, "binom": 2, "dot": 2, "hadamard": 2, "kron": 2, "max": 2, "min": 2}

# The others, as formulas in their arguments x, y and z.
DEFINED = {
    "tan": "sin(x)/cos(x)", "cot": "cos(x)/sin(x)", "sec": "1/cos(x)", "csc": "1/sin(x)",
    "sinh": "(exp(x) - exp(-x))/2", "cosh": "(exp(x) + exp(-x))/2",
    "tanh": "1 - 2/(exp(2x) + 1)", "coth": "1 + 2/(exp(2x) - 1)", "sech": "2/(exp(x) + exp(-x))",
    "atanh": "ln((1 + x)/(1 - x))/2",
    "sigmoid": "1/(1 + exp(-x))", "logit": "ln(x/(1 - x))", "softplus": "ln(1 + exp(x))",
    "sigmoid'": "sigmoid(x) ⊙ sigmoid(-x)", "tanh'": "1 - tanh(x) ⊙ tanh(x)",
    "relu": "max(0, x)", "relu'": "[x > 0]", "heaviside": "[x > 0]",
    "clip": "min(max(x, y), z)",
    "softmax": "exp(x)/sum(exp(x))", "logsumexp": "ln(sum(exp(x)))",
    "Φ": "(1 + erf(x/sqrt(2)))/2", "square": "x^2", "log1p": "ln(1 + x)", "expm1": "exp(x) - 1",
    "adj": "det(x) inverse(x)", "B": "gamma(x) gamma(y)/gamma(x + y)",
    "outer": "x transpose(y)", "solve": "inverse(x) @ y", "where": "x ⊙ y + (1 - x) ⊙ z",
}  # fmt: skip

# Distributions that an answer may name. They are compared by their parameters.
DISTRIBUTIONS = tuple(
    """N Bernoulli Binomial Poisson Beta Dirichlet Uniform Gamma Exponential Geometric Laplace
    Categorical Multinomial""".split()
)
# The density of each at x, with the parameters y and z.
DEFINED |= {
    "Bernoulli": "y^x (1 - y)^(1 - x)", "Binomial": "binom(y, x) z^x (1 - z)^(y - x)",
    "Poisson": "y^x exp(-y)/x!", "Beta": "x^(y - 1) (1 - x)^(z - 1)/B(y, z)",
    "Uniform": "[y ≤ x ≤ z]/(z - y)", "Laplace": "exp(-abs(x - y)/z)/(2 z)",
    "Exponential": "y exp(-y x)", "Gamma": "z^y x^(y - 1) exp(-z x)/gamma(y)",
}  # fmt: skip
LOGARITHM_BASES = {"lg": 2, "log2": 2, "log10": 10}
# These may go without brackets, as in `log n` and `sin 2x`.
UNBRACKETED = frozenset(
    """log exp sqrt sin cos tan cot sec csc sinh cosh tanh coth sech asin acos atan det trace
    sign""".split()
)
INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "sigmoid": "logit"}

_OTHER_NAMES = {
    "log": "ln lg log2 log10 Log Ln", "exp": "Exp", "sqrt": "√ Sqrt", "abs": "Abs fabs",
    "sign": "sgn", "gamma": "Γ", "asin": "arcsin", "acos": "arccos", "atan": "arctan",
    "atanh": "arctanh artanh", "order": "O Θ", "inverse": "inv", "trace": "tr Tr Trace",
    "det": "Det", "diag": "Diag", "identity": "eye", "pow": "power", "binom": "comb binomial C",
    "dot": "inner matmul", "hadamard": "multiply", "max": "maximum", "min": "minimum",
    "sigmoid": "expit logistic Sigmoid sigm", "relu": "ReLU Relu RELU ReLu", "softmax": "Softmax",
    "N": "Normal normal Gaussian", "Bernoulli": "Bern Ber", "Binomial": "Bin Bi",
    "Dirichlet": "Dir", "Uniform": "Unif U uniform", "Poisson": "Pois Poi", "Categorical": "Cat",
    "Geometric": "Geom", "Exponential": "Expo", "mean": "bar avg",
    "norm": "norm", "len": "len", "normpdf": "normpdf dnorm",
    "itself": "array asarray matrix Matrix tensor Size float float32 float64 int32 int64",
    "indicator": "indicator Indicator ind Ind",
}  # fmt: skip
FUNCTIONS = {name: name for name in [*PRIMITIVES, *DEFINED, *DISTRIBUTIONS]} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others.split()
}
del FUNCTIONS["order"], FUNCTIONS["max"], FUNCTIONS["min"]
# What an author gives for a function that is left unknown, and the level about which it swings.
UNKNOWN = {"any": "1/2", "any positive": "2"}


def made_up(functions: dict[str, str]) -> dict[str, str]:
    """With a formula for each function that may be "any", and for its derivative.

    Each is smooth and dies away, so that it has integrals, and none has a symmetry. It takes both
    signs, unless it is "any positive" one.
    """
    made = dict(functions)
    for count, name in enumerate(name for name in functions if functions[name] in UNKNOWN):
        level = UNKNOWN[functions[name]]
        head, _, inside = name.rstrip(")").partition("(")
        first, *others = inside.split(",")
        bell, wave = f"exp({first}/{count + 3} - {first}^2/2)", f"2 {first} + {count + 1}"
        wave += "".join(f" + sin({other} + {at})/{at}" for at, other in enumerate(others, 1))
        made[name] = f"{bell} ⊙ ({level} + sin({wave}))"
        if not others:
            slope = f"(1/{count + 3} - {first}) ⊙ ({level} + sin({wave})) + 2 cos({wave})"
            made.setdefault(f"{head}'({first})", f"{bell} ⊙ ({slope})")
    return made
