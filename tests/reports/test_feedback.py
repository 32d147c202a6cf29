import json
import re
from datetime import timedelta
from fractions import Fraction

import pytest

from autograder.assignment.folder import Assignment
from autograder.assignment.late import Penalty, penalty_for
from autograder.assignment.rubric import Criterion
from autograder.assignment.settings import LatePolicy, LateStep
from autograder.model import Mark, Outcome
from autograder.reports.gradescope import results_json
from autograder.reports.pages import FeedbackPages
from autograder.verdict import Verdict
from tests.course.small_course import RIGHT, Course, rows_of, save_rows, work
from tests.course.small_course import WRONG as WRONG_CODE
from tests.reports.sample_class import BROKEN, SETTINGS, WRONG, card_of, write_assignment, written

HALF = Fraction(1, 2)


def feedback_page(card, assignment):
    return FeedbackPages(assignment).of(card)


def text_of(card, assignment):
    body = re.search("(?s)<main>.*</main>", feedback_page(card, assignment))[0]
    return " ".join(re.sub("<[^>]*>", "", body).split())


def with_bound(visibility, folder):
    changed = f"bound: {{points: 8, visibility: {visibility}}}"
    return write_assignment(folder, SETTINGS.replace("bound: {points: 8}", changed))


def test_a_student_sees_their_own_results(assignment):
    outcomes = {
        "fold": WRONG,
        "plane": written("three", 1, reading="3", notice="Taken as a number."),
        "plane.why": Outcome("review", answer="By a picture."),
    }
    marks = {"plane.why": Mark(Fraction(7, 3), "Which picture?")}
    late = Penalty(HALF, note="Late by 3 h.")
    card = card_of(assignment, outcomes, marks, penalty=late, notes=("Used CV.py.",))
    text = text_of(card, assignment)
    for expected in [
        "Student 001 (s001) 7.67 points",
        "Required questions out of 20 13.33 Extra credit out of 2.",
        "more than 20. + 2 Late penalty − 7.66 Total 7.67 Late by 3 h. Used CV.py.",
        "Code 2 / 4, plus 2 on offer as extra credit",
        "fold 0 / 4 Case 2 failed: got 3 rows",
        "plane 3 / 3 Your answer three Read as 3 Taken as a number.",
        "Why no larger set plane.why Marked by staff 2.33 / 5 Explain why n=4 is too many.",
        "Your answer By a picture. Staff comment Which picture?",
    ]:
        assert expected in text
    assert "Provisional" not in text


def test_nothing_meant_for_staff_is_in_the_file(assignment):
    waiting = Outcome("review", answer="?", for_staff="Copied?", suggestion=Verdict.right("Likely"))
    outcomes = {"fold": BROKEN, "plane.why": waiting}
    page = feedback_page(card_of(assignment, outcomes, collaborators="s002"), assignment)
    for secret in ("KeyError", "Copied?", "Likely", "s002", "names a labelling", "Radon"):
        assert secret not in page


@pytest.mark.parametrize(
    "open_matter",
    [
        {"outcomes": {"fold": BROKEN}},
        {"outcomes": {"plane": Outcome("review")}},
        {"marks": {"plane": Mark(Fraction(1), is_stale=True)}},
        {"penalty": Penalty(None)},
    ],
)
def test_an_open_total_is_provisional(assignment, open_matter):
    assert "Provisional" in text_of(card_of(assignment, **open_matter), assignment)


def test_our_fault_is_not_shown_as_zero(assignment):
    text = text_of(card_of(assignment, {"fold": BROKEN}), assignment)
    assert "fold Not graded yet: a fault on our side – / 4" in text


@pytest.mark.parametrize("penalty", [Penalty(), Penalty(HALF), Penalty(cap=Fraction(9, 10))])
def test_the_page_is_the_same_whatever_a_hidden_verdict_is(tmp_path, penalty):
    assignment = with_bound("hidden", tmp_path)
    verdicts = [
        (written("d", 1), Mark()),
        (written("d", HALF, feedback="Loose.", mistake="Loose", marked=r"\boxed{d}"), Mark()),
        (Outcome("review", answer="d"), Mark()),
        (Outcome("error", answer="d", notice="The grader failed."), Mark()),
        (written("d"), Mark(Fraction(8), "Right after all.", True, (Criterion("Tight", 8),))),
    ]
    cards = [
        card_of(assignment, {"bound": outcome}, {"bound": mark}, penalty=penalty)
        for outcome, mark in verdicts
    ]
    assert len({feedback_page(card, assignment) for card in cards}) == 1
    assert "Total 14 Some results are withheld" in text_of(cards[0], assignment)


def test_a_hidden_answer_still_shows_how_it_was_read(tmp_path):
    assignment = with_bound("hidden", tmp_path)
    card = card_of(assignment, {"bound": written("d/eps", reading="d/ε", notice="Took the last.")})
    assert "Result withheld – / 8 Your answer d/eps Read as d/ε Took the last." in text_of(
        card, assignment
    )


