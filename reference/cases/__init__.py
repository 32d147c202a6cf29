"""A module for each file of code. Each function yields the cases of the grader of its name."""
