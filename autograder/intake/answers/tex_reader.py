"""Turns a LaTeX document into the Markdown that its author would have typed in answers.md.

Headings become Markdown's, and mere layout goes. Every other command stays as it was typed, so
the reader of mathematics either understands it or refuses the answer.
"""

import re

from autograder.intake.answers.macros import (
    Macros,
    Runaway,
    Tokens,
    Unclosed,
    is_comment,
    joined,
    unread,
)
from autograder.intake.answers.notes import is_note
from autograder.intake.answers.template import STYLE

MAX_TEX_LENGTH = 250_000
# Stands for STYLE until the lines have been stripped.
_STYLED = "\ue002"


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_LEVELS = {
    **dict.fromkeys(_commands("chapter section"), 1),
    **dict.fromkeys(_commands("subsection problem question exercise titledquestion"), 2),
    r"\subsubsection": 3,
    **dict.fromkeys(_commands("paragraph subparagraph"), 4),
}
_STYLES = _commands(
    "textbf textit textsl textsf texttt textrm textsc textup textnormal emph underline uline "
    "mbox centerline hl"
)
_SWITCHES = _commands(
    "bf it em sl sf tt rm sc bfseries itshape scshape sffamily ttfamily normalfont small "
    "footnotesize normalsize large Large LARGE huge Huge centering raggedright raggedleft color"
)
_EMPHASES = _STYLES | _SWITCHES | _commands("textcolor colorbox")
_EMPHASES -= _commands("small footnotesize normalsize normalfont centering raggedright mbox")
# By name, the arguments that go with it: `o` is optional, and `m` is not. In capitals they are
# printed, and so are kept as a comment if they are more than a note.
_LAYOUT = {
    **dict.fromkeys(_SWITCHES, ""),
    **dict.fromkeys(
        _commands(
            "noindent indent maketitle tableofcontents newpage clearpage smallskip medskip bigskip "
            "hfill vfill hrule hrulefill qed qedhere nonumber notag xspace relax protect "
            "ignorespaces unskip makeatletter makeatother appendix enumerate endenumerate"
        ),
        "",
    ),
    **dict.fromkeys(_commands("pagebreak nopagebreak allowdisplaybreaks"), "o"),
    **dict.fromkeys(
        _commands(
            "label vspace hspace pagestyle thispagestyle stepcounter refstepcounter "
            "title color textcolor colorbox documentclass usepackage"
        ),
        "om",
    ),
    **dict.fromkeys(_commands("setlength setcounter addtocounter rule"), "omm"),
    r"\addcontentsline": "mmm",
    **dict.fromkeys(_commands("tag author date"), "oM"),
}
_SPACES = _commands("hspace vspace hfill vfill rule smallskip medskip bigskip newpage")
_COUNTERS = _commands("arabic alph Alph roman Roman")
_IN_TEXT = {
    **dict.fromkeys(_commands("\\ newline linebreak"), "\n"),
    **dict.fromkeys([*_commands("quad qquad"), "~", "\\ ", "\\\n"], " "),
    **{"\\" + character: character for character in "_&#%"},
    r"\par": "\n\n",
    r"\textasciicircum": "^",
    r"\textasciitilde": "~",
    r"\textbackslash": "\\",
    r"\textless": "<",
    r"\textgreater": ">",
    r"\textbar": "|",
    r"\solution": "",
}
_PROBLEMS = "problem question exercise homeworkProblem homeworkSection prob subproblem task"
# By name, as for _LAYOUT.
_WRAPPERS = {
    **dict.fromkeys("center flushleft flushright quote quotation framed shaded".split(), ""),
    **dict.fromkeys("singlespace onehalfspace doublespace".split(), ""),
    # What looks like an option of these may be a list of values.
    **dict.fromkeys("solution soln sol answer proof".split(), "O"),
    **dict.fromkeys("mdframed tcolorbox".split(), "o"),
    **dict.fromkeys("enumerate itemize description questions parts".split(), "o"),
    "minipage": "om",
}
_ENVIRONMENT = re.compile(r"\\(begin|end)\{([^{}]*?)\*?\}")
_MATHS = re.compile(r"equation|(?:fl|x)?align(?:at)?|gather|multline|eqnarray|(?:display)?math")
_RESERVED = frozenset(
    [
        *_commands("chapter section subsection subsubsection paragraph item boxed"),
        *(
            rf"\{edge}{{{name}}}"
            for edge in ("begin", "end")
            for name in ("prompt", *_PROBLEMS.split(), *_WRAPPERS)
        ),
    ]
)


