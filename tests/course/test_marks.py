"""What staff enter is applied, and never lost."""

import json
import re
import shlex
import shutil
import zlib
from base64 import b64decode
from fractions import Fraction

import pytest

from autograder.course.grades import read_grades
from autograder.course.run import grade_class
from autograder.errors import StaffError
from autograder.model import Outcome
from autograder.verdict import Verdict
from tests.course.small_course import (
    ON_TIME,
    WRONG,
    gradescope,
    rows_of,
    save_rows,
    work,
    write,
    zipped,
)


@pytest.fixture
def marked(course):
    course.hand_in({"00123": work(), "s002": work(WRONG, proof='=1+1, or ≥\n\nso, "done"')})
    course.grade()
    course.mark(("00123", "proof", 2.5))
    return course


def test_a_mark_applies_without_grading_and_blank_is_not_zero(marked):
    grades = marked.grade()
    assert [(r["status"], r["total"], r["pending"], r["proof"]) for r in grades.values()] == [
        ("graded", "8.5", "0", "2.5"),
        ("review", "2", "4", ""),
    ]
    assert not marked.jobs
    marked.mark(("s002", "proof", 0))
    assert marked.totals()["s002"] == ("graded", "2")


def test_rows_go_by_question_then_student_and_answers_stay_text(marked):
    marked.mark(("s002", "fit", 3))
    assert marked.grade()["s002"]["fit"] == "3"
    rows = rows_of(marked.marks)
    assert [(row["question"], row["student"], row["auto"]) for row in rows] == [
        ("fit", "s002", "0"),
        ("proof", "00123", ""),
        ("proof", "s002", ""),
    ]
    assert rows[2]["answer"].startswith("'=1+1")


def test_staff_are_told_why_the_grader_could_not_decide(course):
    course.hand_in({"s001": work()})
    course._outcome = lambda *_: Outcome("review", feedback="Too large to evaluate.")
    course.grade()
    assert rows_of(course.marks)[0]["why"] == "Too large to evaluate."


def test_a_suggestion_is_for_staff_alone_and_is_no_mark(course):
    course.hand_in({"s001": work()})
    hint = Verdict.right("Its last formula fits.")
    course._outcome = lambda *_: Outcome("review", answer="So 4.", suggestion=hint)
    assert course.totals() == course.totals() == {"s001": ("review", "0")}
    row = rows_of(course.marks)[1]
    assert (row["auto"], row["why"]) == ("2", "Suggestion: 2 of 2. Its last formula fits.")
    assert row["why"] in (course.out / "report.html").read_text("utf-8")
    for path in (course.out / "students/s001").iterdir():
        assert not re.search("uggest|last formula", path.read_text("utf-8"))


def test_a_comment_stays_when_its_flagged_mark_is_confirmed(marked):
    save_rows(marked.marks, [row | {"comment": "Terse."} for row in rows_of(marked.marks)])
    marked.hand_in({"00123": work(proof="By contradiction.")})
    marked.grade()
    save_rows(marked.marks, [row | {"flag": ""} for row in rows_of(marked.marks)])
    assert marked.totals()["00123"] == ("graded", "8.5")
    assert rows_of(marked.marks)[0]["comment"] == "Terse."


def test_a_document_that_arrives_later_reopens_a_blank_answer(course):
    course.hand_in({"s001": work(proof="")})
    assert course.totals()["s001"] == ("graded", "6")
    course.hand_in({"s001": {"hw.pdf": "The proof."}})
    assert course.totals()["s001"] == ("review", "6")


def test_a_mark_on_an_answer_that_points_to_a_document_follows_the_document(course):
    course.hand_in({"s001": work(proof="See the PDF.") | {"hw.pdf": "first"}})
    course.grade()
    course.mark(("s001", "proof", 4))
    assert course.totals()["s001"] == ("graded", "10")
    course.hand_in({"s001": {"hw.pdf": "other"}})
    assert course.totals()["s001"] == ("review", "10")


