"""Split a student's answers.md into the answer to each question."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

MAX_ANSWER_LENGTH = 20_000
# Looking for near misses is the one costly step, so a file of countless headings gets only so many.
_MAX_UNKNOWN_HEADINGS = 200
# Shorter text can match a piece of the prompt by chance.
_TELLING_LENGTH = 20

_HEADING = re.compile(r"[\s>*_\u200b\ufeff]{0,12}((?:\\?#){1,6}|<h[1-6]>|\\(?:sub)*section\*?\{)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*$")
_RULE = re.compile(r"[>\s]*$|\s*(?:[-*_=]\s*){3,}$")
_DECORATION = (
    r"[\s>*_`\"'\[(\u200b-]{0,12}(?:(?:q|question|problem)?\s?\d{0,2}[a-z]?[.):]\s+)?[*_`]*"
)
_AFTER_ID = re.compile(
    r"(?:[*_`\"'\])}:\u200b]|</h\d>|\.(?!\d))*\s*"
    r"(?:[(\[][\d.]+ ?(?:points?|pts?|marks?)[^)\]]{0,20}[)\]])?(?:[:—\s]|\*\*)*",
    re.IGNORECASE,
)
_PART_OF_A_PROOF = re.compile(
    r"\W*(?:proof|step|case|solution|answer|claim|lemma|note|conclusion|derivation|final)", re.I
)
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Sheet:
    """The student's own text by question id, and why staff must look at some questions."""

    answers: dict[str, str]
    doubts: dict[str, str]


def split_answers(text: str, ids: Sequence[str], template: str) -> Sheet:
    """Find each answer in `text`. Nothing that a student wrote is lost without a doubt raised."""
    layout = _layout(template, tuple(ids))
    blocks = _Splitter(layout).split(text)
    headed = {block.question for block in blocks if block.question}
    texts: dict[str, list[str]] = {}
    doubts: dict[str, str] = {}
    seen: set[str] = set()
    strays: list[_Block] = []

    for block in blocks:
        own = layout.own_text(block)
        if block.question in seen:
            block.suspects = [block.question, *block.suspects]
            block.doubt = f"The heading {block.question} appears more than once in answers.md."
            if own or block.question in texts:
                doubts[block.question] = block.doubt
        if block.question:
            seen.add(block.question)
        if not own:
            continue
        if block.suspects:
            doubts.update(dict.fromkeys(block.suspects, block.doubt))
        elif not block.question:
            strays.append(block)
        for question in {block.question, *block.suspects} - {""}:
            texts.setdefault(question, []).append(own)

    for block in strays:
        # A name or a date above the first heading is usual, and no sign of a lost answer.
        candidates = layout.sections.get(block.section, []) if headed else ids
        for question in set(candidates) - set(texts):
            doubts.setdefault(question, "answers.md has text that is under no question's heading.")

    answers: dict[str, str] = {}
    for question, parts in texts.items():
        written = "\n\n".join(parts)
        visible = _without_comments(written)
        if not visible:
            doubts.setdefault(question, "The whole answer is inside an HTML comment.")
        elif len(visible) > MAX_ANSWER_LENGTH:
            doubts[question] = f"The answer is longer than {MAX_ANSWER_LENGTH:,} characters."
        answers[question] = (visible or written)[:MAX_ANSWER_LENGTH]
    return Sheet(answers, doubts)


def prompts(template: str, ids: Sequence[str]) -> dict[str, str]:
    """Each question's prompt, without the marks that quote it."""
    return {
        block.question: "\n".join(line.removeprefix(">").strip() for line in block.lines).strip()
        for block in _layout(template, tuple(ids)).blocks
        if block.question
    }


@dataclass
class _Block:
    """The lines under one heading: a question's, a section's, or one that may be misspelt."""

    question: str = ""
    section: str = ""
    level: int = 0
    lines: list[str] = field(default_factory=list)
    suspects: list[str] = field(default_factory=list)
    doubt: str = ""


_NOWHERE = _Block()


