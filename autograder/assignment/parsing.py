"""Reads grading.yaml, and refuses a faulty one with the place of the fault."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec
import yaml

from autograder.assignment.settings import COLLABORATORS, Question, Section, Settings
from autograder.assignment.times import Moment
from autograder.errors import StaffError

T = TypeVar("T")
Place = Sequence[str]

MAX_BYTES = 1_000_000
# Ids share a row of grades.csv, or a heading of answers.md, with these.
RESERVED_IDS = frozenset(
    ["student", "name", "status", "total", "max", "extra_credit", "pending", "late_factor"]
) | {COLLABORATORS}
# For YAML's least helpful messages.
_ADVICE = {
    "mapping values are not allowed in this context": (
        "a text that holds `: ` needs quotes around it, or else this line is indented too far"
    ),
    "found character that cannot start any token": (
        "indent with spaces, not tabs, and put quotes around a text that starts with @, % or `"
    ),
}


class _Loader(yaml.CSafeLoader):
    """Leaves numbers, dates and keys as typed: YAML reads 010 as 8, and 1.10 as 1.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"`{name}` is repeated", key.start_mark)
            seen.add(name)
        self.flatten_mapping(node)
        return {str(key.value): self.construct_object(value, True) for key, value in node.value}


for _tag in ("int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def read_settings(path: Path) -> Settings:
    return _SettingsFile(path).settings()


def dump_settings(settings: Settings) -> str:
    plain = msgspec.json.decode(msgspec.json.encode(settings, enc_hook=str))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)


def _parse_scalar(kind: type, value: object) -> object:
    if kind is Moment:
        return Moment.parse(str(value))
    if isinstance(value, str) and re.fullmatch(r"\d{0,9}\.?\d{1,20}|\d{1,9}/[1-9]\d{0,8}", value):
        return Fraction(value)
    raise ValueError(f"expected a number of 0 or more, such as 2, 0.5 or 1/3, but found {value!r}")


class _SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.stat().st_size > MAX_BYTES:
            raise StaffError(f"{path} is larger than {MAX_BYTES:,} bytes.")
        try:
            loader = _Loader(path.read_text(encoding="utf-8-sig").replace("\u00a0", " "))
            self.root = loader.get_single_node()
            self.data = loader.construct_document(self.root) if self.root else {}
        except UnicodeDecodeError:
            raise StaffError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = _ADVICE.get(error.problem or "", error.problem)
            raise StaffError(f"{path}, line {line}: {problem}") from None
        except (yaml.YAMLError, RecursionError) as error:
            raise StaffError(f"{path}: {error}") from None

    def settings(self) -> Settings:
        for key in ("only", "packages", "provided"):
            _make_list(self.data, key)
        # msgspec's messages leave out a dict's keys, so the parts are checked on their own first.
        for name, section in _entries(self.data, "sections"):
            for id_, question in _entries(section, "questions"):
                _make_list(question, "depends_on")
                self.convert(question, Question, ["sections", name, "questions", id_])
            self.convert(section, Section, ["sections", name])
        settings = self.convert(self.data, Settings, [])
        self.check_questions(settings)
        return settings

    def convert(self, data: object, kind: type[T], place: Place) -> T:
        try:
            return msgspec.convert(data, kind, strict=False, dec_hook=_parse_scalar)
        except msgspec.ValidationError as error:
            problem, _, inner = str(error).partition(" - at `$")
            place = [*place, *re.findall(r"\w+", inner)]
            if unknown := re.fullmatch("Object contains unknown field `(.*)`", problem):
                self.refuse([*place, unknown[1]], "unknown key")
            if place == ["format"]:
                self.refuse(place, "this version of autograder reads format 1")
            self.refuse(place, problem.replace("Object missing required field", "missing key"))

    def check_questions(self, settings: Settings) -> None:
        seen: set[str] = set()
        for name, section in settings.sections.items():
            above: dict[str, bool] = {}
            for id_, question in section.questions.items():
                place = ["sections", name, "questions", id_]
                if not re.fullmatch(r"\w+([.-]\w+)*", id_, re.ASCII):
                    self.refuse(place, "an id is made of letters, digits, `_`, `.` and `-`")
                if id_.lower() in RESERVED_IDS:
                    self.refuse(place, "this id is reserved")
                if id_.lower() in seen:
                    self.refuse(place, "this id is already in use")
                for needed in question.depends_on:
                    if not (question.is_code and above.get(needed)):
                        self.refuse(
                            [*place, "depends_on"],
                            f"`{needed}` must be automatically graded code of the same section, "
                            "listed above this one",
                        )
                seen.add(id_.lower())
                above[id_] = question.is_code and not question.is_for_staff

    def refuse(self, place: Place, problem: str) -> NoReturn:
        node, line = self.root, 1
        with suppress(StopIteration, ValueError, IndexError):
            for step in place:
                if isinstance(node, yaml.MappingNode):
                    key, node = next(pair for pair in node.value if pair[0].value == step)
                    line = key.start_mark.line + 1
                elif isinstance(node, yaml.SequenceNode):
                    node = node.value[int(step)]
                    line = node.start_mark.line + 1
        where = f" ({' > '.join(place)})" if place else ""
        raise StaffError(f"{self.path}, line {line}{where}: {problem}") from None


def _make_list(data: object, key: str) -> None:
    """`only: cv` and `only: cv, pac` need no brackets."""
    if isinstance(data, dict) and isinstance(text := data.get(key), str):
        data[key] = [each.strip() for each in text.split(",") if each.strip()]


def _entries(data: object, key: str) -> list[tuple[str, object]]:
    inner = data.get(key) if isinstance(data, dict) else None
    return list(inner.items()) if isinstance(inner, dict) else []
