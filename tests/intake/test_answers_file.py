import re
import textwrap

import pytest

from autograder.assignment.folder import Assignment
from autograder.intake.answers import MAX_ANSWER_LENGTH, prompts, read_answers, split_answers
from autograder.model import Submission
from tests.maths.marking import ROOT

TEMPLATE = (ROOT / "student_template/answers.md").read_text(encoding="utf-8")
# As it was before it had `Answer:` lines, or the paragraph about them.
OLD_TEMPLATE = re.sub(r"(?m)^Answer:$|^>\n> Where a question has.*\n.*\n", "", TEMPLATE)
IDS = re.findall(r"^## (\S+)", TEMPLATE, re.MULTILINE)
ANSWERS = {question: f"my answer {number}" for number, question in enumerate(IDS)}


def filled(**changed):
    answers = iter((ANSWERS | {k.replace("__", "."): v for k, v in changed.items()}).values())
    return re.sub("\n\n\n\n", lambda _: f"\n\n{next(answers)}\n\n", OLD_TEMPLATE)


def split(text):
    return split_answers(text, IDS, TEMPLATE)


def rewrapped(text, quote):
    def wrap(prompt):
        words = re.sub(r"(?m)^> ?", "", prompt[0])
        return textwrap.fill(words, 47, initial_indent=quote, subsequent_indent=quote) + "\n"

    return re.sub(r"(?m)(?:^>.*\n)+", wrap, text)


MANGLINGS = {
    "untouched": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no blank lines": lambda text: re.sub("\n+", "\n", text),
    "double spacing": lambda text: text.replace("\n", "\n\n"),
    "no-break spaces": lambda text: text.replace("## ", "##\u00a0"),
    "no space": lambda text: text.replace("## ", "##"),
    "another level": lambda text: text.replace("## ", "#### "),
    "capitals": lambda text: re.sub("## .*", lambda heading: heading[0].upper(), text),
    "bold": lambda text: re.sub("## (.*)", r"## **\1**", text),
    "backticks and a colon": lambda text: re.sub("## (.*)", r"## `\1`:", text),
    "closing hashes": lambda text: re.sub("## (.*)", r"## \1 ##", text),
    "points": lambda text: re.sub("## (.*)", r"## \1 (5 points)", text),
    "numbered": lambda text: re.sub("## (.*)", r"## 2. \1", text),
    "setext": lambda text: re.sub("## (.*)", r"\1\n--------", text),
    "bold in place of a heading": lambda text: re.sub("## (.*)", r"**\1**", text),
    "headings deleted": lambda text: re.sub("## (.*)\n", "", text),
    "sections renamed": lambda text: re.sub("(?m)^# .*", "# Kernel part", text),
    "sections deleted": lambda text: re.sub("(?m)^# .*", "", text),
    "escaped": lambda text: text.replace("_", r"\_").replace("## ", r"\#\# "),
    "prompts deleted": lambda text: re.sub("(?m)^>.*\n", "", text),
    "prompts rewrapped": lambda text: rewrapped(text, "> "),
    "prompts rewrapped and unquoted": lambda text: rewrapped(text, ""),
    "answers on the prompt's line": lambda text: text.replace("\n\nmy answer", " my answer"),
    "rules between questions": lambda text: text.replace("\n## ", "\n---\n\n## "),
    "all in one fence": lambda text: f"```markdown\n{text}",
    "a name on top": lambda text: f"Name: Ada\n\n{text}",
}


@pytest.mark.parametrize("mangle", MANGLINGS.values(), ids=MANGLINGS)
def test_a_mangled_file_gives_the_same_answers(mangle):
    sheet = split(mangle(filled()))
    assert (sheet.answers, sheet.doubts) == (ANSWERS, {})


@pytest.mark.parametrize("mangle", MANGLINGS.values(), ids=MANGLINGS)
def test_a_mangled_template_holds_no_answer(mangle):
    assert split(mangle(TEMPLATE)).answers == {}


