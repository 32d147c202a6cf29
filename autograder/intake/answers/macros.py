"""Expands a student's simple LaTeX macros. Nothing is run, and no other file is opened."""

import re
from dataclasses import dataclass
from itertools import pairwise

# Tokens that may be moved about, for one use of a macro and for one file.
_MAX_TOKENS_A_USE = 30_000
_MAX_TOKENS = 200_000

# Stands in the text for what could not be read, and says what that was.
UNREAD = re.compile("\ue000([^\ue000\ue001]*)\ue001")

_SYNTAX = (
    r"\\begin\{(?P<env>verbatim|lstlisting|minted|comment)\}.*?(?:\\end\{(?P=env)\}|\Z)"
    r"|\\verb\*?(?P<bar>[^\sa-zA-Z])[^\n]{0,200}?(?P=bar)|\\(?:url|href)\{[^{}\n]{0,500}\}"
    "|\ue000[^\ue000\ue001]*\ue001"
    r"|\\[a-zA-Z@]+|\\.|#[#1-9]|\$\$|\s+|[^\\{}\[\]$#%~*=\s" "\ue000]+|."
)  # fmt: skip
_MARKDOWN_TOKEN = re.compile(_SYNTAX, re.DOTALL)
_TEX_TOKEN = re.compile(r"%[^\n]*|" + _SYNTAX, re.DOTALL)
# A definition leaves behind the dollar signs that stood around it.
_MATHS = re.compile(r"(\$\$?)([^$]*)\1")
_WORD = re.compile(r"\\[a-zA-Z@]+")
_DEFINITION = re.compile(
    r"\\(?:(?:re)?new(?:command|environment)|providecommand|[gex]?def|let|Declare(?:MathOperator"
    r"|PairedDelimiter|RobustCommand)|(?:New|Renew|Provide|Declare)DocumentCommand)(?![a-zA-Z@])"
)
_INPUT = re.compile(r"\\(?:input|include|subfile|(?:sub)?import|InputIfFileExists|includepdf)")
_CONDITIONAL = re.compile(r"\\if(?:x|num|dim|odd|case|cat|defined|csname|[mhv]mode|pdf|xetex)?")
# These take a macro as one whole argument, as in `\frac\a\b`.
_ARGUMENTS = {
    **dict.fromkeys(r"\frac \dfrac \tfrac \cfrac \nicefrac \binom \dbinom \tbinom".split(), 2),
    **dict.fromkeys(r"\sqrt \boxed \hat \widehat \bar \overline \tilde \vec \mathbf".split(), 1),
}


def unread(what: str) -> str:
    return f"\ue000{what}\ue001"


def is_comment(token: str) -> bool:
    return token[:1] == "%" and len(token) > 1


def joined(tokens: list[str]) -> str:
    r"""With a space where `\alpha` and `x` would otherwise run together."""
    return "".join(
        f" {token}" if token[:1].isalpha() and _WORD.fullmatch(before) else token
        for before, token in pairwise(["", *tokens])
    )


class Runaway(Exception):
    """The file has used up its share of work."""


class Unclosed(Exception):
    """An argument has no end. Its tokens are still there to be read."""


class Tokens:
    """Text as TeX sees it, to be read from the front, where tokens can also be put back."""

    def __init__(self, tokens: list[str]) -> None:
        self.stack = tokens[::-1]
        self.moved = 0

    def __len__(self) -> int:
        return len(self.stack)

    def pop(self) -> str:
        return self.stack.pop() if self.stack else ""

    def push(self, tokens: list[str]) -> None:
        self.charge(len(tokens) + 1)
        self.stack += reversed(tokens)

    def charge(self, count: int) -> None:
        self.moved += count
        if self.moved > _MAX_TOKENS:
            raise Runaway

    def peek(self) -> str:
        """The next token that is not blank, if it is within the paragraph."""
        for token in self.stack[:-8:-1]:
            if token.count("\n") > 1 or not (token.isspace() or is_comment(token)):
                return token
        return ""

    def take(self, wanted: str) -> bool:
        if not wanted or self.peek() != wanted:
            return False
        while self.stack.pop() != wanted:
            pass
        return True

    def argument(self) -> list[str]:
        """A group without its braces, or else one character or command."""
        if self.take("{"):
            return self.until("}", "{")
        if (token := self.peek()) == "}" or token.isspace() or not self.take(token):
            return []
        if token[0] not in "\\#\ue000" and token[1:]:
            self.push([token[1:]])
            return [token[0]]
        return [token]

    def name(self) -> str:
        return "".join(self.argument()).strip()

    def optional(self) -> list[str] | None:
        return self.until("]", "[") if self.take("[") else None

    def until(self, closer: str, opener: str) -> list[str]:
        taken: list[str] = []
        depth = 0
        while self.stack:
            token = self.stack.pop()
            if token == closer and not depth:
                kept = [each for each in taken if not is_comment(each)]
                return kept if "".join(kept).strip() else taken
            depth += (token == "{") - (token == "}")
            taken.append(token)
        self.push([opener, *taken] if opener else taken)
        raise Unclosed


