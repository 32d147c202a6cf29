"""The English words that are known to be harmless around an answer.

Any other word may change what the answer says, so it sends the answer to staff. No word here
negates, hedges, compares or does arithmetic.
"""

import re

_ISE = re.compile(r"(?<=i)[sz](?:er?|ation)$")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def spellings(word: str) -> set[str]:
    """The word with each regular ending, in British and American spelling."""
    if word.endswith("y") and word[-2:-1] not in "aeo":
        return {word, f"{word}ing", f"{word[:-1]}ies", f"{word[:-1]}ied"}
    stems = {word.removesuffix("e")}
    if word[-1] in "bgmnprt" and word[-2:-1] in "aeiou" and word[-3:-2] not in "aeiou":
        stems.add(word + word[-1])
    forms = {word, f"{word}s", *(stem + end for stem in stems for end in ("es", "ed", "ing"))}
    if len(word) > 6 and (suffix := _ISE.search(word)):
        at = suffix.start()
        forms |= {form[:at] + letter + form[at + 1 :] for form in forms for letter in "sz"}
    return forms


def any_of(words: frozenset[str]) -> str:
    """A pattern for the words, to go inside a group."""
    return "|".join(sorted(words, reverse=True))


def _verbs(words: str) -> frozenset[str]:
    return frozenset(form for word in words.split() for form in spellings(word))


def _nouns(words: str) -> frozenset[str]:
    """With their plurals, but not as verbs: a "weight" is harmless where "weighted" is not."""
    return _set(words) | {form for form in _verbs(words) if not form.endswith(("ed", "ing"))}


# These have a meaning in a formula or between its clauses.
KEYWORDS = _set("if when else otherwise and or not for where with let here")
PREPOSITIONS = _set("""
    of in on to for wrt under at given from by using via across through into after with between
    among within along
""")
ARTICLES = _set("the a an our my its their this that these those")
COPULAS = _set("is are be was were equals equal it's that's becomes become")
# These say that what follows comes from what went before.
CONSEQUENCES = _set("so thus hence therefore then finally consequently")
# One of these comes just before the answer.
VERBS = COPULAS | _set("""
    get gets got getting have has having obtain obtains obtained give gives gave giving yield yields
    yielding leaves leaving need needs require requires take takes cost costs predict predicts
    output outputs return returns produce produces find found choose pick see expect make makes
    achieve achieves reach reaches
""")
LINKS = VERBS | CONSEQUENCES | _set("""
    about approximately approx roughly around exactly precisely just simply ie namely equivalently
    now also still always indeed clearly
""")  # fmt: skip
_AT_ITS_BEST = _verbs("minimise maximise attain achieve reach occur") | _set("""
    greatest largest highest maximal smallest lowest minimal
""")
# So does a verb with its preposition.
PHRASAL_LINKS = {
    "to": _verbs("come evaluate converge lead amount reduce simplify out correspond") | {"led"},
    "as": _verbs("out express compute calculate obtain define estimate derive expand")
    | _set("write written rewritten given"),
    "at": _AT_ITS_BEST | _verbs("arrive look lie exist minimum maximum optimum") | COPULAS,
    "when": _AT_ITS_BEST,
    "in": _verbs("result"),
    "with": _set("left") | _verbs("go"),
}

