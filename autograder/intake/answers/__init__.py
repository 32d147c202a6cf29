"""Finds the answer to each written question in answers.md, a LaTeX file or a notebook."""

from autograder.intake.answers.blanks import Search
from autograder.intake.answers.markdown import MAX_ANSWER_LENGTH, Answers, split_answers
from autograder.intake.answers.sources import is_source, read_answers
from autograder.intake.answers.template import prompts
from autograder.intake.answers.tex_writer import tex_template
from autograder.intake.answers.traces import Traces, traces_in

__all__ = [
    "MAX_ANSWER_LENGTH",
    "Answers",
    "Search",
    "Traces",
    "is_source",
    "prompts",
    "read_answers",
    "split_answers",
    "tex_template",
    "traces_in",
]
