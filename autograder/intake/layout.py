"""Finds who handed in what under the paths that staff name: a download, a class or one student."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Literal

from autograder.errors import StaffError
from autograder.intake.archives import unpack
from autograder.intake.clues import Clues
from autograder.intake.downloads import INDEX_FILES, NO_DUE_DATE, READERS, Attempt, Context
from autograder.intake.expected import Expected
from autograder.intake.listing import listed
from autograder.intake.matching import root_of
from autograder.intake.resubmissions import completed
from autograder.intake.tree import File, Folder, Hazard, Node, Refusal, on_disk, printable, unlinked

ReadAs = Literal["class", "student"]

MAX_DOWNLOAD_MEMBERS = 400_000
_MAX_WRAPPINGS = 3
# An archive can hold longer names than any platform writes, and patterns are slow on them.
_MAX_NAME = 1000
# More folders than this are students, and are not each searched for a class of their own.
_MAX_SECTIONS = 12
# This many submissions outweigh a cv.py lying beside them; fewer may be one student's backups.
_CLEARLY_A_CLASS = 3


@dataclass(frozen=True)
class Found:
    attempts: list[Attempt]
    warnings: list[str]


def find_attempts(
    paths: Sequence[Path],
    expected: Expected,
    stack: ExitStack,
    roster: Sequence[Mapping[str, str]] = (),
    due: datetime | None = None,
    read_as: ReadAs | None = None,
) -> Found:
    """The attempts can be read until `stack` closes. `read_as` says what each path is."""
    context = Context(roster, due)
    survey = _Survey(expected, stack, context, read_as)
    # What a wildcard such as `class/*` names is taken together, much as its folder would be.
    siblings: dict[Path, dict[Path, Node]] = defaultdict(dict)
    for place in map(place_of, paths):
        siblings[place.parent][place] = on_disk(str(place))
    parts = [survey.among_paths(parent, nodes) for parent, nodes in siblings.items()]
    attempts = [each for part in parts for each in part.attempts]
    if all(isinstance(each.root, Folder) and not each.root.children() for each in attempts):
        raise StaffError(f"There are no submissions in {', '.join(map(str, paths))}.")
    if unowned := [name for each in attempts if not each.student for name in each.download_names]:
        raise StaffError(
            f"These names do not show whose work they are: {listed(unowned)}. Give a --roster "
            "with the platform's ids, or rename the files so that no number follows the two ids."
        )
    warnings = list(_warnings(attempts, [name for part in parts for name in part.strays], context))
    return Found(completed(_told_apart(attempts), expected), warnings)


def place_of(path: Path) -> Path:
    """Absolute, but a file that is a link stays one."""
    if not path.exists():
        raise StaffError(f"There is no file or folder {path}.")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


@dataclass
class _Class:
    """What a folder holds, if it is a class."""

    attempts: list[Attempt] = field(default_factory=list)
    # What lay among the submissions and was nobody's.
    strays: list[str] = field(default_factory=list)
    # Why it could as well be something else.
    doubt: str = ""

    @property
    def is_download(self) -> bool:
        return any(each.platform for each in self.attempts)

    @property
    def is_plural(self) -> bool:
        """A class of one may be just a student's folder around their work."""
        return self.is_download or len({each.student for each in self.attempts}) > 1

    def add(self, other: "_Class", place: Path) -> None:
        """Takes in the class that lies at `place`."""
        is_folder = place.is_dir()
        for each in other.attempts:
            own = each.root.path if isinstance(each.root, Folder) else None
            source = own or (place / each.student if is_folder else place)
            self.attempts.append(replace(each, source=printable(str(source))))
        self.strays += other.strays


