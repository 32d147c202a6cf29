"""Finds out whether a notebook that fails here was right for its student.

Another version of a library may give another value without a word. The saved output shows that,
whatever the library. Anyone can edit it, so it can only ever send a question to staff.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from autograder.notebooks import heading_of, read_cells
from autograder.sandbox.protocol import StandIn

# How `check` starts its note on the versions of libraries.
OTHER_VERSIONS = "Your libraries differ from the course's"

# Runs the notebook, and gives what the cells with these headings show.
Run = Callable[[dict[str, bool], tuple[StandIn, ...]], dict[str, str | None]]

_TOKEN = re.compile(r"(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)|([^\W\d]\w*)")
# How NumPy 2 dresses a number.
_DRESS = re.compile(r"\bnp\.\w+(?=\()")


class SavedOutput:
    def __init__(self, file: str, notebook: bytes) -> None:
        cells = [each for each in read_cells(file, notebook) if each.has_run]
        self._cells = {heading_of(each, file): each for each in cells}
        self._outputs = {heading: cell.texts() for heading, cell in self._cells.items()}
        self._saved = {
            heading: "\n".join(each.shown for each in outputs)
            for heading, outputs in self._outputs.items()
            if outputs
        }

    def has_passed(self, id_: str) -> bool:
        """Whether it shows a check that passed the question, with other versions than ours."""
        line = re.compile(rf"(?m)^ +pass  {re.escape(id_)}(?!\S)")
        return any(OTHER_VERSIONS in text and line.search(text) for text in self._saved.values())

    def right_cells(self, stand_ins: dict[str, StandIn], run: Run) -> dict[str, int]:
        """By question, a cell whose saved output is more like the reference's than the student's.

        To differ from what the cell gives here is not enough. Tables are laid out anew, ties fall
        otherwise and draws are random, whether the code is right or wrong.
        """
        about = {id_: self._cells_that_use(each.name) for id_, each in stand_ins.items()}
        own = self._show(run, set().union(*about.values()), ())
        differing = {each for each in own if distance(self._saved[each], own[each])}
        # The reference's variables do not depend on one another, and so can share a run.
        groups = [[id_ for id_, each in stand_ins.items() if each.value]]
        groups += [[id_] for id_, each in stand_ins.items() if not each.value]
        found: dict[str, int] = {}
        for ids in groups:
            cells = differing & set[str]().union(*(about[id_] for id_ in ids))
            for heading, right in self._show(run, cells, tuple(stand_ins[e] for e in ids)).items():
                if is_nearer(self._saved[heading], right, than=own[heading]):
                    found |= {e: self._cells[heading].number for e in ids if heading in about[e]}
        return found

    def _cells_that_use(self, name: str) -> set[str]:
        word = re.compile(rf"(?m)^[^#\n]*(?<![\"'])\b{re.escape(name.partition('.')[0])}\b")
        return {each for each in self._saved if name and word.search(self._cells[each].source)}

    def _show(self, run: Run, cells: set[str], stand_ins: tuple[StandIn, ...]) -> dict[str, str]:
        watched = {
            each: any(output.output_type == "execute_result" for output in self._outputs[each])
            for each in cells
        }
        shown = run(watched, stand_ins) if watched else {}
        return {each: text for each in sorted(cells) if (text := shown.get(each)) is not None}


def is_nearer(saved: str, right: str, than: str) -> bool:
    """Whether it sides with `right` in most of what the two differ in."""
    return distance(saved, than) - distance(saved, right) > distance(right, than) / 3


def distance(one: str, other: str) -> int:
    """How many numbers and words, and pairs of them in a row, only one of the two has."""
    first, second = _pieces(one), _pieces(other)
    return ((first - second) + (second - first)).total()


def _pieces(text: str) -> Counter[object]:
    found = _TOKEN.findall(_DRESS.sub("", text))
    tokens = [word or f"{round(float(number), 9) + 0:.5g}" for number, word in found]
    return Counter([*tokens, *pairwise(tokens)])
