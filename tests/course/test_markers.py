"""Several markers, through marks.csv or straight into the store, never undo one another."""

import multiprocessing
import os
import random
import shutil
import signal
import time
from contextlib import closing, contextmanager
from fractions import Fraction

import pytest

from autograder.course import run
from autograder.course.folder import ResultsFolder
from autograder.course.grades import read_grades
from autograder.course.records import Award, Entry, RubricItem
from autograder.course.scores import Gradebook
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.model import Outcome
from tests.course.small_course import WRONG, enter_marks, rows_of, save_rows, work


@pytest.fixture
def graded(course):
    course.hand_in({"s001": work(), "s002": work(WRONG, proof="Plainly.")})
    course.grade()
    return course


@contextmanager
def gradebook(course):
    with closing(Store(ResultsFolder(course.out).store)) as store:
        yield Gradebook(store, store.snapshot(), store.students(), None, None)


def entry(book, student, award, marker="ta1", **rest):
    """As a marker who looks at the proof now."""
    versions = book.versions(book.scores(student).contenders[0], "proof")
    return Entry(student, "proof", versions, marker, book.store.last_entry(), award, **rest)


def copy_of(course, name="copy.csv"):
    return shutil.copy(course.marks, course.root / name)


def save(course, copy):
    """Saves the copy over marks.csv, and exports."""
    shutil.copy(copy, course.marks)
    return {id_: (c.status, c.total) for id_, c in read_grades(course.out).cards.items()}


def edit(path, student, **cells):
    save_rows(path, [row | cells if row["student"] == student else row for row in rows_of(path)])


def test_an_older_copy_erases_nothing(graded):
    first, second = copy_of(graded, "first.csv"), copy_of(graded, "second.csv")
    enter_marks(first, ("s001", "proof", 3), ("s002", "fit", 1))
    enter_marks(second, ("s002", "proof", 2))
    save(graded, first)
    for copy in (second, first, second):
        assert save(graded, copy) == {"s001": ("graded", 9), "s002": ("graded", 5)}
    assert [row["mark"] for row in rows_of(graded.marks)] == ["1", "3", "2"]


@pytest.mark.parametrize(("question", "total"), [("proof", 8), ("fit", 4)])
def test_two_marks_for_one_answer_wait_until_staff_choose(graded, question, total):
    first, second = copy_of(graded, "first.csv"), copy_of(graded, "second.csv")
    for copy, mark in [(first, 3), (second, 1)]:
        enter_marks(copy, ("s001", "proof", 0), ("s001", question, mark))
        status = save(graded, copy)["s001"][0]
    assert status == "review" == graded.totals()["s001"][0]
    row = next(row for row in rows_of(graded.marks) if row["flag"])
    assert row["mark"] == "" and "3 (marks.csv) and 1 (marks.csv)" in row["flag"]
    graded.mark(("s001", question, 2))
    assert graded.totals()["s001"] == ("graded", str(total))
    for copy in (first, second):
        assert save(graded, copy)["s001"] == ("graded", total)


def test_markers_who_agree_or_edit_different_cells_are_not_in_dispute(graded):
    graded.mark(("s001", "proof", 1))
    graded.grade()
    copies = [copy_of(graded, f"{n}.csv") for n in range(3)]
    edit(copies[0], "s001", mark="3", comment="Good.")
    edit(copies[1], "s001", comment="No base case.")
    edit(copies[2], "s001", mark="3,0", Marker="ta3")
    assert [save(graded, copy)["s001"] for copy in copies] == [("graded", 9)] * 3
    row = rows_of(graded.marks)[0]
    assert (row["comment"], row["Marker"]) == ("Good.\nNo base case.", "ta3")


def test_a_named_marker_corrects_their_own_mark_in_a_copy_that_stayed_open(graded):
    own, others = copy_of(graded, "own.csv"), copy_of(graded, "others.csv")
    for mark in (3, 2):
        edit(own, "s001", mark=str(mark), marker="ta1")
        assert save(graded, own)["s001"] == ("graded", 6 + mark)
    edit(others, "s001", mark="4", marker="ta2")
    assert save(graded, others)["s001"][0] == "review"


def test_a_mark_can_be_changed_withdrawn_and_given_again_between_exports(graded):
    for mark, total in [(1, 3), (2, 4), (1, 3), ("", 2), (1, 3)]:
        graded.mark(("s002", "fit", mark))
        assert read_grades(graded.out).cards["s002"].total == total


def test_a_sheet_from_a_copy_of_the_folder_is_merged(graded):
    elsewhere = shutil.copytree(graded.out, graded.root / "elsewhere")
    graded.mark(("s001", "proof", 3))
    graded.grade()
    enter_marks(elsewhere / "marks.csv", ("s002", "proof", 2))
    read_grades(elsewhere)
    assert save(graded, elsewhere / "marks.csv") == {"s001": ("graded", 9), "s002": ("graded", 4)}


