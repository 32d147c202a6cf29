"""Answers in a LaTeX file or a notebook, beside answers.md or in its place."""

import json
import random
import re
import subprocess

import pytest

from autograder.assignment.folder import Assignment
from autograder.intake import read_submission
from autograder.intake.answers import read_answers, split_answers, tex_template
from autograder.intake.answers.tex_reader import tex_as_markdown
from autograder.intake.answers.tex_writer import markdown_as_tex
from tests.course.small_course import TEMPLATE, answers, write
from tests.maths.marking import ROOT

BUNDLED = Assignment.load(ROOT)
IDS = re.findall(r"^## (\S+)", BUNDLED.answers_template, re.MULTILINE)
MODEL = split_answers(BUNDLED.model_answers, IDS, BUNDLED.answers_template).answers
AWKWARD_TEMPLATE = r"""# Ridge & 100% of λ

$\newcommand{\norm}[1]{\lVert #1 \rVert}$

## slope_1
> [Bonus] Differentiate (x - a)^2 for x ≥ 0 and α ∈ ℝ; it costs $5, or 漢. Use `w_0` and **bold**.
> - $\argmin_w \norm{w} \lt 5%$
>
> | a | $|b|$ |
> |---|---|
> | [1] | ~2 |
> ```python
> # a comment
> f({"x": 1})
> ```

Answer:
"""


@pytest.fixture
def read(course):
    def read(tree, assignment=None):
        assignment = assignment or course.assignment()
        return read_answers(read_submission(course.hand_in(tree), assignment), assignment)

    return read


def tex(total="4", preamble="", proof="By induction."):
    body = f"\\section*{{sum}}\n{total}\n\\section*{{proof}}\n{proof}\n"
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n"


def notebook(*cells, output=""):
    outputs = [{"output_type": "stream", "text": output}] if output else []
    saved = [
        {"cell_type": kind, "source": text.splitlines(True), "outputs": outputs}
        for kind, text in cells
    ]
    return json.dumps({"cells": saved})


def with_model_answers():
    def fill(found):
        answer = MODEL[found[2].replace("\\", "")]
        return f"{found[1]}\n{found[3] or ''} {answer}\n"

    question = r"(?s)(\\subsection\*\{(.*?)\}.*?\\end\{prompt\})\s*(Answer:)?"
    return re.sub(question, fill, tex_template(BUNDLED))


def test_the_handouts_tex_gives_the_answers_typed_into_it(read):
    found = read({"answers.tex": with_model_answers()}, BUNDLED)
    assert {id_: text.removeprefix("Answer: ") for id_, text in found.answers.items()} == MODEL
    assert not found.doubts


@pytest.mark.parametrize(
    "preamble", ["% mine", r"\renewcommand{\epsilon}{\varepsilon}\def\sum{S}", r"\input{macros}"]
)
def test_a_tex_with_nothing_typed_holds_no_answer(read, preamble):
    text = tex_template(BUNDLED).replace(r"\begin{document}", preamble + "\n\\begin{document}")
    found = read({"answers.tex": text}, BUNDLED)
    assert (found.answers, found.doubts) == ({}, {})


def test_the_prompts_of_an_authors_own_tex_are_no_answers(read, course):
    own = tex("What is $2 + 2$, in \\emph{all}?\n\n% Type here.", proof="Prove it.")
    write(course.assignment().template, {"answers.tex": own})
    assert tex_template(course.assignment()) == own
    found = read({"answers.tex": own.replace("here.", "here.\n4")})
    assert (found.answers, found.doubts) == ({"sum": "4"}, {})


def test_an_awkward_template_reads_back_with_only_the_answer():
    blank = markdown_as_tex(AWKWARD_TEMPLATE)
    typed = tex_as_markdown(blank.replace("Answer:", r"Answer: $\norm{x}$"))
    found = split_answers(typed, ["slope_1"], tex_as_markdown(blank))
    assert (found.answers, found.doubts) == ({"slope_1": r"Answer: $\lVert x \rVert$"}, {})


@pytest.mark.images
def test_the_handouts_tex_compiles(tmp_path):
    for text in (tex_template(BUNDLED), with_model_answers(), markdown_as_tex(AWKWARD_TEMPLATE)):
        write(tmp_path, {"answers.tex": text})
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "answers.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert run.returncode == 0, (tmp_path / "answers.log").read_text(errors="replace")[-1500:]


