"""What the template of answers.md says: its headings, their order and their prompts."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from autograder.assignment.settings import COLLABORATORS

# Shorter text can match a piece of the prompt by chance.
_TELLING_LENGTH = 20

HEADING = re.compile(r"[\s>*_\u200b\ufeff]{0,12}((?:\\?#){1,6}|<h[1-6]>|\\(?:sub)*section\*?\{)")
_RULE = re.compile(r"[>\s]*$|\s*(?:[-*_=]\s*){3,}$")
_DECORATION = (
    r"[\s>*_`\"'\[(\u200b-]{0,12}(?:(?:q|question|problem)?\s?\d{0,2}[a-z]?[.):]\s+)?[*_`]*"
)
_AFTER_ID = re.compile(
    r"(?:[*_`\"'\])}:\u200b]|</h\d>|\.(?!\d))*\s*"
    r"(?:[(\[][\d.]+ ?(?:points?|pts?|marks?)[^)\]]{0,20}[)\]])?(?:[:—\s]|\*\*)*",
    re.IGNORECASE,
)
ANSWER_LABEL = re.compile(r"[\s>*_]{0,12}(?:final )?answer[*_ ]{0,4}:", re.IGNORECASE)
ANSWER_LINE = re.compile(rf"(?im)^{ANSWER_LABEL.pattern}")
FINAL_ANSWER = re.compile(rf"{ANSWER_LINE.pattern}[*\s]*.*|\\boxed.*")
_UNFILLED = re.compile(ANSWER_LABEL.pattern + r"(?:[\s*_$.…]|\\boxed\{\s*\})*$", re.IGNORECASE)
# Ends a line, as a blank that no reader sees, for each style that LaTeX gave to some of it.
STYLE = "\u2001"
# What an editor may change in a prompt by itself: quote marks, spaces, a table's rule, escapes.
_LAYOUT = re.compile(r"(?m)^[>\t ]+|[^\S\u2001]+|(?<=\|) ?:?-+:?|\\")
_TOPIC_WORD = re.compile(r"[a-z]{2,}")
_WORD = re.compile(r"[^\W\d_]{3,}")
_COMMON_WORDS = frozenset(
    """an as at be by do if in is it no of on or so to we all and any are but can for has how its
    may not one the two use why you also does each from give have most must only same show than that
    them then they this what when will with your every least prove their there these those where
    which number numbers separated set list data test training value values function name answer
    none given over under either let problem question part""".split()
)
_STEM_LENGTH = 5
_COMMON_STEMS = {word[:_STEM_LENGTH] for word in _COMMON_WORDS}
_NOT_A_LETTER = re.compile(r"[\W_]+")


def prompts(template: str, ids: Sequence[str]) -> dict[str, str]:
    """Each question's prompt, without the marks that quote it."""
    return {
        block.question: "\n".join(line.removeprefix(">").strip() for line in block.lines).strip()
        for block in template_of(template, tuple(ids)).blocks
        if block.question
    }


@dataclass
class Block:
    """The lines under one heading: a question's, a section's, or one that may be misspelt."""

    question: str = ""
    section: str = ""
    level: int = 0
    lines: list[str] = field(default_factory=list)
    suspects: list[str] = field(default_factory=list)
    doubt: str = ""


