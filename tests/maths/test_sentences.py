"""Words around an answer: those that are harmless, and those that change it. All model-written."""

import pytest

from autograder.maths import (
    ChoiceAndValue,
    Choices,
    Equation,
    Expression,
    Number,
    Selection,
    Symbols,
    Unreadable,
    YesOrNo,
    equal,
    in_equal_shares,
    same_selection,
)

DEVIATION = Number(
    prompt="X has mean 3 and takes the values 1 and 5 equally often. Half of the 8 draws are kept. "
    "What is the standard deviation of X?"
)
COUNT = Number(prompt="A network has 2 hidden layers. How many hidden neurons suffice for k = 4?")
INNER = Number(prompt="Let u = (1, 2) and v = (2, -1). Compute sum_i u_i v_i. Show your work.")
SLOPE = Expression(
    Symbols(real="a x"), prompt="The loss is f(x) = (x - a)^2. Give the gradient of the loss in x."
)
EVIDENCE = Expression(Symbols(positive="a x"), prompt="Give the negative log likelihood of x.")
HEADS = Number(prompt="A coin is tossed twice. What is the probability of at least one head?")
INVERSE = Expression(Symbols(positive="a"), prompt="Let f(x) = a x. Give the inverse of its slope.")
RIDGE = Expression(Symbols(shapes={"X": "n d", "w": "d", "y": "n"}), prompt="Give the gradient.")
STEP = Equation(Symbols(positive="eta L"), "eta", prompt="When does gradient descent converge?")
PARTS = Expression(Symbols(), parts="a b", prompt="Find the slope a and the intercept b.")
CONVEX = YesOrNo("convex", prompt="Let g be concave. Is the function h = g^2 convex?")
LARGER = YesOrNo(prompt="Is the training error larger than the test error?")
GROWS = YesOrNo(prompt="True or false: the variance of a tree increases with its depth.")
SPARSE = Selection("lasso ridge", prompt="Which gives sparser weights, lasso or ridge?")
BIASED = Selection("A B C", prompt="Models A, B and C are trained. Which has the highest bias?")
UNTRUE = Selection("A B C", prompt="Which of the functions is not convex?")
LISTED = Selection("a b c", prompt="What is the margin?\n(a) 0.5\n(b) 1.5\n(c) it cannot be told")
TRADE = Choices(
    "bias variance",
    "increase decrease",
    prompt="How do bias and variance change as the depth of the tree grows?",
)
SEPARABLE = ChoiceAndValue(
    YesOrNo("separable", prompt="Is the data separable?"), Number(prompt="Give the margin.")
)


def lines(text):
    return [line.strip().replace("¶", "\n") for line in text.strip().splitlines()]


def reading(form, text):
    try:
        return form.read(text).text
    except Unreadable:
        return None


