"""A second run does only what changed, and a stopped run loses nothing."""

import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from autograder.course.folder import ResultsFolder
from autograder.course.store import Store
from autograder.errors import StaffError
from tests.course.small_course import A_DAY_LATE, WRONG, gradescope, work

CLASS = {f"s00{n}": work(total=str(n), proof="") for n in (3, 4, 5)}
TOTALS = {"s003": ("graded", "4"), "s004": ("graded", "6"), "s005": ("graded", "4")}


@pytest.fixture
def graded(course):
    course.hand_in(CLASS)
    assert course.totals() == TOTALS
    return course


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def in_a_child(action):
    child = multiprocessing.get_context("fork").Process(target=action)
    child.start()
    return child


def test_an_unchanged_class_starts_no_engine_and_writes_nothing(graded):
    before = files_in(graded.out)
    graded.engine = None
    assert graded.totals() == TOTALS
    assert files_in(graded.out) == before


def test_pages_that_were_deleted_or_edited_come_back(graded):
    paths = [graded.out / "report.html", graded.out / "students/s003/feedback.html"]
    before = [path.read_text() for path in paths]
    paths[0].unlink()
    paths[1].write_text("edited")
    graded.grade()
    assert [path.read_text() for path in paths] == before


def test_only_a_changed_submission_is_graded(graded):
    graded.hand_in({"s004": work(WRONG, proof="")})
    assert graded.totals()["s004"] == ("graded", "2")
    assert len(graded.jobs) == 1


def test_a_new_weight_runs_no_code(graded):
    before = (graded.out / "students/s004/results.json").read_text()
    graded.configure("fit: {points: 4", "fit: {points: 1/3")
    assert (graded.totals()["s004"], graded.jobs) == (("graded", "2.33"), [])
    assert (graded.out / "students/s004/results.json").read_text() != before


def test_a_changed_grader_regrades_and_losses_are_printed_first(graded, capsys):
    graded.key.write_text("3")
    graded.grade()
    printed = capsys.readouterr().out
    assert 0 < printed.index("sum 2 -> 0: s004") < printed.index("sum 0 -> 2: s003")
    assert len(graded.jobs) == 3


def test_the_list_of_changes_stays_in_the_report(graded):
    graded.key.write_text("3")
    graded.grade()
    graded.mark(("s005", "fit", 1))
    for _ in range(2):
        graded.grade()
    report = (graded.out / "report.html").read_text("utf-8")
    places = [report.index(change) for change in ("fit: 4 → 1", "sum: 2 → 0", "sum: 0 → 2")]
    assert places == sorted(places)


def test_starting_afresh_loses_nothing_that_staff_entered(course):
    course.hand_in(gradescope((["s001"], A_DAY_LATE, work())))
    extensions = course.sheet("student,days\ns001@example.edu,2\n")
    course.grade(extensions=extensions)
    course.grade(course.sheet(WRONG, "s009.py"))
    course.mark(("s001@example.edu", "proof", 4))
    whole = {"s001@example.edu": ("graded", "10")}
    assert (course.totals(afresh=True), len(course.jobs)) == (whole, 1)

    course.out = course.root / "new"
    course.out.mkdir()
    shutil.copy(course.marks, course.out)
    with pytest.raises(StaffError, match="Give --extensions here too"):
        course.grade()
    assert course.totals(extensions=extensions) == whole


def test_our_own_fault_gives_no_total_and_is_tried_again(graded):
    graded.key.unlink()
    for sections in [("coding", "theory"), ("theory",)]:
        assert set(graded.totals().values()) == {("error", "")}
        assert [job.sections for job in graded.jobs] == [sections] * 3


def test_only_keeps_the_other_sections_and_their_marks(graded):
    graded.mark(("s003", "sum", 1))
    graded.key.write_text("5")
    assert graded.totals(only=["coding"]) == TOTALS | {"s003": ("graded", "5")}
    graded.hand_in({"s006": work()})
    assert graded.totals(only=["coding"])["s006"] == ("review", "4")