GRAMMAR = _set("""
    it they we i us we'll we've we'd i'd i'll there there's which what will would can should must do
    does been being as all both such same own out left together everything already above below
    earlier previous previously following follows desired required resulting final overall
    corresponding respective respectively according based due written known shown seen chosen taken
    led think thought know knew how well directly easily immediately numerically analytically
    similarly likewise intuitively obviously fact made proven altogether entire whole full complete
    exact correct actual unique only
""") | _verbs("""
    solve substitute plug put insert simplify rearrange combine collect conclude note observe notice
    use compute calculate evaluate derive differentiate integrate apply express write rewrite define
    obtain find determine estimate show follow set work come arrive lead result end turn amount
    reduce converge correspond satisfy ask want need require seek consider look count run perform
    minimise maximise optimise attain achieve reach occur lie learn train fit update predict
    classify observe expect distribute select sample draw assign describe represent denote provide
    state mention specify associate involve belong make take go prove imply verify expand recall
    exist generalise contain
""")  # fmt: skip
# One of these opens a clause that tells how the answer was reached.
DERIVING = _set("""
    by from using via based according applying following setting solving substituting plugging
    putting inserting differentiating integrating equating taking simplifying rearranging combining
    collecting expanding evaluating computing calculating dividing multiplying adding summing
    counting comparing cancelling canceling factoring
""")
# What any answer may be called.
GENERIC = _nouns("""
    answer result solution value formula expression equation form closed-form number total quantity
    amount vector matrix matrices function point constant scalar line system option choice
""")
# What answers count.
UNITS = _nouns("""
    bit sample example point parameter param weight step iteration epoch error update model fold
    feature node leaf leaves neuron unit operation multiplication flop observation instance layer
    filter channel dimension class cluster hypothesis hypotheses dichotomy query comparison pixel
    token fit run trial evaluation pass connection edge split tree vector datapoint coefficient
    entry element label
""") | _set("time space memory data mistakes")
# A number after one of these points to a place.
REFERENCES = _nouns("""
    equation eq strategy method model part question problem exercise step section lecture theorem
    lemma hint figure table slide chapter case
""")
# The things that questions are about, and what is said to tell them apart.
SETTING = _nouns("""
    model network net classifier learner algorithm method approach procedure strategy rule law
    theorem definition identity property assumption condition constraint task setting scenario
    example dataset set input output target label class feature variable parameter weight
    coefficient component coordinate entry element row column layer unit node neuron tree kernel
    filter image pixel sequence word state action policy event outcome coin die distribution
    hypothesis space plane hyperplane boundary region direction basis cluster centre center centroid
    neighbour neighbor prediction observation estimate estimation estimator optimum optima minimiser
    maximiser update step iteration convergence regression classification perceptron svm
    regularisation optimisation computation calculation derivation simplification substitution
    algebra logic reasoning way notation descent chain decision activation size shape dimension
    dimensionality rate fraction proportion percentage count score threshold intercept radius limit
    rank capacity growth support batch mass case side symmetry linearity independence convexity
    curve labelling labeling noise residual penalty integral projection reconstruction
    transformation mapping statistic patient iterate token sentence document graph path depth height
    volume area span subspace decomposition embedding attention convolution encoder decoder
    autoencoder transformer architecture ensemble forest stump split impurity purity reward agent
    environment transition trajectory signal frequency multiplier lagrangian dual primal regulariser
    criterion measure metric level degree budget runtime confidence assignment responsibility
    mixture population trial experiment series toss draw process structure representation quantile
    tradeoff trade-off
""") | _set("""
    bayes bayesian linear logistic sigmoid softmax neural convolutional hidden optimal best new next
    current updated closed analytic analytical numerical explicit general simple compact vectorised
    vectorized stationary critical possible available random independent empirical conditional
    marginal joint predictive stochastic euclidean trainable learnable free partial learning vc pac
    mutual fixed fully connected binary symmetric convex orthogonal orthonormal diagonal unbiased
    quadratic nearest closest terms discrete continuous likely probable asymptotic tight
""")
# In each group, a sentence that names another kind than its question does is about something else.
RIVALS = [
    [_nouns(kind) for kind in group.split(",")]
    for group in (
        """gradient grad derivative jacobian subgradient slope, hessian, variance, deviation std,
        covariance, correlation, mean average expectation expected, median, mode, bias,
        loss objective cost error risk mse misclassification, accuracy,
        precision, recall sensitivity, specificity, entropy, gain information, divergence kl,
        margin, norm length distance magnitude width, determinant, trace, eigenvalue,
        eigenvector, bound complexity""",
        "prior, posterior, likelihood",
        "mle, map",
        "ridge, lasso, ols",
        "gaussian normal, bernoulli, binomial, poisson, uniform",
        "probability chance density pdf pmf posterior likelihood,prior, joint, marginal, cdf, odds",
        "maximum maxima max maximal largest highest greatest biggest most,"
        "minimum minima min minimal smallest lowest fewest least",
        "training train in-sample, test testing out-of-sample generalisation, validation",
    )
]
_OPPOSITES = [
    [_verbs(side) for side in pair.split(",")]
    for pair in (
        "increase rise grow, decrease fall drop shrink reduce",
        "more most larger largest higher highest greater greatest bigger biggest high large"
        " maximum, less least fewer fewest smaller smallest lower lowest low small minimum",
        "best better, worst worse",
        "local, global", "faster fastest, slower slowest", "convex, concave",
        "positive, negative", "converge, diverge", "overfit, underfit", "same, different",
        "overestimate, underestimate", "invertible, singular", "independent, depend dependent",
    )
]  # fmt: skip


def synonyms(word: str) -> frozenset[str]:
    return next((side for pair in _OPPOSITES for side in pair if word in side), frozenset())


