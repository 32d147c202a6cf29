"""Cut a student's file into blocks at its headings, however they were typed."""

import re

from autograder.intake.answers.template import HEADING, Block, Template, letters_of

_LINES_AT_EACH_END = 4000
# Looking for near misses is the one costly step, so a file of countless headings gets only so many.
_MAX_UNKNOWN_HEADINGS = 80

_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*$")
_PART_OF_A_PROOF = re.compile(
    r"\W*(?:proof|step|case|solution|answer|claim|lemma|note|conclusion|derivation|final)", re.I
)
# As a heading, such a word is mere layout. With a colon it marks the final answer.
_LABEL = re.compile(r"[\s*]*(?:(answer:)|answer|solution)?[\s*.:]*", re.IGNORECASE)
_NOWHERE = Block()


class Splitter:
    """One pass over a student's file."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self.blocks = [Block()]
        self.unknown_headings = 0
        self.headed: set[str] = set()
        self.opened: set[str] = set()
        # Whether the file was too large to be searched in full, and the block that was cut short.
        self.gave_up = False
        self.cut: Block | None = None

    def split(self, text: str) -> list[Block]:
        lines = text.splitlines()
        if len(lines) > 2 * _LINES_AT_EACH_END:
            # What floods one answer leaves the others at the two ends of the file.
            del lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END]
            self.gave_up = True
        cut_at = _LINES_AT_EACH_END if self.gave_up else -1
        headings = self._headings(lines)
        self.headed = {named[0] for _, _, named in headings.values() if named}
        has_gaps = len(self.headed) < len(self.template.ids)
        for number, line in enumerate(lines):
            if number == cut_at:
                self.cut = self.blocks[-1]
            if number in headings:
                following = next(filter(None, lines[number + 1 : number + 4]), "")
                opened = self._open(*headings[number], following)
                if label := _LABEL.fullmatch(headings[number][1]):
                    line = "Answer:" if label[1] else ""
            else:
                may_open = has_gaps or line in self.template.openings
                opened = bool(line) and may_open and self._open_without_heading(line)
            if not opened:
                self.blocks[-1].lines.append(line)
        return self.blocks

    def _headings(self, lines: list[str]) -> dict[int, tuple[int, str, tuple[str, str] | None]]:
        """Level, title, and any id with the text after it, by line number."""
        headings = {}
        fenced = False
        question = ""
        for number, line in enumerate(lines):
            if not line or (line[0] == ">" and line in self.template.prompt_lines):
                continue
            if line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2:
                fenced = not fenced
                continue
            if (mark := HEADING.match(line)) and line not in self.template.prompt_lines:
                level, title = mark[1].count("#") or 2, line[mark.end() :]
            elif number + 1 < len(lines) and _UNDERLINE.match(lines[number + 1]):
                level, title = 0, line
            else:
                continue
            named = self.template.named(title)
            known = letters_of(title) in self.template.titles if not named else True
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
            self.blocks.append(Block(named[0], level=level, lines=[named[1]], suspects=suspects))
        elif (letters := letters_of(title)) in self.template.titles:
            self.blocks.append(Block(section=letters))
        elif (prompted := self.template.openings.get(following)) and prompted.section:
            self.blocks.append(Block(section=prompted.section, lines=[title.partition(":")[2]]))
        elif suspects := self._meant_by(level, title):
            doubt = (
                f"The heading “{title.strip()[:60]}” is no question's id, and may mean this one."
            )
            rest = title.partition(":")[2]
            self.blocks.append(Block(level=level, lines=[rest], suspects=suspects, doubt=doubt))
        else:
            return False
        return True

    def _open_without_heading(self, line: str) -> bool:
        """Take `**id**`, `id:` or the prompt itself for a heading that the file lacks."""
        prompted = self.template.openings.get(line, _NOWHERE)
        if prompted.section and prompted.section != self.blocks[-1].section:
            self.blocks.append(Block(section=prompted.section, lines=[line]))
            return True
        if len(self.headed) == len(self.template.ids):
            return False
        if prompted is _NOWHERE and line in self.template.prompt_lines:
            return False
        named = self.template.named(line.lstrip("#"))
        question, rest = named or (prompted.question, line)
        if not question or question in self.headed:
            return False
        if self.blocks[-1].suspects[:1] == [question]:
            return False
        self.headed.add(question)
        self.blocks.append(Block(question, level=2, lines=[rest]))
        return True

    def _meant_by(self, level: int, title: str) -> list[str]:
        """The questions that an unknown heading may stand for; none if it is part of an answer."""
        if _PART_OF_A_PROOF.match(title) or not title.strip():
            return []
        self.unknown_headings += 1
        if self.unknown_headings > _MAX_UNKNOWN_HEADINGS:
            self.gave_up = True
            return []
        current = self.blocks[-1]
        is_subheading = bool(current.question) and level > current.level
        near = self.template.near_misses(title)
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
        if skipped and current.question and not self.template.own_text(current):
            return [current.question, *skipped]
        return skipped

    def _skipped(self) -> list[str]:
        """The run of questions with no heading that the template has next."""
        order = self.template.order
        last = next((b.question for b in self.blocks[:-100:-1] if b.question in order), "")
        skipped = []
        for question in order[order.index(last) + 1 if last else 0 :]:
            if question in self.headed:
                break
            skipped.append(question)
        return skipped