@pytest.mark.parametrize(
    ("preamble", "typed", "answer"),
    [
        (r"\newcommand{\pd}[2]{\frac{d#1}{d#2}}", r"$\pd{F}{w_0}$", r"$\frac{dF}{dw_0}$"),
        (r"\newcommand*\n[2][2]{|#2|_#1}", r"$\n{w} + \n[1]w$", "$|w|_2 + |w|_1$"),
        (r"\def\f#1#2{#2/#1}\def\e{\eta}", r"$\f d\e$", r"$\eta/d$"),
        (r"\def\t#1{\eta#1}", r"$\t{x}$", r"$\eta x$"),
        (r"\def\a{n+1}\def\b{d}", r"$\frac\a\b$", r"$\frac{n+1}{d}$"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"$\tr A$", r"$\operatorname{tr} A$"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"$\abs*{x}$", "$|x|$"),
        (r"\let\eps=\epsilon", r"$\eps$", r"$\epsilon$"),
        (r"\let\old\vec\renewcommand{\vec}[1]{\old{#1}'}", r"$\vec x$", r"$\vec{x}'$"),
        (r"\def\a{1}\let\b\a\def\a{2}\providecommand{\a}{3}", r"$\a,\b$", "$2,1$"),
        (r"\def\a{1}{\def\a{2}}", r"$\a$", "$1$"),
        ("\\def\\a{1% or 2\n}\n% \\def\\a{3}", r"\a", "1"),
        (r"\newif\ifx@\x@true\ifx@\def\a{1}\else\def\a{2}\fi", r"\a", "1"),
        (r"\newcommand{\ans}[1]{\par\textbf{Answer:} #1}", r"So \ans{4}", "So\n\nAnswer: 4"),
        (r"\newenvironment{mine}{\color{blue}}{\par}", r"\begin{mine}4\end{mine}", "4"),
        ("", "4 % or 5\n\\iffalse 6 \\fi\n\\begin{comment}\n7\n\\end{comment}", "4"),
        ("", r"\noindent{\bf Answer:}~$\textbf{w}$ \hfill\qed", r"Answer: $\textbf{w}$"),
        ("", r"\paragraph{Answer:} x1\_i \vspace{2cm}\newpage", "Answer:\nx1_i"),
        ("", r"\subsection*{Solution} 4", "4"),
        (r"\titleformat{\section}{\large}", r"\textbf{Solution:} $1\hspace{1em}2$", "$1 2$"),
        ("", r"\begin{tabular}{l}1\\2\end{tabular}", r"\begin{tabular}{l}1\\2\end{tabular}"),
        ("", r"\begin{solution}[1in]\fbox{$4$}\end{solution}", r"\boxed{$4$}"),
        (
            "",
            r"\begin{equation}a \\ b\label{e}\end{equation}",
            r"\begin{equation}a \\ b\end{equation}",
        ),
        ("", r"\sout{3} $5\%$", r"\sout{3} $5\%$"),
    ],
)
def test_latex_reads_as_it_prints(read, preamble, typed, answer):
    found = read({"answers.tex": tex(typed, preamble)})
    assert (found.answers, found.doubts) == ({"sum": answer, "proof": "By induction."}, {})


@pytest.mark.parametrize(
    "heading",
    [
        r"\subsection[short]{\texttt{sum} (2 points)}\label{s}",
        r"\paragraph{sum.}",
        r"\begin{problem}{1}{sum}",
        r"\begin{homeworkProblem}[sum]",
        r"\question{sum}",
        r"\item[sum]",
        r"\item \textbf{sum:}",
        r"\newcommand{\q}[1]{\stepcounter{n}\section*{Problem \arabic{n}: #1}}\q{sum}",
    ],
)
def test_headings_of_common_homework_styles(read, heading):
    found = read({"hw1.tex": tex().replace(r"\section*{sum}", heading)})
    assert (found.answers["sum"], found.doubts) == ("4", {})


