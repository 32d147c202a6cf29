"""A later attempt takes the place of earlier work only where it has work of its own."""

from collections import defaultdict
from dataclasses import replace

from autograder.assignment.settings import COLLABORATORS
from autograder.intake.answers import read_answers
from autograder.intake.downloads import Attempt
from autograder.intake.expected import Expected
from autograder.intake.matching import match_files
from autograder.intake.rivals import done_in
from autograder.intake.tree import Folder, Node


def completed(attempts: list[Attempt], expected: Expected) -> list[Attempt]:
    """Each attempt, with the last earlier one that has each piece of work that it lacks."""
    result, places = list(attempts), defaultdict(list)
    for place in sorted(range(len(attempts)), key=lambda place: _time_of(attempts[place])):
        places[attempts[place].student].append(place)
    for own in (each for each in places.values() if len(each) > 1):
        last_with: dict[tuple[str, bool], int] = {}
        for number, attempt in enumerate(attempts[place] for place in own):
            work = _work_in(attempt.root, expected)
            # Each lies inside the one after it, so that of two versions the older is set aside.
            earlier: list[Node] = []
            for n in sorted({last_with[each] for each in last_with.keys() - work}):
                earlier = [Folder(f"earlier {n + 1}", [*_files(attempts[own[n]]), *earlier])]
            if earlier:
                root = Folder(attempt.root.name, [*_files(attempt), *earlier])
                result[own[number]] = replace(attempt, root=root)
            last_with |= dict.fromkeys(work, number)
    return result


def _time_of(attempt: Attempt) -> tuple[bool, float, int]:
    """Late work never completes work that was on time. s001.zip came before s001 (1).zip."""
    time = attempt.submitted_at.timestamp() if attempt.submitted_at else 0
    return attempt.may_be_late, time, 0 if attempt.platform else len(attempt.label)


def _files(attempt: Attempt) -> list[Node]:
    return attempt.root.listing() if isinstance(attempt.root, Folder) else [attempt.root]


def _work_in(root: Node, expected: Expected) -> set[tuple[str, bool]]:
    """Each function or written question that may have work, and each that is known to."""
    submission = match_files(root, expected)
    found = read_answers(submission, expected.assignment)
    known, possible = set(found.answers) - {COLLABORATORS}, set(found.doubts) - {COLLABORATORS}
    for each in (each for each in expected.files if each.is_code):
        code = submission.files.get(each.name, b"")
        known.update(f"{each.name} {name}" for name in done_in(code, each))
        possible.update(f"{each.name} {n}" for n in each.asked if each.name in submission.doubts)
    work = {(each, False) for each in known | possible} | {(each, True) for each in known}
    return work if submission.files else set()  # One that was refused would spoil the next.