class _Survey:
    """Archives that it opens can be read until `stack` closes."""

    def __init__(
        self, expected: Expected, stack: ExitStack, context: Context, read_as: ReadAs | None
    ) -> None:
        self.expected = expected
        self.stack = stack
        self.context = context
        self.read_as = read_as
        self.clues = Clues(expected, context.roster)

    # The paths that staff named

    def among_paths(self, parent: Path, nodes: dict[Path, Node]) -> _Class:
        found = _Class()
        if self.read_as != "student" and (download := self._download(list(nodes.values()))):
            found.add(download, parent)
            return found
        classes = {
            place: None if self.read_as == "student" else self._class_in(node, 0)
            for place, node in nodes.items()
        }
        singles = sum(
            not classes[place] and self.clues.is_flat_work(nodes[place]) for place in nodes
        )
        own: dict[Path, Node] = {}
        for place, node in nodes.items():
            inner = classes[place]
            if inner and not self.read_as:
                inner = self._beside_students(node, inner, singles)
            if inner:
                if inner.doubt and not self.read_as:
                    raise StaffError(f"{place} {inner.doubt}")
                found.add(inner, place)
            elif isinstance(node, File) and self.expected.names(node):
                own[place] = root_of(place, self.expected)
            else:
                own[place] = node
        self._add_students(found, parent, own, nodes)
        return found

    def _beside_students(self, node: Node, inner: _Class, singles: int) -> _Class | None:
        """Among `singles` students, what looks like a small class is one more student's folders."""
        name = self.clues.owner(node)
        if self.clues.is_on_roster(name):
            return None
        if self.clues.is_id(name) and (singles or not (inner.is_plural or self._has_ids(inner, 1))):
            return None
        if not singles or (inner.is_plural and len(inner.attempts) >= singles and not inner.doubt):
            return inner
        if self._has_ids(inner):
            return replace(inner, doubt=_either(f"It holds {_labels(inner.attempts)}"))
        return None

    def _add_students(
        self, found: _Class, parent: Path, roots: dict[Path, Node], nodes: dict[Path, Node]
    ) -> None:
        """For the paths that are each one student's."""
        named: list[Node] = []
        others: list[Node] = []
        for place, root in roots.items():
            if isinstance(node := nodes[place], File) and self.expected.names(node):
                named += root.entries if isinstance(root, Folder) else [root]
            else:
                others.append(root)
        if named:  # A cv.py is known by its folder's name.
            student = printable(parent.name)
            root = Folder(student, named)
            source = printable(str(parent))
            found.attempts.append(Attempt(student, named[0].name, root, source=source))
        is_chosen = len(nodes) == 1 or self.read_as == "student"
        group = self._each_own(others, is_chosen)
        group = group if is_chosen else self._without_nobodys(group)
        for each in group.attempts:
            place = parent / (each.student if _is_loose(each) else each.label)
            found.attempts.append(replace(each, source=printable(str(place))))
        found.strays += group.strays

    # A class, or one student

    def _class_in(self, node: Node, depth: int) -> _Class | None:
        """None if `node` is one submission."""
        if isinstance(node, Folder):
            return self._class_among(node.children(), depth)
        if isinstance(node, Hazard) or not node.is_archive:
            return None
        with ExitStack() as opened:
            try:
                folder = unpack(node, opened, MAX_DOWNLOAD_MEMBERS)
            except Refusal:
                return None  # It is refused again when it is read, under its student's name.
            found = self._class_among(folder.children(), depth)
            if not found or not (found.is_plural or found.doubt or (self.read_as and depth == 0)):
                return None
            self.stack.enter_context(opened.pop_all())
            return found

    def _class_of(self, attempt: Attempt, depth: int) -> _Class | None:
        is_part = _is_loose(attempt) or attempt.label in self.expected.parts
        return None if is_part else self._class_in(attempt.root, depth)

    def _class_among(self, entries: list[Node], depth: int) -> _Class | None:
        if all(isinstance(entry, File) and self.expected.names(entry) for entry in entries):
            return None
        if download := self._download(entries):
            return download
        found = self._each_own(entries)
        is_told = self.read_as == "class"
        if any(entry.name == "__init__.py" for entry in entries) and not (is_told and depth == 0):
            return None  # A package, such as reference/, whose folders and modules are its own.
        if worked := self.clues.worked(entries):
            if is_told and depth == 0:
                return found
            return self._beside_work(found, worked, depth)
        if depth < _MAX_WRAPPINGS and (inner := self._wrapped_class(found, depth)):
            return inner
        if is_told and (depth == 0 or (depth == 1 and len(self._holders(found.attempts, 2)) > 1)):
            return found
        people = [each for each in found.attempts if self.clues.is_person(each.student)]
        if not (len(people) > 1 or self._holders(people, 1)):
            return None
        found = self._without_nobodys(found)
        if found.is_plural and not self._are_students(found.attempts):
            found.doubt = found.doubt or _either(f"It holds {_labels(found.attempts)}")
        return found

    def _beside_work(self, found: _Class, worked: list[File], depth: int) -> _Class | None:
        """A folder with a worked cv.py at its top is one student's, unless others lie beside it."""
        clues = self.clues
        people = [each for each in found.attempts if clues.is_person(each.student)]
        # Loose files, such as cv_faster.py, are more often drafts than other students.
        likely = [each for each in people if not _is_loose(each) or clues.is_id(each.student)]
        holders = self._holders(likely, _CLEARLY_A_CLASS)
        if len(holders) == _CLEARLY_A_CLASS:
            return self._without_nobodys(found)
        at_top = set().union(*map(clues.expected_in, worked))
        others = (
            [e for e in holders if clues.is_id(e.student) or at_top & clues.expected_in(e.root)]
            or _if_several(self._holders(people, _CLEARLY_A_CLASS))
            or _if_several([e for e in people if clues.is_id(e.student) and clues.is_work(e.root)])
            or self._holding_classes(found, depth)
        )
        if not others:
            return None
        return replace(found, doubt=_either(f"It holds {worked[0].name}, and {_labels(others)}"))

    def _holding_classes(self, found: _Class, depth: int) -> list[Attempt]:
        """Such as submissions/ or submissions.zip, beside the staff's own cv.py."""
        return [
            each
            for each in found.attempts[:_MAX_SECTIONS]
            if depth < _MAX_WRAPPINGS
            and (inner := self._class_of(each, depth + 1))
            and (inner.is_download or len(self._holders(inner.attempts, 2)) > 1)
        ]

    def _wrapped_class(self, found: _Class, depth: int) -> _Class | None:
        """The class in the only folder or archive of `found`, if there is one.

        Where a class lies beside other work, `found` is left in doubt.
        """
        if len(found.attempts) == 1:
            only = found.attempts[0]
            inner = self._class_of(only, depth + 1)
            if self.clues.is_on_roster(only.student) or not inner:
                return None
            if not (inner.is_plural or inner.doubt or self._has_ids(inner, 1)):
                return None
            is_clear = self._has_ids(inner) or len(inner.attempts) >= _CLEARLY_A_CLASS
            if self.clues.is_id(only.student) and not is_clear:
                inner.doubt = _either(f"{only.label} holds {_labels(inner.attempts)}")
            return replace(inner, strays=found.strays + inner.strays)
        unsure = [each for each in found.attempts if not self.clues.is_id(each.student)]
        if len(unsure) > _MAX_SECTIONS:
            return None
        inners = {each.label: self._class_of(each, depth + 1) for each in unsure}
        classes = {label: each for label, each in inners.items() if each and each.is_plural}
        others = [each for each in found.attempts if each.label not in classes]
        if len(classes) == 1 and not any(self.clues.is_work(each.root) for each in others):
            [inner] = classes.values()
            if self._has_ids(inner) or not any(
                self.clues.is_person(each.student) for each in others
            ):
                beside = [each.label for each in others]
                return replace(inner, strays=found.strays + beside + inner.strays)
        sure = [label for label, each in classes.items() if self._has_ids(each)]
        if sure or (classes and not others):
            known = {each.student for each in others}
            if all(each.student in known for c in classes.values() for each in c.attempts):
                # The archive that the class was unpacked from.
                return _Class(others, found.strays + list(classes))
            found.doubt = (
                f"holds what looks like a class of its own, in {listed(sure or list(classes))}. "
                "Name each class as a PATH, or pass `--as class` if that is one student's work."
            )
            return found
        return None

    def _are_students(self, people: list[Attempt]) -> bool:
        """Students each hand in the same files. One student's parts hold different ones."""
        if any(self.clues.is_id(each.student) for each in people):
            return True
        seen: Counter[str] = Counter()
        for each in people:
            seen.update(self.clues.expected_in(each.root))
            if any(count > 1 for count in seen.values()):
                return True
        return not (seen or any(map(_is_loose, people)))

    def _without_nobodys(self, found: _Class) -> _Class:
        """A class's data/ or figures/ is no student. With work in it, it may be someone's."""
        kept = _Class([], list(found.strays), found.doubt)
        for each in found.attempts:
            if each.platform or self.clues.is_person(each.student) or self.clues.is_work(each.root):
                kept.attempts.append(each)
            else:
                kept.strays.append(each.label)
        return kept

    # Who handed in what

    def _download(self, entries: list[Node]) -> _Class | None:
        attempts: list[Attempt] = []
        rest = entries
        for platform, reader in READERS.items():
            named = [entry for entry in rest if len(entry.name) <= _MAX_NAME]
            read = [replace(each, platform=platform) for each in reader(named, self.context)]
            claimed = {name for each in read for name in each.download_names}
            left = [e for e in rest if e.name not in claimed and e.name not in INDEX_FILES]
            # A name such as run_2027_11_loss.csv among a student's files makes no download.
            if read and (not left or any(self.clues.is_work(each.root) for each in read)):
                attempts += read
                rest = left
        if not attempts:
            return None
        doubt = ""
        if worked := self.clues.worked(rest):
            holders = self._holders(attempts, _CLEARLY_A_CLASS)
            if len(holders) < 2 and not self.read_as:
                return None
            if len(holders) < _CLEARLY_A_CLASS:
                doubt = _either(f"It holds {worked[0].name}, and {_labels(holders)}")
        others = self._without_nobodys(self._each_own(rest))
        for each in others.attempts:
            inner = self._class_of(each, _MAX_WRAPPINGS - 1)
            if inner and inner.is_download:  # Such as the archive that this was unpacked from.
                others.strays.append(each.label)
            else:  # Work that staff added.
                attempts.append(each)
        return _Class(attempts, others.strays, doubt)

    def _each_own(self, entries: list[Node], is_chosen: bool = False) -> _Class:
        """An attempt for each folder and archive, and for the loose files that share an owner.

        `is_chosen` says that staff named these very files, so none is a stray.
        """
        found = _Class()
        packed: list[Node] = []
        loose: list[File] = []
        for entry in entries:
            if isinstance(entry, File) and not entry.is_archive:
                loose.append(entry)
            elif entry.name == "..":
                found.strays.append("a path that leads outside the archive")
            elif not (isinstance(entry, Folder) and entry.is_tooling):
                packed.append(entry)
        owners = {self.clues.owner(entry) for entry in packed}
        flat = self._by_owner(loose, owners)
        for entry in packed:
            student, root = self.clues.owner(entry), unlinked(entry)
            if student in flat and self.clues.is_person(student):  # s001/ and s001.pdf
                root = Folder(student, [*_opened(root), *map(unlinked, flat[student])])
            found.attempts.append(Attempt(student, entry.name, root))
        for student, files in flat.items():
            if student in owners and self.clues.is_person(student):
                continue
            is_theirs = self.clues.is_person(student) or any(map(self.clues.holds_work, files))
            if is_chosen or (is_theirs and any(map(self.clues.is_flat_work, files))):
                root = Folder(student, [unlinked(file) for file in files])
                found.attempts.append(Attempt(student, files[0].name, root))
            else:
                found.strays += [file.name for file in files]
        return found

    def _by_owner(self, files: list[File], others: set[str]) -> dict[str, list[Node]]:
        """s001_helpers.py and s001_scan.pdf go with s001_cv.py, as helpers.py and scan.pdf."""
        names = [self.clues.owner(file) for file in files]
        owners = {name for name in others.union(names) if self.clues.is_person(name)}
        flat: dict[str, list[Node]] = defaultdict(list)
        for file, name in zip(files, names, strict=True):
            starts = (name[: each.start()] for each in re.finditer("[ _-]", name))
            owner = next((start for start in starts if start in owners), "")
            rest = name[len(owner) + 1 :]
            is_extra = owner and (self.clues.is_id(owner) or not self.clues.is_person(rest))
            if is_extra and not self.clues.is_on_roster(name) and not self.clues.holds_work(file):
                flat[owner].append(replace(file, name=file.name.removeprefix(name[: -len(rest)])))
            else:
                flat[name].append(file)
        return flat

    def _has_ids(self, found: _Class, count: int = 2) -> bool:
        ids = {each.student for each in found.attempts if self.clues.is_id(each.student)}
        return found.is_download or len(ids) >= count

    def _holders(self, attempts: list[Attempt], most: int) -> list[Attempt]:
        return list(islice((each for each in attempts if self.clues.holds_work(each.root)), most))


