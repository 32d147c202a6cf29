from fractions import Fraction

import pytest

from autograder.model import Mark, Outcome
from autograder.reports import overview
from tests.reports.sample_class import BROKEN, SETTINGS, WRONG, card_of, write_assignment, written

BLANK = Outcome("graded", notice="No answer.")


def columns_of(assignment, question, outcomes):
    cards = [card_of(assignment, {question: outcome}) for outcome in outcomes]
    return overview.by_question(cards, list(assignment.questions))


def test_the_distribution_leaves_out_missing_work_and_our_faults(assignment):
    cards = [
        card_of(assignment),
        card_of(assignment, is_missing=True),
        card_of(assignment, {"fold": BROKEN}),
        card_of(assignment, {"fold": WRONG}),
        card_of(assignment, {"bound": Outcome("review")}, {"fold": Mark(Fraction(1))}),
    ]
    found = overview.distribution(cards)
    assert (found.lowest, found.median, found.mean, found.highest) == (11, 18, 17, 22)
    filled = [(each.start, each.end, each.students) for each in found.bins if each.students]
    assert filled == [(10, 12, [4]), (18, 20, [3]), (22, 24, [0])]


def test_wrong_answers_are_grouped_by_reading_or_else_as_typed(assignment):
    outcomes = [
        written("two", reading="2"),
        written("a  b"),
        written("2", reading="2"),
        written("a b"),
        written("2.0", reading="2"),
        written("alone"),
        *[written("3", 1), written(""), Outcome("review", answer="?")] * 2,
    ]
    [found] = overview.wrong_answers(columns_of(assignment, "plane", outcomes))
    assert [group.students for group in found.groups] == [[0, 2, 4], [1, 3]]
    assert found.right == 2


@pytest.mark.parametrize(("wrong", "right", "doubt"), [(4, 3, True), (3, 3, False), (2, 0, False)])
def test_a_key_is_doubted_when_enough_outvote_it(assignment, wrong, right, doubt):
    outcomes = [written("3")] * wrong + [written("4", 1)] * right
    [found] = overview.wrong_answers(columns_of(assignment, "plane", outcomes))
    assert found.is_key_in_doubt == doubt


def test_every_named_mistake_is_listed_by_question(assignment):
    rare = [Outcome("graded", mistake=f"Rare {n}") for n in range(9)]
    unnamed = Outcome("graded", feedback="Wrong.")
    columns = columns_of(assignment, "fold", [*rare, WRONG, WRONG, unnamed, BLANK])
    [found] = overview.mistakes(columns)
    assert [group.students for group in found.named] == [[9, 10], *([n] for n in range(9))]
    assert (found.question, found.others) == ("fold", [11])


def test_a_failed_check_is_a_mistake_only_when_several_fail_it_alike(assignment):
    said = "The result is {}, but should be 0.4.\nIt printed:\n{}"
    values = [40.5, 2.5, 40.5, 7.5]
    wrong = [Outcome("graded", feedback=said.format(*each[::-1])) for each in enumerate(values)]
    [found] = overview.mistakes(columns_of(assignment, "fold", wrong))
    [group] = found.named
    assert (group.text, group.students) == ("The result is 40.5, but should be 0.4.", [0, 2])
    assert found.others == [1, 3]


def test_a_blank_does_not_stand_for_the_work_that_waits(assignment):
    outcomes = [BLANK, *[Outcome("review", answer="So.")] * 3]
    rates = overview.rates(columns_of(assignment, "plane.why", outcomes)["plane.why"])
    assert (rates.decided, rates.mean) == (0, None)
    assert (rates.students["blank"], rates.students["waiting"]) == ([0], [1, 2, 3])


@pytest.mark.parametrize(
    ("end", "places"),
    [
        ("highest", [(1, 1, 0.9), (2, 0, 0.5), (2, 2, 0.5)]),
        ("lowest", [(1, 0, 0.5), (1, 2, 0.5), (3, 1, 0.9)]),
    ],
)
def test_a_leaderboard_ranks_what_students_reached_on_their_own(tmp_path, end, places):
    settings = SETTINGS.replace("points: 4,", f"points: 4, leaderboard: {end},")
    assignment = write_assignment(tmp_path, settings)
    outcomes = [Outcome("graded", metric=each) for each in (0.5, 0.9, 0.5, None, float("nan"))]
    helped = Outcome("graded", metric=1.0, stood_in=("bonus",))
    columns = columns_of(assignment, "fold", [*outcomes, helped])
    [board] = overview.leaderboards(columns, assignment.questions)
    assert (board.places, board.unranked) == (places, [5])


def test_one_fault_is_told_once(assignment):
    cards = [card_of(assignment, {"fold": BROKEN, "bonus": BROKEN})] * 2
    [(questions, group)] = overview.faults(overview.by_question(cards, list(assignment.questions)))
    assert (questions, group.students) == (["fold", "bonus"], [0, 1])


def test_a_question_worth_nothing_can_still_be_failed(tmp_path):
    assignment = write_assignment(tmp_path, SETTINGS.replace("points: 3", "points: 0"))
    column = columns_of(assignment, "plane", [written("3", 1), written("4")])["plane"]
    standings = overview.rates(column).students
    assert (standings["full"], standings["zero"]) == ([0], [1])
