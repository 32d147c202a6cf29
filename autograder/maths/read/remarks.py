"""Tell whether the working around an answer takes it back.

Working is not judged. It counts against the answer only if it has a word of doubt, or if it speaks
of the answer itself, and not of the subject, in more than plain words.
"""

import re
from collections.abc import Collection
from itertools import pairwise

from autograder.maths.read import words
from autograder.maths.read.prompt import WORD, Prompt, words_in
from autograder.maths.read.words import base, class_of, is_plain

_REASON = re.compile(r"(?i)(?<=[^\s,;.:—(])[\s,;.:—]*\(?\b(?:because|since|as(?= (?:it|they) ))\b")
_SENTENCE_END = re.compile(r"[.!](?=\s|$)|\n\s*\n|\n(?! *[a-z]{2})")
_CLAUSE_END = re.compile(r"(?i)[,;]\s|(?<! is):\s|\b(?:because|since|but)\b")
_SO = re.compile(r"(?:^|\n|[.!] )\s*(?:(?:So|Thus|Hence|Therefore)\b,?|⇒)")
_AND_SO = re.compile(r"[\s,;(]*(?:and )?(?:so|thus|hence|therefore|then|giving|which gives)\b")
_COMMENT = re.compile(
    r",? \(?(?:(?:and )?(?:which|where|so|thus|hence|therefore|meaning|making)|and)\b"
    r"((?:[^.\n]|\.\d)*)"
)
_EQUATES = re.compile(
    r"\b(?:(?:is|it's) (?:always|just|simply|exactly)|equals|leav(?:es|ing)|cancel"
    r"|(?:simplif|reduc)\w+ to)(?!.*\b(?:if|when|as|for|at)\b)"
)
_CASE = re.compile(r"\b(?:as (?=\S+ (?:→|[a-z]{3}))|(?:when|at|for|iff?|unless|like) )")
_STARTS_A_CLAUSE = re.compile(r"\W*(?:(?:which|so|as|by|it|they|while|whereas)\b|i\.e)")
_LONGEST_CLAIM, _FEW_WORDS = 600, 3

_SECOND_THOUGHT = re.compile(
    r"\?|[\u0400-\u1cff\u2600-\u2704\u2706-\u2712\u2715-\u27bf\u2e80-\U0010ffff]+"  # Other scripts.
    r"|\bI think\b|\b(?:could|may|might)(?: \w+)? be(?= +(?:[\d(-]|\w\b(?! [a-z])))"
)
_MATHEMATICS = re.compile(
    r"\d(?!\.\d)\D+\d|\w\.\w+\.\w|\([A-Z][a-z]+(?:'s \w+)?\)|than \d|\d [a-z]{3,}s\b"
    r"|[=+^_\\<>≤≥α-ω∑∇∂]|\w\(|[a-z] [A-Z]\w+'s"
    r"|(?<![\w'/])(?:[b-hj-zB-HJ-Z]|\d[a-z])(?![\w'/])"
)
# An order to do something to the answer, or another answer in its place.
_COMMAND = re.compile(
    r"(?i)\W*(?:(?:and|then|now|so|but|also|finally),? )*(?:(or|no|not|plus|minus|times|actually"
    r"|alternatively|add|subtract|multiply|divide),? (?:by |one|two|another|(?![a-z]{2}|a ))"
    r"|([a-z]+)(?<!ing) (?:that|this|it)(?: \w+)?(?: by .*)?\W*$"
    r"|(one more|one less|changed|corrected|replace|remove|swap|flip|(?:could|might) be))"
)
# An adverb or a heading, and then nothing but a value or an option.
_RIVAL = re.compile(
    r"\W*(?!Exactly|Approx|Rough|Numeric|Equiv|Name)"
    r"([A-Z][a-z]+ly|Sometimes|Updated?)[,:]? \(?(?:\w|-?[\d./]+)\W*"
)
_ARITHMETIC = re.compile(
    r"(?i)\b(?:twice|half|negative|inverse|transpose|square|root|log|reciprocal|complement|times"
    r"|minus|plus)(?= (?:of )?(?:this|that|it)\W*$)|^\W*which (?:we|I) (?:then|must|still)"
    r"|\bis (?:one|\d+) (?:more|less|larger|smaller|higher|lower)\W*$|\bas (?:many|much) again"
    r"|^\W*(?:both|each|all) (?:then )?(?:halved|doubled|squared|negated|multiplied|divided)"
    r"|\brounded (?:up|down) to \d|\bI (?:drop|omit|remove)\b"
    r"|\bshould be (?:halved|doubled|squared|negated|flipped|inverted|transposed|removed)"
)
_THE_ANSWER = re.compile(
    r"(?i)\b(?:(?:the|my) (?:answer|result|box)|my|the above|(?:line|one|value) above"
    r"|(?:this|that) (?:answer|result|value|number|formula|expression)|i(?= [a-z]{2}|'))\b"
    r"|^\W*(?:actually|correction|wrong|incorrect)"
)
_POINTERS = frozenset("this that it which it's that's answer result sign factor exponent".split())
_COMPARATIVES = frozenset(
    "more less fewer greater smaller larger bigger higher lower upper".split()
)


