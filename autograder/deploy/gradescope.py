"""Gradescope: the zip to upload, and one run in its container.

A run starts the sandbox before it imports anything heavy, so that the two warm up together.
"""

import dataclasses
import json
import time
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.assignment.folder import Assignment
from autograder.assignment.late import Penalty, penalty_for
from autograder.assignment.settings import LatePolicy
from autograder.assignment.times import Moment
from autograder.deploy.bundle import (
    bundled_assignment,
    discard_foreign_recording,
    left_off_the_leaderboard,
)
from autograder.errors import StaffError
from autograder.grading.engine import whole, with_runner
from autograder.model import Scorecard, maximum_of, shown
from autograder.reports.visibility import known_at, leaderboard_columns
from autograder.sandbox.client import job_confinement, open_sandbox

if TYPE_CHECKING:
    from autograder.grading.runner import Runner


def build(runner: "Runner") -> tuple[bytes, list[str]]:
    """The zip, and the lines of a report."""
    from autograder.deploy.archives import as_zip, engine_wheel, stock_file
    from autograder.deploy.requirements import engine_requirements, platform_requirements

    files = {
        **{name: stock_file(name) for name in ("setup.sh", "run_autograder", "Dockerfile")},
        "requirements.txt": platform_requirements(runner.assignment),
        **engine_wheel(engine_requirements(for_staff=True)),  # The image grades a class too.
        **bundled_assignment(runner, "assignment/"),
    }
    return as_zip(files), _outline(runner.assignment)


def _outline(assignment: Assignment) -> list[str]:
    automatic = [each for each in assignment.questions.values() if not each.is_for_staff]
    points = maximum_of(automatic)
    beyond = sum((each.points for each in automatic), Fraction()) - points
    report = [f"In Gradescope's outline, give the autograder {shown(points)} points."]
    if beyond:
        report.append(f"Extra credit can add {shown(beyond)}, so switch the score's ceiling off.")
    if leaderboard_columns(assignment):
        report.append("In the assignment's settings, enable the leaderboard.")
    report += left_off_the_leaderboard(assignment)
    manual = [
        f"  {id_}: "
        + (f"0, with up to {shown(q.points)} extra" if q.extra_credit else shown(q.points))
        for id_, q in assignment.questions.items()
        if q.is_for_staff
    ]
    return (
        [*report, "Enable manual grading, and add these questions:", *manual] if manual else report
    )


def run(folder: str, seconds: str) -> str:
    """Writes results.json, and returns the text for standard output, which only staff see."""
    root, deadline = Path(folder), time.monotonic() + float(seconds)
    assignment = Assignment.load(root / "source" / "assignment")
    if (confinement := job_confinement()) == "shared":
        raise StaffError("Without Landlock, run_autograder must be run as root.")
    with open_sandbox(assignment, confinement, [root]) as sandbox:
        from autograder.intake import read_submission
        from autograder.reports.gradescope import results_json, staff_output

        discard_foreign_recording(assignment)
        job = whole(assignment, read_submission(root / "submission", assignment))
        result = with_runner(assignment, sandbox, lambda each: each.grade(job), deadline=deadline)
        penalty = _penalty(root / "submission_metadata.json", assignment.settings.late)
        card = dataclasses.replace(Scorecard.of(result, assignment.questions), penalty=penalty)
        # Time may have run out on the student's own code, which they should be told.
        if _has_only_errors(known_at(card, assignment.settings)) and time.monotonic() < deadline:
            return staff_output(card)  # With no results, Gradescope says that the grader failed.
        draft = root / "results" / "draft.json"
        draft.write_text(results_json(card, assignment), encoding="utf-8")
        draft.replace(draft.with_name("results.json"))
    return staff_output(card)


def _has_only_errors(card: Scorecard) -> bool:
    has_verdict = any(s.points is not None and not s.outcome.is_blank for s in card.scores)
    return card.status == "error" and not has_verdict


def _penalty(path: Path, policy: LatePolicy) -> Penalty:
    """A group has the latest deadline of its members. With no policy, lateness costs nothing."""
    if not (policy.steps or policy.due):
        return Penalty()
    try:
        metadata = json.loads(path.read_bytes())
        common = (metadata.get("assignment") or {}).get("due_date")
        users = metadata.get("users") or [{}]
        dates = [(user.get("assignment") or {}).get("due_date") or common for user in users]
        due = max(map(Moment.parse, filter(None, dates)), default=policy.due)
        if due is None:
            return Penalty()
        return penalty_for(policy, Moment.parse(metadata["created_at"]) - due, due)
    except (OSError, ValueError, LookupError, AttributeError, TypeError):
        return Penalty(None, note="The submission's time could not be read; staff will check it.")
