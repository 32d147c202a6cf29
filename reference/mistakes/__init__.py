"""A module for each function. Its MISTAKES maps a hint to the wrong versions that earn it."""
