"""Work in the wrong place is never a final 0, and the lack of any work still is one."""

import json
import re

import pytest

from autograder.assignment.folder import Assignment
from autograder.grading.written import credit_for_piece
from autograder.intake import read_submission
from autograder.intake.answers import Search, read_answers, tex_template
from reference import keys
from tests.course.small_course import rows_of, write
from tests.intake.test_answer_sources import BUNDLED, MODEL, notebook
from tests.intake.test_answers_file import MANGLINGS
from tests.maths.marking import GRADERS, ROOT, credit_of, mark, typed
from tests.support import AUTOGRADER, run, succeed

CHOICES = Assignment.load(ROOT / "examples/classifiers")
WEATHER = Assignment.load(ROOT / "examples/weather")
CODE = (ROOT / "examples/class/s001/cv.py").read_text()
BLANK, BLANK_TEX = BUNDLED.answers_template, tex_template(BUNDLED)


@pytest.fixture
def doubts(tmp_path):
    def doubts(tree, assignment=BUNDLED):
        found = read_answers(read_submission(write(tmp_path, tree), assignment), assignment)
        if assignment is not BUNDLED:
            return found.doubts
        credits = {id_: credit(id_, text) for id_, text in found.answers.items()}
        read = {id_: each == "full" for id_, each in credits.items() if each != "staff"}
        search = Search(found.passages, read, BUNDLED)
        blanks = MODEL.keys() - {*found.answers, *found.doubts, "collaborators"}
        tried = {id_: search.find(id_, earning(id_)) for id_ in blanks}
        return found.doubts | {id_: each[0] for id_, each in tried.items() if each}

    return doubts


def credit(question, text):
    return credit_of(mark(question, text)) if question in GRADERS else "staff"


def earning(question):
    def earned(value):
        return credit_for_piece(GRADERS[question], typed(question, value), keys)

    return earned if question in GRADERS else None


def under(question, typed):
    """The template, with `typed` in place of that question's `Answer:` line."""
    return re.sub(rf"(?s)(## {question}\n.*?)Answer:", lambda m: m[1] + typed, BLANK, count=1)


def proving(typed):
    """The template, with `typed` under vc.product, which comes just before vc.line."""
    return BLANK.replace("## vc.line\n", f"{typed}\n\n## vc.line\n")


@pytest.mark.parametrize(
    "added",
    [
        '"""\nvc.line: 2\n"""',
        "# ## vc.line\n# 2",
        "vc_line = 2",
        "d = 2  # VC, on a line",
        "# expectation: c = eta / d",
        "# 1.2: 2\n# 1.3: 3",
        "# The rest is at overleaf.com/read/abc",
        "# Problem 1\n# (b) 2",
        "# Q1b: 2",
        "# Answer to the first one\n# 2",
        "# 答案 2",
        "# The VC dimension is 2.",
        'print("half-spaces shatter 2 points")',
        'mine = """\n1. 2\n2. 3\n"""',
        r"# $\frac{1}{d}$",
        "# 2",
        "# two",
        "# 785",
        "# 2b is false",
        "# Part (c): w goes to infinity\ndef helper(): ...",
        "28 * 28 + 1",
        "# there are 785 of them",
        "# Problem 3: a and c",
        "# they never stop growing without a penalty",
        "# 第二题：权重会无限增大",
        "# My write-up: https://example.org/ada/hw4",
        "def question_1b():\n    return 2",
        "print('How many:', 28 * 28 + 1)",
        "# eta/d",
        "# I2, I1",
        "# -sum(r_i) + lambda*w1",
        '"""\n2, 3, 3\n"""',
        "# three points in a row cannot be labelled + - +",
        "print('On the line: 2, and in the plane: 3')",
        "theory = {'line': 2, 'plane': 3}",
        'MINE = ["2", "3"]',
        "# Scans: bit.ly/abc",
        "# My answers are in the submission's comment.",
        "# The write-up went to the TA on paper.",
        "# Cada etiquetado se obtiene al cortar uno de la primera con otro de la segunda.\n" * 6,
    ],
)
def test_answers_in_code_go_to_staff(doubts, added):
    assert "cv.py" in doubts({"cv.py": f"{CODE}\n{added}\n"})["vc.line"]


