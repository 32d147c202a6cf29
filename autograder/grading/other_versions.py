"""Sends a failed question to staff if it may be right with the libraries that its student has."""

from collections.abc import Callable
from functools import partial

from autograder.grading.code import CodeGrading
from autograder.grading.outcomes import for_staff, our_fault
from autograder.grading.saved_output import SavedOutput
from autograder.model import Outcome
from autograder.sandbox.module import StudentModule
from autograder.sandbox.other_years import NEWER, changes_met_by


def doubt_failures(grading: CodeGrading, start: Callable[..., CodeGrading]) -> dict[str, Outcome]:
    """The outcomes that change. `start` starts another grading of the same work."""
    failed = grading.failures
    try:
        signs = _by_saved_output(grading, failed)
        signs |= _by_other_years(grading, [e for e in failed if e not in signs], start)
    except Exception as error:
        return dict.fromkeys(failed, our_fault(error))
    doubt = "It may be right with other libraries."
    return {id_: for_staff(failed[id_], doubt, sign) for id_, sign in signs.items()}


def _by_saved_output(grading: CodeGrading, failed: dict[str, Outcome]) -> dict[str, str]:
    signs = {}
    for file, student in grading.modules.items():
        ids = [id_ for id_ in failed if grading.settings.questions[id_].file == file]
        if not (ids and file.endswith(".ipynb") and isinstance(student, StudentModule)):
            continue
        saved = SavedOutput(file, grading.submission.files[file])
        run = partial(student.shown_by, answer=partial(grading.responder.answer, case=[]))
        stand_ins = {id_: grading.stand_in(id_) for id_ in ids if grading.code.is_named(id_)}
        try:
            for id_, cell in saved.right_cells(stand_ins, run).items():
                signs[id_] = f"Cell {cell} was saved with the right output, but gives another here."
        finally:
            student.close()
        for id_ in ids:
            if saved.has_passed(id_) and not failed[id_].for_staff:  # It failed a public case.
                signs[id_] = "Its saved check passed, with other versions of the libraries."
    return signs


def _by_other_years(
    grading: CodeGrading, failed: list[str], start: Callable[..., CodeGrading]
) -> dict[str, str]:
    """A year at a time, since code may rest on one old behaviour and on another that is new."""
    signs: dict[str, str] = {}
    changes = changes_met_by(grading.code.files, grading.settings.packages) if failed else []
    moved = failed
    for year in sorted({each.year for each in changes}):
        if ids := [id_ for id_ in (failed if year == NEWER else moved) if id_ not in signs]:
            sign = f"It earns more if the libraries behave as they did in {year}."
            signs |= dict.fromkeys(grading.bettered_by(again := start(year=year), ids), sign)
            # What these changes leave just as it was, fewer of them will too.
            moved = [id_ for id_ in ids if again.outcomes[id_] != grading.outcomes[id_]]
    return signs