@pytest.mark.parametrize("is_one_run", [True, False])
def test_a_student_whose_email_changes_keeps_their_marks(course, is_one_run):
    first = course.hand_in(gradescope((["s001"], ON_TIME, work()), (["s002"], ON_TIME, work())))
    course.grade()
    course.mark(("s001@example.edu", "proof", 3))
    second = shutil.copytree(first, course.root / "second")
    metadata = second / "assignment_7_export/submission_metadata.yml"
    metadata.write_text(metadata.read_text().replace("s001@", "a.new.name@"))
    for _ in range(2):
        assert course.totals(*[first] * is_one_run, second) == {
            "s001@example.edu": ("graded", "9"),
            "s002@example.edu": ("review", "6"),
        }
    assert course.export("canvas")[2][3] == "a.new.name@example.edu"
    course.out = course.root / "new"
    assert len(course.grade(first, second)) == 2


def test_two_people_with_one_student_number_stay_two(course):
    folder = course.hand_in(gradescope((["s001"], ON_TIME, work()), (["t001"], ON_TIME, work())))
    assert len(course.grade(folder)) == len(course.grade(folder)) == 2
    later = write(course.root / "later", gradescope((["u001"], ON_TIME, work())))
    export = later / "assignment_7_export"
    (export / "submission_1").rename(export / "submission_9")
    metadata = export / "submission_metadata.yml"
    metadata.write_text(metadata.read_text().replace("n_1", "n_9").replace("Student", "Other"))
    assert len(course.grade(later)) == 3


def test_comments_and_added_columns_survive(marked):
    rows = rows_of(marked.marks)
    rows[0] |= {"comment": "- no base case", "Marker": "ta1"}
    save_rows(marked.marks, rows)
    for _ in range(2):
        marked.grade()
    row = rows_of(marked.marks)[0]
    assert (row["comment"], row["Marker"]) == ("'- no base case", "ta1")
    feedback = (marked.out / "students/00123/feedback.html").read_text()
    assert re.search(r"[>\s]- no base case", feedback)


@pytest.mark.parametrize(("student", "mark"), [("123", "2,5"), ("1,23E+02", "2,50E+00")])
def test_a_sheet_that_a_spreadsheet_saved_gives_the_same(marked, student, mark):
    rows = rows_of(marked.marks)
    rows[0] |= {"student": student, "mark": mark}
    save_rows(marked.marks, [{}, *reversed(rows), {}], delimiter=";")
    assert marked.totals()["00123"] == ("graded", "8.5")


def test_an_id_that_a_spreadsheet_turns_into_another_is_recovered(course):
    course.hand_in({"007": work(), "7": work(proof="Other."), "123456789012": work()})
    course.grade()
    rows = rows_of(course.marks)
    for row, id_, mark in zip(rows, ["7", "1.23457E+11", "7"], "123", strict=True):
        row |= {"student": id_, "mark": mark}
    save_rows(course.marks, rows)
    assert [row["proof"] for row in course.grade().values()] == ["1", "2", "3"]


def test_a_copied_row_belongs_to_whom_it_names(marked):
    rows = rows_of(marked.marks)
    save_rows(marked.marks, [rows[0], rows[0] | {"student": "S002", "mark": "1"}])
    assert marked.totals()["s002"] == ("graded", "3")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("s002,proof,4.5", "from 0 to 4"),
        ("s002,proof,-1", "0 or more"),
        ("s002,proof,3/4", "0 or more"),
        ("s002,proof,nan", "0 or more"),
        ("s002,proof,2,5", "more cells than columns"),
        ("00123,proof,1", "in row 2 too"),
        ("s020,proof,1", "no student 's020'"),
        ("s002,prof,1", "no question 'prof'"),
        ('s002,proof,"1', "quotation marks"),
    ],
)
def test_a_bad_row_is_refused_before_grading_and_left_as_it_is(marked, line, problem):
    text = f"student,question,mark\n00123,proof,2\n\n{line}\n"
    marked.marks.write_text(text)
    marked.hand_in({"s003": work(total="5")})
    with pytest.raises(StaffError, match=f"row 4: .*{problem}"):
        marked.grade()
    assert (marked.marks.read_text(), marked.jobs) == (text, [])


