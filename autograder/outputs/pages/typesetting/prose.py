"""Light Markdown with mathematics. What is not understood is shown as it was typed.

Emphasis is stricter than Markdown's, since `x**2 * y**2` and `w_1 x_1` are formulas here.
"""

import re
from html import escape

from autograder.outputs.pages.typesetting.formulas import MAX_LENGTH, formula

# Stands in for a formula or code while the text around it is laid out.
_HELD = "\0"
# No branch reads past its own next opening, or a set length, so unclosed ones stay cheap.
_SPAN = re.compile(
    rf"""(?=[$\\`])(?:
        ```[^\n`]*\n (?P<listing>[^`]*) ```
      | ` (?P<code>[^`\n]+) `
      | \\ (?P<escaped>[$*_#`])
      | \$\$ (?P<display>[^$]+) \$\$
      | \$ (?P<inline>(?:[^$\\\n]|\\.|\n(?!\n))+) \$(?![0-9])
      | \\\[ (?P<display_in_brackets>(?:[^\\]|\\[^][])+) \\\]
      | \\\( (?P<inline_in_brackets>(?:[^\\]|\\[^()])+) \\\)
      | (?P<display_environment>
          \\begin\{{(?P<name>[a-zA-Z]+\*?)(?<!proof)(?<!itemize)(?<!enumerate)\}}
          .{{0,{MAX_LENGTH}}}? \\end\{{(?P=name)\}})
    )""",
    re.VERBOSE | re.DOTALL,
)
_EMPHASIS = re.compile(r"\*(?<![^\s(]\*)(\*?)(?=[^\s*])([^*\n]+)(?<=\S)\*\1(?![\w*])")
_HEADING = re.compile(r"#{1,6} +(.*)")
_ITEM = re.compile(r" {0,3}[-*] +(.*)")
_TABLE_RULE = re.compile(r"[ |:]*---[-| :]*")


def prose(text: str) -> str:
    held: list[str] = []

    def hold(span: re.Match[str]) -> str:
        held.append(_span(span))
        return _HELD

    plain = escape(_SPAN.sub(hold, text.replace(_HELD, "\ufffd")), quote=False)
    blocks = filter(str.strip, re.split(r"\n[ \t]*\n", plain))
    pieces = "".join(map(_block, blocks)).split(_HELD)
    return "".join(piece + span for piece, span in zip(pieces, [*held, ""], strict=True))


def _span(span: re.Match[str]) -> str:
    kind = span.lastgroup or ""
    content = span[kind]
    if kind == "escaped":
        return content
    if kind in ("code", "listing"):
        return f'<code class="{kind}">{escape(content)}</code>'
    return formula(content, kind.startswith("display")) or f"<code>{escape(span[0])}</code>"


def _block(text: str) -> str:
    lines = text.strip("\n").split("\n")
    if len(lines) > 2 and "|" in lines[1] and _TABLE_RULE.fullmatch(lines[1]):
        rows = [_table_row(lines[0], "th"), *(_table_row(line, "td") for line in lines[2:])]
        return f"<table>{''.join(rows)}</table>"
    if heading := _HEADING.fullmatch(lines[0]):
        lines[0] = f"<strong>{heading[1]}</strong>"
    # A lone line that starts with a minus, or one among others, is more likely a formula.
    items = [item for line in lines if (item := _ITEM.fullmatch(line))]
    if len(items) == len(lines) > 1:
        return f"<ul>{''.join(f'<li>{_emphasised(item[1])}</li>' for item in items)}</ul>"
    return "<p>" + _emphasised("\n".join(lines)) + "</p>"


def _table_row(line: str, tag: str) -> str:
    cells = line.strip().strip("|").split("|")
    return f"<tr>{''.join(f'<{tag}>{_emphasised(cell.strip())}</{tag}>' for cell in cells)}</tr>"


def _emphasised(text: str) -> str:
    return _EMPHASIS.sub(
        lambda found: f"<strong>{found[2]}</strong>" if found[1] else f"<em>{found[2]}</em>", text
    )