@pytest.mark.parametrize(
    "tree",
    [
        {"cv.py": f"{CODE}\n# vc.line: 2", "answers.md": under("vc.plane", "Answer: 3")},
        {"cv.py": f"import more\n{CODE}", "more.py": "# The VC dimension is 2."},
        {"cv.ipynb": notebook(("code", CODE), ("code", "# The VC dimension is 2."))},
        {"cv.py": CODE, "hw4.yaml": "vc:\n  line: 2"},
        {"cv.py": CODE, "more.py": "# vc.line: 2".encode("utf-16")},
        {"cv.py": CODE, "q4.py": "print(1 + 1)"},
        {"cv.py": CODE, "hw4.json": '{"vc.line": 2}'},
        {"cv.py": f"# 2\n{CODE}"},
        {"cv.py": CODE, "README.md": "On the line, 2."},
        {"cv.py": CODE, "checks": {"student_template": {"answers.md": "## vc.line\n2"}}},
        {"cv.py": CODE, "out.log": "2\n3\n3\n"},
        {"cv.py": CODE, ".vscode": {"answers.md": "## vc.line\n2"}},
        {"cv.py": CODE, ".answers.md.swp": "b0VIM\0## vc.line\n2"},
        {"cv.py": CODE, "env": {"pyvenv.cfg": "", "hw": {"answers.md": "## vc.line\n2"}}},
        {"cv.py": CODE, "README.md": "Forgot it in the file: B and C are the true ones"},
        {"answers.md": "## collaborators\nBob. He submits the rest for us."},
        {"cv.py": CODE, "run.sh": "python cv.py\n# on the line the dimension is 2\n"},
        {"cv.py": CODE, "K.csv": "1,0.001\n0.001,1\n"},
        {"cv.py": f"{CODE}\nopen('output.txt', 'w')", "output.txt": "1b 2\n1c 3\n"},
        {"cv.ipynb": notebook(("code", CODE), ("code", "print(1 + 1)"), output="2")},
        {"cv.ipynb": notebook(("code", CODE), ("code", ""), output="The VC dimension is 2")},
        {"cv.ipynb": notebook(("code", CODE), ("markdown", "2"))},
    ],
)
def test_answers_in_other_code_or_in_data_go_to_staff(doubts, tree):
    assert "vc.line" in doubts(tree)


@pytest.mark.parametrize(
    "added",
    [
        "# Ada, Homework 4\n# 1. split into the training set and the test set\n# 2. fit a model",
        "# Worked with Bob and Carla. Used 1 late day.",
        '"""\nCreated on Tue Mar  2 14:03:11 2027\n\n@author: ada\n"""',
        "# The best alpha was 0.1, with an error of 4.31",
        "# for i in range(3):\n#     y += i",
        "# Ada Lovelace, 20481234\n# CS 4780, Spring 2027\n\nSEED = 0",
        "def helper(X):\n    # X has shape (n, d), and the last column is y\n    return X / 2",
        "# From https://stackoverflow.com/a/1234",
        "# TODO: why is this slow?\n# print(errors)",
        "# Question 1\ndef helper(X):\n    answer = X.sum()\n    return answer",
        'def helper(X):\n    """\n' + "    It goes through all of the rows in turn.\n" * 20 + '"""',
    ],
)
def test_ordinary_comments_make_no_work_for_staff(doubts, added):
    assert not doubts({"cv.py": f"{CODE}\n{added}\n", "answers.md": BLANK})