PLAIN = [
    (DEVIATION, "2", """
        So the standard deviation of X is 2.
        Plugging these values into the formula, we get 2
        Putting everything together, we arrive at $\\sigma = 2$.
        This works out to 2
        By linearity and the König formula, we obtain 2
        Taking the square root of 4 gives 2
        By the definition above, X has a standard deviation of 2.
        From equation (3), the result is: 2
        2 is the standard deviation
        The std is 2, as expected.
        We end up with 2, which is the final answer.
        Therefore, we can conclude that the required value is exactly 2.
        The answer is the following value: 2
        The standard deviation (std) is 2
    """),
    (COUNT, "6", """
        The network needs 6 hidden neurons.
        We need a total of 6 neurons for k = 4
        For k = 4, the smallest number of neurons that the neural network needs is 6.
        k = 4, n = 6
        Because it is more than 5, and less than 7, it has to be 6.
        With k = 4 it takes 6 neurons in total
        6 hidden neurons are sufficient.
        There are 6 neurons in the network
        $\\#\\text{neurons} = 6$
        The number of neurons in the 2 hidden layers is 6
    """),
    (INNER, "0", """
        $\\sum_{i=1}^n u_i v_i = 0$
        Thus $\\sum_i u_i v_i = 0$.
    """),
    (SLOPE, "2·(x - a)", """
        Using the chain rule, the derivative of f with respect to x is 2(x - a).
        Differentiating f(x) = (x - a)^2 gives 2(x - a)
        The gradient of the loss function can be written as 2(x - a)
        Hence the gradient is given by the expression 2(x - a)
        Taking the derivative, we find that f'(x) = 2(x - a)
    """),
    (EVIDENCE, "a·x", """
        The negative log likelihood is a x
        So the negative log-likelihood of x is a x.
    """),
    (HEADS, "0.75", r"""
        The probability of getting at least one head is thus 0.75.
        Probability of at least one head = 0.75
        Since P(TT) = 1/4, the probability is 0.75
        P(TT) = 1/4, so p = 0.75
        This occurs with probability 0.75
        The probability comes out as 0.75
        This gives us 0.75 (by independence)
        0.75 (2 d.p.)
        By Eq.~\eqref{coin}, $p \overset{\text{def}}{=} 0.75$ \hfill $\Box$
        <span style="color:blue">$0.75$</span>
        $\rightarrow 0.75$
        \begin{align*} p &= 0.75 & \text{by symmetry} \\ &= 0.75 \end{align*}
    """),
    (HEADS, "0.75", "F1 score = 0.75\n$F_1$-score: 0.75"),
    (Number(prompt="Give the joint density."), "0.5", "The joint density is 0.5 by symmetry"),
    (HEADS, "75%", "There is a 75% chance."),
    (Number(prompt="What share of the variance do they explain?"), "80%", """
        They explain 80% of the variance.
    """),
    (INVERSE, "1/a", "The inverse of its slope is 1/a"),
    (RIDGE, "X^T·(X·w - y)", r"""
        So $\nabla_w L$ is $X^T(Xw - y)$
        X^T r (where r = Xw - y)
        X^T r, where r is Xw - y
        X^T r, in which the residual r = Xw - y
        Letting r = Xw - y, we get X^T r
        $X^T(Xw - y)$, where $X \in \mathbb{R}^{n \times d}$
        \begin{alignat*}{2} g = {} & X^T(Xw - y) \end{alignat*}
    """),
    (STEP, "η < 2/L", """
        It converges if and only if η < 2/L
        Gradient descent converges as long as η < 2/L.
        It converges if η < 2/L
        η must satisfy η < 2/L
    """),
    (PARTS, "(3, 4)", """
        The value of b is 4 and the value of a is 3.
        The intercept is b = 4, and the slope is a = 3
        So a is 3 and b is 4
    """),
    (CONVEX, "no", """
        Not convex.
        No it is not
        No, it is concave for small inputs
        No, they're not.
        No: h''(0) = -2
        So f is not convex
        We conclude that the function h is not convex
        h is non-convex
        So the answer is no.
        No, its Hessian is indefinite.
        No, it doesn't hold in general
        The statement is false.
    """),
    (LARGER, "no", """
        The training error is not larger than the test error.
        The test error is larger than the training error
        No, the training error is smaller
    """),
    (YesOrNo("independent", prompt="Can A and B be independent given C?"), "no", """
        N
        A and B cannot be conditionally independent given C
    """),
    (GROWS, "yes", """
        True, the variance of a tree increases with its depth
        True, the variance depends on the depth
    """),
    (SPARSE, "lasso", """
        Lasso gives sparser weights.
        I would choose the lasso penalty
        Lasso gives sparser weights than ridge.
        Lasso, not ridge
    """),
    (BIASED, "B", """
        Model B has the largest bias.
        The model with the highest bias is B
    """),
    (LISTED, "b", """
        (b) 1.5
        1.5
        The margin is 1.5.
        The margin is 1.5, so the correct answer is [b].
    """),
    (Selection("A B", prompt="Is it A) more than 9 or B) less than 9. Which is it?"), "B", """
        B) Less than 9.
    """),
    (
        Selection("lasso ridge", prompt="Is one error lower, or is there not enough to tell?"),
        "ridge",
        "Ridge will have the lower error\nSo ** the answer is ridge**.",
    ),
    (SPARSE, "lasso, ridge", "Both."),
    (DEVIATION, "2", "It is greatest when s = 2"),
    (TRADE, "bias: decrease, variance: increase", """
        As the depth increases, the bias decreases whereas the variance increases.
        Bias will decrease, variance will increase
    """),
    (SEPARABLE, "yes, 2", """
        Yes, 2
        Yes, with a margin of 2.
        It is separable, and the margin is 2
        Yes (margin = 2)
        The margin is 2, so yes.
    """),
]  # fmt: skip

