"""What pip must install, for a student and for a platform."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import PurePosixPath

from autograder.assignment.folder import Assignment
from autograder.deploy.archives import DISTRIBUTION, lines, stock_file
from autograder.errors import StaffError
from autograder.notebooks import InvalidNotebook, as_module

# All that `autograder check` needs. The engine's other requirements are the staff's.
FOR_STUDENTS = frozenset(
    ["click", "mpmath", "msgspec", "numpy", "pytest", "pyyaml", "tzdata", "watchfiles"]
)
# All that only `autograder mark` needs, which no platform runs.
FOR_MARKING = frozenset(["cheroot", "cryptography", "flask", "pypdfium2"])


def engine_requirements(*, for_staff: bool) -> list[str]:
    every = [each for each in metadata.requires(DISTRIBUTION) or [] if "extra ==" not in each]
    every = [each for each in every if name_of(each) not in FOR_MARKING]
    return [each for each in every if for_staff or name_of(each) in FOR_STUDENTS]


def handout_requirements(assignment: Assignment, files: dict[str, bytes]) -> list[str]:
    """The staff's own major versions, and none newer than theirs, so that code runs alike for both.

    Those versions may have no wheels for a later Python than this one, nor for an earlier one.
    """
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return [
        requirement
        for name, version in _libraries(assignment, files).items()
        for major in version.split(".")[:1]
        for requirement in (
            f'{name}<={version}; python_version < "{python}"',
            f'{name}>={major},<={version}; python_version == "{python}"',
            f'{name}>={major}; python_version > "{python}"',
        )
    ]


def package_versions(assignment: Assignment) -> bytes:
    """Of the libraries that students' code may use, for `check` to compare with theirs."""
    return lines([" ".join(each) for each in _libraries(assignment, {}).items()])


def platform_requirements(assignment: Assignment) -> bytes:
    """Pinned to versions that have wheels for Python 3.10, the oldest that a platform runs."""
    pins = stock_file("pins.txt").decode().splitlines()
    pinned = set(map(name_of, pins))
    libraries = _libraries(assignment, assignment.files()).items()
    others = (f"{name}<={version}" for name, version in libraries if name_of(name) not in pinned)
    return lines([*pins, *others])


def name_of(requirement: str) -> str:
    """In the one spelling that pip compares."""
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _libraries(assignment: Assignment, files: dict[str, bytes]) -> dict[str, str]:
    """The installed version of whatever provides `packages`, or is imported by these files."""
    providers = _providers()
    for package in assignment.settings.packages:
        if package not in providers:
            raise StaffError(
                f"`packages` lists {package}, which pip did not install. Use `provided`."
            )
    own = {part.partition(".")[0] for name in files for part in PurePosixPath(name).parts}
    imported = {
        module
        for name, content in files.items()
        for source in python_in(name, content)
        for module in _imports(source)
    }
    # The engine asks for pytest itself, and no mark depends on its version.
    wanted = {*assignment.settings.packages, *imported - own - {"autograder", "pytest"}}
    found = [providers[module] for module in sorted(wanted) if module in providers]
    return {each.name: each.version.partition("+")[0] for each in found}


@cache
def _providers() -> dict[str, metadata.Distribution]:
    # metadata.packages_distributions would do, but on Python 3.10 it misses NumPy and others.
    providers: dict[str, metadata.Distribution] = {}
    for distribution in metadata.distributions():
        listing = distribution.read_text("RECORD") or distribution.read_text("top_level.txt")
        for module in set(re.findall(r"(?m)^\w+(?=/|\.py,|\.[\w.-]*(?:so|pyd),|$)", listing or "")):
            providers.setdefault(module, distribution)
    return providers


def python_in(name: str, content: bytes) -> list[str]:
    """A module's source, or each of a notebook's cells, so that one faulty cell hides no other."""
    if not (content and name.endswith((".py", ".ipynb"))):
        return []
    if name.endswith(".py"):
        return [content.decode("utf-8-sig", errors="replace")]
    try:
        return re.split(r"(?m)^(?=# %% )", as_module(content, name).decode())
    except InvalidNotebook as error:
        raise StaffError(error.reason) from None


def _imports(source: str) -> Iterator[str]:
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