@pytest.mark.parametrize(
    "tree",
    [
        {"requirements.txt": "numpy>=2\n"},
        {"housing.data": "0.1 2 3 4\n" * 900},
        {"hw4.log": "This is pdfTeX, Version 3.14\n(./hw4.tex"},
        {"answers.log": "This is pdfTeX", "refs.bib": "@book{a, year=2006, pages=12}"},
        {"README.md": "# HW4\nAda\n\nRun it with python3 cv.py", "collaborators.txt": "Bob"},
        {"cv.py~": CODE[:-99], "cv.py:Zone.Identifier": "[ZoneTransfer]\nZoneId=3"},
        {"answers.md": f"---\nauthor: Ada\ndate: 2027-02-28\ngeometry: margin=1in\n---\n{BLANK}"},
        {"run.sh": "#!/bin/bash\npython3 cv.py\n"},
        {"pyproject.toml": '[project]\nname = "hw4"\nrequires-python = ">=3.11"\n'},
        {"cv.ipynb": notebook(("code", CODE), ("code", "X.dtype"), output="dtype('float64')")},
        {"cv.ipynb": notebook(("markdown", "# Homework 4\nAda Lovelace"), ("code", CODE))},
        {"answers.md": f"Ada Lovelace\n10-315, Section 2\nMarch 3, 2027\n{BLANK}"},
        {"answers.md": "## collaborators\nBob, on problems 1 and 2.\n## vc.line\n2"},
        {"answers.md": "## collaborators\nNo.\n## vc.line\n2"},
        {"answers.md": proving("### Step 1\nFix.\n\n1. Count.\n2. Other.")},
        {"answers.md": under("pac.threshold", "The class has VC dimension d.\n\nAnswer: d")},
        {"answers.tex": BLANK_TEX.replace("\nAnswer:", "\n\\begin{proof}[Solution]\\end{proof}")},
        {"answers.tex": BLANK_TEX.replace("\n", " \n")},
        {"answers.md": (ROOT / "examples/class/s001/answers.md").read_text(encoding="utf-8")},
        {"answers.md": (ROOT / "examples/class/s002/answers.md").read_text(encoding="utf-8")},
        {"answers.tex": f"% For symbols\n\\author{{Ada}}\\date{{3 March 2027}}\n{BLANK_TEX}"},
    ],
    ids=range(21),
)
def test_what_is_accounted_for_makes_no_work_for_staff(doubts, tree):
    assert not doubts({"cv.py": CODE} | tree)


@pytest.mark.parametrize("skipped", ["vc", "rcd", "kernel.gaussian", "regression"])
def test_what_is_skipped_among_long_answers_makes_no_work_for_staff(doubts, skipped):
    done = {id_: "" if id_.startswith(skipped) else text for id_, text in MODEL.items()}
    assert not doubts({"answers.md": "".join(f"## {id_}\n{done[id_]}\n" for id_ in done)})


def inside(added):
    return {"cv.py": CODE.replace("    errors = []\n", f"    {added}\n    errors = []\n")}


def reading(name, content):
    return {"cv.py": f"{CODE}    open('{name}').read()\n", name: content}


@pytest.mark.parametrize(
    ("tree", "question"),
    [
        (inside("# 2"), "vc.line"),
        (inside("# it comes to three"), "vc.plane"),
        (inside("# twenty-one"), "vc.plane"),
        (inside("# 共3个"), "vc.plane"),
        (inside("# here c = eta/d, roughly"), "rcd.expectation"),
        (inside("# -sum_i r_i x1_i + lambda w1 is what I get"), "regression.grad_w1"),
        (inside("# print(errors)\n    # most = 3"), "vc.plane"),
        (inside("most = 1 + 2"), "vc.plane"),
        (inside("3"), "vc.plane"),
        (inside("# return 3"), "vc.plane"),
        (inside("# np.mean(errors) moves by eta/d"), "rcd.expectation"),
        (inside("# (it comes to O((d + log(1/delta))/eps)) i think"), "pac.threshold"),
        (inside("# not shattered: + - +"), "vc.line.why"),
        (
            {"cv.py": f"{CODE}\n# No choice is seen twice and all of them run out in time\n"},
            "vc.product",
        ),
        (inside("print('eta/d')"), "rcd.expectation"),
        ({"cv.py": f"{CODE}\nwe get eta/d\n"}, "rcd.expectation"),
        (reading("more.csv", "0.5,3\n"), "vc.plane"),
        (reading("config.yaml", "k: 5\nc: eta/d\n"), "rcd.expectation"),
        ({"cv.py": CODE, "requirements.txt": "numpy\n# 3\n"}, "vc.plane"),
        ({"answers.md": proving("Count (it is $\\eta/d$ anyway) them.")}, "rcd.expectation"),
        ({"answers.md": proving("Count. <!-- eta/d -->")}, "rcd.expectation"),
        ({"answers.md": under("regression.grad_w1", "Answer: -sum_i r_i")}, "regression.grad_w0"),
        (inside("# Both halves shrink, yet few choices remain, so nothing repeats."), "vc.product"),
        (inside("# Jede Wahl legt den Schnitt fest und es gibt nur endlich viele"), "vc.product"),
        (inside("# this helps when one choice settles all of the remaining ones"), "vc.product"),
        (
            {"answers.md": proving("$a \\le b$, $b \\le c$, and so $a \\le c$ for every $a$.")},
            "vc.line.why",
        ),
    ],
    ids=range(26),
)
def test_a_piece_that_could_earn_a_point_goes_to_staff(doubts, tree, question):
    assert question in doubts(tree)