def reason_at(text: str) -> re.Match[str] | None:
    return _REASON.search(text) if "ecause" in text or "ince" in text or " as " in text else None


def without_reason(text: str) -> str:
    return text[: start.start()] if (start := reason_at(text)) else text


def sentences_of(text: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(text) if re.search(r"\w", each)]


def clauses_of(text: str) -> list[str]:
    parts = (_CLAUSE_END.split(each) for each in sentences_of(text))
    return [part for each in parts for part in each if 0 < len(part) < _LONGEST_CLAIM]


def result_of(working: str) -> tuple[list[str], bool]:
    """The value that the working ends in, and whether its last sentence derives it."""
    last = "".join(sentences_of(working)[-1:])[-_LONGEST_CLAIM:]
    said = words_in(last)
    leading = words.CONSEQUENCES.union("get gives giving yields obtain have find".split())
    first = "".join(said[:1])
    is_derived = not leading.isdisjoint(said) or (first.endswith("ing") and first != "using")
    links = [word.end() for word in WORD.finditer(last) if word[0].lower() in words.LINKS]
    result = last[max([*links, *(last.rfind(sign) + 1 for sign in "=≈:")]) :]
    is_bare = all(map(is_plain, words_in(result)[1:]))
    return [result] * is_bare, is_derived and "check" not in working.lower()


def conclusion_of(tail: str, may_go_on: bool) -> str:
    """What follows the last "So" that starts a sentence, if it has any mathematics.

    If the answer's own sentence `may_go_on`, a "so" in that will do: "7 nodes, so 8 with the root".
    """
    *_, start = _AND_SO.match(tail) if may_go_on else None, *_SO.finditer(tail)
    rest = tail[start.end() :][:_LONGEST_CLAIM] if start else ""
    if start and not start.start() and re.search(r"^\W*\S+ (?:when|if) ", rest):
        return ""  # It is a special case.
    return rest * bool(re.search(r"\d|=|\w\(|[-+^/] ?\w\b|^\W*\w\W*$", rest))


def beyond_reason(tail: str) -> str:
    """What follows an answer, up to any reason; or nothing, if that says nothing."""
    rest = without_reason(f"x{tail}")[1:]
    return rest if re.search(r"\w", rest) else ""


def comment_of(tail: str) -> str:
    """The rest of the answer's own sentence, if that is no reason."""
    return beyond_reason(_SENTENCE_END.split(tail)[0])


def qualifier_in(comment: str, prompt: Prompt, own: Collection[str] = ()) -> str:
    """A few words with no verb may say what the value is, as "(no bias)" and "(accuracy)" do."""
    said = words_in(comment)
    if not 0 < len(said) <= _FEW_WORDS or re.search(r"\w", WORD.sub("", comment)):
        return ""
    if not words.VERBS.isdisjoint(said) or _STARTS_A_CLAUSE.match(comment):
        return ""
    odd = [word for word in said[:1] if class_of(word) in words.CHANGING]
    odd += [word for word in said if prompt.is_contrary(word) or base(word) in words.UNFAVOURING]
    odd += [word for word in said[-1:] if word in ("only", "out", "aside", "true")]
    return next((word for word in odd if word not in own), "")


def comment_in(tail: str, statement: str, prompt: Prompt) -> str:
    """A word by which the answer's own sentence may go on to say something else of it.

    It may give it another value, deny that it has one of its symbols, or name what is asked again.
    """
    comment = without_reason(found[1]) if (found := _COMMENT.match(tail)) else ""
    said = words_in(comment.replace("n't", " not"))
    if equated := _EQUATES.search(without_reason(_SENTENCE_END.split(tail.split("\n")[0])[0])):
        return equated[0]
    letters = {*filter(str.isalpha, WORD.sub("", comment))}
    if "not" in said and letters.intersection(statement.rpartition("=")[2]):
        return "not"
    new = prompt.asking.new_in(said)
    # A value of its own is harmless only as a special case: "which tends to 0 as n grows".
    is_case = letters and _CASE.search(comment)
    if re.match(r",? and\b.* is -?\d", found[0] if found else ""):
        return "and"
    if new and re.search(r"\d|[-+/^] ?\w\b|\w\(", comment) and not is_case:
        return new[0]
    asked = prompt.quantities | {each.lower() for each in re.findall("[A-Z]{3,}", comment)}
    return next((word for word in new if any(x in word for x in asked)), "")


def is_aside(line: str) -> bool:
    return bool(
        re.match(r"(?i)\W*(?:where|with|because|since|note|check|if|for|which|this)\b", line)
    )


