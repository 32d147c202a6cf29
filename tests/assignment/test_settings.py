from fractions import Fraction

import pytest

from autograder.assignment.parsing import dump_settings, read_settings
from autograder.errors import StaffError
from tests.support import ROOT

CLEAN = (ROOT / "grading.yaml").read_text()


def read(tmp_path, content):
    path = tmp_path / "grading.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("salvage: true", "salvge: true", "unknown key"),
        ("  memory_mb: 256", "  memory: 256", "limits > memory.: unknown key"),
        ("vc.line: {points: 4}", "vc.line: {points: 4, weight: 4}", "vc.line > weight"),
        ("vc.plane: {points: 4}", "vc.line: {points: 4}", "`vc.line` is repeated"),
        ("pac.threshold: {points: 5}", "VC.line: {points: 5}", "already in use"),
        ("pac.threshold: {points: 5}", "total: {points: 5}", "reserved"),
        ("vc.line: {points: 4}", "vc.line: {}", "missing key `points`"),
        ("vc.line: {points: 4}", "vc.line: {points: -4}", "0 or more"),
        ("vc.line: {points: 4}", "vc.line: {points: .nan}", "0 or more"),
        ("points: 8", "points: 8,5", "found '8,5'"),
        ("# due: 2027-03-01 23:59 America/New_York", "due: 2027-03-01 23:59:00", "has no zone"),
        ("# due: 2027-03-01 23:59 America/New_York", "due: 2027-03-01", "cannot read the time"),
        ("# due: 2027-03-01 23:59 America/New_York", "due: 2027-03-01 23:59 Mars/Base", "unknown"),
        ("# due: 2027-03-01 23:59", "due: 2027-11-07 01:30", "clocks change"),
        ("factor: 1/2}", "factor: 50}", "from 0 to 1"),
        ("[get_fold, evaluate]", "[get_fold, evaluate_final_model]", "listed above"),
        ("code: visible", "code: sometimes", "visibility > code"),
        ("format: 1", "format: 2", "reads format 1"),
        ("  call_seconds", "\tcall_seconds", "not tabs"),
        ("title: Machine Learning,", "title: Machine Learning:", "needs quotes"),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, old, new, message):
    line = CLEAN[: CLEAN.index(old)].count("\n") + 1
    with pytest.raises(StaffError, match=rf"grading\.yaml, line {line}\b.*{message}"):
        read(tmp_path, CLEAN.replace(old, new, 1))


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(" ", "\u00a0"),
        f"---\n{CLEAN}...\n",
        CLEAN.replace("points: 4", 'points: "4.0"').replace("true", "yes"),
        CLEAN.replace("points: 10", "points: 010").replace("1/2}", ".5}"),
        CLEAN.replace("vc.line: {", "vc.line: &four {").replace(
            "vc.plane: {points: 4}", "vc.plane: {<<: *four}"
        ),
    ],
)
def test_other_spellings_mean_the_same(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [(CLEAN.encode("utf-16"), "not UTF-8"), ("", "missing key"), ("[", "line")],
)
def test_a_file_that_is_not_settings_is_refused(tmp_path, content, message):
    with pytest.raises(StaffError, match=message):
        read(tmp_path, content)


def test_a_list_of_names_needs_no_brackets(tmp_path):
    assert read(tmp_path, f"{CLEAN}only: cv\n").only == ("cv",)
    assert read(tmp_path, f"{CLEAN}only: cv, pac\n").only == ("cv", "pac")


def test_settings_survive_being_written_out(tmp_path):
    settings = read(tmp_path, CLEAN.replace("# due", "due").replace("points: 8", "points: 0.1"))
    assert settings.questions["evaluate_final_model"].points == Fraction(1, 10)
    assert read(tmp_path, dump_settings(settings)) == settings


def test_the_bundled_totals(tmp_path):
    totals = dict.fromkeys(
        [(extra, staff) for extra in (False, True) for staff in (False, True)], 0
    )
    for question in read(tmp_path, CLEAN).questions.values():
        totals[question.extra_credit, question.is_for_staff] += question.points
    assert list(totals.values()) == [81, 57, 29, 6]


def test_a_dependency_is_listed_once_however_many_ways_lead_to_it(tmp_path):
    ids = [f"f{number}" for number in range(50)]
    questions = "".join(
        f"      {id_}: {{points: 1, file: hw.py, depends_on: {ids[:at][-2:]}}}\n"
        for at, id_ in enumerate(ids)
    )
    settings = read(
        tmp_path, f"format: 1\ntitle: T\nsections:\n  code:\n    questions:\n{questions}"
    )
    assert settings.dependencies == {id_: tuple(ids[:at]) for at, id_ in enumerate(ids)}