@pytest.mark.parametrize(
    ("tree", "waiting"),
    [
        (inside("# 17"), set()),
        (inside("# eta/d"), {"rcd.expectation", "rcd.descent"}),  # That key cannot tell.
        (inside("# Step 2: try every alpha"), set()),
        ({"answers.md": under("vc.plane", "Answer: 3")}, set()),
    ],
)
def test_a_value_keeps_only_the_questions_open_that_it_fits(doubts, tree, waiting):
    assert set(doubts(tree)) == waiting


@pytest.mark.parametrize("added", ["# " + "a " * 90_000, "# 1\n" * 90_000], ids=range(2))
def test_code_that_is_too_long_to_search_goes_to_staff(doubts, added):
    assert "vc.line" in doubts({"cv.py": f"{CODE}\n{added}\n"})


@pytest.mark.parametrize(
    ("number", "cell", "is_in_doubt"),
    [
        (3, ("code", "# Drop the missing rows.\nclean = readings.dropna()"), False),
        (3, ("code", "# standard_error: sigma / sqrt(n)"), True),
        (11, ("markdown", "sigma / sqrt(n)"), True),
        (13, ("code", "print(2 / 3)"), True),
    ],
)
def test_the_cells_of_a_graded_notebook(doubts, number, cell, is_in_doubt):
    saved = json.loads((WEATHER.template / "lab.ipynb").read_text())["cells"]
    cells = [(each["cell_type"], "".join(each["source"])) for each in saved]
    cells[number] = cell
    assert ("standard_error" in doubts({"lab.ipynb": notebook(*cells)}, WEATHER)) == is_in_doubt


@pytest.mark.parametrize(
    ("file", "picked"),
    [
        *(
            ("answers.tex", each)
            for each in r"""\textbf{A} \underline{A} \emph{A} \boxed{A} \fbox{A} {\bf~A} ✓A
            \checkmark~A {\color{red}A} \textcolor{red}{A}""".split()
        ),
        *(("answers.md", each) for each in ["*A*", "[A]", "==A==", "<u>A</u>", "[x] A"]),
    ],
)
@pytest.mark.parametrize("answer", ["Answer:", "Answer: TODO"])
def test_an_option_that_is_picked_in_the_prompt_goes_to_staff(doubts, file, picked, answer):
    blank = tex_template(CHOICES) if file.endswith(".tex") else CHOICES.answers_template
    typed = blank.replace("A: the", f"{picked}: the").replace("Answer:", answer)
    assert list(doubts({file: typed}, CHOICES)) == ["logistic.facts"]


def test_an_option_that_is_styled_in_an_authors_own_tex_goes_to_staff(course, doubts):
    own = (
        "\\section{sum}\nWhich is \\emph{even}?\n\\item 3\n\\item 4\n\\section{proof}\nProve it.\n"
    )
    write(course.assignment().template, {"answers.tex": own})
    tree = {"answers.tex": own.replace("4", r"\textbf{4}")}
    submission = read_submission(course.hand_in(tree), course.assignment())
    assert list(read_answers(submission, course.assignment()).doubts) == ["sum"]


