"""The pages as staff and students meet them: opened from disk, in Chromium."""

import io
import re
from fractions import Fraction
from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect

from autograder.assignment.late import Penalty
from autograder.model import Mark, Outcome
from autograder.reports.pages import FeedbackPages, report_page
from tests.course.small_course import Course, work
from tests.reports.sample_class import card_of, class_of_400, written

MARKUP = """</script><!--<script>alert(1)</script><img src=x onerror="alert(1)">'&amp;/%#"""
IDS = "#students tbody td:first-child"
CARDS = "#answers article"


def feedback_page(card, assignment):
    return FeedbackPages(assignment).of(card)


def report_of(cards, assignment):
    return "".join(report_page(cards, assignment, [f"{n}.html" for n in range(len(cards))]))


def before_and_after_a_reload(page):
    yield
    # As a busy Chromium sometimes does to a local file.
    page.evaluate("addEventListener('pagehide', () => sessionStorage.clear())")
    page.reload()
    yield


@pytest.fixture(scope="module")
def cards(assignment):
    return class_of_400(assignment)


@pytest.fixture(scope="module")
def report(cards, assignment):
    return report_of(cards, assignment)


@pytest.fixture(scope="module")
def handed_in(cards):
    return [card.student for card in cards if not card.is_missing]


