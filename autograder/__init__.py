"""An autograder for code and typed mathematics."""
