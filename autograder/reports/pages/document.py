"""The templates, and the frame that makes a page one file that loads nothing from elsewhere."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from autograder.model import shown
from autograder.reports.pages.typesetting.formulas import formula
from autograder.reports.pages.typesetting.prose import prose

_HERE = Path(__file__).parent
_SCRIPTS = {
    "feedback": ["feedback"],
    "report": "page pager sorter overview students details marking navigation".split(),
}
# Compiling the templates takes as long as writing 200 pages, so they are kept as modules are.
_COMPILED = _HERE / "__pycache__"
_CACHE = FileSystemBytecodeCache(str(_COMPILED), f"%s.jinja-{jinja2.__version__}")
TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    bytecode_cache=_CACHE if os.access(_COMPILED, os.W_OK) else None,
    autoescape=True,
    auto_reload=False,
    optimized=False,  # It costs more than it saves.
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    shown=shown,
    prose=lambda text: Markup(prose(text)),
    formula=lambda latex: Markup(formula(latex)),
)


@cache
def macros_of(template: str) -> Any:
    return TEMPLATES.get_template(template).module


def shared_style() -> str:
    return _joined("styles/base.css", "styles/formulas.css")


def shared_script() -> str:
    """Defines `fitFormulas`."""
    return _joined("scripts/formulas.js")


def framed(page: str, title: str, body: Iterable[str]) -> Iterator[str]:
    """In pieces, as a report can be large. `page` names its style sheet and its scripts."""
    head, tail = _frame(page)
    return chain([f"{head}<title>{escape(title)}</title>\n</head>\n<body>\n"], body, ["\n", tail])


@cache
def _frame(page: str) -> tuple[str, str]:
    style = shared_style() + _joined(f"styles/{page}.css")
    script = shared_script() + _joined(*(f"scripts/{name}.js" for name in _SCRIPTS[page]))
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    head = (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<style>{style}</style>\n"
    )
    return head, f'<script type="module">{script}</script>\n</body>\n</html>\n'


def _joined(*names: str) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


def _source(text: str) -> str:
    """How a Content-Security-Policy allows this text and no other."""
    digest = b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return f"'sha256-{digest}'"
