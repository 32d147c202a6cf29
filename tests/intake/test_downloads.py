"""Who gets a row, and how late they are, in each platform's download."""

from contextlib import ExitStack
from datetime import datetime

import pytest

from autograder.errors import StaffError
from autograder.intake.clock import read_clock
from autograder.intake.expected import Expected
from autograder.intake.layout import find_attempts
from tests.course.small_course import (
    A_DAY_LATE,
    ON_TIME,
    RIGHT,
    SETTINGS,
    TEMPLATE,
    WRONG,
    answers,
    gradescope,
    work,
    write,
    zipped,
)
from tests.intake.test_layouts import BAD, GOOD, fit

DUE = "2027-03-13 23:00 America/New_York"
WORKSHEET = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 21","Student 001",s001@example.edu,"Submitted for grading",,10.00,Yes,\
"Saturday, 13 March 2027, 11:00 PM",-,
"Participant 22","Student 002",s002@example.edu,"Submitted for grading - 1 min late",,10.00,Yes,\
"Saturday, 13 March 2027, 11:01 PM",-,"- See me"
"Participant 23","Student 003",s003@example.edu,"No submission",,10.00,Yes,-,-,
"""
MOODLE = {
    "Student 001_21_assignsubmission_file": GOOD,
    "Student 002_22_assignsubmission_file": GOOD,
}


def standing(grades):
    return {id_: (row["status"], row["total"], row["late_factor"]) for id_, row in grades.items()}


@pytest.fixture(params=["zip", "folder", "wildcard"])
def download(request, course):
    def paths(tree):
        if request.param == "zip":
            return [course.hand_in({"submissions.zip": zipped(tree)}) / "submissions.zip"]
        folder = course.hand_in(tree)
        return [folder] if request.param == "folder" else list(folder.iterdir())

    return paths


def test_gradescope_with_a_group_and_two_attempts(course, download):
    tree = gradescope(
        (["s001", "s002"], ON_TIME, GOOD),
        (["s003"], ON_TIME, {"answers.md": answers(proof="")}),
        (["s003"], A_DAY_LATE, GOOD | {"answers.md": answers(proof="")}),
        (["s004"], ON_TIME, GOOD),
        (["s004"], A_DAY_LATE, GOOD | {"answers.md": answers(proof="")}),
    )
    grades = course.grade(*download(tree))
    assert [
        (id_, row["name"], row["total"], row["late_factor"]) for id_, row in grades.items()
    ] == [
        ("s001@example.edu", "Student 001", "4", "1"),
        ("s002@example.edu", "Student 002", "4", "1"),
        ("s003@example.edu", "Student 003", "3", "0.5"),
        ("s004@example.edu", "Student 004", "4", "1"),
    ]
    assert len(course.jobs) == 3


def test_one_bad_path_in_a_download_refuses_only_its_student(course):
    tree = gradescope((["s001"], ON_TIME, GOOD | {"../../x": ""}), (["s002"], ON_TIME, GOOD))
    path = write(course.root, {"export.zip": zipped(tree)}) / "export.zip"
    assert list(course.totals(path).values()) == [("review", "0"), ("graded", "4")]


def test_an_email_cannot_lead_out_of_the_results(course):
    course.hand_in(gradescope((["../../s001"], ON_TIME, GOOD), (["s002"], ON_TIME, GOOD)))
    course.grade()
    assert len(list((course.out / "students").glob("*/feedback.html"))) == 2


@pytest.mark.parametrize(
    ("time", "factor"), [("2027-03-14 04:00:00", "1"), ("2027-03-13T20:00:01.5-08:00", "0.5")]
)
def test_gradescope_times_are_read_as_yaml_defines_them(course, time, factor):
    course.hand_in(gradescope((["s001"], time, GOOD)))
    assert course.grade()["s001@example.edu"]["late_factor"] == factor


def test_gradescope_records_as_ruby_writes_them(course):
    zoned = f"!ruby/object:ActiveSupport::TimeWithZone\n    utc: &1 {A_DAY_LATE}\n    time: *1"
    tree = gradescope((["s001"], f"&1 {ON_TIME}", GOOD), (["s002"], zoned, GOOD))
    metadata = course.hand_in(tree) / "assignment_7_export/submission_metadata.yml"
    metadata.write_bytes(metadata.read_bytes().replace(b"a line", b"\xff"))
    assert [row["late_factor"] for row in course.grade().values()] == ["1", "0.5"]


def test_damaged_metadata_is_refused(course):
    course.hand_in(gradescope((["s001"], "yesterday", GOOD)))
    with pytest.raises(StaffError, match="submission_1: cannot read the time"):
        course.grade()
    course.hand_in({"assignment_7_export/submission_metadata.yml": ""})
    with pytest.raises(StaffError, match="lists no submission"):
        course.grade()


def test_canvas(course, download):
    tree = {
        "student001_11_901_model-2.py": RIGHT,
        "student001_11_902_answers.md": answers(proof=""),
        "student002_LATE_12_903_hw_1_2_final.zip": zipped(GOOD),
        "student003_13_text.html": "<p>4</p>",
        "anon_aB3x9_904_model.py": WRONG,
    }
    grades = course.grade(*download(tree))
    assert [(id_, r["status"], r["total"], r["late_factor"]) for id_, r in grades.items()] == [
        ("11", "graded", "6", "1"),
        ("12", "review", "4", ""),
        ("13", "review", "0", "1"),
        ("anon_aB3x9", "graded", "0", "1"),
    ]


def test_canvas_names_that_are_hard_to_split(course):
    names = ["a_11_901", "team_4_LATE_13_903", "b-c_late_14_904", "e\u0301_15_905"]
    tree = {f"{name}_model.py": RIGHT for name in names}
    course.hand_in(tree)
    factors = {id_: row["late_factor"] for id_, row in course.grade().items()}
    assert factors == {"11": "1", "13": "", "14": "", "15": "1"}


def test_autolab_counts_the_best_version(course, download):
    tree = {
        "s_1@example.edu_1_handin.zip": zipped(BAD),
        "s_1@example.edu_2_handin.zip": zipped(GOOD),
        "s_1@example.edu_10_handin.zip": zipped(BAD),
        "3_s002@example.edu_my_lab.py": RIGHT,
    }
    assert fit(course.grade(*download(tree))) == {"s002@example.edu": "4", "s_1@example.edu": "4"}


def test_gradescope_export_of_a_pdf_assignment(course, download):
    export = gradescope((["s001", "s002"], ON_TIME, {}), (["s003"], A_DAY_LATE, {}))
    metadata = export["assignment_7_export"]["submission_metadata.yml"]
    metadata = metadata.replace("submission_1", "101.pdf").replace("submission_2", "102.pdf")
    files = {"101.pdf": "%PDF 1", "102.pdf": "%PDF 2", "submission_metadata.yml": metadata}
    assert standing(course.grade(*download({"assignment_7_export": files}))) == {
        "s001@example.edu": ("review", "0", "1"),
        "s002@example.edu": ("review", "0", "1"),
        "s003@example.edu": ("review", "0", "0.5"),
    }


@pytest.mark.parametrize(
    ("name", "id_"),
    [("name_1048455_90311420_2023_model.py", "1048455"), ("team_3_10002_900016_model.py", "10002")],
)
def test_a_canvas_name_that_splits_two_ways(course, name, id_):
    course.hand_in({"a_10001_900015_model.py": WRONG, name: RIGHT})
    with pytest.raises(StaffError, match=f"{name}. Give a --roster"):
        course.grade()
    roster = course.sheet(f"canvas_user_id\n10001\n{id_}\n")
    assert fit(course.grade(roster=roster)) == {"10001": "0", id_: "4"}


def test_the_roster_tells_canvas_ids_from_a_date(course):
    course.hand_in({"a_11_20270115_2359_model.py": RIGHT})
    assert fit(course.grade(roster=course.sheet("canvas id\n11\n"))) == {"11": "4"}


def test_a_time_in_a_zips_name_makes_no_canvas_download(course):
    name = "hw1_2027_11_15T23_59_10_123456.zip"
    course.hand_in({"ab": GOOD | {name: zipped(GOOD)}, "cd": BAD})
    assert fit(course.grade()) == {"ab": "4", "cd": "0"}
    download = write(course.root / "canvas", {f"a_11_900015_{name}": zipped(GOOD)})
    assert fit(course.grade(download))["11"] == "4"


def test_canvas_names_that_only_seem_to_split_two_ways(course):
    course.hand_in(
        {"a_11_900015_2023_model.py": RIGHT, "a_11_900016_answers.md": answers(proof="")}
        | {"b_12_900017_hw_4_1_model.py": RIGHT}
    )
    assert course.totals() == {"11": ("graded", "6"), "12": ("graded", "4")}


def test_a_canvas_group_with_a_number_for_its_name(course, download):
    tree = {"1_1001_900015_model.py": RIGHT, "1_1001_900016_answers.md": answers(proof="")}
    assert course.totals(*download(tree)) == {"1001": ("graded", "6")}


def test_a_canvas_download_with_nothing_that_we_grade(course, download):
    tree = {"a_11_901_one.pdf": "", "a_11_902_two.pdf": "", "b_12_903_scan.jpg": ""}
    assert fit(course.grade(*download(tree))) == {"11": "", "12": ""}


def test_the_archive_beside_its_unpacked_files_is_no_student(course):
    tree = {"a_11_901_model.py": RIGHT, "b_12_902_model.py": WRONG}
    course.hand_in(tree | {"submissions.zip": zipped(tree)})
    assert fit(course.grade()) == {"11": "4", "12": "0"}


def test_moodle_in_each_of_its_layouts(course, download):
    course.configure(f"due: {DUE}", "")
    tree = {
        "Student 001_21_assignsubmission_file": GOOD,
        "Student 001_21_assignsubmission_onlinetext": {"onlinetext.html": ""},
        "Student 001_22_assignsubmission_file_": BAD,
        "Participant_23_assignsubmission_file_model.py": RIGHT,
        "Participant_23_assignsubmission_file_answers.md": answers(proof=""),
    }
    grades = course.grade(*download(tree))
    assert [(id_, r["name"], r["total"], r["late_factor"]) for id_, r in grades.items()] == [
        ("21", "Student 001", "4", "1"),
        ("22", "Student 001", "0", "1"),
        ("23", "Participant", "6", "1"),
    ]


def test_moodle_lateness_is_open_until_the_worksheet_gives_it(course):
    course.hand_in(MOODLE)
    assert standing(course.grade()) == dict.fromkeys(["21", "22"], ("review", "4", ""))
    for grades in (course.grade(roster=course.sheet(WORKSHEET)), course.grade()):
        assert standing(grades) == {
            "21": ("graded", "4", "1"),
            "22": ("graded", "2", "0.5"),
            "23": ("missing", "0", "1"),
        }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1 min late", "Extension granted until: Monday, 15 March 2027, 11:00 PM"),
        ("Saturday, 13 March 2027, 11:01 PM", "-"),
        ("Saturday, 13 March 2027, 11:01 PM", "03/04/2027 23:01"),
    ],
)
def test_moodle_lateness_that_the_worksheet_leaves_open(course, old, new):
    course.hand_in(MOODLE)
    grades = course.grade(roster=course.sheet(WORKSHEET.replace(old, new)))
    assert standing(grades)["22"] == ("review", "4", "")


def test_a_moodle_group_is_not_the_participant_with_its_number(course):
    course.configure(f"due: {DUE}", "")
    course.hand_in(
        {"Team A_23_assignsubmission_file": GOOD, "Default group_assignsubmission_file": BAD}
    )
    rows = ["21,Team A", "22,Team A", "23,Team B", "24,Default group"]
    roster = course.sheet("Identifier,Group\n" + "".join(f"Participant {r}\n" for r in rows))
    assert course.totals(roster=roster) == {
        "21": ("graded", "4"),
        "22": ("graded", "4"),
        "23": ("missing", "0"),
        "24": ("graded", "0"),
    }


def test_a_moodle_group_that_the_worksheet_lacks_goes_to_nobody(course):
    course.hand_in({"Team A_23_assignsubmission_file": GOOD})
    roster = course.sheet("Identifier,Full name,Group\nParticipant 23,Student 003,Team B\n")
    assert fit(course.grade(roster=roster)) == {"23": "0", "Team A_23": "4"}


def test_brightspace(course, download):
    tree = {
        "index.html": "<html>",
        "31-7 - Student 001 - Mar 13, 2027 120 PM": GOOD,
        "31-7 - Student 001 - Mar 13, 2027 1100 PM": {"answers.md": answers(proof="")},
        "32-7 - Student 002 - Mar 13, 2027 1101 PM - model.py": RIGHT,
        "32-7 - Student 002 - Mar 13, 2027 1101 PM - my - answers.md": answers(proof=""),
        # The clocks went forward in between, so this is under 48 hours late.
        "33-7 - Student 003- 15 March 2027 2330 - hw1.zip": zipped(GOOD),
        "34-7 - Student 003 - 13 mrt 2027 2100": GOOD,
    }
    assert standing(course.grade(*download(tree))) == {
        "31": ("graded", "6", "1"),
        "32": ("graded", "3", "0.5"),
        "33": ("graded", "2", "0.5"),
        "34": ("review", "4", ""),
    }


@pytest.mark.parametrize("later", [GOOD, {"model (1).py": RIGHT}, {"hw1.zip": zipped(GOOD)}])
def test_a_later_brightspace_upload_replaces_only_its_own_files(course, later):
    first = BAD | {"answers.md": answers(proof="")}
    course.hand_in(
        {"31-7 - A - Mar 9, 2027 900 AM": first, "31-7 - A - Mar 10, 2027 800 AM": later}
    )
    status, total = course.totals()["31"]
    # Beside an archive, the old and the new model.py are for staff to choose from.
    assert (status, total) == ("graded", "6")


UPLOADS = {
    "Brightspace": lambda n: f"31-7 - A - Mar {n + 1}, 2027 900 AM",
    "Autolab": lambda n: f"a@example.edu_{n + 1}_handin",
    "plain": lambda n: f"s001 ({n})" if n else "s001",
}
WRITTEN = {"answers.md": answers(proof="")}


@pytest.mark.parametrize("platform", [*UPLOADS, "Gradescope"])
@pytest.mark.parametrize(
    ("uploads", "expected"),
    [
        ([WRITTEN, TEMPLATE | {"model.py": RIGHT}], ("graded", "6")),
        ([{"model.py": RIGHT}, TEMPLATE | WRITTEN], ("graded", "6")),
        ([BAD | WRITTEN, {"model.py": RIGHT}, TEMPLATE], ("graded", "6")),
        ([work(total="", code="pass"), GOOD | WRITTEN], ("review", "6")),
    ],
)
def test_a_blank_upload_never_replaces_work(course, platform, uploads, expected):
    if platform in UPLOADS:
        tree = {f"{UPLOADS[platform](n)}.zip": zipped(each) for n, each in enumerate(uploads)}
    else:
        times = (f"2027-03-0{day} 12:00:00 Z" for day in "123")
        tree = gradescope(*((["s001"], next(times), each) for each in uploads))
    course.hand_in(tree)
    assert list(course.totals(read_as="class").values()) == [expected]


def test_late_work_never_completes_an_attempt_that_was_on_time(course):
    late, early = (["s001"], A_DAY_LATE, WRITTEN), (["s001"], ON_TIME, {"model.py": RIGHT})
    course.hand_in(gradescope(late, early))
    assert list(course.totals().values()) == [("graded", "4")]


def test_brightspace_uploads_of_unknown_order_complete_one_another(course):
    course.configure(SETTINGS[SETTINGS.index("late:") : SETTINGS.index("sections:")], "")
    first = BAD | {"answers.md": answers(proof="")}
    course.hand_in(
        {"31-7 - A - 9 mrt 2027 0900": first, "31-7 - A - 10 mrt 2027 0800": {"model.py": RIGHT}}
    )
    assert course.totals()["31"] == ("graded", "6")


def test_brightspace_names_with_more_after_the_time(course):
    name = "31-7 - A - Mar 9, 2027 900 AM"
    tree = {name: {"model.py": RIGHT}, f"{name} (1)": {"answers.md": answers(proof="")}}
    tree |= {"32-7 - B - 1 de marzo de 2027 120 p. m.": GOOD, f"33{name[2:]} EST": GOOD}
    course.hand_in(tree)
    assert course.totals() == {"31": ("graded", "6"), "32": ("review", "4"), "33": ("review", "4")}


def test_a_brightspace_group(course):
    course.hand_in({"5-7 - Team A - Student 001 - Mar 9, 2027 900 AM": GOOD})
    roster = course.sheet("Username,Group\n#s001,Team A\n#s002,Team A\n")
    assert fit(course.grade(roster=roster)) == {"s001": "4", "s002": "4"}


def test_a_deadline_that_names_no_place(course):
    times = {"1": "Mar 1, 2027 900 AM", "2": "Mar 13, 2027 1101 PM", "3": "Mar 15, 2027 1130 PM"}
    course.hand_in({f"{id_}-7 - A - {time}": GOOD for id_, time in times.items()})
    course.configure("America/New_York", "-05:00")
    assert [row["late_factor"] for row in course.grade().values()] == ["1", "0.5", ""]
    course.configure("-05:00", "UTC")
    with pytest.raises(StaffError, match="times have no zone"):
        course.grade()


@pytest.mark.parametrize(
    ("text", "hour", "minute"),
    [
        ("Sep 20, 2024 120 PM", 13, 20),
        ("Sept. 20, 2024 1205 AM", 0, 5),
        ("September 20, 2024 1205\u202fp.m.", 12, 5),
        ("20 Sep 2024 905", 9, 5),
        ("Friday, 20 September 2024, 9:05 PM", 21, 5),
        ("Friday, September 20, 2024, 21:05", 21, 5),
        ("2024-09-20 21:05:30", 21, 5),
    ],
)
def test_times_with_no_zone(text, hour, minute):
    assert read_clock(text) == datetime(2024, 9, 20, hour, minute)


def test_an_attempt_keeps_its_names_in_the_download(course):
    folder = course.hand_in({"a_LATE_11_901_model.py": RIGHT, "a_LATE_11_902_x.pdf": ""} | MOODLE)
    with ExitStack() as stack:
        attempts = find_attempts([folder], Expected(course.assignment()), stack).attempts
    assert [(each.platform, each.download_names) for each in attempts] == [
        *(("Moodle", (name,)) for name in MOODLE),
        ("Canvas", ("a_LATE_11_901_model.py", "a_LATE_11_902_x.pdf")),
    ]


def test_new_moodle_work_does_not_take_its_time_from_an_old_worksheet(course):
    course.hand_in(MOODLE)
    course.grade(roster=course.sheet(WORKSHEET))
    course.hand_in({"Student 001_21_assignsubmission_file": {"model.py": RIGHT + "# Again."}})
    for _ in range(2):
        assert standing(course.grade())["21"] == ("review", "4", "")
    newer = WORKSHEET.replace("13 March 2027, 11:00 PM", "14 March 2027, 11:00 PM")
    assert standing(course.grade(roster=course.sheet(newer)))["21"] == ("graded", "2", "0.5")
