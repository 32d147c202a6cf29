"""Grades each probe, and reports any that does not get the marks due to it."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from autograder.assignment.folder import REFERENCE, Assignment
from autograder.assignment.settings import ANSWERS_FILE
from autograder.grading.engine import grade_all
from autograder.model import Job, Outcome, Result, Submission, joined

if TYPE_CHECKING:
    from autograder.grading.probes import Probe
    from autograder.grading.runner import Runner

OWN_FAULT = "makes the staff's own code fail"


def verify_assignment(runner: "Runner", say: Callable[[bool | None, str], None]) -> bool:
    """`say` is told of each finding, and whether it is good, or None for a mere note."""
    from autograder.grading.blind_checks import blind_check_in
    from autograder.grading.probes import all_probes, missing_stubs

    runner.is_verifying = True
    probes = list(all_probes(runner.reference))
    for note in missing_stubs(runner.reference):
        say(None, note)
    for grader in filter(runner.reference.withholds_cases, runner.code_graders):
        say(
            None,
            f"{grader.name} has no hidden case of its own, so students are not shown the later "
            "half of its cases. Draw them from `rng`, or pass `public=True` to show them all.",
        )
    faulty = {each: blind_check_in(each, runner.reference) for each in runner.code_graders}
    for grader in filter(faulty.get, faulty):
        say(False, f"{grader.name} {faulty[grader]}")
    sections = runner.assignment.sections
    passed: Counter[str] = Counter()
    reported: set[str] = set()

    def job(index: int, probe: "Probe") -> Job:
        names = [name for name in sections if probe.due.keys() & sections[name].questions.keys()]
        needed = runner.assignment.settings.with_dependencies(probe.due)
        return Job(str(index), Submission(probe.files), tuple(names), frozenset(needed))

    def judge(job: Job, result: Result) -> None:
        probe = probes[int(job.key)]
        faults = []
        for id_, due in probe.due.items():
            outcome = result.outcomes[id_]
            if fault := _fault(outcome, *due):
                if probe.is_solution and _is_unwritten(runner.assignment, id_, outcome):
                    file = runner.assignment.questions[id_].file
                    file = runner.assignment.answers_file if file == ANSWERS_FILE else file
                    fault = f"has no solution. Write one in {REFERENCE}/{file}."
                faults.append(f"{id_} {fault}")
        passed[probe.kind] += not faults
        for fault in faults:
            if fault not in reported:
                if OWN_FAULT in fault:  # Most probes would meet it again.
                    reported.add(fault)
                say(False, f"{probe.name}: {fault}")

    grade_all(runner, (job(*each) for each in enumerate(probes)), judge)
    for kind, count in Counter(probe.kind for probe in probes).items():
        say(passed[kind] == count, f"{kind}: {passed[kind]} of {count}")
    return passed.total() == len(probes) and not any(faulty.values())


def _is_unwritten(assignment: Assignment, id_: str, outcome: Outcome) -> bool:
    lacking = f" does not define {assignment.settings.function_of(id_)}."
    return outcome.is_blank or outcome.mistake.endswith(lacking)


def _fault(outcome: Outcome, credit: str, phrase: str) -> str:
    from autograder.grading.probes import CREDITS

    if outcome.state == "error":
        return f"{OWN_FAULT}:\n{outcome.for_staff}"
    said = joined(outcome.notice, outcome.feedback, outcome.for_staff)
    if credit == "staff":
        is_due = outcome.state == "review"
    elif credit == "less than full":
        is_due = outcome.state == "review" or outcome.credit < 1
    else:
        is_due = outcome.state == "graded" and CREDITS[credit](outcome.credit)
    if not is_due:
        got = f"credit {outcome.credit}" if outcome.state == "graded" else outcome.state
        return f"should get {credit}, but got {got}. {said}"
    return "" if phrase in said else f"should be told {phrase!r}, but was told: {said}"
