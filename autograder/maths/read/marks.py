"""Find the answers that a student has marked, with `\\boxed{…}` or a line that starts `Answer:`."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from autograder.maths.read import words
from autograder.maths.read.nouns import other_noun, other_word
from autograder.maths.read.prompt import WORD, Prompt, words_in
from autograder.maths.read.quantities import name_of, symbol_of
from autograder.maths.read.typography import normalise
from autograder.reading import Unreadable

# What belongs to a boxed answer, of that which is set equal to it.
Left = Literal["nothing", "name", "side"]

_ANSWER_LINE = re.compile(
    r"(?im)^[ \t>#]*(?:(?:[-*•]|\d\.)[ \t]+)?(?:\\noindent\s*)?"
    r"(?P<open>[*_]{1,3}|\$?\\(?:text\w*|math\w+|emph|underline|(?:sub)*(?:paragraph|section)\*?)\{"
    r"|\{\\bf\w* |<(?:b|strong)>)?"
    r"(?:my |the )?(?:final )?(?:answers?|ans\.?)[ \t]*"
    r"(?P<before>[*_]{1,3}|\}\$?|</\w+>)?[ \t]*(?:[:：]|\.(?=\})|(?=\r?\n))[ \t]*"
    r"(?P<after>(?(open)(?:[*_]{1,3}(?!\S)|\}\$?|</\w+>)?))"
)
_BOX = re.compile(r"\\(?:boxed|Aboxed|fbox|framebox(?:\[[^]]{0,30}\]){0,2})\s*(?=\{)")
_BARE_BOX = re.compile(r"\\boxed ?(\d)")
_STRUCK = re.compile(
    r"(?ms)<!--.*?-->|~~[^~\n]+~~|\\iffalse\b.*?\\fi\b|\\begin\{comment\}.*?\\end\{comment\}"
    r"|(?:^ *|(?<=\$)(?<![\d}]\$) +)%[^\n]*"
)
_STRUCK_IN_LATEX = re.compile(r"\\sout\s*(?=\{)")
_IN_LATEX = re.compile(
    r"(?s)~~[^~\n]+~~|(\$\$?[^$]+\$\$?,?~?|\\[\[(].{0,900}?\\[\])]"
    r"|\\begin\{(\w+\*?)\}.{0,2000}?\\end\{\2\}|\\boxed(?:(?!~~)[^\n])*)"
)
# Some type one for "is distributed as" or "is about", even in LaTeX.
_TIE = re.compile(r"~~+|(?<=,)~|~(?! ?(?:[\d.=]|[\\{}A-Za-z]+ ?(?:\\left)?\())")
_LAYOUT = r"(?:\s|[$&`]|\*\*|\\[][()!,;: ]|\\q?quad|\\\\|\\(?:begin|end)\{\w+\*?\}|\\text\w*\{)"
# What carries an answer on, after a line break or a comma, though it starts like a sentence.
_CARRIES_ON = re.compile(
    rf"(?i){_LAYOUT}*\(?(?:where|with|here(?! we | I )|or|otherwise|else|unless|except|times|plus"
    r"|minus|not|multiplied|divided|then|next|subject to|such that|s\.t|constraints?)\b"
    rf"|{_LAYOUT}*(?:[=≈]|\\(?:approx|cdot|times)(?![a-z]))"
)
_QUALIFIES = re.compile(
    rf"(?i){_LAYOUT}*(?:and|but|if|when|per|in|up to|assuming|provided"
    r"|for(?! (?:any|all|every|example|instance)))\b"
)
_NEW_SENTENCE = re.compile(
    r"[ \t*_(]*(?:\\\w+\{)?(?:[A-Z][a-z]+[*_]*[ ,:]|(?:[AI]|L[12]) [A-Za-z][a-z])"
)
_MORE_RESULTS = re.compile(
    rf"(?m)[=≈]|\\approx|(?:^|:|\b(?:{words.any_of(words.LINKS)})) *(?:[-+(\[\d$\\α-ω]|\w[^a-z' ])"
)
_UNFINISHED = re.compile(rf"(?:[=:,+-]|\b(?:{words.any_of(words.LINKS)}|by|as|to))[\s$]*$")
_ITEM = re.compile(
    r"\s*(?:\(?[a-h]\) *\S|(?!Note|Check|Proof|Reason|Expl|Edit)[A-Z][\w -]{1,24}[:=])"
)
_PART = re.compile(rf"{_ITEM.pattern}|[\s$]*[^\s=]{{1,30}} ?=")
_BARE_PROSE = re.compile(
    r"\s*(?:[A-Za-z,'-]+ +){2,}(?:(?:[A-Za-z,'-]+ +){2}[A-Za-z]+|\$[^$=\d]+\$)\s*"
)
_DELIMITER = re.compile(r"\$\$|```|\\\[|\\\]|\\begin|\\end|[][{}]")
_OPENING, _CLOSING = ("\\[", "\\begin", "[", "{"), ("\\]", "\\end", "]", "}")
_DENIED = re.compile(r"\b(?:is|be) not\b|isn't|^\W*(?:half|twice|minus|one (?:might|would))")
_INTRODUCTION = re.compile(r"[^.\n]{0,40}:\s*$")
# The mathematics before a box starts after the last of these.
_BREAK = re.compile(
    r"[\n⇒→—•]|[.,;:](?:\s|$)(?![^(\[]*[)\]])|^ *\(?\w[.)] |^[#>* ]+ |\\\\|\| (?=[^\w)]*$)"
)
_LINE_BREAK = re.compile(r"((?<!\\)\\\\(?![^\n]*\\end\{\w?matrix)\s*|\n)")
_NEXT_BOX = re.compile(rf"(?:[ $]|\\[ ,;]|\\q?quad)*{_BOX.pattern}")
_REMARK = re.compile(
    r"(?i:\(?(?:which|as|because|since|so (?:we|it|the|that))\b)|\\(?:tag|label|qed)|[}|]"
    r"|(?:It|[A-Z][a-z]{2,})(?:[,:]| [a-z]+ [a-z])"
)
_TRAILING = re.compile(
    rf"(?:{_LAYOUT}(?<!quad)|(?<=[a-z ])\}}|(?<![^\s$])\{{|\\label\{{[^{{}}]*\}}"
    r"|\\(?:mathbf|underline|(?:text)?color\{\w+\})\{?)+$"
)
_BULLET = re.compile(r"^\s*[-*] ")
_DELIMITS = re.compile(r"(?:\$|\\[][]|\\(?:begin|end)\{\w+\*?\}) *\n|\n.*(?:\$|\\\[|\\begin)")
_GOES_ON = re.compile(r"(?:[-+=]|\b(?:is|not|than|of))$")
_NEXT_STEP = re.compile(r"[\s&]*(?:=|≈|\\approx)")
_CAPTION = re.compile(r"(?:^|[.\n•⁃] ) *((?:[\w-]+,? ){0,2}[\w-]+): *$")
_WORDY_NAME = re.compile(r"(?:[A-Za-z][\w-]* ?){1,2}|\w+\([^()]*\)")
_RELATION = re.compile(r"[-+]?=(?![^(\[{]*[)\]}])|[≈∝∼←<>≤≥∈](?![^(\[{]*[)\]}])")
_LAST_WORDS = re.compile(r"(?<![\\\w])(?:([A-Za-z']+) +)?([A-Za-z']{2,})$")
_NAMED = re.compile(r"(?i)(?<!of )\bthe (?:\w+[ -]){0,2}\w+ is$")
_MOST_MARKS, _LONGEST_LEAD = 6, 1200
_ONLY_PART = "The box is only part of a formula or claim: box the whole answer."
_UNREAD = "The words that lead to the box cannot be read: put the box on a line of its own."
_CLAUSE_START = re.compile(
    r"[,;:]|\b(?:so|thus|hence|therefore|gives?|yields?|get|obtain|leaves)\b"
)
_EARLIER_SENTENCES = re.compile(r"^.*(?<!\.[a-z])\.\$?(?:\s|$)")


class Marks(NamedTuple):
    """Each marked answer, with whatever the text attaches to it; and the text after the last."""

    answers: list[str]
    rest: str = ""
    # The sentences that hold the boxes, if they say more than the answers do.
    passage: str = ""
    # Why the answers cannot be taken without that passage.
    problem: str = ""
    # The clause that holds the box, if that is enough in place of the passage.
    clause: str = ""


def marked_answers(text: str, prompt: Prompt, has_parts: bool, left: Left) -> Marks:
    text = _BARE_BOX.sub(r"\\boxed{\1}", text)
    lines = list(_ANSWER_LINE.finditer(text))
    boxes = list(_BOX.finditer(text))
    if len(lines) + len(boxes) > _MOST_MARKS:
        raise Unreadable("Several answers are marked: mark only one.")
    ends = [*(line.start() for line in lines[1:]), len(text)]
    marks: list[tuple[int, int, str]] = []
    for line, end in zip(lines, ends, strict=False):
        introduction = _INTRODUCTION.search(text, max(line.start() - 60, 0), line.start())
        if introduction and _is_doubtful(introduction[0]):
            raise Unreadable("The line before the marked answer may disown it.")
        is_left_blank = not text[line.end() : end].partition("\n")[0].strip()
        # Under a blank `Answer:`, a box says which part of what follows is the answer.
        if not (is_left_blank and any(line.end() <= box.start() < end for box in boxes)):
            marks += _after_label(text, line, end, has_parts)
    is_labelled, problem = bool(marks), ""
    for box in boxes:
        if not any(start <= box.start() < end for start, end, _ in marks):
            try:
                name = _name_before(text[: box.start()], prompt, left)
            except Unreadable as error:
                name, problem = "", str(error)
            marks.append(_boxed(text, box, name))
    answers = list(dict.fromkeys(_unboxed(answer) for _, _, answer in marks))
    end = max((end for _, end, _ in marks), default=len(text))
    found = Marks(answers, text[end:], problem=problem)
    if is_labelled or not marks:
        return found
    start = marks[0][0]
    lead = _EARLIER_SENTENCES.sub("", _lead(text[max(start - _LONGEST_LEAD, 0) : start]))
    boxed = _unboxed(text[start:end])
    found = _with_clause(found, normalise(lead), boxed, prompt)
    says_more = found.problem or marks[1:] or _says_more(normalise(lead))
    return found._replace(passage=f"{lead} {boxed}") if says_more else found


def _with_clause(marks: Marks, lead: str, boxed: str, prompt: Prompt) -> Marks:
    """Words in the clause of a box may give it to something else, so they must be read."""
    if word := next(filter(prompt.is_contrary, words_in(lead)), ""):
        return marks._replace(problem=marks.problem or f"“{word}” may not be what is asked for.")
    clause = _CLAUSE_START.split(lead)[-1]
    is_said = any(words.class_of(word) and not words.is_plain(word) for word in words_in(clause))
    if marks.problem or not is_said or "=" in clause:
        return marks
    return marks._replace(problem=_UNREAD, clause=f"{clause} {boxed}")


def _says_more(lead: str) -> bool:
    """Whether what leads to a box is more than plain words and then a chain."""
    said = [*WORD.finditer(lead)]
    formulas = WORD.sub("", lead[: said[-1].end()] if said else "")
    is_plain = all(words.is_plain(word[0].lower()) for word in said)
    return not is_plain or bool(re.search(r"\w", formulas) or re.search(r"=.*,", lead))


def without_struck(text: str) -> str:
    """Without what is commented out or struck out, since a mark in that is none."""
    if "~" in text:  # In LaTeX's mathematics it is a space.
        text = _IN_LATEX.sub(lambda part: _TIE.sub(" ", part[1]) if part[1] else part[0], text)
    text = _STRUCK.sub(" ", text)
    while struck := _STRUCK_IN_LATEX.search(text):
        text = f"{text[: struck.start()]} {text[_closing(text, struck.end()) + 1 :]}"
    return text


def without_blank_marks(text: str) -> str:
    return _ANSWER_LINE.sub("", text)


def _after_label(
    text: str, label: re.Match[str], limit: int, has_parts: bool
) -> Iterator[tuple[int, int, str]]:
    rest = text[label.end() : limit]
    if not rest.strip():
        return
    is_below = not rest.partition("\n")[0].strip()
    end = _end_of_answer(rest, _PART if has_parts else _ITEM)
    # Under a blank label the first formula may be only the start of the working.
    if is_below and _MORE_RESULTS.search(re.sub(r"(?im)^.{0,12}check\b.*", "", rest[end:])):
        end = len(rest)
    answer = rest[:end].strip()
    if label[0].endswith(":") and rest[0] == "-":  # Many write ":-" for a colon.
        answer = f"- {answer[1:]}"
    if not is_below and answer.startswith("- ") and "\n" not in answer:  # It starts no list.
        answer = f"⁃{answer[1:]}"
    if label["open"] and not (label["before"] or label["after"]):  # As in **Answer: 3**.
        opener = label["open"]
        answer = f"{opener}{answer}" if opener[0] != "<" else re.sub(r"</\w+>", "", answer)
    yield label.start(), label.end() + end, answer


def _end_of_answer(text: str, item: re.Pattern[str]) -> int:
    """An answer ends with its paragraph, or where a line starts a new sentence."""
    end = 0
    for line in re.finditer(r"(\s*)(\S.*)", text.rstrip()):
        so_far = text[:end]
        is_open: object = not end or _is_open(so_far) or _UNFINISHED.search(so_far[-20:])
        is_new = line[1].count("\n") > 1 or _NEW_SENTENCE.match(line[2])
        is_open = is_open or (item.match(text) and item.match(line[2]))
        is_open = is_open or (
            _BARE_PROSE.fullmatch(so_far) and line[2].startswith(("$$", "\\[", "\\begin"))
        )
        if is_new and not is_open and not _CARRIES_ON.match(line[2]):
            break
        end = line.end()
    return end


def _is_open(text: str) -> bool:
    signs = _DELIMITER.findall(text)
    depth = sum((sign in _OPENING) - (sign in _CLOSING) for sign in signs)
    return depth > 0 or bool(signs.count("$$") % 2 or signs.count("```") % 2)


def _closing(text: str, start: int) -> int:
    depth = 0
    for brace in re.compile(r"\\.|[{}]", re.DOTALL).finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.start()
    raise Unreadable("A brace is never closed.")


def _unboxed(text: str) -> str:
    while box := _BOX.search(text):
        end = _closing(text, box.end())
        if not (inside := text[box.end() + 1 : end]).strip():
            raise Unreadable("A box is empty.")
        gap = "," if _NEXT_BOX.match(text, end + 1) else " "
        text = f"{text[: box.start()]} {inside}{gap}{text[end + 1 :]}"
    return text


def _is_doubtful(clause: str) -> bool:
    said = set(words_in(clause)) - {"actually", "instead"}
    return not said.isdisjoint(words.DOUBTS | {"old", "try"})


def _leads_to_answer(line: str) -> bool:
    """Whether a box stands by itself after this, as it does after "is" but not after "half of"."""
    clause = re.split(
        r"[,;:]|\.(?:\s|(?<=[a-z]{2}\.)$)|\b(?:so|thus|hence|therefore|we)\b", line.lower()
    )[-1]
    if _DENIED.search(clause) or _is_doubtful(clause):
        return False
    if not (last := _LAST_WORDS.search(line.lower())):
        return True
    before, word = last[1] or "", last[2]
    if word == "of" and re.search(r"\ban? \w+ of$", line):
        return bool(words.names_for(before))
    if word in words.PREPOSITIONS:
        return words.leads_to_value(before, word)
    return (
        words.class_of(word) in ("link", "plain", *words.MATTER) and before not in words.NEGATIONS
    )


def _other_name(line: str, prompt: Prompt) -> str:
    """What the words just before a box call it, if that is not what is asked for."""
    if not (named := _NAMED.search(line)):
        return ""
    said = words_in(named[0])
    return other_noun(said, prompt) or other_word(said, prompt)


def _lead(before: str) -> str:
    """The line of a box, with the lines above that it carries on."""
    before = re.sub(r"(\$\$|\\\]) *(\$\$|\\\[)", r"\1\n\2", before)
    while True:
        *earlier, gap, line = ["", "", *_LINE_BREAK.split(before)]
        above, is_bare = earlier[-1], not _TRAILING.sub("", line).strip(" -")
        is_wrapped = gap == "\n" and not _DELIMITS.search(f"{above}\n{line}")
        is_unfinished = _GOES_ON.search(_TRAILING.sub("", above))
        is_joined = is_bare and (is_unfinished or (is_wrapped and _is_open(before)))
        if not (above.strip() and (is_joined or _NEXT_STEP.match(line))):
            return _TRAILING.sub("", line if _is_open(before) else _BULLET.sub("", line))
        before = f"{before[: -len(gap + line)]} {line}"


def _left_side(line: str, kept: Left) -> str:
    """What a chain that ends in a box says it is: its first member, and its last sign."""
    if caption := _CAPTION.search(line):
        return f"{caption[1]}: "
    prose = [each.end() for each in WORD.finditer(line) if each[0].lower() in words.KNOWN]
    start = max([0, *(each.end() for each in _BREAK.finditer(line))])
    clause = line[start:].replace("&", "").strip()
    signs = [*_RELATION.finditer(clause)]
    first = clause[: signs[0].start()] if signs else clause
    # A few words may be the name, and so may words in brackets.
    if not (signs and _WORDY_NAME.fullmatch(first.strip())) and max(prose, default=0) > start:
        return _left_side(line[max(prose) :], kept)
    if clause and not (signs and signs[-1].end() == len(clause)):
        raise Unreadable(_ONLY_PART)
    if kept == "side" and first:
        return f"{clause} " if signs[0][0] != "=" else f"{first}= "
    sign = next((each[0] for each in signs if each[0] not in "=≈"), "=")
    # With a letter or two, it may do arithmetic on the answer's name. With more, it is a step.
    letters = set(re.findall(r"[^\W\d_]", re.sub(r"\\[a-z]+|log|ln|exp|_\{.*?\}", "", first)))
    is_short = 0 < len(letters) < 3 and "∑" not in first
    is_wordy = re.search("[|,]|[a-z]{4}(?<!frac)", first)
    is_name = is_short or is_wordy or name_of(first).steps or symbol_of(first.strip())
    return f"{first}{sign} " if (kept == "name" and is_name) or sign != "=" else ""


def _name_before(before: str, prompt: Prompt, kept: Left) -> str:
    """What a box is set equal to. Raises Unreadable if the box does not stand by itself."""
    line = _lead(before[-_LONGEST_LEAD:])
    if not _leads_to_answer(line[-60:]):
        raise Unreadable(_ONLY_PART)
    line = normalise(f"{line} ▢").removesuffix("▢")
    if name := _other_name(line.rstrip(), prompt):
        raise Unreadable(f"“{name}” may not be what is asked for.")
    return _left_side(line, kept)


def _boxed(text: str, box: re.Match[str], left: str) -> tuple[int, int, str]:
    end = _closing(text, box.end()) + 1
    inside, rest = text[box.end() + 1 : end - 1], text[end:]
    if "\n" in inside:
        inside = f"$${inside.replace('$', '')}$$"
    own, *values = _RELATION.split(normalise(inside))
    if not (left.endswith("= ") and values and re.search(r"(?<![\\a-z])[^\W\d_](?![a-z])", own)):
        inside = left + inside
    rest = re.sub(r"^\s*\}(?=\s*[-+*/^])", lambda brace: " " * len(brace[0]), rest)
    gap = re.match(rf"{_LAYOUT}*([.,;]?)", rest)
    assert gap
    following = rest[gap.end() :]
    is_same_clause = not gap[1] and "\n" not in gap[0] and following.strip()
    is_remark = _REMARK.match(following) or "&&" in gap[0]
    is_qualified = gap[1] != "." and _QUALIFIES.match(following) and following[:1].islower()
    if (is_same_clause and not is_remark) or _CARRIES_ON.match(following) or is_qualified:
        stop = re.search(r"\.(?=[\s$]|$)|\n\s*\n(?![\s$]*\\)", following)
        tail = rest[: gap.end() + (stop.start() if stop else len(following))]
        return box.start(), end + len(tail), inside + tail
    return box.start(), end, inside
