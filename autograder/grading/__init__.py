"""Turns a Submission into a Result, by running the assignment's pytest graders."""
