"""Finds who handed in what, under the paths that staff name."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from autograder.errors import StaffError
from autograder.intake.expected import Expected
from autograder.intake.handin import Handin
from autograder.intake.layout import Found, Survey
from autograder.intake.matching import root_of
from autograder.intake.tree import File, Folder, Node, on_disk, printable


def find_handins(paths: Sequence[Path], expected: Expected, stack: ExitStack) -> Found:
    """The handins can be read until `stack` closes."""
    survey = Survey(expected, stack)
    # What a wildcard such as `class/*` names is taken together, much as its folder would be.
    siblings: dict[Path, dict[Path, Node]] = defaultdict(dict)
    for place in map(place_of, paths):
        siblings[place.parent][place] = on_disk(str(place))
    found = Found()
    for parent, nodes in siblings.items():
        if download := survey.download_among(list(nodes.values())):
            _add(found, download, parent)
        else:
            _add_siblings(found, parent, nodes, survey)
    roots = [each.root for each in found.handins]
    if all(isinstance(root, Folder) and not root.children() for root in roots):
        raise StaffError(f"There are no submissions in {', '.join(map(str, paths))}.")
    return Found(_told_apart(found.handins), found.strays)


def place_of(path: Path) -> Path:
    """Absolute, but a file that is a link stays one."""
    if not path.exists():
        raise StaffError(f"There is no file or folder {path}.")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _add_siblings(found: Found, parent: Path, nodes: dict[Path, Node], survey: Survey) -> None:
    classes = {place: survey.class_in(node) for place, node in nodes.items()}
    singles = sum(not classes[place] and survey.is_flat_work(nodes[place]) for place in nodes)
    flat: dict[tuple[str, Path], list[Node]] = defaultdict(list)
    for place, node in nodes.items():
        # Among many students, what looks like a small class is one more student's folders.
        group = classes[place]
        if group and (not singles or (group.is_certain and len(group.handins) >= singles)):
            _add(found, group, place)
        elif isinstance(node, File) and survey.expected.names(node):
            # A cv.py is known by its folder's name.
            root = root_of(place, survey.expected)
            entries = root.entries if isinstance(root, Folder) else [root]
            flat[printable(parent.name), parent] += entries
        elif isinstance(node, File) and not node.is_archive:
            owner = survey.owner(node)
            flat[owner, parent / owner].append(node)
        elif not (isinstance(node, Folder) and node.is_tooling):
            found.handins.append(Handin(survey.owner(node), node.name, node, source=_text(place)))
    for (student, place), files in flat.items():
        if len(nodes) == 1 or place == parent or any(map(survey.is_flat_work, files)):
            root = Folder(student, files)
            found.handins.append(Handin(student, files[0].name, root, source=_text(place)))
        else:
            found.strays += [file.name for file in files]


def _add(found: Found, group: Found, place: Path) -> None:
    is_folder = place.is_dir()
    for each in group.handins:
        if isinstance(each.root, Folder) and each.root.path:
            source = printable(each.root.path)
        else:
            source = _text(place / each.student if is_folder else place)
        found.handins.append(replace(each, source=source))
    found.strays += group.strays


def _text(place: Path) -> str:
    return printable(str(place))


def _told_apart(handins: list[Handin]) -> list[Handin]:
    """Two folders of one name in different places may be two people, so both get a row."""
    unique = {(each.student, each.source, each.label): each for each in handins}.values()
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


def _home(handin: Handin) -> tuple[str, ...]:
    """The folder or class archive that a student's own folder, archive or file lies in."""
    source = Path(handin.source)
    return (source.parent if source.name in (handin.student, handin.label) else source).parts