def tex_as_markdown(text: str) -> str:
    if len(text) > MAX_TEX_LENGTH:
        return unread(f"more than {MAX_TEX_LENGTH:,} characters")
    text = "\n".join(text.splitlines())
    try:
        return _Reader(Tokens(Macros(_RESERVED).in_tex(text))).markdown()
    except Runaway:
        return unread("macros or brackets that take too long to read")


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.out: list[str] = []
        self.in_maths = self.in_heading = self.in_table = self.has_begun = False
        self.prompt_start = self.styles = 0

    def markdown(self) -> str:
        while self.tokens:
            token = self.tokens.pop()
            try:
                self.read(token)
            except Unclosed:
                self.out.append(unread(f"{token[:40]} with a bracket that is never closed"))
        lines = (line.strip() for line in joined(self.out).split("\n"))
        return "\n".join(re.sub(r"^Solution[:.]\s*", "", line) for line in lines).replace(
            _STYLED, STYLE
        )

    def read(self, token: str) -> None:
        self.styles += token in _EMPHASES and not self.in_heading
        if token[:1] == "%":
            self.comment(token)
        elif token == "":  # The end of a heading's title.
            self.in_heading = self.in_maths = False
            self.out.append("\n")
        elif token.isspace():
            self.in_maths &= token.count("\n") < 2
            if self.styles and "\n" in token:
                self.note_styles()
            self.out.append(" " if self.in_heading else token)
        elif token in _LEVELS:
            self.tokens.take("*")
            self.tokens.optional()
            self.heading(_LEVELS[token], self.group())
        elif token in _COUNTERS and self.in_heading:
            self.drop("m")
        elif token in _LAYOUT:
            self.drop(_LAYOUT[token])
            self.out += [" "] if token in _SPACES else []
            if token in (r"\textcolor", r"\colorbox"):
                self.tokens.push(self.tokens.argument())
        elif token == r"\ensuremath" or (token in _STYLES and not self.in_maths):
            self.tokens.push(self.tokens.argument())
        elif token in (r"\fbox", r"\framebox"):
            self.drop("oo")
            self.out.append(r"\boxed")
        elif found := _ENVIRONMENT.match(token):
            self.environment(token, found[1] == "begin", found[2])
        elif token in ("$", "$$", r"\(", r"\[", r"\)", r"\]"):
            self.in_maths = not self.in_maths if "$" in token else token in (r"\(", r"\[")
            self.out.append(token)
        elif self.in_maths:
            self.out.append(token)
        else:
            self.text(token)

    def text(self, token: str) -> None:
        if token in (r"\item", r"\part"):
            label = self.tokens.optional()
            self.tokens.push(["\n", *(["*"] if label is None else label), " "])
        elif token == "{" and self.tokens.peek() in _SWITCHES and not self.is_argument():
            self.tokens.push(self.tokens.until("}", "{"))
        elif token.startswith(r"\verb") and not token[-1].isalpha():
            self.out.append(token.removeprefix(r"\verb").removeprefix("*")[1:-1])
        elif token in _IN_TEXT and not (self.in_table and token == "\\\\"):
            if token == "\\\\":
                self.line_break()
            elif token[1:2].isalpha() and self.tokens.stack[-2:] == ["}", "{"]:
                self.tokens.argument()
            self.out.append(_IN_TEXT[token])
        else:
            self.out.append(token)

    def note_styles(self) -> None:
        """A style is mere layout in an answer, but in a prompt it may pick an option."""
        last = next((each for each in reversed(self.out[-9:]) if each.strip(" \t")), "\n")
        if "\n" not in last:
            self.out.append(_STYLED * self.styles)
            self.styles = 0

    def line_break(self) -> None:
        """Takes the space of `\\\\[2mm]`, but not the next row of `[1, 2] \\\\[3, 4]`."""
        ahead = "".join(self.tokens.stack[:-4:-1])
        if re.fullmatch(r"\[-?[\d.]+(?:pt|mm|cm|em|ex|in)\]", ahead):
            self.tokens.optional()

    def is_argument(self) -> bool:
        return bool(self.out) and (self.out[-1][:1] == "\\" or self.out[-1][-1:] in ("^", "_", "}"))

    def group(self) -> list[str]:
        return self.tokens.argument() if self.tokens.peek() == "{" else []

    def drop(self, arguments: str) -> None:
        if arguments:
            self.tokens.take("*")
        for kind in arguments:
            taken = self.tokens.optional() if kind in "oO" else self.tokens.argument()
            if kind.isupper() and not is_note(text := joined(taken or [])):
                self.out.append(f"<!-- {' '.join(text.split())} -->")

    def comment(self, token: str) -> None:
        words = token.strip("% \t").replace("-->", "")
        if self.out and self.out[-1][-1:].isdigit():
            self.out.append(unread("a % after a number, which LaTeX takes for a comment"))
        elif is_comment(token) and any(map(str.isalnum, words)):
            self.out.append(f"<!-- {words} -->")

    def heading(self, level: int, title: list[str]) -> None:
        self.out.append(f"\n{'#' * level} " if title else "\n")
        self.in_heading, self.styles = True, 0
        self.has_begun |= bool(title)
        self.in_maths = False
        self.tokens.push([*title, ""])

    def environment(self, token: str, opens: bool, name: str) -> None:
        if name == "document":
            self.document(opens)
        elif name == "prompt" and opens:
            self.prompt_start = len(self.out)
        elif name == "prompt":
            self.note_styles()
            lines = joined(self.out[self.prompt_start :]).strip().split("\n")
            self.out[self.prompt_start :] = ["\n", *(f"> {line.strip()}\n" for line in lines)]
            self.prompt_start = len(self.out)
        elif name in ("verbatim", "lstlisting", "minted", "comment"):
            inner = token.partition("}")[2].removesuffix(rf"\end{{{name}}}")
            if name == "comment":
                self.comment("% " + " ".join(inner.split()))
            else:
                code = re.sub(r"\A(?:\[.*\])?(?:\{\w+\})?(?=\n)", "", inner).strip()
                self.out.append(f"\n```\n{code}\n```\n")
        elif name in _PROBLEMS.split():
            self.heading(2, self.problem_title() if opens else [])
        elif name in _WRAPPERS:
            self.out.append("\n")
            if opens and self.tokens.stack[-1:] in (["["], ["{"]):
                self.drop(_WRAPPERS[name])
        else:
            self.in_table = opens if name.startswith("tabular") else self.in_table
            self.in_maths = opens if _MATHS.fullmatch(name) else self.in_maths
            self.out.append(token)

    def problem_title(self) -> list[str]:
        """Of `{2}{id}`, `[id]` or `[Exercise]{id}`, the last part that is more than a number."""
        title: list[str] = []
        while (bracket := "".join(self.tokens.stack[-1:])) in ("[", "{"):
            part = self.tokens.argument() if bracket == "{" else self.tokens.optional() or []
            if not title or re.search("[a-zA-Z]{2}", "".join(part)):
                title = part
        return title

    def document(self, opens: bool) -> None:
        self.in_maths = False
        if opens and not self.has_begun:
            self.has_begun = True
            self.out.clear()
        elif not opens:
            rest = [each for each in self.tokens.stack if each.strip() and each[0] != "%"]
            self.tokens.stack.clear()
            if any(map(str.isalnum, "".join(rest))):
                self.out.append(unread(r"text after \end{document}"))
