"""The call of a PyTorch assignment's grader."""

from typing import Any

from benchmarks.checks import Case, Namespace


def observe(question: str, code: Namespace, case: Case) -> Any:
    return code[question](*case).numpy()