def test_an_option_that_is_deleted_goes_to_staff(doubts):
    typed = re.sub(r" B: its.*\n> form.*", "", CHOICES.answers_template)
    assert list(doubts({"answers.md": typed}, CHOICES)) == ["logistic.facts"]


@pytest.mark.parametrize("name", MANGLINGS)
def test_an_editors_changes_to_a_blank_template_make_no_work_for_staff(doubts, name):
    assert not doubts({"answers.md": MANGLINGS[name](BLANK)})


def test_the_handouts_settings_make_no_work_for_staff(doubts):
    settings = (ROOT / "grading.yaml").read_text(encoding="utf-8")
    assert not doubts({"cv.py": CODE, "answers.md": BLANK, "grading.yaml": settings})


def test_a_styled_label_in_a_blank_tex_makes_no_work_for_staff(doubts):
    assert not doubts({"answers.tex": BLANK_TEX.replace("\nAnswer:", "\n\\textbf{Answer:}")})


@pytest.mark.parametrize(
    ("typed", "question"),
    [
        (BLANK.replace("one? Give a number.", "one? Give a number. ∞"), "vc.line"),
        (f"The VC dimension is 2\n{BLANK}", "vc.line"),
        (f"<!-- the VC dimension is 2 -->\n{BLANK}", "vc.line"),
        (BLANK.replace("## vc.line\n", "## vc.lin 2\n"), "vc.line"),
        (BLANK.replace("## vc.line\n", "## vc.line \N{EN DASH} 2\n"), "vc.line"),
        (BLANK.replace("# VC dimension", "# VC dimension: 2, 3, 3"), "vc.line"),
        (under("vc.line", "No three can be labelled + - +.\n\nAnswer: 2"), "vc.line.why"),
        (under("regression.grad_w0", "a\n\nb\n\nc"), "regression.grad_w2"),
        (under("pac.threshold", "Answer: d\n\nAnswer: q"), "pac.selection"),
        (under("pac.threshold", "![](data:image/png;base64,AAAA)"), "vc.line"),
        ("## vc.product\nBy counting.\n### Part b\n2\n### Part c\n3", "vc.plane"),
        (f"{BLANK}\n1. 2\n2. 3\n", "vc.line"),
        (f"{BLANK}\n| vc.line | 2 |\n", "vc.line"),
        (f"{BLANK}\n# 2\n\n2\n", "vc.line"),
        (f"{BLANK}\nBy Taylor.\n\n---\nI forgot: 1b is 2", "vc.line"),
        ("## pac.threshold\nd/eps\n# 2\n2\n", "vc.line"),
        (proving("By counting.\n\n(b) two"), "vc.line"),
        (
            proving("By counting each of the labellings that the first of the classes has. 2"),
            "vc.line",
        ),
        (under("pac.threshold", "Answer: d (and 2 for part b)"), "vc.line"),
        (proving("By counting.\n\nFor the next one, it is 2."), "vc.line"),
        (proving("By counting.\n\n### Problem 3a\nd / eps"), "pac.threshold"),
        (proving(MODEL["kernel.psd"]), "kernel.psd"),
        ("## vc.product\nBy counting.\n<!-- ## vc.line -->\n2\n## vc.plane\n3", "vc.line"),
        (under("vc.plane", "On the line it is 2.\n\nAnswer: 3"), "vc.line"),
        (under("rcd.expectation", "Answer: eta/d\n\nThen g_j^2"), "rcd.descent"),
        (
            under("regression.posterior", f"{MODEL['regression.map']}\n\nAnswer: F"),
            "regression.map",
        ),
    ],
    ids=range(26),
)
def test_an_answer_in_the_wrong_place_goes_to_staff(doubts, typed, question):
    assert question in doubts({"answers.md": typed})


