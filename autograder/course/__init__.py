"""A results folder: what was graded, what staff decided, and the grades that follow."""
