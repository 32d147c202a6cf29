"""report.html for staff, and feedback.html for each student."""

from autograder.outputs.pages.feedback import feedback_page
from autograder.outputs.pages.report import report_page

__all__ = ["feedback_page", "report_page"]