def opposites(word: str) -> frozenset[str]:
    prefixed = {f"{prefix}{word}" for prefix in ("un", "in", "im")}
    bare = {word[2:]} if word.startswith(("un", "in", "im")) and len(word) > 6 else set()
    listed = (a if word in b else b for a, b in _OPPOSITES if word in a or word in b)
    return next(listed, frozenset()) | prefixed | bare


SUBJECTS = GENERIC.union(SETTING, *(kind for group in RIVALS for kind in group))
# "A margin of 2" is 2, but "a function of 2" is not.
AMOUNTS = _set("""
    total value size dimension rate score rank radius estimate output probability chance density
    posterior prior likelihood maximum minimum
""").union(*RIVALS[0])
# These say what a symbol of the question is, and cannot give it another meaning.
NAMING = """design data input feature features vector label labels target targets weight weights
    parameter parameters regularization regularisation strength learning rate step size number of
    training examples samples observations points coordinates"""
NUMBERS = "zero one two three four five six seven eight nine ten".split()
ROUNDING = _set("decimal decimals place places digits significant figures dp sf")
# These say nothing of any subject.
PLAIN = (LINKS | PREPOSITIONS | ARTICLES | GRAMMAR | GENERIC | REFERENCES) - {"with", "part"}
BEFORE = PLAIN | SUBJECTS | UNITS | ROUNDING | {"rounded", "back", "again"}
# These may stand right after the answer.
AFTER = ROUNDING | _set("""
    the final answer result total overall altogether suffice suffices sufficient enough required
    needed approximately approx exactly rounded respectively qed trainable learnable distinct free
    fraction possible times wide long deep training entrywise elementwise claimed
""")

# These hedge an answer or take it back.
DOUBTS = _set("""
    actually wait oops sorry correction edit scratch ignore disregard kidding nevermind wrong
    incorrect mistaken instead maybe perhaps possibly probably unsure guess retract withdraw typo
""")
NEGATIONS = _set("no not never neither nor none nothing cannot without")
# These change what a sentence claims, so a prompt does not make them harmless by having them.
OPERATIVE = (DOUBTS | KEYWORDS | NEGATIONS) | _set("""
    except unless but than less more fewer greater smaller larger higher lower upper over twice
    double doubled half halved third quarter times negative negated minus plus inverse reciprocal
    opposite complement square squares squared cube root log logarithm exponential exp power
    transpose absolute percent hundred thousand million false each every per other another almost
    nearly might may could
""")

# Working after a marked answer may use these too.
WORKING = (
    _set("""
    and or with where when if because since while whose here let let's each every any some one two
    three four five six ten first second last many much several whether why who than had did once
    thanks done saw said like until during towards toward itself consistent equivalent standard
    usual typical common natural familiar straightforward trivial biased dependent right away quick
    hope intuitive obvious clear easy sensible reasonable plausible useful important relevant
    necessary concave definite semidefinite invertible singular separable differentiable smooth
    monotonic monotone finite bounded valid identical sparse collinear non-collinear parallel
    perpendicular proportional polynomial real nonzero non-negative nonnegative zero positive iid
    dimensional inner outer global local single individual original initial relative direct implicit
    small large high low big rare deterministic invariant unchanged unaffected equally everywhere
    exponentially linearly strictly typically usually generally essentially basically effectively
    mathematically geometrically algebraically symbolically explicitly automatically naturally
    entirely perfectly separately independently uniformly top bottom inside outside
""")
    | _nouns("""
    check sanity proof justification explanation reason details sense intuition sparsity textbook
    book slides homework course code numpy calculator hand difference uncertainty idea key trick
    effect behaviour behavior analogy interpretation
""")
    | _verbs("""
    cancel vanish match agree depend hold mean contribute appear remain stay keep check confirm
    assume suppose start begin shatter separate cover label share tend approach grow increase
    decrease shrink admit penalise treat recognise factorise factor gather isolate say condition
    tell explain help allow ensure guarantee encourage pull push move act behave happen arise
    preserve recover resemble reflect capture measure include consist form cause call name test
    discuss interpret illustrate indicate point enforce prevent control survive exploit rely list
    enumerate
""")
)
# Working does these to its own formulas. Said of the answer, they change it.
ARITHMETIC = OPERATIVE - DOUBTS - {"false"} | _verbs("""
    add subtract multiply divide sum scale normalise weight shift drop remove transpose invert
""")
TERMS = (
    SUBJECTS
    | UNITS
    | _nouns("""
    numerator denominator sign factor term exponent sum product index corner vertex vertices
    triangle circle rectangle interval axis inequality indicator dropout overfitting underfitting
    normaliser smoothing bagging boosting momentum padding pooling stride softmax relu logit
    evidence approximation moment
""")
)
