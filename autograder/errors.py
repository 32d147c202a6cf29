"""The two families of error. Any other exception is the grader's own fault."""


class StaffError(Exception):
    """Bad usage or configuration. The command prints the message and exits with 2."""


class StudentError(Exception):
    """The student's code failed.

    `reason` is our own fixed text. `detail` may quote the student's values, lines and
    messages, so it is shown only while no hidden case has gone out.
    """

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


class Overrun(StudentError):
    """The student's process passed a limit or died, and is gone."""


class NotText(StudentError):
    """A file of the submission cannot be decoded, so staff decide."""

    def __init__(self, file: str) -> None:
        super().__init__(f"{file} is not UTF-8 text, so it cannot be read. Save it as UTF-8.")
