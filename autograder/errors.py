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

    def __init__(self, file: str, content: bytes) -> None:
        text = content.decode(errors="replace")
        if "\0" in text:
            cause = "it has zero bytes, as UTF-16 does"
        elif "\ufffd" in text:
            line = text.count("\n", 0, text.index("\ufffd")) + 1
            cause = f"line {line} is in another encoding"
        else:
            cause = "it declares an encoding that does not fit"
        super().__init__(f"{file} is not UTF-8 text: {cause}. Save it as UTF-8.")