@pytest.mark.parametrize(
    ("preamble", "typed", "cause"),
    [
        ("", r"\input{part}", "never followed"),
        (r"\let\get\input", r"4 \get{part}", "never followed"),
        (r"\def\a{\a}", r"\a", "calls itself"),
        (r"\def\a{\b\b}\def\b{1\a}", r"\a\a\a", "calls itself"),
        (r"\def\a#1{\a{#1#1}}", r"\a{x}", "too large"),
        (r"\def\a(#1){#1}", r"\a(4)", "not a simple one"),
        (r"\ifx\u\v\def\a{4}\else\def\a{5}\fi", r"\a", "condition"),
        ("", r"\textbf{4", "never closed"),
        ("", "Answer: 50%", "comment"),
        ("", "Answer: % 4", "comment"),
        ("", r"\includegraphics{scan}", "points elsewhere"),
    ],
)
def test_what_cannot_be_read_goes_to_staff_and_spoils_no_other_answer(read, preamble, typed, cause):
    found = read({"answers.tex": tex(typed, preamble), "part.tex": "4"})
    assert cause in found.doubts.pop("sum")
    assert (found.answers["proof"], found.doubts) == ("By induction.", {})


@pytest.mark.parametrize(
    "tree",
    [
        {"answers.tex": tex(r"\input{rest}", proof="")},
        {"answers.tex": tex(proof="") + "It is so."},
        {"answers.tex": tex(r"\emph{" * 20_000, proof="")},
        {"answers.tex": tex("x" * 300_000)},
        {"answers.tex": tex().encode("utf-16")},
        {"answers.md": answers(proof=""), "hw.tex": tex().replace("proof", "Problem 2")},
        {"answers.md": answers(proof=""), "draft.tex": "\\section{proof} It is so."},
        {"answers.md": answers(proof=""), "hw.pdf": "%PDF"},
        {"answers.md": answers(proof=""), "hw.ipynb": "{"},
        {"hw.ipynb": notebook(("markdown", answers(proof="")), ("code", "print(1)"))},
    ],
)
def test_a_blank_is_in_doubt_where_anything_went_unread(read, tree):
    assert "proof" in read(tree).doubts


def test_a_notebooks_markdown_is_read_and_its_output_is_not(read):
    cells = [
        ("markdown", r"$\newcommand{\four}{4}$"),
        ("markdown", "## sum"),
        ("code", "## proof\nprint('Answer: 5')"),
        ("markdown", r"Answer: $\four$"),
        ("markdown", "## proof\nBy induction."),
    ]
    found = read({"hw1.ipynb": notebook(*cells, output="Answer: 5\n" * 10**6)})
    assert (found.answers, found.doubts) == ({"sum": "Answer: $4$", "proof": "By induction."}, {})


def test_files_that_differ_go_to_staff_who_see_both(read):
    found = read({"answers.md": answers("5"), "answers.tex": tex("4")})
    assert list(found.doubts) == ["sum"]
    assert found.answers["sum"] == "In answers.md:\n\n5\n\nIn answers.tex:\n\n4"


@pytest.mark.parametrize(
    "markdown", [TEMPLATE["answers.md"], answers("Answer: $4$"), answers(total="")]
)
def test_a_template_a_blank_or_the_same_answer_is_no_rival(read, markdown):
    found = read({"answers.md": markdown, "answers.tex": tex("4")})
    assert ("4" in found.answers["sum"], found.doubts) == (True, {})


def test_no_run_of_commands_breaks_the_reader_or_hides_a_question_unnoticed():
    rng = random.Random(0)
    pieces = r"""\def \let \newcommand \newenvironment \a \b #1 { } [ ] $ * = % \begin \end {prompt}
    {problem} {document} \iffalse \ifx \else \fi \frac \section \item \textbf \bf \label \verb 4 x
    \begin{comment} \\ \DeclareMathOperator \NewDocumentCommand \newif""".split()
    for _ in range(1500):
        typed = "".join(rng.choices([*pieces, " ", "\n"], k=rng.randint(1, 9)))
        source = tex(typed + " 4")
        found = split_answers(tex_as_markdown(source), ["sum", "proof"], "", source=source)
        assert "proof" in found.doubts or "By induction." in found.answers["proof"], typed


def test_a_notebook_of_only_the_graded_code_holds_no_written_answer(read):
    found = read({"model.ipynb": notebook(("code", "def fit(X): return 1"))})
    assert (found.answers, found.doubts) == ({}, {})