@pytest.mark.parametrize(
    "answer",
    [
        "> quoted, like a prompt",
        "```python\n# vc.product\n# a comment\nx = 1\n```",
        "```\nnever closed",
        "### Step 1\nso\n### vc and more\ndone",
        "## Proof\nit follows",
        "vc.line shows the same",
        "n",
    ],
)
def test_an_answer_is_kept_whole(answer):
    sheet = split(filled(vc__product=answer))
    assert (sheet.answers, sheet.doubts) == (ANSWERS | {"vc.product": answer}, {})


def test_an_answer_may_share_the_heading_line():
    assert split("## vc.line: 2\n## vc.plane 3\npac.threshold: d").answers == {
        "vc.line": "2",
        "vc.plane": "3",
        "pac.threshold": "d",
    }


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("pac.threshold", "pac.treshold"),
        ("pac.threshold", "pac_threshold"),
        ("pac.threshold", "Problem 2"),
        ("vc.plane.points", "vc.plane points"),
        ("vc.plane.points", "vc.plane.pionts"),
        ("regression.grad_w1", "regression.grad_w3"),
    ],
)
def test_a_misspelt_heading_is_in_doubt_and_spoils_no_other_answer(question, heading):
    sheet = split(filled().replace(f"## {question}\n", f"## {heading}\n"))
    assert list(sheet.doubts) == [question]
    assert sheet.answers == ANSWERS


def test_a_repeated_heading_puts_the_question_it_replaced_in_doubt_too():
    sheet = split(filled().replace("## regression.grad_w2", "## regression.grad_w1"))
    assert set(sheet.doubts) == {"regression.grad_w1", "regression.grad_w2"}


def test_text_with_no_heading_puts_every_question_in_doubt():
    assert set(split("1. two\n2. three").doubts) == set(IDS)


def test_text_under_a_section_heading_puts_its_blank_questions_in_doubt():
    sheet = split(TEMPLATE.replace("## pac.decision_list", "d/eps\n## pac.decision_list"))
    assert set(sheet.doubts) == {"pac.decision_list", "pac.threshold", "pac.selection"}


def test_comments_are_dropped_unless_they_are_all_there_is():
    sheet = split(filled(vc__line="2 <!-- or\n3? -->", vc__plane="<!-- 3 -->"))
    assert sheet.answers["vc.line"] == "2"
    assert list(sheet.doubts) == ["vc.plane"]


@pytest.mark.parametrize("piece", ["x", "x\n", "<!--", "# vc\n", "## vc.line\n1\n", "> ", "-", "_"])
def test_a_megabyte_is_in_doubt_and_the_rest_is_kept(piece):
    text = filled(vc__line="1 \n" + piece * (10**6 // len(piece)) + "\n1")
    sheet = split(text)
    assert list(sheet.doubts) == ["vc.line"]
    assert len(sheet.answers.pop("vc.line")) <= MAX_ANSWER_LENGTH
    assert sheet.answers.items() <= ANSWERS.items()
    assert len(sheet.answers) == len(IDS) - 1


def test_answers_between_two_floods_are_in_doubt_and_never_lost():
    flood = "1\n" + "\n" * 10**5 + "2"
    sheet = split(filled(vc__line=flood, kernel__psd=flood))
    sound = {q: text for q, text in sheet.answers.items() if q not in sheet.doubts}
    assert sound.items() <= ANSWERS.items()
    assert {*sound, *sheet.doubts} == set(IDS)
    assert {"collaborators", "rcd.descent"} <= set(sound)


def test_prompts_are_given_without_their_quote_marks():
    found = prompts(TEMPLATE, IDS)
    assert list(found) == IDS
    assert found["vc.plane"].startswith("What is the VC dimension")


def test_a_proof_may_end_on_the_words_of_its_prompt():
    proof = (
        "So they\nminimise $\\frac{1}{2} \\sum_i r_i^2$, and\n"
        + prompts(TEMPLATE, IDS)["vc.product"][-40:]
    )
    assert split(f"## vc.product\n{proof}").answers["vc.product"] == proof


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("Answer: 2", "Answer: 2"),
        ("So it is.\n\n**Answer:** 2", "So it is.\n\n**Answer:** 2"),
        ("Answer:\n\n2", "Answer:\n\n2"),
        ("2\n\nAnswer:", "2"),
        ("Answer:\nAnswer: 2", "Answer: 2"),
        ("**Answer:** $$ $$", None),
        ("Answer: ___", None),
        ("Answer: -", "Answer: -"),
    ],
)
def test_an_answer_line_counts_only_once_it_is_filled(typed, answer):
    found = split(TEMPLATE.replace("\nAnswer:\n", f"\n{typed}\n", 1))
    assert found.answers == ({"vc.line": answer} if answer else {})
    has_working = typed.startswith("So")
    assert set(found.doubts) == ({"vc.line.points", "vc.line.why"} if has_working else set())


