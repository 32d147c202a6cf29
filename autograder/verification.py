"""Grades the graders: each submission made here must get exactly the marks due to it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import click

from autograder.assignment.folder import REFERENCE, Assignment, contents
from autograder.assignment.settings import ANSWERS_FILE
from autograder.errors import StaffError
from autograder.grading.engine import grade_all, with_examiner
from autograder.result import Outcome, Result, joined
from autograder.sandbox.launcher import open_sandbox, own_code_confinement
from autograder.submission import Job, Submission

if TYPE_CHECKING:
    from autograder.grading.examiner import Examiner
    from autograder.grading.staff import Staff

CREDITS: dict[str, Callable[[Fraction], bool]] = {
    "full": lambda credit: credit == 1,
    "half": lambda credit: credit == Fraction(1, 2),
    "part": lambda credit: 0 < credit < 1,
    "zero": lambda credit: credit == 0,
    "less": lambda credit: credit < 1,
}


@dataclass(frozen=True)
class Probe:
    kind: str
    name: str
    files: dict[str, bytes]
    # By question: a key of CREDITS or "staff", and a phrase that the feedback must hold.
    due: dict[str, tuple[str, str]]


def verify_assignment(
    assignment: Assignment, then: Callable[["Examiner"], None] | None = None
) -> bool:
    """Prints what it found. If all is well, `then` gets the warm examiner."""

    def work(examiner: "Examiner") -> bool:
        is_sound = _run(examiner)
        if is_sound and then:
            then(examiner)
        return is_sound

    with open_sandbox(assignment, own_code_confinement()) as sandbox:
        return with_examiner(assignment, sandbox, work)


def _run(examiner: "Examiner") -> bool:
    probes = list(_probes(examiner.assignment, examiner.staff))
    sections = examiner.assignment.sections
    passed: Counter[str] = Counter()

    def job(index: int, probe: Probe) -> Job:
        names = [name for name in sections if probe.due.keys() & sections[name].questions.keys()]
        return Job(str(index), Submission(probe.files), tuple(names))

    def judge(job: Job, result: Result) -> None:
        probe = probes[int(job.key)]
        faults = [
            f"{id_} {fault}"
            for id_, due in probe.due.items()
            if (fault := _fault(result.outcomes[id_], *due))
        ]
        passed[probe.kind] += not faults
        for fault in faults:
            click.echo(f"{click.style('FAIL', fg='red')} {probe.name}: {fault}")

    grade_all(examiner, (job(*each) for each in enumerate(probes)), judge)
    for kind, count in Counter(probe.kind for probe in probes).items():
        label = click.style("ok  ", fg="green") if passed[kind] == count else "FAIL"
        click.echo(f"{label} {kind}: {passed[kind]} of {count}")
    return passed.total() == len(probes)


def _fault(outcome: Outcome, credit: str, phrase: str) -> str:
    said = joined(outcome.notice, outcome.feedback, outcome.for_staff)
    if credit == "staff":
        is_due = outcome.state == "review"
    else:
        is_due = outcome.state == "graded" and CREDITS[credit](outcome.credit)
    if not is_due:
        got = f"credit {outcome.credit}" if outcome.state == "graded" else outcome.state
        return f"should get {credit}, but got {got}. {said}"
    return "" if phrase in said else f"should be told {phrase!r}, but was told: {said}"


def _probes(assignment: Assignment, staff: "Staff") -> Iterator[Probe]:
    questions, package = assignment.questions, assignment.package
    for name in assignment.expected_files:
        if not (package / name).is_file():
            raise StaffError(f"There is no solution: {package / name} is missing.")
    helpers = {f"{REFERENCE}/{path.name}": path.read_bytes() for path in package.glob("*.py")}
    solution = {name: (package / name).read_bytes() for name in assignment.expected_files}
    template = contents(assignment.template)
    full = {id_: ("staff" if each.is_for_staff else "full", "") for id_, each in questions.items()}
    yield Probe("the reference scores full", "reference", helpers | solution, full)
    yield Probe("the template scores zero", "template", template, dict.fromkeys(full, ("zero", "")))

    for id_, question in questions.items():
        if not question.is_code:
            continue
        in_file = {each: full[each] for each in questions if questions[each].file == question.file}
        folder = package / "variants" / question.module
        if id_ == next(iter(in_file)) and folder.is_dir():
            for name, source in contents(folder).items():
                files = {question.file: source}
                yield Probe("valid variants score full", f"variant {name}", files, in_file)
        function = assignment.settings.function_of(id_)
        for mistake in staff.mistakes(function):
            module = f"mistakes/{function}.py"
            swap = (
                f"\nfrom {REFERENCE}.mistakes.{function} import MISTAKES\n"
                f"{function} = MISTAKES[{mistake.hint!r}][{mistake.variant}]\n"
            )
            files = {
                f"{REFERENCE}/__init__.py": b"",
                f"{REFERENCE}/{module}": (package / module).read_bytes(),
                question.file: solution[question.file] + swap.encode(),
            }
            yield Probe(
                "known mistakes are caught in their own function, and named",
                f"mistake {mistake.variant + 1} of {mistake.hint!r}",
                helpers | files,
                in_file | {id_: ("less", mistake.hint)},
            )

    if (package / "samples.py").is_file():
        for id_, text, credit, phrase in staff.module("samples").SAMPLES:
            if id_ not in assignment.settings.questions or credit not in {*CREDITS, "staff"}:
                raise StaffError(f"{package / 'samples.py'}: cannot use ({id_!r}, {credit!r}).")
            if id_ in questions:
                files = {ANSWERS_FILE: f"## {id_}\n{text}\n".encode()}
                kind = "sample answers get their credit and feedback"
                yield Probe(kind, f"sample {text!r}", files, {id_: (credit, phrase)})