@pytest.mark.parametrize("visibility", ["after_published", "after_due_date"])
def test_sending_the_page_counts_as_publishing(tmp_path, visibility):
    assignment = with_bound(visibility, tmp_path)
    card = card_of(assignment, {"bound": written("d", HALF, feedback="Loose.")})
    assert "bound 4 / 8 Your answer d Loose." in text_of(card, assignment)


def test_only_the_graded_sections_appear(assignment):
    code_only = Assignment.load(assignment.root, ["code"])
    text = text_of(card_of(code_only), code_only)
    assert "out of 4 4 Extra credit" in text
    assert "plane" not in text


def test_a_missing_submission_is_said_to_be_missing(assignment):
    text = text_of(card_of(assignment, is_missing=True), assignment)
    assert "no submission" in text
    assert "fold" not in text


UNREAD = Outcome("review", answer="d/(", notice="Could not read this.")
IN_DOUBT = Outcome("review", feedback="It raised OSError. Staff will decide.")


@pytest.mark.parametrize(
    ("question", "outcome", "points", "text", "stays"),
    [
        ("fold", WRONG, 4, "got 3 rows", False),
        ("fold", WRONG, 2, "got 3 rows", True),
        ("fold", IN_DOUBT, 1, "It raised OSError.", True),
        ("fold", IN_DOUBT, 1, "will decide", False),
        ("bound", written("d", 1, feedback="Also right."), 2, "Also right.", False),
        ("bound", Outcome("review", answer="d", feedback="Cannot tell."), 2, "Cannot tell", False),
        ("bound", UNREAD, 8, "Could not read", False),
        ("bound", UNREAD, 0, "Could not read", True),
        ("bound", Outcome("graded", notice="No answer."), 3, "No answer.", False),
        ("bound", Outcome("error", notice="The grader failed."), 0, "grader failed", False),
    ],
)
def test_beside_a_mark_the_reason_stays_while_it_is_true(
    assignment, question, outcome, points, text, stays
):
    card = card_of(assignment, {question: outcome}, {question: Mark(Fraction(points))})
    assert (text in text_of(card, assignment)) == stays
    tests = json.loads(results_json(card, assignment))["tests"]
    assert [text in each["output"] for each in tests if each["name"] == question] == [stays]


def test_the_rubric_items_that_were_given_are_shown(assignment):
    items = Criterion("covers every set", Fraction(2)), Criterion("a slip", -HALF)
    card = card_of(assignment, marks={"plane.why": Mark(Fraction(3, 2), items=items)})
    assert "+2 covers every set −0.5 a slip" in text_of(card, assignment)


@pytest.mark.parametrize(
    ("penalty", "expected"),
    [
        (Penalty(), "decided: 8. What you earn of them will be added."),
        (Penalty(None, note="May be late."), "will be added, less any late penalty."),
        (Penalty(HALF), "they can add up to 4 to your total"),
        (Penalty(cap=Fraction(3, 4)), "they can add up to 1 to your total"),
        (Penalty(cap=HALF), "they cannot raise your total"),
        (Penalty(Fraction(0)), "they cannot raise your total"),
    ],
)
def test_open_points_are_worth_what_lateness_leaves(assignment, penalty, expected):
    assert expected in text_of(card_of(assignment, {"bound": UNREAD}, penalty=penalty), assignment)


def test_a_late_factor_is_a_percentage():
    policy = LatePolicy(steps=(LateStep(24, Fraction(17, 20)), LateStep(48, cap=Fraction(2, 3))))
    notes = [penalty_for(policy, timedelta(hours=hours)).note for hours in (1, 25)]
    assert notes == [
        "Late by 1 h 0 min: 85% of the points count.",
        "Late by 25 h 0 min: at most 66.67% of the maximum.",
    ]


def test_a_student_with_no_work_still_reads_a_comment(assignment):
    card = card_of(assignment, marks={"plane": Mark(comment="See me.")}, is_missing=True)
    assert "Staff comment See me." in text_of(card, assignment)


def test_the_wrong_entries_of_a_matrix_are_marked(assignment):
    matrix = r"\begin{pmatrix} 1 & %s \end{pmatrix}"
    outcome = written(
        "[1, 7]", HALF, latex=matrix % 7, marked=matrix % r"\boxed{7}", feedback="Off"
    )
    page = feedback_page(card_of(assignment, {"bound": outcome}), assignment)
    assert re.search("<menclose[^>]*><mn>7</mn></menclose>", page)


def test_each_student_sees_their_own_failing_code_and_their_late_comment(tmp_path):
    course = Course(tmp_path)
    codes = {"s001": RIGHT, "s002": f"import os\n\n{WRONG_CODE}", "s003": "def fit(X): return 3"}
    course.hand_in({student: work(code) for student, code in codes.items()})
    course.grade()
    late = {"student": "s001", "question": "hours late", "mark": 0, "comment": "By email."}
    save_rows(course.marks, [*rows_of(course.marks), late])
    course.grade()
    right, wrong, other = ((course.out / f"students/{e}/feedback.html").read_text() for e in codes)
    assert "def fit" not in right
    assert "By email." in right
    assert "model.py, line 3" in wrong
    assert "<li>    return &#39;wrong&#39;</li>" in wrong
    assert "<li>def fit(X): return 3</li>" in other
