"""From what staff point at, through who handed in what, to the files that the graders see."""

from autograder.intake.matching import read_submission

__all__ = ["read_submission"]