def test_a_mark_records_who_and_when_and_a_rubric_item_rescores_all_who_have_it(graded):
    with gradebook(graded) as book:
        items = [RubricItem("proof", text, Fraction(1)) for text in ("Base case", "Step")]
        base, step = (book.store.set_rubric_item(item, "ta1") for item in items)
        book.set_mark(entry(book, "s001", Award(items=(base, step)), comment="Neat."))
        book.set_mark(entry(book, "s002", Award(Fraction(1, 2), (step,)), "ta2"))
        assert book.scores("s001").card.total == 8
        (logged,) = book.store.entries("s002")
        assert logged.marker == "ta2" and abs(logged.at - time.time()) < 600
        graded.grade()
        untouched = copy_of(graded)
        book.store.set_rubric_item(RubricItem("proof", "Step", Fraction(7, 2)), "ta1", step)
        for award in (Award(Fraction(5)), Award(items=(9,)), Award(items=(base, base))):
            with pytest.raises(StaffError):
                book.set_mark(entry(book, "s001", award))
    edit(untouched, "s001", comment="Very neat.")
    assert save(graded, untouched) == {"s001": ("graded", 10), "s002": ("graded", 6)}


def test_a_marker_replaces_only_what_they_saw(graded):
    with gradebook(graded) as book:
        slow = entry(book, "s001", Award(Fraction(1)), "ta2")
        book.set_mark(entry(book, "s001", Award(Fraction(4))))
        book.set_mark(slow)
        assert "4 (ta1) and 1 (ta2)" in book.scores("s001").attempts[0].marks["proof"].flag
        assert book.scores("s001").card.status == "review"
        book.set_mark(entry(book, "s001", Award(Fraction(2))))
        assert (book.scores("s001").card.status, book.scores("s001").card.total) == ("graded", 8)


def test_a_mark_costs_the_same_in_a_larger_class(course):
    def steps_in_the_store(size):
        course.hand_in({f"s{n:03}": work(proof=f"Proof {n}.") for n in range(size)})
        course.grade()
        course.mark(*((f"s{n:03}", "sum", 1) for n in range(size)))
        course.grade()
        steps = []
        with gradebook(course) as book:
            book.store._db.set_progress_handler(lambda: steps.append(1), 1)
            book.set_mark(entry(book, f"s{size - 1:03}", Award(Fraction(1))))
        return len(steps)

    assert steps_in_the_store(3) == pytest.approx(steps_in_the_store(40), rel=0.1)


def test_the_files_are_kept_once_each_and_outlive_the_download(course):
    scan = b"%PDF" + bytes(range(256))
    course.hand_in({"s001": work() | {"hw.pdf": scan}, "s002": work(WRONG) | {"hw.pdf": scan}})
    course.grade()
    shutil.rmtree(course.folder)
    with gradebook(course) as book:
        first, second = (book.store.files(s.attempts[0].key) for s in book.students.values())
        assert first["hw.pdf"] == second["hw.pdf"] and book.store.content(first["hw.pdf"]) == scan
        assert book.store.content(second["model.py"]) == WRONG.encode()


def test_what_the_code_drew_is_kept_but_not_held(course):
    picture = b"\x89PNG" + bytes(5000)
    course.hand_in({"s001": work()})
    course._outcome = lambda *_: Outcome("review", pictures=(picture,))
    course.grade()
    with gradebook(course) as book:
        (held,) = book.scores("s001").card.scores[0].outcome.pictures
        assert len(held) < 100 and book.store.picture(held) == picture


def test_two_runs_a_marker_and_random_kills_lose_nothing_that_was_confirmed(course, seed):
    ids = [f"s{n:03}" for n in range(30)]
    course.hand_in({id_: work(proof=f"Proof of {id_}.") for id_ in ids})
    course.grade()
    course.key.write_text("5")
    receipts = os.open(course.root / "receipts", os.O_CREAT | os.O_WRONLY | os.O_APPEND)

    def grader():
        def save(saver, real=run._Saver._save):
            keys = [job.key for job, _ in saver._waiting]
            real(saver)
            os.write(receipts, "".join(f"result {key}\n" for key in keys).encode())

        run._Saver._save, run._MAX_UNSAVED_SECONDS = save, 0.05
        course.after_each_job = lambda: time.sleep(0.02)
        course.grade()

    def marker():
        with gradebook(course) as book:
            while True:
                student, points = random.choice(ids), Fraction(random.randrange(5))
                logged = book.set_mark(entry(book, student, Award(points)))
                os.write(receipts, f"mark {logged.number} {student} {points}\n".encode())
                time.sleep(0.01)

    def confirmed(kind):
        lines = map(str.split, (course.root / "receipts").read_text().splitlines())
        return [tuple(rest) for first, *rest in lines if first == kind]

    rng, start = random.Random(seed), multiprocessing.get_context("fork").Process
    deadline = time.monotonic() + 120
    while len(confirmed("result")) < 10 or len(confirmed("mark")) < 10:
        assert time.monotonic() < deadline
        children = [start(target=each) for each in (grader, grader, marker)]
        for child in children:
            child.start()
        for child in rng.sample(children, 3):
            time.sleep(rng.uniform(0, 0.4))
            child.kill()
            child.join()
            assert child.exitcode in (0, -signal.SIGKILL)
    os.close(receipts)
    grades = course.grade()
    finished = confirmed("result")
    assert len(set(finished)) == len(finished)
    assert not {(job.key,) for job in course.jobs} & set(finished)
    with gradebook(course) as book:
        log = book.store.all_entries()
    kept = {(str(e.number), e.student, str(e.award.points)) for each in log.values() for e in each}
    assert kept >= set(confirmed("mark"))
    assert all(grades[id_]["proof"] == str(log[id_][-1].award.points) for id_ in log)
    assert {row["sum"] for row in grades.values()} == {"0"}
