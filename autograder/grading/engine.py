"""The ways into grading. pytest and NumPy are imported only once the sandbox is starting."""

import gc
import math
import os
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

from autograder.assignment.folder import Assignment
from autograder.errors import StaffError
from autograder.model import Engine, Job, Result, Submission
from autograder.sandbox.client import WAYS_ON, can_fork, open_sandbox, own_code_confinement
from autograder.sandbox.processes import Sandbox, SandboxError

if TYPE_CHECKING:
    from autograder.grading.runner import Runner

T = TypeVar("T")


def with_runner(
    assignment: Assignment,
    sandbox: Sandbox,
    work: Callable[["Runner"], T],
    *,
    is_self_check: bool = False,
    deadline: float = math.inf,
) -> T:
    from autograder.grading.collect import with_graders
    from autograder.grading.graders import Graders
    from autograder.grading.runner import Runner
    from autograder.grading.staff_modules import StaffModules

    def start(graders: Graders) -> T:
        runner = Runner(
            assignment, graders, sandbox, modules, is_self_check=is_self_check, deadline=deadline
        )
        runner.warm_up()
        gc.freeze()
        gc.enable()
        return work(runner)

    gc.disable()  # Imports make no garbage worth the search.
    with closing(StaffModules(assignment)) as modules:
        return with_graders(assignment, start)


def with_own_code(
    assignment: Assignment, work: Callable[["Runner"], T], *, is_self_check: bool = False
) -> T:
    """For a student's check or an author's `verify`, which run nobody else's code."""
    with open_sandbox(assignment, own_code_confinement()) as sandbox:
        return with_runner(assignment, sandbox, work, is_self_check=is_self_check)


def whole(assignment: Assignment, submission: Submission) -> Job:
    return Job("", submission, tuple(assignment.sections))


def local_engine(assignment: Assignment, sandbox: Sandbox, workers: int | None = None) -> Engine:
    def engine(jobs: Iterable[Job], on_result: Callable[[Job, Result], None]) -> None:
        with_runner(assignment, sandbox, lambda each: grade_all(each, jobs, on_result, workers))

    return engine


def grade_all(
    runner: "Runner",
    jobs: Iterable[Job],
    on_result: Callable[[Job, Result], None],
    workers: int | None = None,
) -> None:
    if not can_fork():
        for job in jobs:
            on_result(job, runner.grade(job))
        return
    from autograder.grading.pool import grade_in_parallel
    from autograder.sandbox.connection import Connection
    from autograder.sandbox.protocol import Load

    try:
        Connection(runner.sandbox.start(set()), runner.sandbox.plan, Load({}, ""), math.inf).end()
    except SandboxError as error:
        raise StaffError(f"The sandbox cannot be set up: {error}. {WAYS_ON}") from None
    grade_in_parallel(runner, jobs, on_result, workers or len(os.sched_getaffinity(0)))
