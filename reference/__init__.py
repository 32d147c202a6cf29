"""Staff only: solutions, keys, graders and known mistakes."""
