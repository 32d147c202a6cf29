"""Students get this file, so it holds the symbols of each question and no key."""

from autograder import grades
from autograder.maths import Equation, Expression, Number, Objective, Selection, Symbols

SIGMOID = {"σ(z)": "1/(1 + e^-z)"}
DATA = {"X": "n d", "w": "d", "y": "n"}

SCALARS = Expression(Symbols(real="z a b", positive="lambda", functions=SIGMOID))
LOGISTIC = Expression(
    Symbols(shapes=DATA, values={"y": "0 1"}, functions=SIGMOID, abbreviations={"p": "σ(X w)"})
)
HINGE = Expression(Symbols(shapes={"w x": "d"}, values={"t": "-1 1"}))
RIDGE = Expression(Symbols(shapes=DATA, positive="lambda"))
BOUNDARY = Equation(Symbols(real="x1 x2"), unknowns="x1 x2")
STEP_SIZES = Equation(Symbols(positive="eta lambda"), unknowns="eta")
RISK = Expression(Symbols(real="theta E[theta_hat]", positive="Var(theta_hat)"))
EVENTS = Expression(Symbols(small="P(A) P(B|A) P(B|¬A)"))
TOSSES = Expression(Symbols(whole="n"))


def formula(question, form):
    @grades(question)
    def test(answer, keys):
        return keys.formula(question, answer.read(form))

    return test


test_sigmoid = formula("logistic.sigmoid", SCALARS)
test_tanh = formula("logistic.tanh", SCALARS)
test_likelihood = formula("logistic.likelihood", LOGISTIC)
test_gradient = formula("logistic.gradient", LOGISTIC)
test_hessian = formula("logistic.hessian", LOGISTIC)
test_hinge = formula("logistic.hinge", HINGE)
test_boundary = formula("logistic.boundary", BOUNDARY)
test_solution = formula("ridge.solution", RIDGE)
test_freedom = formula("ridge.freedom", RIDGE)
test_evidence = formula("ridge.evidence", RIDGE)
test_lasso = formula("ridge.lasso", SCALARS)
test_small_hessian = formula("ridge.hessian", SCALARS)
test_eigenvalues = formula("ridge.eigenvalues", Expression(Symbols(), role="set"))
test_step = formula("ridge.step", STEP_SIZES)
test_map = formula("ridge.map", Objective(RIDGE.symbols, unknowns="w"))
test_risk = formula("ridge.risk", RISK)
test_features = formula("ridge.features", Number(unit="monomials features"))
test_rule = formula("bayes.rule", EVENTS)
test_streak = formula("bayes.streak", TOSSES)


@grades("logistic.facts")
def test_facts(answer, keys):
    return keys.facts(answer.read(Selection("A B C D")))


@grades("bayes.test")
def test_disease(answer, keys):
    return keys.disease(answer.read(Number()))