class _Layout:
    """What the template says, prepared once for the whole class."""

    def __init__(self, template: str, ids: tuple[str, ...]) -> None:
        self.ids = {question.casefold(): question for question in ids}
        self.by_letters = {_letters(question): question for question in ids}
        names = "|".join(map(re.escape, sorted(ids, key=len, reverse=True))) or "(?!)"
        self.id_pattern = re.compile(
            _DECORATION + "(" + names.replace("_", r"\\?_") + r")(?![^\W_]|[._-][^\W_])", re.I
        )
        self.blocks: list[_Block] = [_Block()]
        self.sections: dict[str, list[str]] = {}
        section = ""
        for line in template.splitlines():
            if not (heading := _HEADING.match(line)):
                self.blocks[-1].lines.append(line)
            elif named := self.named(line[heading.end() :]):
                self.blocks.append(_Block(named[0], lines=[named[1]]))
                self.sections.setdefault(section, []).append(named[0])
            else:
                # The template's title opens no section: text under it is like text above it.
                section = _letters(line) if len(self.blocks) > 1 else ""
                self.blocks.append(_Block(section=_letters(line)))
        self.sections.pop("", None)
        self.order = [block.question for block in self.blocks if block.question]
        self.prompts = {
            block.question or block.section: _letters("".join(block.lines)) for block in self.blocks
        }
        self.titles = {block.section for block in self.blocks if block.section}
        self.line_letters = {line: _letters(line) for line in template.splitlines()}
        self.openings = {
            opening: block
            for block in self.blocks
            if len(opening := next(filter(None, block.lines), "")) > _TELLING_LENGTH
            and template.count(opening) == 1
        }

    def named(self, title: str) -> tuple[str, str] | None:
        """The id that `title` starts with, and the text after it."""
        if not (match := self.id_pattern.match(title)):
            return None
        question = self.ids.get(match[1].replace("\\", "").casefold(), "")
        rest = title[match.end() :]
        if not question or (rest and self._longer_id(question, rest)):
            return None
        return question, _AFTER_ID.sub("", rest, count=1).rstrip("#* \t")

    def _longer_id(self, question: str, rest: str) -> bool:
        """Whether this is `vc.plane points`, which starts with one id and means another."""
        words = _NOT_A_LETTER.split(rest[:40], maxsplit=2)
        return any(word and _letters(question + word) in self.by_letters for word in words[:2])

    def near_misses(self, title: str) -> list[str]:
        words = title[:80].split()
        starts = {_letters("".join(words[:count])) for count in (1, 2, 3)}
        scores = {
            self.by_letters[near]: difflib.SequenceMatcher(None, start, near).ratio()
            for start in sorted(starts, key=len, reverse=True)
            for near in difflib.get_close_matches(start, self.by_letters, n=4, cutoff=0.72)
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def own_text(self, block: _Block) -> str:
        """The block without the template's prompt, however an editor has wrapped or escaped it."""
        prompt = self.prompts.get(
            block.question or block.section or "".join(block.suspects[:1]), ""
        )
        kept: list[str] = []
        done = 0
        for line in block.lines:
            if line and done < len(prompt):
                letters = self.line_letters.get(line) or _letters(line)
                found = prompt.find(letters, done) if letters else -1
                is_long = len(letters) >= _TELLING_LENGTH
                # A proof may end on the very words that it was asked to prove.
                is_quoted = line in self.line_letters or (is_long and line.lstrip()[0] == ">")
                if found >= 0 and (is_quoted or (found == done and (done or is_long))):
                    done = found + len(letters)
                    continue
                if not letters and line in self.line_letters:
                    continue
                if letters.startswith(prompt[done:]):
                    line, done = _after_letters(line, len(prompt) - done), len(prompt)
            kept.append(line.rstrip())
        written = [index for index, line in enumerate(kept) if line and not _RULE.match(line)]
        return "\n".join(kept[written[0] : written[-1] + 1]).strip() if written else ""


class _Splitter:
    """One pass over a student's file."""

    def __init__(self, layout: _Layout) -> None:
        self.layout = layout
        self.blocks = [_Block()]
        self.unknown_headings = 0
        self.headed: set[str] = set()
        self.opened: set[str] = set()

    def split(self, text: str) -> list[_Block]:
        lines = text.splitlines()
        headings = self._headings(lines)
        self.headed = {named[0] for _, _, named in headings.values() if named}
        for number, line in enumerate(lines):
            if number in headings:
                following = next(filter(None, lines[number + 1 : number + 4]), "")
                opened = self._open(*headings[number], following)
            else:
                opened = bool(line) and self._open_without_heading(line)
            if not opened:
                self.blocks[-1].lines.append(line)
        return self.blocks

    def _headings(self, lines: list[str]) -> dict[int, tuple[int, str, tuple[str, str] | None]]:
        """Level, title, and any id with the text after it, by line number."""
        headings = {}
        fenced = False
        question = ""
        for number, line in enumerate(lines):
            if not line:
                continue
            if line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2:
                fenced = not fenced
                continue
            if mark := _HEADING.match(line):
                level, title = mark[1].count("#") or 2, line[mark.end() :]
            elif number + 1 < len(lines) and _UNDERLINE.match(lines[number + 1]):
                level, title = 0, line
            else:
                continue
            named = self.layout.named(title)
            known = _letters(title) in self.layout.titles if not named else True
            # Inside a fence `#` starts a comment, yet a fence left open must not swallow the rest.
            is_comment = not known or (named and (level == 1 or named[0] == question))
            if (fenced and is_comment) or not (level or known):
                continue
            if not level:
                lines[number + 1] = ""
            fenced = False
            question = named[0] if named else question
            headings[number] = (level or 2, title, named)
        return headings

    def _open(self, level: int, title: str, named: tuple[str, str] | None, following: str) -> bool:
        if named:
            suspects = self._skipped() if named[0] in self.opened else []
            self.opened.add(named[0])
            self.blocks.append(_Block(named[0], level=level, lines=[named[1]], suspects=suspects))
        elif (letters := _letters(title)) in self.layout.titles:
            self.blocks.append(_Block(section=letters))
        elif (prompted := self.layout.openings.get(following)) and prompted.section:
            self.blocks.append(_Block(section=prompted.section))
        elif suspects := self._meant_by(level, title):
            doubt = (
                f"The heading “{title.strip()[:60]}” is no question's id, and may mean this one."
            )
            rest = title.partition(":")[2]
            self.blocks.append(_Block(level=level, lines=[rest], suspects=suspects, doubt=doubt))
        else:
            return False
        return True

    def _open_without_heading(self, line: str) -> bool:
        """Take `**id**`, `id:` or the prompt itself for a heading that the file lacks."""
        prompted = self.layout.openings.get(line, _NOWHERE)
        if prompted.section and prompted.section != self.blocks[-1].section:
            self.blocks.append(_Block(section=prompted.section, lines=[line]))
            return True
        if len(self.headed) == len(self.layout.ids):
            return False
        named = self.layout.named(line.lstrip("#"))
        question, rest = named or (prompted.question, line)
        if not question or question in self.headed:
            return False
        if self.blocks[-1].suspects[:1] == [question]:
            return False
        self.headed.add(question)
        self.blocks.append(_Block(question, level=2, lines=[rest]))
        return True

    def _meant_by(self, level: int, title: str) -> list[str]:
        """The questions that an unknown heading may stand for; none if it is part of an answer."""
        self.unknown_headings += 1
        if self.unknown_headings > _MAX_UNKNOWN_HEADINGS or _PART_OF_A_PROOF.match(title):
            return []
        current = self.blocks[-1]
        is_subheading = bool(current.question) and level > current.level
        near = self.layout.near_misses(title)
        if missing := [question for question in near if question not in self.headed]:
            return missing
        if is_subheading:
            return []
        if near:
            return near[:1]
        if not current.level and level == 1:
            return []
        skipped = self._skipped()
        # With nothing written above it, the heading may as well belong to the current answer.
        if skipped and current.question and not self.layout.own_text(current):
            return [current.question, *skipped]
        return skipped

    def _skipped(self) -> list[str]:
        """The run of questions with no heading that the template has next."""
        order = self.layout.order
        last = next((b.question for b in self.blocks[:-100:-1] if b.question in order), "")
        skipped = []
        for question in order[order.index(last) + 1 if last else 0 :]:
            if question in self.headed:
                break
            skipped.append(question)
        return skipped


@lru_cache(maxsize=4)
def _layout(template: str, ids: tuple[str, ...]) -> _Layout:
    return _Layout(template, ids)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).lower()


def _after_letters(line: str, count: int) -> str:
    """What follows the first `count` letters and digits of `line`, and their punctuation."""
    end = [index for index, character in enumerate(line) if character.isalnum()][count - 1]
    return line[end + 1 :].lstrip(")]}$").lstrip(".?")


def _without_comments(text: str) -> str:
    kept = []
    position = 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + len("-->")
    return "".join([*kept, text[position:]]).strip()