@pytest.mark.parametrize("confirmation", [{"flag": ""}, {"mark": "2.75"}])
@pytest.mark.parametrize("was_applied", [True, False])
def test_a_mark_on_a_changed_answer_is_kept_and_flagged(marked, confirmation, was_applied):
    if was_applied:
        marked.grade()
    marked.hand_in({"00123": work(proof="By contradiction.")})
    for _ in range(2):
        assert marked.totals()["00123"] == ("review", "8.5")
    rows = rows_of(marked.marks)
    assert "changed" in rows[0]["flag"] and rows[0]["answer"] == "By contradiction."
    rows[0] |= confirmation
    save_rows(marked.marks, rows)
    assert marked.totals()["00123"][0] == "graded"


def test_a_mark_on_a_changed_scan_stays_flagged_whatever_its_size_and_notation(course):
    course.hand_in({"s001": {"scan.pdf": "first"}, "s002": work()})
    course.grade()
    course.mark(*(("s001", question, "5E-01") for question in ("fit", "sum", "proof")))
    assert course.totals()["s001"] == ("graded", "1.5")
    course.hand_in({"s001": {"scan.pdf": "other"}})
    for _ in range(2):
        assert course.totals()["s001"] == ("review", "1.5")


@pytest.mark.parametrize("maximum", ["10/3", "11/3"])
def test_the_maximum_as_it_is_shown_is_full_marks(marked, maximum):
    marked.configure("proof: {points: 4", f"proof: {{points: {maximum}")
    marked.grade()
    row = next(row for row in rows_of(marked.marks) if not row["mark"])
    marked.mark((row["student"], "proof", row["max"]))
    card = read_grades(marked.out).cards[row["student"]]
    assert card.scores[-1].points == Fraction(maximum)


def test_the_command_to_mark_can_be_pasted(course, capsys):
    course.out = course.root / "hw 1; it's"
    course.hand_in({"s001": work()})
    course.grade()
    command = capsys.readouterr().out.partition("run: ")[2].splitlines()[0]
    assert shlex.split(command) == ["autograder", "mark", str(course.out)]


def test_other_changes_flag_nothing(marked):
    marked.hand_in({"00123": work(WRONG, total="5", proof="By\n  induction.")})
    marked.key.write_text("5")
    assert marked.totals()["00123"] == ("graded", "4.5")


def test_an_override_is_about_the_code_that_staff_saw(marked):
    marked.mark(("00123", "fit", 1))
    marked.hand_in({"00123": work(WRONG)})
    assert marked.totals()["00123"] == ("review", "5.5")


def test_a_mark_is_flagged_when_its_maximum_changes(marked):
    marked.configure("proof: {points: 4", "proof: {points: 8")
    assert marked.totals()["00123"] == ("review", "8.5")
    assert "maximum changed from 4" in rows_of(marked.marks)[0]["flag"]


def test_marks_wait_for_a_student_or_question_that_has_gone(marked):
    marked.hand_in({"s003": work()})
    (marked.folder / "00123").rename(marked.root / "away")
    assert "00123" not in marked.grade()
    (marked.root / "away").rename(marked.folder / "00123")
    marked.configure("      proof:", "      #proof:")
    assert marked.totals()["00123"] == ("graded", "6")
    marked.configure("#proof:", "proof:")
    assert marked.totals()["00123"] == ("graded", "8.5")


def test_marks_saved_during_a_run_count(marked):
    marked.key.write_text("5")
    marked.after_each_job = lambda: marked.mark(("s002", "proof", 1))
    assert [row["proof"] for row in marked.grade().values()] == ["2.5", "1"]


def test_marks_saved_while_the_sheet_is_being_rewritten_count(marked, monkeypatch):
    saves = [("s002", "proof", 1)]
    marked.marks.write_bytes(marked.marks.read_bytes() + b"\n")
    monkeypatch.setattr("os.fsync", lambda _: saves and marked.mark(saves.pop()))
    assert marked.grade()["s002"]["proof"] == "1"


