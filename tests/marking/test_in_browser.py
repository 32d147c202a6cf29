"""The real command in a real browser, by keyboard alone."""

import json
from fractions import Fraction

import pytest
from playwright.sync_api import expect

from autograder.model import Outcome
from autograder.verdict import Verdict
from tests.course.small_course import Course, rows_of, work
from tests.marking.app import RUBRIC, free_port, pdf, running

SCRIPT = "<input autofocus onfocus=alert(1)><script>alert(1)</script>"
NOTEBOOK = {"cells": [{"cell_type": "code", "source": SCRIPT, "outputs": [{"text/html": SCRIPT}]}]}
DRAWING = f'<svg xmlns="http://www.w3.org/2000/svg">{SCRIPT}</svg>'


class SuggestingCourse(Course):
    def _outcome(self, question, submission):
        found = super()._outcome(question, submission)
        if question == "sum" and found.answer == "four":
            return Outcome("review", answer="four", suggestion=Verdict(Fraction(1)))
        return found


@pytest.fixture
def course(tmp_path):
    course = SuggestingCourse(tmp_path)
    course.configure("rubric: Be convincing.", RUBRIC)
    return course


@pytest.fixture
def enter(tab):
    """Opens the link. A script error, an alert, or a request to elsewhere fails the test."""
    problems, context = [], tab.context.browser.new_context()
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
    page.on("dialog", lambda box: (box.type == "alert" and problems.append(box), box.accept()))

    def enter(link):
        page.on("request", lambda each: each.url.startswith(link) or problems.append(each))
        page.goto(link)
        page.keyboard.type("ta1\n")
        page.wait_for_selector(".row-link:focus")
        return page

    yield enter
    context.close()
    assert not problems


def press(page, *keys):
    for key in keys:
        page.wait_for_selector("#screen[aria-busy=false]")
        page.keyboard.press(key)
    page.wait_for_selector("#screen[aria-busy=false]")


def students(page):
    found = page.locator("[data-target]").evaluate_all("all => all.map(e => e.dataset.target)")
    return sorted(json.loads(each)["student"] for each in found)


def marks(course, question):
    rows = (row for row in rows_of(course.marks) if row["question"] == question)
    return {row["student"]: (row["mark"], row["comment"]) for row in rows}


def test_a_class_is_marked_by_keyboard_alone(course, enter):
    course.hand_in({f"s{n}": work(proof=f"By induction on $n^{n}$.") for n in range(1, 6)})
    course.hand_in({f"t{n}": work(total="four") for n in range(3)})
    course.grade()
    due = {}
    with running(course.out, "--port", "0") as (_, link):
        page = enter(link)
        page.keyboard.press("Enter")

        def give(keys, mark, comment=""):
            press(page)
            due.update(dict.fromkeys(students(page), (mark, comment)))
            press(page, *keys, "Enter")

        press(page, "Enter")
        expect(page.locator(".decision .hint")).to_contain_text("There is no mark yet")
        assert not any(id_ in page.inner_text("body") + page.url for id_ in students(page))
        give("12", "4")
        give("1", "1")
        last = students(page)
        press(page, "u")
        expect(page.locator("[name=item]:checked")).to_have_count(1)
        give("12", "3")
        assert students(page) == last
        page.reload()
        press(page, "n")
        assert students(page) == last and last[0] in page.inner_text(".work")
        give("23cWhy 2?", "2", "Why 2?")
        give([*"m2.5cwh", "ArrowDown"], "2.5", "Why 2?")
        press(page, "e")
        press(page, *"0.5", "Tab", *"Neat.", "Enter")
        expect(page.locator("[name=item]")).to_have_count(5)
        give("15", "1.5")
        give("0", "0")

        expect(page.locator("#onward")).to_contain_text("Undecided answers")
        page.keyboard.press("Enter")
        expect(page.locator(".total button")).to_contain_text("Accept all 3")
        press(page, "Enter")
        expect(page.locator("#screen h1")).to_have_text("Everything is marked")
        press(page, "ArrowLeft", "x", "1", ".", "5", "Enter")

        page.goto(f"{link}students")
        page.keyboard.type("s2\n")
        page.locator("#fit summary").press("Enter")
        expect(page.locator("#fit .excerpt")).to_contain_text("return 'right'")
        page.keyboard.press("Tab")
        page.keyboard.type("3")
        page.keyboard.press("Tab")
        page.keyboard.type("Hard-coded.\n")
        expect(page.locator("#fit .history")).to_contain_text("ta1 gave 3")
        assert page.locator("#fit summary .number").all_inner_texts() == ["4", "3", "3 / 4"]

    assert marks(course, "proof") == due and len(due) == 8
    assert sorted(mark for mark, _ in marks(course, "sum").values()) == ["1.5", "2", "2"]
    assert marks(course, "fit") == {"s2": ("3", "Hard-coded.")}
    assert {row["status"] for row in rows_of(course.out / "grades.csv")} == {"graded"}