def _is_loose(attempt: Attempt) -> bool:
    """Whether it was gathered from files that lie in the class's own folder."""
    return attempt.root.name != attempt.label


def _opened(node: Node) -> list[Node]:
    return node.listing() if isinstance(node, Folder) else [node]


def _if_several(attempts: list[Attempt]) -> list[Attempt]:
    return attempts if len(attempts) > 1 else []


def _labels(attempts: Iterable[Attempt]) -> str:
    return listed([each.label for each in attempts], 5)


def _either(evidence: str) -> str:
    return (
        f"could be a class or one student's work. {evidence}. "
        "Say which with `--as class` or `--as student`."
    )


def _told_apart(attempts: list[Attempt]) -> list[Attempt]:
    """Two folders of one name in different places may be two people, so both get a row."""
    unique = {(each.student, each.source, each.label): each for each in attempts}.values()
    homes: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for each in unique:
        if not each.ids:
            homes[each.student].add(_home(each))
    renamed = []
    for each in unique:
        if not each.ids and len(places := homes[each.student]) > 1:
            depth = 1
            while len({place[-depth:] for place in places}) < len(places):
                depth += 1
            each = replace(each, student="/".join((*_home(each)[-depth:], each.student)))
        renamed.append(each)
    return renamed


def _home(attempt: Attempt) -> tuple[str, ...]:
    """The folder or class archive that a student's own folder, archive or file lies in."""
    source = Path(attempt.source)
    return (source.parent if source.name in (attempt.student, attempt.label) else source).parts


def _warnings(attempts: list[Attempt], strays: list[str], context: Context) -> Iterator[str]:
    if strays:
        yield f"Not taken for anyone's work: {listed(strays)}."
    yield from dict.fromkeys(context.warnings)
    if not context.due:
        if any(each.submitted_at for each in attempts):
            yield NO_DUE_DATE
    elif untimed := [each.student for each in attempts if not each.platform]:
        whose = f": {listed(untimed)}" if len(untimed) < len(attempts) else ""
        yield f"These submissions carry no times, so they count as on time{whose}."