@pytest.mark.parametrize(
    ("answer", "is_in_doubt"),
    [
        ("see hw4.pdf", True),
        ("Answer: on page 2", True),
        ("Answer:\n\n![](IMG_2.jpg)", True),
        ('<img src="a">', True),
        ("https://example.edu/2", True),
        ("See attached.", True),
        ("As ![this](a.png) shows,\n\nAnswer: 2", False),
        ("\\boxed{2}\n\nSee hw4.pdf for more.", False),
    ],
)
def test_an_answer_that_only_points_elsewhere_goes_to_staff(answer, is_in_doubt):
    assert list(split(filled(vc__line=answer)).doubts) == ["vc.line"] * is_in_doubt


@pytest.mark.parametrize(
    "text",
    [
        f"1. two\n2. three\n\n{TEMPLATE}",
        f"My work is at https://example.edu/hw\n\n{TEMPLATE}",
        TEMPLATE.replace("No points.", "No points.\n\nnone; see the PDF"),
        f"{TEMPLATE}\nvc.line: 2\n",
        "## collaborators\n| vc.line | 2 |",
    ],
    ids=["on top", "a link", "under collaborators", "under another question", "in a table"],
)
def test_work_away_from_its_heading_is_never_a_blank(text):
    assert "vc.line" in split(text).doubts


@pytest.mark.parametrize(
    "option", ["**(a) hinge**", "~~(a) hinge~~", "(a) hinge ✓", "(a) hinge <--"]
)
def test_an_option_that_is_picked_in_the_prompt_is_no_blank(option):
    template = "## pick\n> Which of the losses is **convex**?\n> (a) hinge\n> (b) ramp\n\nAnswer:\n"
    picked = template.replace("(a) hinge", option)
    assert "marked in the prompt" in split_answers(picked, ["pick"], template).doubts["pick"]
    assert not split_answers(picked + "A", ["pick"], template).doubts
    assert not split_answers(template.replace("Answer:", "**Answer:**"), ["pick"], template).doubts


def test_a_name_and_a_date_are_no_work():
    assert not split(f"Name: s001\nDate: 1.3.2027\n\n{TEMPLATE}").doubts


def test_macros_apply_from_where_they_are_defined():
    text = filled(vc__line=r"$\sq{n}$ or 5%", vc__plane=r"$\renewcommand{\sq}{3}$ $\sq$")
    found = split("$$\n\\newcommand{\\sq}[1]{#1^2}\n$$\n" + text)
    assert found.answers == ANSWERS | {"vc.line": "$n^2$ or 5%", "vc.plane": "$3$"}
    assert not found.doubts


def test_a_placeholder_beside_a_document_goes_to_staff():
    submission = Submission(
        {"answers.md": b"## vc.line\nTODO"}, doubts_if_blank={"answers.md": "?"}
    )
    assert read_answers(submission, Assignment.load(ROOT)).doubts["vc.line"] == "?"