# Each hedges, denies, scales, gives two candidates, or states something other than the answer.
CHANGED = [
    (DEVIATION, """
        half of 2
        Half of the standard deviation is 2
        twice 2
        double 2
        the square root of 2
        the log of 2
        the reciprocal of 2
        negative 2
        the negative of 2
        the opposite of 2
        2 halved
        2 doubled
        2 cubed
        2 negated
        a third of 2
        2 tenths of the mean
        2 dozen
        2 hundred
        2 and a half
        2 and a bit
        2 and change
        2 of the mean
        2 of X
        2 to the X
        2 to the power 3
        2 out of 3
        2 in 3
        2 by 2
        2 per draw
        2 for each draw
        2 more than the mean
        2 above the mean
        2 from the mean
        2 standard deviations
        2 in absolute value
        2 in magnitude
        2 on the log scale
        2, up to a constant
        2, up to sign
        2, give or take
        2 or so
        2 or 3
        either 2 or 4
        2, 4
        2 and 4
        between 1 and 2
        from 1 to 2
        It is 1 to 2
        It is above 2
        It is below σ = 2
        It lies within σ = 2
        It is under 2
        It is over 2
        It is close to 2
        It is, at the least, 2
        It is at best 2
        It is as much as 2
        It is no more than 2
        It is bounded by 2
        It is bounded by σ = 2
        It increases by 2
        It is reduced by 2
        It is off by 2
        It is a multiple of 2
        It is a factor of 2
        It is a function of 2
        It is a fraction of 2
        It is the mean of 2
        It is the variance of Y = 2
        It is not 2
        It isn't 2
        It can't be 2
        It is anything but 2
        It is hardly 2
        It is unlikely to be 2
        I doubt it is 2
        I do not think that it is 2
        It might be 2
        It could be 2
        My friend says it is 2
        The naive answer is 2
        The tempting answer is 2
        A first estimate is 2
        Initially we get 2
        By mistake, I got 2
        Dividing the answer by 3 gives 2
        Using the wrong formula we get 2
        Taking the mean gives half of 2
        So far we have 2
        Before taking the root we get 2
        If the answer is 2
        Suppose it is 2
        Assume that σ = 2
        We need to show that σ = 2
        We need to determine when σ = 2
        The variance is 2
        The mean is 2
        2 is the variance
        2, which is the variance
        2 for the variance
        We get a variance of 2
        We get the variance 2
        The variance of X gives 2
        X has variance 2
        The squared deviation is 2
        The upper bound is 2
        The bound on the standard deviation is 2
        The numerator is 2
        The value of 2σ is 2
        The deviation of 3X is 2
        The gap to the answer is 2
        The error in the answer is 2
        2?
        2 (I think not)
        2, I hope
        2 for now
        We need 2 to find the answer
        2, but it may be 4
        2 if X is normal
        2 when the mean is 0
        2, ignoring the root
        2, before the square root
        2, to be normalised
        2, then take the root
        2, after which we take the mean
        2 is too small
        2 is what we get from the wrong formula
        2 is the result to be divided
    """),
    (COUNT, """
        6 per layer
        k = 3, n = 6
        6 (doubled, halved and rounded)
        6 in each layer
        6 in the first layer
        6 layers
        6 for k = 3
        For k = 3 we need 6 neurons
        Each layer needs 6 neurons
        One layer has 6 neurons
        We need 6 more neurons
        6 neurons are not enough
        6 neurons are too few
        2 is the answer for k = 4, 6
    """),
    (SLOPE, """
        minus the gradient is 2(x - a)
        The negative gradient is 2(x - a)
        The Hessian is 2(x - a)
        the derivative of 2(x - a)
        It is the derivative of g = 2(x - a)
        It is the norm of 2(x - a)
        the sign of 2(x - a)
        the absolute value of 2(x - a)
        2(x - a) with the sign flipped
        2(x - a) and a constant
        2(x - a) with a constant
        2(x - a), summed over x
        2(x - a), on average over the data, halved
        2(x - a) in reverse
        2(x - a) at x = 0
        twice the gap between x and a
        The gradient depends on 2(x - a)
        The gradient contains 2(x - a)
        The gradient has the term 2(x - a)
        One term of the gradient is 2(x - a)
        A part of the gradient is 2(x - a)
        The gradient scales as 2(x - a)
    """),
    (EVIDENCE, """
        The log of the answer is a x
        The negative answer is a x
    """),
    (HEADS, """
        The probability of at most one head is 0.75
        The probability of no head is 0.75
        The probability of at least two heads is 0.75
        Twice the probability is 0.75
        One minus the probability is 0.75
        The complement is 0.75
        The odds are 0.75
        The prior is 0.75
        0.75 twice
        p = 1/4, so p = 0.75
        p = 0.75, so the answer is half that
        Since p = 0.75, the answer is its square
        Using symmetry, the answer is half of 0.75
        By the same logic it is not 0.75
        From 0.5, 0.75
        From 0.5 to 0.6, 0.75
        By adding 0.1 to 0.75, we get it
        Multiplying by 2, 0.75
        Taking the complement, 0.75 (to be doubled)
        0.75 (by half)
        0.75 (for one toss)
        0.75 (with a minus)
        0.75 (in base 8)
        0.75 (as the complement)
        0.75 (see the correction)
    """),
    (INVERSE, """
        The inverse of the answer is 1/a
        It is the inverse of 1/a
        The slope is 1/a inverted
    """),
    (RIDGE, r"""
        X^T r, where r is not Xw - y
        X^T r, where r is half of Xw - y
        X^T r, where r is the norm of Xw - y
        X^T r, where the norm of r = Xw - y
        X^T r, where the squared residual r = Xw - y, negated
        X^T(Xw - y), where X ∈ R^{d×n}
        X^T(Xw - y), where X is the transpose
        X^T(Xw - y) (with y = 0)
    """),
    (STEP, """
        It diverges when η < 2/L
        It does not converge if η < 2/L
        It converges unless η < 2/L
        It converges outside η < 2/L
        It converges above η = 2/L
        It converges up to η = 2/L
        It converges from η = 2/L
        It converges within η = 2/L
    """),
    (PARTS, """
        The intercept is 3 and the slope is 4
    """),
    (CONVEX, """
        No, it is convex.
        No, it holds.
        No, that is correct.
        No, there is no counterexample
        No, it never fails
        No, because it is convex
        No, I take that back
        No doubt it is
        Yes, it fails
        Yes, it is concave
        Yes, there is a counterexample
        Yes, the claim breaks down
        Yes, in my dreams
        Yes, if g is negative
        Yes and no
        Yes, on a small interval
        g is convex
        It is not non-convex
        It is not concave
        It may be convex
        h is convex when g is linear
        Is it convex?
    """),
    (LARGER, """
        It is the test error
        Yes, the training error is smaller
        Yes, the test error is larger
        No, the test error is smaller
        No, the training error is larger
    """),
    (YesOrNo("convex", prompt="Is the sum of two convex functions not convex?"), """
        It is not convex
    """),
    (YesOrNo("convex", prompt="Is the product of two positive functions convex?"), """
        The two positive functions are convex
    """),
    (SLOPE, """
        f''(x) = 2(x - a)
    """),
    (Expression(Symbols(real="a x"), prompt="Give the gradient of a x with respect to x."), """
        The gradient with respect to a is a
        ∂f/∂a = a
    """),
    (Number(prompt="What is the information gain of the split?"), """
        The conditional entropy is 0.3
        The entropy is 0.3
    """),
    (YesOrNo(prompt="Can a step of EM decrease the likelihood?"), """
        No, because the likelihood often goes down
    """),
    (YesOrNo(prompt="Does convexity imply continuity?"), """
        Continuity implies convexity
    """),
    (YesOrNo("convex", prompt="Is the loss convex?"), """
        It is not only convex
        It remains to show that it is convex
        Yes, because its Hessian has a negative eigenvalue
        No, its Hessian is positive definite
    """),
    (GROWS, """
        False, the variance increases with depth
        False, the variance grows with depth
        True, the variance decreases with depth
        The depth increases with the variance
    """),
    (SPARSE, """
        not lasso
        anything but lasso
        lasso or ridge
        Lasso gives denser weights
        Lasso gives less sparse weights
        Lasso is worse
        Lasso overfits
        Lasso does not give sparser weights
        Lasso, maybe
        Lasso gives weights and ridge gives sparser weights
        Lasso has error
    """),
    (BIASED, """
        B has the lowest bias
        B has the highest variance
        B has low bias
        B is the best
        A has bias but B has the highest
        A model
        B, unless C
    """),
    (UNTRUE, """
        A is convex
        A and B are true
    """),
    (LISTED, """
        (a) 1.5
        -1.5
        1.55
        The margin is twice 1.5
    """),
    (TRADE, """
        As the depth decreases, the bias increases and the variance decreases.
        As the data grows, the bias decreases and the variance increases.
    """),
    (SEPARABLE, """
        Yes
        2
        Yes, with a margin of half of 2
        Yes, 2 or 3
        Yes, it is not separable, 2
    """),
]  # fmt: skip

