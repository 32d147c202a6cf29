"""What a grader is given: `student`, `reference`, `case`, `answer` and `keys`."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from autograder.reading import Form, Reading, Unreadable
from autograder.sandbox.messages import Response

T = TypeVar("T")
Args = tuple[Any, ...]

FIXTURES = frozenset({"student", "reference", "case", "answer", "keys"})


def grades(question: str) -> Callable[[T], T]:
    """Marks a pytest function as a grader of this question in grading.yaml."""

    def mark(grader: T) -> T:
        vars(grader)["question"] = question
        return grader

    return mark


Caller = Callable[[str, Args, dict[str, Any]], Response]


class Code:
    """A module whose functions run elsewhere, as in `student.evaluate(...)`."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self.last_call = Response(None, {}, 0.0)

    def __getattr__(self, function: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            self.last_call = self._caller(function, args, kwargs)
            return self.last_call.value

        return call


class ReadOnly(BaseException):
    """Ends a grader in self-check, once the answer has been read."""


class Answer:
    """A student's written answer to one question."""

    def __init__(
        self, question: str, texts: Mapping[str, str], doubts: Mapping[str, str], is_judged: bool
    ) -> None:
        self.text = texts[question]
        self.reading: Reading[Any] | None = None
        self._texts, self._doubts, self._is_judged = texts, doubts, is_judged

    def read(self, form: Form[T]) -> T:
        self.reading = reading = form.read(self.text)
        if not self._is_judged:
            raise ReadOnly
        return reading.value

    def other(self, question: str, form: Form[T]) -> T | None:
        """The value of another answer, for follow-through credit; None if it is blank."""
        if question in self._doubts:
            raise Unreadable(self._doubts[question])
        return form.read(self._texts[question]).value if question in self._texts else None
