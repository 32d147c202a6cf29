"""Marks, groups and queues, through the requests that the page makes."""

import re
import shutil
from fractions import Fraction

import pytest

from autograder.course.records import HOURS_LATE
from autograder.marking import queues
from autograder.marking.marking import alias_of
from autograder.marking.tasks import UNDECIDED
from autograder.model import Outcome
from autograder.verdict import Verdict
from tests.course.small_course import ON_TIME, gradescope, rows_of, work, write
from tests.marking.app import RUBRIC, pdf


@pytest.fixture
def graded(course):
    course.configure("rubric: Be convincing.", RUBRIC)
    course.hand_in({f"s{n}": work(proof=f"By induction on {n}.") for n in (1, 2, 3)})
    course.grade()
    return course


def groups(screens):
    return sorted(screen.students for screen in screens)


def test_items_give_the_mark_and_never_leave_the_range(graded, app):
    ta = app().marker()
    screen = ta.show()
    for keys, typed, points in [
        ((1, 2), "", "4"),
        ((2, 3), "", "2"),
        ((1, 3), "", "0"),
        ((3,), "", "3"),
        ((4,), "", "2"),
        ((1, 4), "", "1"),
        ((1, 2, 4), "", "2"),
        ((1,), "1,5", "1.5"),
        ((), "0", "0"),
    ]:
        screen = ta.show(at=screen, move="stay")
        assert ta.save(screen, *keys, typed=typed).json["points"] == points
    screen = ta.show()
    for keys, typed, cause in [
        ((), "5", "from 0 to 4"),
        ((1,), "5", "from 0 to 4"),
        ((), "-1", "a number of 0 or more"),
        ((), "3/4", "a number of 0 or more"),
        ((4,), "3", "allows less than 3"),
        ((1, 1), "", "each given once"),
    ]:
        assert cause in ta.save(screen, *keys, typed=typed).text
    assert ta.show().students == screen.students


def test_feedback_lists_the_items_that_are_known_to_be_missed(graded, app):
    opened = app()
    ta = opened.marker()
    screen = ta.show()
    page = graded.out / "students" / screen.students[0] / "feedback.html"
    for keys, typed, missed in [
        ((1,), "", ["3"]),
        ((2, 3), "", ["1"]),
        ((), "0", ["1", "3"]),
        ((1,), "4", []),
        ((3,), "", []),
        ((), "2", []),
    ]:
        screen = ta.show(at=screen, move="stay")
        ta.save(screen, *keys, typed=typed)
        opened.grades("proof")
        assert re.findall(r">0 of (\d)<", page.read_text()) == missed


def test_a_changed_item_rescores_everyone_and_the_outputs_follow(graded, app):
    opened = app()
    ta, marked = opened.marker(), []
    for keys, typed in [((1, 2), ""), ((1,), "1.5"), ((2,), "")]:
        marked.append(screen := ta.show())
        ta.save(screen, *keys, typed=typed, comment="Name the hypothesis.")
    first, second, third = (screen.students[0] for screen in marked)
    edit = {"question": "proof", "number": screen.items[0], "text": "Base case.", "points": "2"}
    assert ta.post("item", edit).json.startswith("Rescored 2 marks. 1 would leave the range")
    assert opened.grades("proof") == {first: "4", second: "2.5", third: "3"}
    assert sorted(row["mark"] for row in rows_of(graded.marks)) == ["2.5", "3", "4"]
    feedback = (graded.out / "students" / first / "feedback.html").read_text()
    assert "Base case." in feedback and "Name the hypothesis." in feedback
    assert "from -4 to 4" in ta.post("item", edit | {"points": "9"}).text

    # A marker's change outlasts a run, and the file's own change reaches those who have the item.
    graded.configure("3: Step.", "1: Step!")
    assert {id_: row["proof"] for id_, row in graded.grade().items()} == {
        first: "3",
        second: "2.5",
        third: "1",
    }
    ta.post("item", edit | {"text": ""})
    assert len(ta.show(at=marked[2], move="stay").items) == 3
    assert opened.grades("proof")[first] == "3"


