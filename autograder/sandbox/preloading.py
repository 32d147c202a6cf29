"""Works out what to import before a child is forked, so that a class pays for it only once.

A wrong guess costs time, and no mark.
"""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

# At the margin of a module, or of a line of a notebook's cell.
_AT_MARGIN = re.compile(r'(?m)(?:^|"|\\n)(?:import ([\w.]+)|from ([\w.]+) import (\w+))')
# What follows `from`, `import`, `__import__` or `import_module` on its line.
_IMPORTED = re.compile(r"(?:from|import)(?:.*\\\r?\n)*.*")
# Code draws with matplotlib through these too.
_SIGNS_OF_PLOTTING = "seaborn", "pylab", ".plot", ".hist(", ".boxplot("
_MAX_PARTS = 100  # Of one package, so that they fit in a message.


def template_imports(paths: Sequence[Path], packages: Collection[str]) -> tuple[str, ...]:
    """The modules that nearly everyone will import."""
    text = "\n".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())
    names = {plain or f"{home}.{name}" for plain, home, name in _AT_MARGIN.findall(text)}
    return tuple(sorted(name for name in names if name.partition(".")[0] in packages))


def likely_imports(files: dict[str, bytes], packages: Collection[str]) -> set[str]:
    """Words that may name a package or a part of one, but not those of a passing comment."""
    text = b"\n".join(files[name] for name in files if name.endswith(".py")).decode("latin-1")
    words = set(re.findall(r"\w+", " ".join(_IMPORTED.findall(text))))
    for package in words.intersection(packages):
        words.update(re.findall(rf"{package}\.(\w+)", text))
    if any(sign in text for sign in _SIGNS_OF_PLOTTING):
        words.add("matplotlib")
    return words


def lazy_parts(packages: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each package that is loaded, with what it loads only on first use, such as scipy's stats."""
    loaded = {name: vars(sys.modules[name]) for name in packages if name in sys.modules}
    return {
        name: tuple(e for e in contents.get("__all__", ()) if e not in contents)[:_MAX_PARTS]
        for name, contents in loaded.items()
    }


def load_parts(parts: Iterable[tuple[str, str]]) -> None:
    for package, part in parts:
        with suppress(Exception):  # It recurs in the child, where it is reported.
            getattr(sys.modules[package], part)
