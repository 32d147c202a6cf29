"""Sends a notebook's failed question to staff if it was right until a later cell changed it."""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from autograder.grading.code import CodeGrading
from autograder.grading.demos import lines_that_change
from autograder.grading.outcomes import for_staff, our_fault
from autograder.model import Outcome, Submission
from autograder.notebooks import SUFFIX, cell_at, read_cells, without_outputs

_MAX_CUTS = 4
_DOUBT = "A later cell may have changed it."


def doubt_overwritten(
    grading: CodeGrading, start: Callable[[Submission], CodeGrading]
) -> dict[str, Outcome]:
    """The outcomes that change. The notebook is graded again, as far as each such cell."""
    failed, files = grading.failures, grading.submission.files
    changed: dict[str, Outcome] = {}
    try:
        for (file, cell), ids in list(_cuts(grading).items())[:_MAX_CUTS]:
            shorter = without_outputs(read_cells(file, files[file])[: cell - 1])
            again = start(replace(grading.submission, files=files | {file: shorter}))
            sign = f"It earns more if the notebook stops before cell {cell}."
            changed |= {
                e: for_staff(failed[e], _DOUBT, sign) for e in grading.bettered_by(again, ids)
            }
    except Exception as error:
        return dict.fromkeys(failed, our_fault(error))
    return changed


def _cuts(grading: CodeGrading) -> dict[tuple[str, int], list[str]]:
    """By notebook and cell, the failed questions that rest on something which it changes."""
    cuts = defaultdict(list)
    for id_ in grading.failures:
        if (file := grading.settings.questions[id_].file).endswith(SUFFIX):
            name = grading.settings.function_of(id_).partition(".")[0]
            source = grading.code.source_of(id_)
            cells = {cell_at(line, source) for line in lines_that_change(name, source)}
            for cell in sorted(cells)[1:]:
                cuts[file, cell].append(id_)
    return cuts