def test_only_answers_that_must_deserve_the_same_are_marked_once(course, app):
    def outcome(question, submission):
        found = usual(question, submission)
        if question == "sum" and found.answer != "4":
            doubt = "Rounded." if "~" in found.answer else "Too few digits."
            verdict = Verdict(Fraction(1, 3))
            read = {"answer": found.answer, "reading": "3.9"}
            return Outcome("review", feedback=doubt, suggestion=verdict, **read)
        return found

    usual, course._outcome = course._outcome, outcome
    course.hand_in(
        {
            "s1": work(total="3.9"),
            "s2": work(total="3.90"),
            "s3": work(total="~3.9", proof="By induction!"),
            "s4": work() | {"scan.pdf": pdf(["A proof."])},
            "s5": work(proof="See above.", total="3.9"),
            "s6": work(proof="See above."),
            "s7": {"scan.pdf": pdf(["One."])},
            "s8": {"scan.pdf": pdf(["Another."])},
        }
    )
    course.grade()
    opened = app()
    ta = opened.marker()
    assert groups(ta.mark_all()) == [["s1", "s2"], *([f"s{n}"] for n in range(3, 9))]
    screen = ta.show(UNDECIDED)
    while screen.students != ["s1", "s2", "s5"]:
        assert len(screen.students) == 1
        screen = ta.show(UNDECIDED, screen, "next")
    assert "3.90" in screen.page
    out = screen.targets.pop()["student"]
    ta.save(screen, suggested=screen.data["suggested"])
    assert ta.show(UNDECIDED, screen).students == [out]
    assert sorted(opened.grades("sum")[id_] for id_ in screen.students) == ["", "0.67", "0.67"]


def test_similar_proofs_come_one_after_another(course, app):
    ideas = ["induct on the length of the list", "suppose not and reach a contradiction"]
    ideas += ["count all pairs in two ways"]
    course.hand_in({f"s{n}": work(proof=f"We {ideas[n % 3]}, say {n}.") for n in range(12)})
    course.grade()
    order = [int(screen.students[0][1:]) % 3 for screen in app().marker().mark_all()]
    assert [len(set(order[at : at + 4])) for at in (0, 4, 8)] == [1, 1, 1]


def test_nobody_is_given_what_another_has_open(graded, app, monkeypatch):
    opened = app()
    markers = [opened.marker(f"ta{n}") for n in range(4)]
    screens = [each.show() for each in markers]
    assert groups(screens) == [[], ["s1"], ["s2"], ["s3"]]
    assert "open with ta0, ta1, ta2" in screens[3].page
    assert markers[0].show(at=screens[0], move="next").students == screens[0].students
    assert "ta1 has this answer open" in markers[3].show(at=screens[1], move="stay").page
    markers[1].post("hold", {"tab": markers[1].tab, "queue": "proof"})
    assert markers[3].show().students == screens[1].students
    monkeypatch.setattr(queues, "CLAIM_SECONDS", -1)
    markers[2].show()
    assert markers[1].show().students == screens[2].students


def test_no_mark_is_replaced_unseen_or_stored_twice(graded, app):
    opened = app()
    one, other = opened.marker("ta1"), opened.marker("ta2")
    screen = one.show()
    first = one.save(screen, 1).json
    assert one.save(screen, 1).json == first
    refusal = other.save(screen, 2)
    assert (refusal.status_code, refusal.text) == (409, "ta1 gave 1 while you had this open.")
    second = other.save(screen, 2, after=int(refusal.headers["After"])).json
    assert "ta2 has changed" in one.post("undo", first["entries"]).text
    assert "ta2:&nbsp;1" in one.get("").text
    for marker, saved, left in [(other, second, "1"), (one, first, "")]:
        assert marker.post("undo", saved["entries"]).status_code == 200
        assert opened.grades("proof")[screen.students[0]] == left
    page = one.get("student", id=alias_of(screen.students[0])).text
    assert page.count("(undone)") == 2

    graded.hand_in({screen.students[0]: work(proof="By contradiction.")})
    graded.grade()
    assert "has replaced this work" in one.save(screen, 1, after=99).text