RETRACTIONS = lines("""
    Belay that.
    Sike!
    lol no
    Please treat the foregoing as void.
    On closer inspection that was garbage.
    That deviation is bogus.
    The 2 is nonsense.
    Toss that number.
    I no longer believe it.
    I take it all back.
    I have changed my mind.
    I made this up.
    Do not grade this.
    Don't count that.
    This is not it.
    That's the variance, so it still needs a root.
    The sign is the other way round.
    The factor of 2 is spurious.
    Multiply this by 3.
    Halve it.
    The result has to be halved.
    Then divide by 8.
    But the draws are halved, so who knows.
    Or is it?
    Nein, das stimmt nicht.
    算了，不对。
    (withdrawn)
    ~~never~~ ❌
    EDIT 4
    4 is better.
    Make it 4.
    Use 4.
    It comes to 4.
    The answer is 4. See the table of values.
    Let us go with 4.
    Add 1 for the bias.
    And one more for the mean.
    That is only a lower bound.
    The standard deviation is one less.
    Could also be 4.
    The deviation is 4. Any two draws show it.
    This number is a placeholder for the deviation.
    We now discard this deviation.
""")
WORKING = lines("""
    This follows from the definition of the variance.
    The variance is 4, and its square root is 2.
    Each value lies 2 away from the mean.
    Check: E[X^2] - E[X]^2 = 13 - 9 = 4.
    I used the formula from lecture 3.
    This does not depend on the number of draws.
    The distribution is symmetric, so the two deviations coincide.
    Marginalising over the draws leaves the variance unchanged.
    Proof: expand the square and use linearity of expectation.
    Note that the mean is 3.
    This is smaller than the mean.
    One for each direction.
    The minus sign makes no difference.
    This variance is why long runs are unreliable.
""")