def test_asking_for_other_answers_splits_a_group(course, enter):
    course.hand_in({f"s{n}": work(total=f"{n}07", proof="By my sum.") for n in range(1, 13)})
    course.grade()
    with running(course.out, "--port", "0") as (_, link):
        page = enter(link)
        assert page.inner_text("tbody tr").count("proof") == 1
        page.keyboard.press("Enter")
        for width in 1100, 1150:
            page.set_viewport_size({"width": width, "height": 700})
            expect(page.locator(".total button")).to_contain_text("Save all 12")
            assert page.locator(".total").evaluate("e => e.scrollWidth <= e.clientWidth")
        assert "07" not in page.inner_text(".answer") and not page.locator(".others").count()
        press(page, "o")
        [student] = students(page)
        expect(page.locator(".others .remark")).to_have_text(f"sum {student[1:]}07")
        press(page, "2", "Enter")
    assert [id_ for id_, (mark, _) in marks(course, "proof").items() if mark] == [student]


def test_students_files_stay_inert_and_an_unsaved_mark_says_so(course, enter):
    hostile = "<img src=x onerror=alert(1)>'\""
    files = {f"{hostile}.html": SCRIPT, "a.svg": DRAWING, "b.ipynb": json.dumps(NOTEBOOK)}
    course.hand_in({hostile: work(proof=SCRIPT, code=f"def fit(X):\n    '{SCRIPT}'\n") | files})
    course.hand_in({f"s{n}": {"hw.pdf": pdf([f"No. {n}"], ["b"], ["c"])} for n in (1, 2)})
    course.hand_in({"s3": {"hw.pdf": pdf(["a"], ["b"], ["c"], ["proof"])}})
    course.grade(read_as="class")
    port = free_port()
    with running(course.out, "--port", port) as (process, link):
        page = enter(link)
        page.goto(f"{link}students")
        page.keyboard.type("onerror\n")
        page.wait_for_selector(".file")
        page.locator("details").evaluate_all("all => all.forEach(e => e.open = true)")
        expect(page.locator(".file pre", has_text=SCRIPT)).to_have_count(5)
        assert page.locator("main img, main [onfocus], main script, main svg").count() == 0
        with page.expect_download():
            page.locator(".file", has_text="a.svg").locator("a").click()
        page.goto(f"{link}similar")
        expect(page.locator("h1")).to_have_text("No pair stands out")

        page.goto(f"{link}mark?queue=proof")

        def go_to(student):
            press(page)
            while students(page) != [student]:
                press(page, "ArrowRight")

        go_to("s3")
        expect(page.locator(".viewer-place")).to_have_text("Page 4 of 4")
        expect(page.locator("canvas")).to_be_visible()
        assert "hw.pdf" not in page.inner_text("body")
        press(page, "[", "[")
        go_to("s1")
        expect(page.locator(".viewer-place")).to_have_text("Page 2 of 3")
        go_to(hostile)
        expect(page.locator(".answer .prose")).to_have_text(SCRIPT)
        process.kill()
        process.wait()
        press(page, "2", "Enter")
        expect(page.locator("#failure")).to_contain_text("Not saved.")
        with running(course.out, "--port", port):
            press(page, "Enter")
            expect(page.locator("#status")).to_have_text("Saved 3.")
            expect(page.locator("#failure")).to_be_hidden()
    assert marks(course, "proof")[hostile] == ("3", "")