def test_the_overview_sums_the_class_up(visit, report):
    page = visit(report)
    expect(page.locator(".tiles b")).to_have_text(["97", "301", "1", "1"])
    assert sum(map(int, page.locator(".histogram a text").all_text_contents())) == 398
    counts = ["299 of 398", "399 of 399", "39 of 399", "0 of 100", "398 of 398"]
    expect(page.locator("#rates td:nth-child(3)")).to_have_text(counts)
    expect(page.locator(".bar time")).to_contain_text(re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d"))
    expect(page.locator("#mistakes li")).to_have_text("99 Folds counted from 1")
    expect(page.get_by_text("KeyError: 'folds'")).to_be_in_viewport()


def test_a_wrong_key_shows_at_once_and_leads_to_its_students(visit, report):
    page = visit(report)
    alert = page.locator(".alert", has_text="Check the key of plane.")
    expect(alert).to_be_in_viewport()
    alert.get_by_role("link").click()
    expect(page.locator("#wrong-plane")).to_be_in_viewport()
    page.locator("#wrong-plane .count").click()
    expect(page.locator(IDS)).to_have_count(360)
    page.locator("#group").click()
    expect(page.locator(IDS)).to_have_count(400)


def test_students_are_sorted_by_number_with_blanks_last(visit, report):
    page = visit(report, "#students")
    for is_descending in (False, True):
        page.get_by_role("button", name="Total").press("Enter")
        *totals, last = page.locator("#students td:nth-child(4)").all_text_contents()
        assert totals == sorted(totals, key=float, reverse=is_descending)
        assert last == "–"


def test_a_student_is_found_and_opened_by_keyboard(visit, report):
    page = visit(report, "#students")
    page.keyboard.type("/zoe")
    expect(page.locator(IDS)).to_have_text(["s001"])
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#student h2")).to_have_text("Student 001 s001")
    expect(page.locator("#student")).to_contain_text("Nearly complete.")
    page.go_back()
    expect(page.locator(f"{IDS} a")).to_be_focused()
    page.keyboard.type("/late")
    expect(page.locator("#students tbody tr")).to_contain_text("× 50%")


def test_markers_read_typeset_answers_beside_the_rubric(visit, report, handed_in):
    page = visit(report, "#marking")
    expect(page.locator(f"{CARDS} h3 a")).to_have_text(handed_in[:50])
    guide, first = page.locator("aside:visible"), page.locator(CARDS).first
    for text in ("is too many", "+3 names a labelling that fails", "Radon's theorem"):
        expect(guide).to_contain_text(text)
    assert guide.bounding_box()["x"] + guide.bounding_box()["width"] < first.bounding_box()["x"]
    top, bottom = (part.bounding_box() for part in first.locator("mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]
    first.get_by_text("Typed source").click()
    expect(first.get_by_text(r"\frac{a + b}{2}")).to_be_visible()


def test_markers_move_by_keyboard_across_pages_and_questions(visit, report, handed_in):
    page = visit(report, f"#marking/plane.why/{handed_in[49]}")
    focused = page.locator(f"{CARDS}:focus")
    expect(focused).to_contain_text(handed_in[49])
    page.keyboard.type("js")
    expect(focused).to_contain_text(handed_in[50])
    expect(focused.locator("pre")).to_be_in_viewport()
    page.keyboard.type("n")
    expect(page.locator(CARDS)).to_contain_text(["A bracket is not closed."])


def test_a_stale_mark_is_flagged_and_still_waits(visit, report):
    page = visit(report, "#student/s002")
    page.get_by_role("link", name="Read the answer").click()
    card = page.locator(f"{CARDS}:focus")
    for text in ("s002", "4 / 5", "Nearly complete.", "Changed since it was marked"):
        expect(card).to_contain_text(text)
    page.get_by_label("Waiting only").check()
    expect(page.locator("#marking [role=status]")).to_have_text("1–50 of 300")


def test_sorts_and_filters_outlast_a_reload(visit, report):
    page = visit(report)
    page.get_by_role("button", name="Mean").click()
    page.get_by_role("link", name="Students", exact=True).click()
    page.get_by_label("Score to filter by").select_option("fold")
    page.get_by_label("to", exact=True).fill("3.5")
    page.get_by_role("button", name="Student", exact=True).dblclick()
    for _ in before_and_after_a_reload(page):
        expect(page.locator(IDS)).to_have_text([f"s{n:03}" for n in range(400, 0, -4)])
    page.get_by_role("link", name="Overview").click()
    ids = ["plane", "fold", "plane.why", "bonus", "bound"]
    expect(page.locator("#rates td:first-child")).to_have_text(ids)


@pytest.mark.parametrize("width", [390, 720, 910, 1024, 1366])
def test_a_marker_keeps_their_place_and_sees_whose_answer_it_is(
    visit, cards, assignment, handed_in, width
):
    # The second page of answers is enough to scroll, and a short one is quick to lay out.
    page = visit(report_of(cards[:70], assignment), f"#marking/plane.why/{handed_in[60]}", width)
    name = page.locator(f"{CARDS}:focus h3 a")
    expect(name).to_have_text(handed_in[60])
    page.keyboard.type("jj")
    for _ in before_and_after_a_reload(page):
        expect(name).to_have_text(handed_in[62])
        box = name.bounding_box()
        on_top = "([x, y]) => document.elementFromPoint(x + 2, y + 2).textContent"
        assert page.evaluate(on_top, [box["x"], box["y"]]) == handed_in[62]


def test_staff_see_what_code_drew_beside_the_code(visit, assignment):
    png = io.BytesIO()
    Figure((2, 1), dpi=50).savefig(png)
    stored = SimpleNamespace(
        files=lambda key: {"cv.py": "hash"},
        content=lambda hash_: b"def fold():\n    plot()",
        picture={b"held": png.getvalue()}.get,
    )
    card = card_of(assignment, {"fold": Outcome("review", pictures=(b"held",))})
    page = visit("".join(report_page([card], assignment, [""], (), stored)), "#marking")
    expect(page.locator(f"{CARDS} img")).to_have_js_property("naturalWidth", 100)
    expect(page.locator(".excerpt li")).to_have_text(["def fold():", "plot()"])


@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("print", 680)])
def test_wide_formulas_are_whole(visit, assignment, media, width):
    terms = " + ".join(f"a_{{{n}}}" for n in range(20))
    proof = (
        rf"So ${terms} = {terms}$, and $$\frac{{{terms}}}{{2}}$$"
        rf"\begin{{align}} x &= {terms} + {terms} \\ &= 1 \end{{align}}"
    )
    outcomes = {"plane.why": Outcome("review", answer=proof), "bound": written("a", latex=terms)}
    marks = {"plane.why": Mark(Fraction(1), f"Why is ${terms} > 0$?")}
    page = visit(feedback_page(card_of(assignment, outcomes, marks), assignment))
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(media=media)
    sticks_out = """() => [...document.querySelectorAll("mi, mn")].filter((each) => {
        const [own, frame] = [each, each.closest(".prose")].map((e) => e.getBoundingClientRect());
        return !own.width || own.left < frame.left - 1 || own.right > frame.right + 1;
    }).length"""
    assert page.locator("math.wraps").count() == 5
    assert page.evaluate(sticks_out) == 0


def test_printing_takes_every_page_of_answers(visit, report):
    page = visit(report, "#marking")
    for event, count in (("load", 50), ("beforeprint", 399), ("afterprint", 50)):
        page.evaluate("name => dispatchEvent(new Event(name))", event)
        expect(page.locator(CARDS)).to_have_count(count)


@pytest.mark.parametrize(
    "address", ["#students", "#marking", "#student/nobody", "#student/%", "#x"]
)
def test_an_empty_class_opens_at_any_address(visit, assignment, address):
    expect(visit(report_of([], assignment), address).locator("main > :visible")).to_have_count(1)


def test_a_wide_answer_does_not_widen_the_page(visit, assignment):
    wide = written("x" * 300, latex="x+" * 200, feedback="x" * 300)
    card = card_of(assignment, {"bound": wide}, name="x" * 300)
    for html in (report_of([card] * 2, assignment), feedback_page(card, assignment)):
        assert visit(html).evaluate("document.documentElement.scrollWidth <= innerWidth")


def card_of_markup(assignment):
    texts = dict.fromkeys(["feedback", "notice", "mistake", "reading", "for_staff"], MARKUP)
    latex = r"\text{</math><img src=x onerror=alert(1)>}"
    answer = rf"{MARKUP} ${latex}$ $\href{{javascript:alert(1)}}{{x}}$"
    outcomes = {
        "fold": Outcome("error", **texts),
        "plane": Outcome("graded", answer=answer, latex=latex, **texts),
        "plane.why": Outcome("review", answer=answer, **texts),
        "bound": Outcome("graded", answer=answer, **texts),
    }
    about = {"notes": (MARKUP,), "collaborators": MARKUP, "penalty": Penalty(note=MARKUP)}
    marks = {"plane.why": Mark(Fraction(1), MARKUP)}
    return card_of(assignment, outcomes, marks, MARKUP, MARKUP, **about)


def test_markup_stays_text_in_the_report(visit, assignment):
    page = visit(report_of([card_of_markup(assignment)] * 3, assignment))
    for view, link in [
        ("#overview", "#mistakes a"),
        ("#students", f"{IDS} a"),
        ("#student", "#student a[href^='#marking']"),
        ("#answers", "nav a"),
    ]:
        expect(page.locator(view)).to_contain_text(MARKUP)
        expect(page.locator("img, [onerror], math [href]")).to_have_count(0)
        page.locator(link).first.click()


def test_markup_stays_text_in_feedback(visit, assignment):
    page = visit(feedback_page(card_of_markup(assignment), assignment))
    expect(page.locator(".comment")).to_contain_text(MARKUP)
    expect(page.locator(".reading math")).to_be_visible()
    expect(page.locator("img, main script, [href]")).to_have_count(0)


def test_the_policy_would_stop_a_script_that_got_in(tab, tmp_path, report):
    path = tmp_path / "tampered.html"
    tampered = report.replace("<main>", "<main><script>document.title = 'ran'</script>")
    path.write_text(tampered, encoding="utf-8")
    tab.goto(path.as_uri())
    assert tab.title() == "Sample homework: report"


def test_feedback_follows_the_colour_scheme(visit, assignment):
    page = visit(feedback_page(card_of(assignment), assignment))
    for scheme, colour in (("dark", "rgb(17, 21, 27)"), ("light", "rgb(245, 246, 248)")):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_the_report_leads_to_each_students_own_page(tab, tmp_path):
    course = Course(tmp_path)
    names = ["a #1?%41", "S1", "s1"]
    course.hand_in(dict.fromkeys(names, work()))
    course.grade()
    tab.goto((course.out / "report.html").as_uri() + "#students")
    for name in names:
        tab.locator("#students tbody tr", has=tab.get_by_text(name, exact=True)).get_by_text(
            "Feedback"
        ).click()
        expect(tab.locator("header bdi")).to_have_text(name)
        tab.go_back()