def test_a_groups_marker_is_told_of_every_mark_that_came_first(course, app):
    course.hand_in({f"s{n}": work() for n in range(3)})
    course.grade()
    opened = app()
    screen = opened.marker().show()
    for n in (1, 2):
        opened.marker(f"ta{n}").save(screen, typed=str(n), targets=[screen.targets[n]])
    refusal = opened.marker("ta3").save(screen, typed="4")
    assert "ta1 gave 1" in refusal.text and "ta2 gave 2" in refusal.text
    assert sorted(opened.grades("proof").values()) == ["", "1", "2"]


def test_every_kind_of_open_item_can_be_settled(graded, app):
    graded.mark(("s1", "proof", 4), ("s2", "proof", 1), ("s1", "fit", 1))
    other_copy = graded.marks.read_text().replace("s2,proof,1", "s2,proof,2")
    graded.grade()
    graded.marks.write_text(other_copy)
    graded.key.unlink()
    graded.hand_in(
        {
            "s1": work(proof="Changed.", code="def fit(X):\n    return 'new'\n"),
            "s4": {"a": work(), "b": work(code="def fit(X):\n    return 2\n")},
        }
    )
    canvas = {"s5_LATE_15_901_model.py": "right", "s6_16_902_model.py": "right"}
    paths = graded.folder, write(graded.root / "canvas", canvas)
    assert {row["status"] for row in graded.grade(*paths).values()} >= {"review", "error"}

    opened = app()
    ta = opened.marker()
    pages = " ".join(s.page for name in ("proof", UNDECIDED, HOURS_LATE) for s in ta.mark_all(name))
    for sign in ["The answer changed", "Different marks", "The grader failed", "may be late"]:
        assert sign in pages
    assert set(opened.grades("status").values()) == {"graded"}
    assert "Everything is marked" in ta.get("").text


def test_a_team_is_marked_once_and_export_needs_no_other_step(course, app):
    course.hand_in(gradescope((["s1", "s2"], ON_TIME, work(proof="See the part above."))))
    course.grade()
    assert len(app().marker().mark_all(typed="3")) == 1
    assert [row.count("9") > 0 for row in course.export("csv")[1:]] == [True, True]


def test_a_full_disk_refuses_a_mark_and_stores_no_part_of_it(graded, app):
    opened = app()
    ta, database = opened.marker(), opened.marking.store._db
    screen = ta.show()
    database.execute("PRAGMA max_page_count = 1")
    refusal = ta.save(screen, 1, comment="Long. " * 9000)
    assert refusal.status_code == 503 and "disk is full" in refusal.text
    database.execute("PRAGMA max_page_count = 100000")
    assert opened.marking.store.last_entry() == 0
    assert ta.save(screen, 1).json["points"] == "1"


def test_similar_work_is_shown_side_by_side(course, app):
    copied = (
        "We count the labellings of the leftmost <b>zebra</b> twice, and subtract the rest. " * 2
    )
    copied += "Hence each quaint interval meets at most seven walruses, as the lemma promised us."
    course.hand_in({f"s{n}": work(proof=f"By induction on {n}.") for n in range(9)})
    course.hand_in({id_: work(proof=copied) for id_ in ("t1", "t2")})
    course.grade()
    ta = app().marker()
    assert "t1 and t2" in ta.get("similar").text
    page = ta.get("pair", id=[alias_of("t1"), alias_of("t2")]).text
    assert page.count("seven walruses") == 2 and "<mark>" in page and "<b>zebra" not in page
    assert "Neither named the other" in page


def test_marking_goes_on_without_the_assignment(graded, app):
    shutil.rmtree(graded.root / "assignment")
    opened = app()
    opened.marker().mark_all()
    assert "no prompts" in opened.marker().get("").text
    assert set(opened.grades("proof").values()) == {"1"}
