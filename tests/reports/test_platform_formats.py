import json
from fractions import Fraction

import pytest

from autograder.model import UNANSWERED, Outcome
from autograder.reports.autolab import job_output
from autograder.reports.gradescope import results_json, staff_output
from autograder.verdict import Verdict
from tests.deploy.platforms import feedback_and_scores
from tests.reports.sample_class import SETTINGS, card_of, write_assignment


@pytest.mark.parametrize("output", [results_json, job_output])
@pytest.mark.parametrize("state", ["graded", "review", "error"])
def test_a_suggestion_and_words_for_staff_reach_no_student(assignment, output, state):
    def card(**for_staff):
        outcome = Outcome(state, notice="A notice.", **for_staff)
        return card_of(assignment, dict.fromkeys(assignment.questions, outcome))

    secret = card(for_staff="A traceback.", suggestion=Verdict(Fraction(1, 2), "Half right."))
    assert output(secret, assignment) == output(card(), assignment)
    assert "fold: A traceback.\nfold: 2 points suggested. Half right." in staff_output(secret)


def test_what_waits_whatever_the_key_says_is_counted_at_once(assignment):
    outcomes = {
        "plane": Outcome("review", notice="Could not read this."),
        "plane.why": Outcome("review"),
        "bound": Outcome("review", feedback="The key cannot tell."),
    }
    card = card_of(assignment, outcomes)
    results = json.loads(results_json(card, assignment))
    assert results["extra_data"] == {"status": "review", "pending": 8}
    assert results["output"] == "PROVISIONAL: 8 points wait for staff."
    assert results["output"] in job_output(card, assignment)
    later = [test["output"] for test in results["tests"] if test["visibility"] != "visible"]
    assert later[0] == "PROVISIONAL: 16 points wait for staff."


@pytest.mark.parametrize("id_", ["plane", "plane.why"])
def test_a_blank_that_waits_for_what_the_key_found_looks_like_any_blank(assignment, id_):
    def shown_at_once(outcome):
        card = card_of(assignment, {id_: outcome})
        results = json.loads(results_json(card, assignment))
        tests = [each for each in results["tests"] if each["visibility"] == "visible"]
        text = feedback_and_scores(job_output(card, assignment))[0]
        return results["output"], results["extra_data"], tests, text

    found = Outcome("review", notice=UNANSWERED, feedback="The answer may be in cv.py.")
    assert shown_at_once(found) == shown_at_once(Outcome("graded", notice=UNANSWERED))


def test_autolab_gets_no_0_when_every_problem_is_open(assignment):
    card = card_of(assignment, dict.fromkeys(assignment.questions, Outcome("review")))
    assert feedback_and_scores(job_output(card, assignment))[1] == {"fold": None}


@pytest.mark.parametrize(
    ("settings", "stood_in", "on_gradescope", "on_autolab"),
    [
        ("", (), [{"name": "bonus", "value": 0.25, "order": "asc"}], [0.25]),
        ("", ("fold",), None, [1e99]),
        ("visibility: {code: after_due_date}", (), None, None),
    ],
)
def test_leaderboards(tmp_path, settings, stood_in, on_gradescope, on_autolab):
    settings += SETTINGS.replace("extra_credit: true", "leaderboard: lowest")
    assignment = write_assignment(tmp_path, settings)
    card = card_of(assignment, {"bonus": Outcome("graded", metric=0.25, stood_in=stood_in)})
    assert json.loads(results_json(card, assignment)).get("leaderboard") == on_gradescope
    assert json.loads(job_output(card, assignment).splitlines()[-1]).get("scoreboard") == on_autolab