class Template:
    """What the template says, prepared once for the whole class."""

    def __init__(self, template: str, ids: tuple[str, ...]) -> None:
        self.ids = {question.casefold(): question for question in ids}
        self.by_letters = {letters_of(question): question for question in ids}
        names = "|".join(map(re.escape, sorted(ids, key=len, reverse=True))) or "(?!)"
        self.id_pattern = re.compile(
            _DECORATION + "(" + names.replace("_", r"\\?_") + r")(?![^\W_]|[._-][^\W_])", re.I
        )
        self.mention = re.compile(rf"(?im)^[\s#<!>*_`(\[-]{{0,12}}({names})[*_`)\]]*(?:[:=]|\s*$)")
        self.blocks: list[Block] = [Block()]
        self.sections: dict[str, list[str]] = {}
        section = ""
        # These are the student's to fill in, and so no part of a prompt.
        self.answer_lines = set(map(str.rstrip, filter(ANSWER_LABEL.match, template.splitlines())))
        self._with_answer_line: set[str] = set()
        fenced = False
        for line in template.splitlines():
            fenced ^= line.lstrip("> ").startswith("```") and line.count("```") == 1
            if line.rstrip() in self.answer_lines:
                self._with_answer_line.add(self.blocks[-1].question)
            elif fenced or line.startswith(">") or not (heading := HEADING.match(line)):
                self.blocks[-1].lines.append(line)
            elif named := self.named(line[heading.end() :]):
                self.blocks.append(Block(named[0], lines=[named[1]]))
                self.sections.setdefault(section, []).append(named[0])
            else:
                # The template's title opens no section: text under it is like text above it.
                section = letters_of(line) if len(self.blocks) > 1 else ""
                self.blocks.append(Block(section=letters_of(line)))
        self.sections.pop("", None)
        self.order = [block.question for block in self.blocks if block.question]
        self.prompts = {
            block.question or block.section: letters_of("".join(block.lines))
            for block in self.blocks
        }
        self.wordings = {
            block.question or block.section: _wording(block.lines) for block in self.blocks
        }
        self.verbatim = {
            block.question or block.section: "\n".join(block.lines).rstrip("\n").split("\n")
            for block in self.blocks
        }
        prose = {
            block.question or block.section: re.sub(r"\$[^$]*\$", " of ", " ".join(block.lines))
            for block in self.blocks
        }
        asked = " of ".join(prose[each] for each in self.order if each != COLLABORATORS)
        self.topics, self.words = topics_of(asked), words_of(" ".join([asked, *ids]))
        self.section_of = {id_: name for name, held in self.sections.items() for id_ in held}
        # The words of each question, with those of the text that opens its section.
        self.words_by = {
            id_: words_of(
                f"{id_} {prose.get(id_, '')} {prose.get(self.section_of.get(id_, '?'), '')}"
            )
            for id_ in ids
        }
        self.prompt_lines = {line for block in self.blocks for line in block.lines}
        self.titles = {block.section for block in self.blocks if block.section}
        lines = (line for line in template.splitlines() if line.rstrip() not in self.answer_lines)
        self.line_letters = {line: letters_of(line) for line in lines}
        self.openings = {
            opening: block
            for block in self.blocks
            if len(opening := next(filter(None, block.lines), "")) > _TELLING_LENGTH
            and template.count(opening) == 1
        }

    def has_answer_line(self, question: str) -> bool:
        return question in self._with_answer_line

    def wants_a_value(self, question: str) -> bool:
        """Whether it has an `Answer:` line, if any question has. The others ask for proofs."""
        return question in self._with_answer_line or not self._with_answer_line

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
        return any(word and letters_of(question + word) in self.by_letters for word in words[:2])

    def near_misses(self, title: str) -> list[str]:
        words = title[:80].split()
        starts = {letters_of("".join(words[:count])) for count in (1, 2, 3)}
        scores = {
            self.by_letters[near]: difflib.SequenceMatcher(None, start, near).ratio()
            for start in sorted(starts, key=len, reverse=True)
            for near in difflib.get_close_matches(start, self.by_letters, n=4, cutoff=0.72)
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def own_text(self, block: Block) -> str:
        """The block without the template's prompt, however an editor has wrapped or escaped it."""
        prompt = self.prompts.get(
            block.question or block.section or "".join(block.suspects[:1]), ""
        )
        kept: list[str] = []
        start = self._intact(block)
        done = len(prompt) if start else 0
        for at, line in enumerate(block.lines[start:]):
            if line and done < len(prompt):
                letters = self.line_letters.get(line) or letters_of(line)
                found = prompt.find(letters, done) if letters else -1
                is_long = len(letters) >= _TELLING_LENGTH
                # A proof may end on the very words that it was asked to prove.
                is_quoted = line in self.line_letters or (is_long and line.lstrip()[0] == ">")
                goes_on = found == done and (
                    done or is_long or _opens(block.lines[at : at + 9], prompt)
                )
                if found >= 0 and (is_quoted or goes_on):
                    done = found + len(letters)
                    continue
                if not letters and line.rstrip() in self.line_letters:
                    continue
                if letters.startswith(prompt[done:]):
                    line, done = _after_letters(line, len(prompt) - done), len(prompt)
            kept.append(line.rstrip())
        written = [index for index, line in enumerate(kept) if line and not _RULE.match(line)]
        return "\n".join(kept[written[0] : written[-1] + 1]).strip() if written else ""

    def is_marked_up(self, block: Block, own: str, is_blank: bool) -> bool:
        """Whether the prompt itself was changed, as when an option is ticked, styled or deleted.

        `own` is the block's own text. Beside an answer, it is no matter if some prompt has gone.
        """
        name = block.question or block.section
        if not self.wordings.get(name) or self._intact(block):
            return False
        asked = self.prompts[name]
        if own == "\n".join(block.lines).strip() and letters_of(own[:40])[:9] != asked[:9]:
            return False  # The prompt has gone.
        prompt, whole = self.wordings[name], _wording(block.lines)
        typed = _wording(own.splitlines())
        if is_blank:
            return whole.replace(STYLE, "") != typed and whole not in (
                prompt + typed,
                typed + prompt,
            )
        if prompt in whole:
            return False
        letters = letters_of(whole)
        if asked in letters:
            return len(whole.rstrip(STYLE)) > len(prompt) + len(typed)
        rest = iter(letters)
        return letters[:9] == asked[:9] and all(letter in rest for letter in asked)

    def _intact(self, block: Block) -> int:
        """The number of its first lines that are the whole prompt, exactly as it was given."""
        given = self.verbatim.get(block.question or block.section, [])
        return len(given) if any(given) and block.lines[: len(given)] == given else 0

    def without_unfilled(self, text: str) -> str:
        """Drops an `Answer:` line with nothing after it, or with only a filled one after it."""
        if ":" not in text:
            return text.strip()
        kept: list[str] = []
        following = ""
        for line in reversed(text.split("\n")):
            is_unfilled = line in self.answer_lines or _UNFILLED.match(line)
            if not (is_unfilled and (not following or ANSWER_LABEL.match(following))):
                kept.append(line)
                following = line.strip() or following
        return "\n".join(reversed(kept)).strip()

    def is_heading(self, line: str) -> bool:
        """Whether the line is beyond doubt the heading of a question."""
        mark = HEADING.match(line)
        named = self.named(line[mark.end() if mark else 0 :])
        return bool(named and (mark or not named[1]))


@lru_cache(maxsize=4)
def template_of(template: str, ids: tuple[str, ...]) -> Template:
    return Template(template, ids)


def letters_of(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).lower()


def words_of(text: str) -> set[str]:
    """How its telling words start, so that "sparse" and "sparsity" are one."""
    return {word[:_STEM_LENGTH] for word in _WORD.findall(text.lower())} - _COMMON_STEMS


def topics_of(text: str) -> set[tuple[str, str]]:
    """Its pairs of telling words, such as ("gaussian", "kernel")."""
    pairs = pairwise(_TOPIC_WORD.findall(text.lower()))
    return {pair for pair in pairs if _COMMON_WORDS.isdisjoint(pair)}


def _wording(lines: list[str]) -> str:
    kept = (line for line in lines if line and not (_RULE.match(line) or _UNFILLED.match(line)))
    return _LAYOUT.sub("", "\n".join(kept)).replace("_", "*")


def _opens(lines: list[str], prompt: str) -> bool:
    """Whether a line too short to tell is the prompt's first, going by those after it."""
    return letters_of("".join(lines)).startswith(prompt[:_TELLING_LENGTH])


def _after_letters(line: str, count: int) -> str:
    """What follows the first `count` letters and digits of `line`, and their punctuation."""
    end = [index for index, character in enumerate(line) if character.isalnum()][count - 1]
    return line[end + 1 :].lstrip(")]}$").lstrip(".?")
