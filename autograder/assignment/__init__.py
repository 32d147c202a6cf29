"""An assignment: its folder, and the settings in its grading.yaml."""