@pytest.mark.parametrize(("form", "value", "texts"), PLAIN)
def test_a_plain_sentence_is_read(form, value, texts):
    texts = [mark + text for text in lines(texts) for mark in ("", "Answer: ")]
    assert [text for text in texts if reading(form, text) != value] == []


@pytest.mark.parametrize(("form", "texts"), CHANGED)
def test_words_that_change_the_answer_go_to_staff(form, texts):
    texts = [mark + text for text in lines(texts) for mark in ("", "Answer: ")]
    assert [text for text in texts if reading(form, text)] == []


@pytest.mark.parametrize("mark", ["Answer: 2\n\n", "Answer: 2\n", "Answer: 2. ", "$\\boxed{2}$. "])
def test_what_follows_the_mark_may_be_working_but_no_retraction(mark):
    assert [text for text in RETRACTIONS if reading(DEVIATION, mark + text)] == []
    assert [text for text in WORKING if reading(DEVIATION, mark + text) != "2"] == []


@pytest.mark.parametrize(
    "words",
    [
        "half of",
        "the log of",
        "It is not",
        "It exceeds",
        "off by",
        "close to",
        "the square root of",
        "It is not true that s =",
        "Half of the deviation is",
        "So the variance is",
        "s >",
        "2s =",
    ],
)
def test_a_box_that_words_act_on_goes_to_staff(words):
    assert reading(DEVIATION, rf"{words} $\boxed{{2}}$") is None