class _Builtin(str):
    r"""LaTeX's own meaning of a command, kept by `\let` before the command was redefined."""


@dataclass(frozen=True)
class _Macro:
    body: list[str]
    count: int = 0
    # Of the first argument, which is then optional.
    default: list[str] | None = None
    # As in `\norm*{x}`, which differs only in size.
    takes_star: bool = False


def _refused(name: str, why: str = "whose definition is not a simple one") -> _Macro:
    return _Macro([unread(f"{name[:40]}, {why}")])


class Macros:
    """The definitions met so far in one file."""

    def __init__(self, reserved: frozenset[str] = frozenset()) -> None:
        # Commands, and environments as `\begin{name}`, that keep their usual meaning.
        self.reserved = reserved
        self.defined: dict[str, _Macro] = {}
        self.flags = {r"\iftrue": True, r"\iffalse": False}
        # For each open group, what its definitions have replaced.
        self.groups: list[dict[str, _Macro | None]] = []
        self.tokens = Tokens([])
        self.has_comments = False

    def in_markdown(self, text: str) -> str:
        """Here a definition lasts to the end of the file, and `%` starts no comment."""
        if not (self.defined or ("\\" in text and _DEFINITION.search(text))):
            return text
        try:
            self.tokens.charge(len(text) // 2)
            expanded = joined(self._expand(text, _MARKDOWN_TOKEN))
        except Runaway:
            return text + unread("macros that take too long to expand")
        if _DEFINITION.search(text):
            expanded = _MATHS.sub(lambda maths: maths[0] * bool(maths[2].strip()), expanded)
        return expanded.strip()

    def in_tex(self, text: str) -> list[str]:
        self.has_comments = True
        return self._expand(text, _TEX_TOKEN)

    def _expand(self, text: str, syntax: re.Pattern[str]) -> list[str]:
        tokens = self.tokens
        tokens.stack = [each[0] for each in syntax.finditer(text)][::-1]
        out: list[str] = []
        # The source's own tokens lie up to this height; those above it came from the macro `used`.
        height, used, written, limit = len(tokens), "", 0, 0
        while tokens:
            height = min(height, len(tokens))
            if len(tokens) == height:
                used, written, limit = tokens.stack[-1], len(out), tokens.moved + _MAX_TOKENS_A_USE
            elif tokens.moved > limit:
                self.defined[used] = _refused(used, "a macro that calls itself or grows too large")
                del tokens.stack[height:]
                out[written:] = self.defined[used].body
                continue
            token = tokens.pop()
            try:
                following = self._step(token, out)
            except Unclosed:
                out.append(unread(f"{token[:40]} with a bracket that is never closed"))
                continue
            height = min(height, len(tokens))
            if following:
                tokens.push(following)
        return out

    def _step(self, token: str, out: list[str]) -> list[str]:
        """Writes what the token gives to `out`, and returns what is to be read again."""
        if token in ("{", "}"):
            self._group(token == "{")
        if token[0] != "\\":
            out.append(token)
        elif token in self.defined and not isinstance(token, _Builtin):
            return self._call(self.defined[token])
        elif token in (r"\begin", r"\end"):
            return self._environment(token, out)
        elif _DEFINITION.fullmatch(token):
            self._definition(token)
        elif _INPUT.fullmatch(token):
            out.append(unread(f"{token}, which is never followed"))
        elif not self._conditional(token, out):
            out.append(token)
            return self._braced_arguments(token)
        return []

    def _call(self, macro: _Macro) -> list[str]:
        if macro.takes_star:
            self.tokens.take("*")
            self.tokens.optional()
        arguments = []
        if macro.default is not None:
            given = self.tokens.optional()
            arguments.append(macro.default if given is None else given)
        arguments += [self.tokens.argument() for _ in range(macro.count - len(arguments))]
        values = {f"#{number}": each for number, each in enumerate(arguments, 1)} | {"##": ["#"]}
        self.tokens.charge(len(macro.body))
        if sum(len(values.get(token, "x")) for token in macro.body) > _MAX_TOKENS_A_USE:
            return [unread("a macro that grows too large")]
        # `\R{}` only keeps the space after the name.
        if not arguments and self.tokens.stack[-2:] == ["}", "{"]:
            del self.tokens.stack[-2:]
        expanded = [each for token in macro.body for each in values.get(token, [token])]
        if self.has_comments and arguments and values.keys().isdisjoint(macro.body):
            # It hides its text, as a comment does.
            expanded.append("% " + " ".join(joined(arguments[-1]).split()))
        return expanded

    def _braced_arguments(self, command: str) -> list[str]:
        if command not in _ARGUMENTS or not self.defined:
            return []
        index = self.tokens.optional()
        braced = [] if index is None else ["[", *index, "]"]
        for _ in range(_ARGUMENTS[command]):
            braced += ["{", *self.tokens.argument(), "}"]
        return braced

    def _environment(self, token: str, out: list[str]) -> list[str]:
        name = self.tokens.name()
        whole = f"{token}{{{name}}}"
        if token == r"\begin" and name == "prompt":
            # The course's words, which the student's macros must not change.
            out.append(whole)
            while self.tokens and self.tokens.stack[:-5:-1] != [r"\end", "{", name, "}"]:
                out.append(self.tokens.pop())
            return []
        macro = self.defined.get(whole)
        self._group(token == r"\begin")
        if macro:
            return self._call(macro)
        out.append(whole)
        return []

    def _group(self, opens: bool) -> None:
        if opens:
            self.groups.append({})
        elif self.groups:
            for name, macro in self.groups.pop().items():
                self.defined.pop(name, None)
                self.defined |= {name: macro} if macro else {}

    def _define(self, name: str, macro: _Macro, is_global: bool = False) -> None:
        if name not in self.reserved:
            if self.groups and not is_global:
                self.groups[-1].setdefault(name, self.defined.get(name))
            self.defined[name] = macro

    def _definition(self, command: str) -> None:
        tokens = self.tokens
        tokens.take("*")
        name = tokens.name()
        if command == r"\let":
            tokens.take("=")
            other = tokens.name()
            macro = self.defined.get(other) or _Macro([_Builtin(other)] if other else [])
        elif command.endswith("def"):
            parameters = "".join("".join(tokens.until("{", "")).split())
            count = parameters.count("#")
            macro = _Macro(tokens.until("}", "{"), count)
            if command[1] in "ex" or parameters != "#1#2#3#4#5#6#7#8#9"[: 2 * count]:
                macro = _refused(name)
        elif command == r"\DeclareMathOperator":
            macro = _Macro([_Builtin(r"\operatorname"), "{", *tokens.argument(), "}"])
        elif command == r"\DeclarePairedDelimiter":
            macro = _Macro([*tokens.argument(), "#1", *tokens.argument()], 1, takes_star=True)
        elif command.endswith("DocumentCommand"):
            kinds = tokens.name().replace(" ", "")
            macro = _Macro(tokens.argument(), len(kinds))
            macro = macro if re.fullmatch("m{0,9}", kinds) else _refused(name)
        else:
            digit = "".join(tokens.optional() or "0").strip()
            default, body = tokens.optional(), tokens.argument()
            is_sound = re.fullmatch("[0-9]", digit)
            macro = _Macro(body, int(digit), default) if is_sound else _refused(name)
        if command.endswith("environment"):
            self._define(rf"\end{{{name}}}", _Macro(tokens.argument()))
            name = rf"\begin{{{name}}}"
        if not (command.lower().startswith(r"\provide") and name in self.defined):
            self._define(name, macro, is_global=command in (r"\gdef", r"\xdef"))

    def _conditional(self, token: str, out: list[str]) -> bool:
        """Whether the token was part of one. Only a flag, such as `\\iffalse`, is ever decided."""
        if token == r"\newif":
            self.flags[self.tokens.name()] = False
        elif (switch := re.fullmatch(r"\\(.+)(true|false)", token)) and (
            rf"\if{switch[1]}" in self.flags
        ):
            self.flags[rf"\if{switch[1]}"] = switch[2] == "true"
        elif token == r"\else" or self.flags.get(token) is False:
            out.append("% " + " ".join(joined(self._skip(r"\else", r"\fi")).split()))
        elif _CONDITIONAL.fullmatch(token):
            skipped = [each for each in self._skip(r"\fi") if each not in "{*" and each.strip()]
            for command, name in pairwise(skipped):
                if _DEFINITION.fullmatch(command):
                    self._define(name, _refused(name, "whose definition depends on a condition"))
            out.append(unread(f"{token}, which is never decided"))
        else:
            return token in self.flags or token == r"\fi"
        return True

    def _skip(self, *ends: str) -> list[str]:
        skipped: list[str] = []
        depth = 0
        while (token := self.tokens.pop()) and (depth or token not in ends):
            depth += bool(token in self.flags or _CONDITIONAL.fullmatch(token)) - (token == r"\fi")
            skipped.append(token)
        return skipped