def test_only_on_its_own_has_its_own_maximum_and_is_not_graded_twice(course):
    course.hand_in(CLASS)
    row = course.grade(only=["coding"])["s004"]
    assert row["max"] == "4" and "sum" not in row
    assert course.totals() == TOTALS
    assert {job.sections for job in course.jobs} == {("theory",)}


def test_fewer_paths_keep_the_rest_of_the_class(graded, capsys):
    graded.hand_in({"s004": work(WRONG, proof="")})
    assert graded.totals(graded.folder / "s004") == TOTALS | {"s004": ("graded", "2")}
    assert "Kept from earlier runs on other paths: s003, s005." in capsys.readouterr().out


def test_a_student_who_has_left_the_folder_leaves_the_results(graded, capsys):
    (graded.folder / "s005").rename(graded.root / "s005")
    assert list(graded.grade()) == sorted(os.listdir(graded.out / "students")) == ["s003", "s004"]
    assert "No longer in the class: s005." in capsys.readouterr().out


def test_another_assignment_or_format_is_refused(graded):
    for old, new in [("Homework 1", "Next"), ("fit:", "a:"), ("sum:", "b:"), ("proof:", "c:")]:
        graded.configure(old, new)
    with pytest.raises(StaffError, match="another assignment"):
        graded.grade()
    with closing(sqlite3.connect(ResultsFolder(graded.out).store)) as store:
        store.execute("PRAGMA user_version = 3")
    with pytest.raises(StaffError, match="format 3"):
        graded.grade()


def test_after_a_kill_the_next_run_does_the_rest(course):
    course.hand_in(CLASS)

    def killed():
        course.after_each_job = lambda: os.kill(os.getpid(), signal.SIGKILL)
        course.grade()

    in_a_child(killed).join()
    with pytest.raises(StaffError, match="has not finished"):
        course.export("csv")
    assert (course.totals(), len(course.jobs)) == (TOTALS, 2)


def test_a_result_is_stored_even_if_the_next_is_long_in_coming(course, monkeypatch):
    def wait_until_stored():
        deadline = time.monotonic() + 60
        with closing(Store(ResultsFolder(course.out).store)) as store:
            while not store.results(course.jobs[-1].key):
                assert time.monotonic() < deadline
                time.sleep(0.01)

    monkeypatch.setattr("autograder.course.run._MAX_UNSAVED_SECONDS", 0.1)
    course.hand_in(CLASS)
    course.after_each_job = wait_until_stored
    assert course.totals() == TOTALS


def test_after_ctrl_c_no_result_is_graded_again(course):
    def interrupt():
        if len(course.jobs) == len(CLASS):
            raise KeyboardInterrupt

    course.hand_in(CLASS)
    course.after_each_job = interrupt
    with pytest.raises(KeyboardInterrupt):
        course.grade()
    assert (course.totals(), course.jobs) == (TOTALS, [])


@pytest.mark.parametrize("room", [0, 6000, 20_000, 40_000, 70_000])
def test_a_full_disk_loses_no_mark_and_leaves_nothing_torn(graded, room):
    graded.mark(("s003", "sum", 1))
    graded.key.write_text("4 ")
    before = set(files_in(graded.out))

    def cramped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        try:
            graded.grade()
        except StaffError as error:
            os._exit(2 if "are safe" in str(error) else 1)

    child = in_a_child(cramped)
    child.join()
    assert child.exitcode == 2
    assert [row["sum"] for row in graded.grade().values()] == ["1", "0", "0"]
    assert set(files_in(graded.out)) == before
    assert graded.grade() and not graded.jobs


def test_a_second_run_waits_for_the_first(course):
    course.hand_in(CLASS)
    is_waiting = multiprocessing.get_context("fork").Event()
    with ResultsFolder(course.out).held(print):
        child = in_a_child(lambda: course.grade(on_wait=is_waiting.set))
        assert is_waiting.wait(60) and not (course.out / "grades.csv").exists()
    child.join()
    assert (course.totals(), course.jobs) == (TOTALS, [])