def doubt_in(text: str) -> str:
    said = words_in(text.replace("n't", " not"))
    if thought := _SECOND_THOUGHT.search(text):
        return thought[0]
    doubts = (word for word in said if class_of(word) == "doubt")
    return next(doubts, "") or words.phrase_in(said, "doubt")


def supposition_in(lead: str, is_named: bool) -> str:
    """A word by which what leads up to a statement keeps it from being the answer.

    An assumption does not, if it is not contrary to fact and the statement names what is asked.
    """
    said = words_in(
        re.sub(r"(?i)\bif we (?:plug|substitute|solve|simplify|expand|set the|apply)", "", lead)
    )
    odd = {"answer", "suppose", "pretend", "unless", "otherwise"}
    if not is_named or not {"were", "had", "was"}.isdisjoint(said):
        odd |= {"assume", "if", "when"} if re.search(r"(?i)\bthen\W*$|^if|assum", lead) else set()
    found = (word for word in said if base(word) in odd or class_of(word) == "fault")
    return doubt_in(lead) or next(found, "")


def objection_in(working: str, prompt: Prompt, own: Collection[str] = ()) -> str:
    """The first word of a normalised text that may be more than working, or nothing."""
    working = re.sub(r"^(?:,| *\() *(?:i\.e\.,? )?(?=(?:the|an?) )", "this is ", working)
    objections = (_objection(sentence, prompt, own) for sentence in sentences_of(working))
    return doubt_in(working) or next(filter(None, objections), "")


def is_on_subject(text: str, prompt: Prompt, own: Collection[str] = ()) -> bool:
    """Whether the text has a word of the subject, and so is more than talk about the answer."""
    return bool(words.IDIOM.search(text)) or any(
        word in own
        or word == "zero"
        or (class_of(word) in words.MATTER and word not in ("best", "better", "worse"))
        or (class_of(word) in ("", "everyday", "relative") and base(word) in prompt.words)
        for word in words_in(text)
    )


def _objection(sentence: str, prompt: Prompt, own: Collection[str]) -> str:
    said = words_in(sentence)
    faults = [word for word in said if class_of(word) == "fault" and base(word) not in prompt.words]
    if (command := _COMMAND.match(sentence)) and not is_plain((command[2] or "").lower()):
        return command[command.lastindex or 0]
    if rival := _RIVAL.fullmatch(sentence):
        return rival[1]
    if arithmetic := _ARITHMETIC.search(sentence):
        return arithmetic[0].strip(", ")
    is_pointed = any(a in ("this", "that") and prompt.is_named_in(b) for a, b in pairwise(said))
    if faults and (is_pointed or _THE_ANSWER.search(sentence)):
        return faults[0]
    # A later "which" has its own noun.
    clauses = clauses_of(re.sub(r"(?<=\w), which", ", such", sentence))
    if verdict := next(filter(None, (_verdict(clause, prompt) for clause in clauses)), ""):
        return verdict
    if is_on_subject(sentence, prompt, own) or _MATHEMATICS.search(sentence):
        return ""
    odd = ["", "fault"]
    if not re.match(r"(?i)\W*(?:because|since)\b", sentence):
        odd += ["negation", "changing", "relative", "directions"]
    counts = (*words.NUMBERS, "each", "every", "first", "second")
    return next((word for word in said if class_of(word) in odd and word not in counts), "")


def _verdict(clause: str, prompt: Prompt) -> str:
    """In "this is …", a word that faults the answer, limits it, or makes it another quantity."""
    said = words_in(re.sub(r"(?i)\b(can|is)(?:not|n?'t)", r"\1 not", clause))
    verb = next((at for at, word in enumerate(said) if word in words.COPULAS), None)
    if verb is None:
        return ""
    subject = " ".join(said[:verb])
    is_named = prompt.is_named_in(subject) and len(prompt.asking.new_in(said[:verb], ["not"])) < 2
    if not is_named and _POINTERS.isdisjoint(said[max(verb - 3, 0) : verb + 1]):
        return ""
    rest = [w for w in said[verb + 1 :] if not is_plain(w) and w not in ("one", "actually", "than")]
    head = "".join(rest[:1])
    if said[verb + 1 : verb + 2] == ["for"] and not is_named:
        return "for"
    if "not" in said[max(verb - 1, 0) : verb + 2]:
        is_denied = not set(rest) - {"not"} and not _MATHEMATICS.search(clause)
        return "not" * (is_denied or not {"right", "correct"}.isdisjoint(said[verb : verb + 3]))
    if class_of(head) == "fault" or (head.endswith("ed") and class_of(head) == "changing"):
        return head * (base(head) not in prompt.words)
    if "bound" in rest[:2] and "bound" not in prompt.words:
        return "bound"
    if rest == [head] and head in _COMPARATIVES and not _MATHEMATICS.search(clause):
        return head
    rivals = [word for word in rest[:2] if words.names_for(word) and prompt.is_contrary(word)]
    return "".join(rivals[:1]) * (len(rest) < 3)
