"""What becomes of one written answer: its outcome, what the student sees, and the suggestion."""

import pytest

from autograder.grading.written import grade_answer, judge
from autograder.intake.answers import split_answers
from autograder.reading import NO_REASON
from reference import keys
from tests.maths.marking import DATA, GRADERS, agrees, credit_of, labelled, mark, typed

DENSITY = "N(w0 + w1 x1 + w2 x2, σ^2)"
LOG_OF_DENSITY = r"\sum_i \log \frac{1}{\sqrt{2\pi}\sigma} \exp(-\frac{r_i^2}{2\sigma^2})"
BOUND = "(d log d + log(1/δ))/ε"


def outcome(question, text, keys=keys):
    return judge(GRADERS[question], typed(question, text), keys)


@pytest.mark.parametrize(
    ("question", "text", "credit"),
    [
        ("regression.density", r"{\cal N}(w_0 + w^T.x, \sigma^2)", "full"),
        ("regression.density", f"{DENSITY}. Here the second argument is the deviation.", "staff"),
        ("regression.density", f"Answer: {DENSITY}\nHere the second is the deviation.", "staff"),
        ("regression.loglik", LOG_OF_DENSITY, "full"),
        ("regression.loglik", "-0,5/sigma^2 * sum_i r_i^2", "full"),
        ("regression.loglik", "-Σ_i (y_i - w_0 - x_i w)^2", "full"),
        ("regression.grad_w0", "Let r_i = w0 + w1 x1_i + w2 x2_i - y_i.\n\nAnswer: Σ r_i", "full"),
        ("pac.decision_list", f"{BOUND} for one rule. The list needs k times as many.", "staff"),
        ("pac.decision_list", f"It could be 2^d/ε, but we can count.\nAnswer: {BOUND}", "full"),
        ("rcd.descent", "min(g_j^2, 1000)", "zero"),
        ("rcd.expectation", "### Final answer\nη/d, where η is the step size", "full"),
        ("regression.grad_w0", "dL/dw0 = -Σ r_i (equivalently, Σ (-r_i))", "full"),
        ("vc.line", "2.0 (4/2)", "full"),
        ("vc.line", "4 (0.5)", "staff"),
        ("vc.line", "2.0 or 2.04", "staff"),
        ("vc.line", "d = 1,2", "staff"),
        ("vc.line", "Answer:\n\n2", "full"),
        ("vc.line", "I get 2.\n\nAnswer:", "full"),
        ("vc.line", "Answer: 2\n\nFinal answer: 3", "staff"),
        ("vc.line.points", "0,5; 1,5", "staff"),
    ],
)  # fmt: skip
def test_the_bundled_questions(question, text, credit):
    assert credit_of(mark(question, text)) == credit


def test_working_with_no_mark_goes_to_staff_with_a_suggestion_that_the_student_does_not_see():
    text = "Each coordinate is picked with chance 1/d. That gives us c = η/d in the end."
    judged, checked = outcome("rcd.expectation", text), outcome("rcd.expectation", text, None)
    assert (judged.state, judged.suggestion.credit) == ("review", 1)
    assert "η/d" in judged.suggestion.feedback
    assert "Answer:" in judged.notice
    assert (checked.notice, checked.suggestion) == (judged.notice, None)


def test_what_a_key_leaves_to_staff_has_a_suggestion_and_no_notice():
    judged = outcome("rcd.expectation", "c = 1.001 η/d")
    assert (judged.state, judged.notice, judged.suggestion.credit) == ("review", "", 1)


def test_a_repeated_point_is_treated_alike_whatever_the_key():
    texts = ["(0,0), (0,0), (1,0)", "(0,0), (0,0), (1,0), (0,1)"]
    assert (
        len({(each.state, each.notice) for each in (outcome("vc.plane.points", t) for t in texts)})
        == 1
    )


@pytest.mark.parametrize(
    ("text", "is_blank"),
    [("TODO", True), ("Answer: **tbd**", True), (r"\boxed{?}", True), ("...", True),
     ("<your answer here>", True), ("TODO: 3", False), ("none", False)],
)  # fmt: skip
def test_a_placeholder_is_no_answer(text, is_blank):
    answers = split_answers(f"## q\n{text}\n", ["q"], "## q\n> Why?\n")
    assert grade_answer("q", [], answers, {}, is_judged=True).is_blank == is_blank


CASES = [case for path in sorted(DATA.glob("blind*.json")) for case in labelled(path.stem)]


def test_most_suggestions_are_right():
    deferred = [case for case in CASES if case.get("deferred")]
    suggestions = [outcome(case["question"], case["answer"]).suggestion for case in deferred]
    right = [
        s and agrees(credit_of(s), c["credit"]) for s, c in zip(suggestions, deferred, strict=True)
    ]
    assert sum(map(bool, right)) >= 0.85 * len(deferred)


def test_most_wrong_formulas_get_a_reason():
    wrong = [c for c in CASES if c["credit"] == "zero" and c["question"].startswith(("reg", "rcd"))]
    reasons = [mark(case["question"], case["answer"]).feedback != NO_REASON for case in wrong]
    assert sum(reasons) >= 0.7 * len(wrong)


def test_the_wrong_entries_of_a_matrix_are_boxed():
    judged = outcome("kernel.gaussian", "exp(-[0 7 8 5; 7 0 5 6; 8 5 0 12; 5 6 11 0])")
    assert judged.marked.count(r"\boxed") == 1


def test_answers_that_are_wrong_for_no_known_reason_are_not_one_mistake():
    judged = outcome("rcd.expectation", "exp(η + d)")
    assert (judged.credit, judged.feedback, judged.mistake) == (0, NO_REASON, "")