def test_a_deleted_sheet_comes_back(marked):
    marked.grade()
    marked.marks.unlink()
    assert marked.totals()["00123"] == ("graded", "8.5")
    assert rows_of(marked.marks)[0]["mark"] == "2.5"


def test_a_mark_whose_row_is_deleted_stands_and_is_named(marked, capsys):
    marked.grade()
    save_rows(marked.marks, rows_of(marked.marks)[1:])
    assert marked.grade()["00123"]["proof"] == "2.5"
    assert "still stand: 00123 proof. To withdraw" in capsys.readouterr().out


def test_a_group_is_marked_once_but_overridden_one_by_one(course):
    course.hand_in(gradescope((["s001", "s002"], ON_TIME, work()), (["s003"], ON_TIME, work())))
    course.grade()
    course.mark(("s001@example.edu", "proof", 3), ("00001", "fit", 0))
    assert list(course.totals().values()) == [("graded", "5"), ("graded", "9"), ("review", "6")]
    course.mark(("s002@example.edu", "proof", 1))
    assert course.totals()["s002@example.edu"] == ("graded", "7")


def test_each_attempt_that_could_win_is_marked(course):
    attempts = [work(proof="One."), work(proof="Two."), work(total="5", proof="Two.")]
    attempts.append(work(WRONG, total="5", proof="Hopeless."))
    write(course.folder, {f"a@example.edu_{n}_h.zip": zipped(w) for n, w in enumerate(attempts)})
    course.grade()
    rows = rows_of(course.marks)
    assert [row["answer"] for row in rows] == ["Two.", "One."]
    rows[0]["mark"] = "1"
    save_rows(course.marks, rows)
    assert course.totals()["a@example.edu"][0] == "review"
    rows[1]["mark"] = "3"
    save_rows(course.marks, rows)
    assert course.totals()["a@example.edu"] == ("graded", "9")
    assert sorted(row["mark"] for row in rows_of(course.marks)) == ["1", "3"]


def test_a_long_proof_is_whole_in_every_output_but_not_held(course):
    proof = "So x ≥ y, and " * 100 + "we are done."
    course.hand_in({"s001": work(proof=proof), "s002": work(proof=f"Not {proof}")})
    course.grade()
    course.mark(("s001", "proof", 4))
    course.key.write_text("5")
    course.grade()
    proof = proof.replace(" we", "\nwe")
    course.hand_in({"s001": work(proof=proof)})
    assert course.totals()["s001"] == ("graded", "8")
    assert [row["answer"][:8] for row in rows_of(course.marks)] == ["So x ≥ y", "Not So x"]
    assert proof in (course.out / "students/s001/feedback.html").read_text("utf-8")
    packed = re.search(r'octet-stream">([^<]*)', (course.out / "report.html").read_text("utf-8"))
    assert json.loads(zlib.decompress(b64decode(packed[1])))[0]["source"] == proof
    assert course.totals(course.folder / "s002")["s002"] == ("review", "4")
    cards = grade_class(course.assignment(), [course.folder], course.out, None).cards
    assert len(cards[0].scores[-1].outcome.answer) < 200


def test_the_attempt_that_a_student_is_shown_tells_of_no_hidden_verdict(course):
    course.configure("sum: {points: 2", "sum: {visibility: hidden, points: 9")
    attempts = [work(WRONG, "4", ""), work(total="5", proof=""), work(total="6", proof="")]
    course.hand_in({f"a@example.edu_{n}_h.zip": zipped(w) for n, w in enumerate(attempts)})
    pages = set()
    for key, total in [("4", "9"), ("5", "13"), ("6", "13")]:
        course.key.write_text(key)
        assert course.totals()["a@example.edu"] == ("graded", total)
        pages.add((course.out / "students/a@example.edu/feedback.html").read_text("utf-8"))
    assert len(pages) == 1
