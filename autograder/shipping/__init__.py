"""Builds what leaves the instructor's machine: the handout and the platforms' bundles."""