def test_a_mention_that_is_the_key_may_have_been_meant():
    form = Expression(Symbols(real="v w"), prompt="Which w minimises the loss (w - v)^2?")
    assert equal(form.read("The loss at v is 0").value, "v").credit is None


@pytest.mark.parametrize("link", [", so", " ⇒"])
def test_so_may_a_premise(link):
    assert equal(DEVIATION.read(f"s = 2{link} v = 4").value, "2").credit is None


def test_what_the_question_gives_is_not_its_answer():
    form = Number(prompt="A disease has a prevalence of 1%. How likely is a positive test?")
    assert reading(form, "The prevalence is 0.2") is None


@pytest.mark.parametrize(
    ("form", "text", "value"),
    [
        (DEVIATION, "Both values lie equally far out, so the standard deviation is 2.", "2"),
        (CONVEX, "The chord dips under the graph. Hence h is not convex.", "no"),
        (SPARSE, "Its ball has corners, and we conclude that lasso gives sparser weights", "lasso"),
        (GROWS, "True -- Deeper trees fit more of the noise.", "yes"),
        (SLOPE, "The gradient becomes\n\n2(x - a) for some input x", "2·(x - a)"),
        (Choices("a b", "i ii"), "(a) -> (ii)\n\n(b) -> (i)", "a: ii, b: i"),
        (GROWS, "True -- Just kidding.", None),
        (DEVIATION, "The standard deviation is 2, so the deviation of X is 4.", None),
        (DEVIATION, "We find 2 for it, so the spread is 4.", None),
        (CONVEX, "Suppose that g is positive. Then h is not convex.", None),
        (CONVEX, "Yes. The chord dips, so h is not convex.", None),
    ],
)
def test_a_marked_answer_may_argue_its_way_to_what_is_asked(form, text, value):
    assert reading(form, f"Answer: {text}") == value


@pytest.mark.parametrize(
    "text", ["log p, where p is the learning rate", "The loss is log(p), which is the answer"]
)
def test_mathematics_that_the_prompt_also_has_is_no_quotation(text):
    form = Expression(Symbols(small="p"), prompt="Simplify the loss 2 log p - log p.")
    assert equal(form.read(text).value, "log(p)").credit == 1


def test_a_short_word_may_be_a_product():
    form = Expression(Symbols(real="a n U S V"))
    assert reading(form, "This gives US V") == "U·S·V"
    assert reading(form, "The answer is an + V") is None


def test_a_mark_that_is_disowned_beforehand_goes_to_staff():
    assert reading(DEVIATION, "A wrong attempt:\nAnswer: 2") is None


def test_a_choice_and_a_value_share_the_credit():
    choice, value = SEPARABLE.read("Yes, 3").value
    assert in_equal_shares(same_selection(choice, "yes"), equal(value, "2")).credit == 0.5


@pytest.mark.parametrize(
    ("form", "text", "suggested"),
    [
        (SLOPE, "twice the gap between x and a", None),
        (SLOPE, "Expand the square. The derivative is half of 4(x - a).", None),
        (SLOPE, "Expand the square. That leaves 2(x - a) behind.", "2·(x - a)"),
        (DEVIATION, "I get roughly two dozen", None),
        (DEVIATION, "It is 2 or 3", None),
        (DEVIATION, "Answer: 2\n\nActually 4.", None),
        (DEVIATION, "The variance is 4. Its root, luckily, is 2.", "2"),
        (SLOPE, "Expand the square. g = 2(x - a)\n\nIt vanishes when x = a.", "2·(x - a)"),
        (Expression(Symbols(), role="set"), "Factorise it. The values are 3 and 1.", "{3, 1}"),
        (CONVEX, "Yes. Then h is not convex, as a sketch shows", None),
        (SPARSE, "Lasso zeroes out coefficients", "lasso"),
        (SPARSE, "Lasso doesn't", None),
    ],
)
def test_nothing_is_suggested_where_the_guess_is_likely_wrong(form, text, suggested):
    with pytest.raises(Unreadable) as refusal:
        form.read(text)
    guess = refusal.value.guess()
    assert (guess and guess.text) == suggested