@pytest.mark.parametrize(
    ("tree", "is_in_doubt"),
    [
        ({"cv.py": CODE, "more.txt": "def folds(X): ..."}, True),
        ({"cv.py": CODE, "hw4.R": "get_fold <- function(X) X"}, True),
        ({"answers.md": f"Code: https://example.org/ada\n{BLANK}"}, True),
        ({"cv.py": f"# The rest: https://example.org/ada\n{CODE}"}, True),
        ({"cv.py": CODE, "README.md": "I forgot this:\n\n    return X[k::K]"}, True),
        ({"answers.md": "## collaborators\nAna. She uploads our code."}, True),
        ({"cv.py": f"# See https://numpy.org/doc\n{CODE}"}, False),
        ({"cv.py": CODE, "test_it.py": "import cv\nassert cv.evaluate"}, False),
        ({"cv.py": CODE, "errors.png": b"\x89PNG Software https://matplotlib.org/"}, False),
        ({"cv.py": CODE, "notes.txt": "On the line it is 2."}, False),
    ],
)
def test_a_blank_function_waits_while_another_file_may_hold_code(tmp_path, tree, is_in_doubt):
    submission = read_submission(write(tmp_path, tree), BUNDLED)
    assert ("cv.py" in submission.doubts | submission.doubts_if_blank) == is_in_doubt


def test_work_in_the_wrong_place_waits_in_grading_and_is_named_in_the_check(tmp_path):
    mean = "def mean(values):\n    return sum(values) / len(values)\n"
    students = {
        "above": {"homework.py": f"{mean}def mean(values):\n    pass"},
        "elsewhere": {"homework.py": "import math", "temp.py": mean.replace("len", "length")},
        "inside": {"homework.py": f"def main():\n    {mean.replace('    ', ' ' * 8)}"},
        "renamed": {"homework.py": f"{mean.replace('mean', 'average')}def mean(v): ..."},
        "package": {"homework.py": "from .mine import mean", "mine.py": "mean = len"},
        "unused": {"homework.py": "def mean(v): ...\ndef avg(v):\n    return mean(v) or sum(v)"},
        "unreached": {"homework.py": mean.replace(":", ":\n    raise NotImplementedError")},
        "a_path": {"homework.py": "/Users/ada/homework.py"},
        "late": {"answers.md": "## slope\n## slope.why\n2x-2a, as the inner slope is constant."},
        "remark": {"homework.py": "def other(a):\n    # 2x - 2a\n    pass"},
        "skipped": {"answers.md": "## slope\n## slope.why\nUnsure"},
    }
    write(tmp_path / "class", students)
    succeed(AUTOGRADER, "init", tmp_path / "hw", "--blank")
    options = "--assignment", tmp_path / "hw"
    succeed(AUTOGRADER, "grade", "class", "--as", "class", "--out", "out", *options, cwd=tmp_path)
    marks = {r["student"]: (r["mean"], r["slope"]) for r in rows_of(tmp_path / "out/grades.csv")}
    assert marks == dict.fromkeys(students, ("", "0")) | {
        "late": ("0", ""),
        "remark": ("0", ""),
        "skipped": ("0", "0"),
    }
    checked = run(AUTOGRADER, "check", tmp_path / "class/late", *options)
    assert re.search(r"not found +slope +.* under slope.why", checked.stdout)


def test_a_bare_answer_leaves_its_neighbours_blank(doubts):
    assert not doubts({"answers.md": under("vc.line", "Answer:\n\n2")})


@pytest.mark.parametrize(
    ("preamble", "typed"),
    [
        (r"\newcommand{\sol}[1]{}", r"\sol{2}"),
        ("", "\\textbf{% 2\n}"),
        ("", r"\begin{answer}[0, 1]\end{answer}"),
        ("% vc.line: 2\n", ""),
        ("% 1b: 2\n", ""),
        (r"\author{Ada, who finds that the VC dimension is 2}" "\n", ""),
        ("", r"\tag{2}"),
        ("", r"\begin{proof}[2]\end{proof}"),
    ],
)
def test_an_answer_that_latex_hides_goes_to_staff(doubts, preamble, typed):
    text = preamble + BLANK_TEX.replace("\nAnswer:", f"\nAnswer: {typed}", 1)
    assert "vc.line" in doubts({"answers.tex": text})
