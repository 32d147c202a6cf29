"""The wordings that have a meaning only in some questions, each with the notation that it means."""

import re
from collections.abc import Iterator
from functools import partial

from autograder.maths.read.parts import part_named
from autograder.maths.read.prompt import flat
from autograder.maths.read.question import Question
from autograder.maths.read.typography import Replacement, Rewrites, rewrites

_Rules = Iterator[tuple[str, Replacement]]

_SHORT_UNITS = {"seconds": "s|secs?", "minutes": "mins?", "hours": "h|hrs?", "milliseconds": "ms"}
_SHORT_UNITS |= {"kilobytes": "[kK]B", "megabytes": "MB", "gigabytes": "GB"}
_SHARES = "half third quarter fifth sixth seventh eighth ninth tenth".split()
_IS = r"(?:\b(?:is|lies|must be) )?(?:strictly )?\b"
_ITEMS = re.compile(r"[•⁃\n;]|\\\\|,? and |(?<=\d), (?=[\d.]+ [a-z]{2}|[A-Za-z]{2,4} \w ?=)")
_SETTING = r"(?P<name>[^\W\d]) ?= ?(?P<setting>-?[\d.]*\d)"
_VALUE = r"(?:(?P<label>[^\W\d](?:\([^()]*\))?) *= *)?(?P<value>[^A-Za-z\s].*?|[a-z]+\(.*?)"
_AFTER = re.compile(rf"{_VALUE},? +\(?(?:when|for|if|at|with) +{_SETTING}\)?")
_BEFORE = re.compile(rf"(?i:(?:when|for|if|at|with) +)?{_SETTING} *[:,→⇒] *{_VALUE}")


def phrases_of(question: Question) -> Rewrites:
    return rewrites(_rules(question))


def _rules(question: Question) -> _Rules:
    stems, sought = question.symbols.stems, question.prompt.sought
    asking = question.prompt.asking.text
    yield r"e\.g\.,?", "eg"
    # An inverse in the answer says as much.
    yield (
        r"((?:-1|inv)[^\n]{0,200}?),? *(\()?\b(?:assuming|provided|if|when|as long as) "
        r"[^,;=]{1,40}? (?:is invertible|is non-?singular|(?:has|is) full (?:column )?rank)"
        r"(?(2)\))(?=\W*$)",
        r"\1",
    )
    if not re.search("marginal|prior", sought):  # What else is asked for is given something.
        yield r"^(\w[^\s(|]*(?:\([^()|]*\))?) ?\|[^|∼]+(?=∼)", r"\1 "
    if re.search(r"\b(?:converge|limit|tends?)|→ ?∞", asking):
        yield r"\bapproaches\b", "is"
        yield r"^([^\s=→]+) *→", r"\1 ="
    if "threshold" in sought and "above" in asking.lower():
        yield r"^(?:([A-Za-z]+) (?:1 )?(?:when|if) )?\w ?[>≥]", partial(_if_asked, asking)
    if question.role == "equation":
        yield from _claims()
        for label in re.findall(r"\bpredict\w* (\S+)", asking)[:1]:
            yield rf"(?i)^predict {re.escape(label)} (?:when(?:ever)?|if) ", ""
    elif re.search(r"\w ?[(\[]|[A-Za-z]{3}-\w", sought):
        # As a label, its symbols need no declaring.
        names = [_bare(each) for each in (sought, re.sub(r" \([^()]*[a-z]{4}.*", "", sought))]
        yield r"^[^=≈]+(?=[=≈])", lambda left: left[0] * (_bare(left[0]) not in names)
    scalars = stems.intersection(question.symbols.domains) - {*question.symbols.shapes, "σ"}
    if scalars and "x" not in stems and re.search(r"\b(?:point|input) x\b", question.prompt.text):
        yield rf"\b({'|'.join(map(re.escape, sorted(scalars)))})\(x\)", r"\1 "
    if question.symbols.shapes:
        yield (
            r",? *\(?\b(?:where|with) (?:the )?(?:exp|log|tanh|σ|sigmoid|ReLU) (?:is |acts )?"
            r"(?:applied |taken )?(?:element|entry|component)[- ]?wise\)?",
            "",
        )
        yield r"^(?:[tT]he )?[iI]dentity(?: matrix)?(?=\W*$)", "I"
        yield r"(?<=[A-Za-zα-ω]) \. (?=[A-Za-zα-ω](?![a-z]| [a-z]{2}))(?=[^(]*\))", " · "
    if not question.symbols.domains:
        yield from _numbers(question)
    if named := "|".join(part for part in question.parts if part[3:] and part.isalpha()):
        # A noun of the question may follow each name, as in "single linkage: 3".
        nouns = "|".join(filter(None, question.prompt.asking.said))
        yield (
            rf"(?i)(?:^|(?<=[,;\n] )|(?<=\n))({named})(?: (?:{nouns}))?(?: *[:=]| (?=-?[\d(]))",
            lambda label: f"{label[1].lower()} =",
        )
    if question.role == "set":
        yield "∨", " or "
    for part in question.parts:  # As in "the slope b".
        name = re.escape(part)
        said = (
            rf"\bthe ([a-z]{{4,}}(?: of [a-z]+(?: [a-z]+)??)?) (?:{name}(?![\w(])|\( ?{name} ?\))"
        )
        for noun in re.findall(said, question.prompt.text)[:1]:
            yield rf"(?i)(?:^|(?<=, ))(?:the )?{noun}(?: *[:=]| is)? (?=-?[\d(])", f"{part} ="
    if question.parts or question.role in ("list", "set"):
        shared = r"(?<!\S)((?:[\w{}]+ *= *){2,})([^,;\n]*[^=,;\n.])(?=[,;\n]|\.?$)"
        yield shared, partial(_for_each, question.parts)
        yield r"(?<=\d)(?: +| *\| *)(?=[^\W\d_](?:_?\w|_\{\w\})? *=(?![^(]*\)))", ", "
    is_for_one = re.search("π|policy", asking) and "optimal" not in asking
    is_told_apart = is_for_one or re.search(r"\b[VQ][_^]", question.symbols.listed())
    if stems & {"V", "Q"} and not is_told_apart:
        yield r"(?<![A-Za-z])([VQ])(?:\*|_\{star\})(?=\([sś])", r"\1"
    if "δ" not in stems:
        yield r"δ(?= ?\w[^δ=]{0,20}(?:\} ?\{|/) ?δ)([^δ]*)δ", r"∂\1∂"
    if "β" not in stems:
        yield r"β(?=\([^()]*,)", "Beta"
    if "σ" not in stems:
        yield (
            r"(?s)^(.*?)\bwhere +σ +(?:is|denotes) the (?:logistic|sigmoid)(?: sigmoid| function)*",
            lambda gloss: gloss[1].rstrip(", ").replace("σ", " sigmoid"),
        )


def _bare(name: str) -> str:
    """E‖x‖² and E[‖x‖²] are one name."""
    return re.sub(r"^E[(\[](‖.*)[)\]]$", r"E\1", flat(name).replace("||", "‖"))


def _claims() -> _Rules:
    yield r"(?<=\b\w) in (?=[\[(])", " ∈ "
    between = rf"(?<=\S) {_IS}between +(\S+) +and +(\S*[^\s.,])"
    yield rf"{between},? +\(?inclusive\)?", r" ∈ [\1, \2]"
    yield between, r" ∈ (\1, \2)"
    yield rf"{_IS}(?:greater|larger|bigger) than\b(?! or)", ">"
    yield rf"{_IS}(?:less|smaller) than\b(?! or)", "<"
    yield rf"(?<=\b\w) {_IS}(above|below)(?= -?\d)", lambda way: " >" if way[1] == "above" else " <"
    yield rf"{_IS}at least\b", "≥"
    yield rf"{_IS}at most\b", "≤"
    yield r"(?i)^(?:any|all|every) positive (\w) *(?=[<≤])", r"0 < \1 "
    yield r"(?i)^(?:when|whenever|iff|for (?:all|any))(?= +[^\s,]+ *[<>≤≥][^,]*$)", ""


def _numbers(question: Question) -> _Rules:
    prompt = question.prompt
    for unit in (question.words | question.unit) & _SHORT_UNITS.keys():
        yield rf"(?<=\d) ?(?:{_SHORT_UNITS[unit]})\b", f" {unit}"
    yield r"(?<=\d) ?[MG]b\b", " megabits"
    for letter, power in ("k", "e3"), ("M", "e6"):
        if not re.search(rf"\b{letter}i?B?\b", prompt.text):
            yield rf"(?<=\d){letter}(?=\W*$| [a-z]{{4}})", power
    if re.search(r"(?i)\b(?:factor|how many times)\b", prompt.asking.text):
        yield r"^[×x] ?(?=\d)|\bmultiplied by\b", ""
        yield r"(?<=\d)(?:x| ?×| times)(?: as (?:many|much|large)\b)?(?! *[\d(])", ""
    if question.role == "list":
        yield r"(?s)^.*\b\w ?= ?-?[\d.]+.*", partial(_by_setting, prompt.text)
        yield r"^-?[\d.]+(?: +(?!\d{3}\b)-?[\d.]+){2,}$", lambda row: ", ".join(row[0].split())
        # As in "0.6 in state 1 and 0.4 in state 2".
        for noun in re.findall(r"\b([a-z]{4,}) 1\b", prompt.text)[:1]:
            yield rf"(\S+) (?:in|for|on|at) {noun} (\d)\b", r"v_\2 = \1"
            yield rf"(?i)\b{noun} (\d) ?:", r"v_\1 ="
    if "odds" in prompt.asking.said:
        yield r"(?<=\d) ?(?::|to) ?(?=\d)", " / "
    if "probability" in prompt.quantities:
        yield r"(?<=\d) (?:out of|in) (?=\d)", "/"
    yield (
        rf"(?i)\b(?:(\d)|one|a)[ -]({'|'.join(_SHARES)})s?\b(?! [a-z])",
        lambda share: f"{share[1] or 1}/{_SHARES.index(share[2].lower()) + 2}",
    )


def _if_asked(asking: str, lead: re.Match[str]) -> str:
    """Nothing for "predict 1 when p >", if that is what the question says."""
    return lead[0] * ((lead[1] or "").lower() not in asking)


def _by_setting(prompt: str, text: re.Match[str]) -> str:
    """`6 when d = 2 and 202 when d = 100` as a list, if the question has these values in turn."""
    items = [each.strip(" ,.") for each in _ITEMS.split(text[0]) if each.strip(" ,.")]
    found = [*filter(None, (_AFTER.fullmatch(x) or _BEFORE.fullmatch(x) for x in items))]
    if len(found) < max(len(items), 2) or len({(x["name"], x["label"]) for x in found}) > 1:
        return text[0]
    settings = r"(?!\.?\d).{1,16}?(?<![\d.])".join(re.escape(x["setting"]) for x in found)
    setting = rf"\b{found[0]['name']} ?= ?"
    asked = [each for each in re.split(r"[.?] ", prompt) if re.search(rf"{setting}.*\d.*\d", each)]
    if not asked or not all(re.search(rf"{setting}{settings}(?!\.?\d)", x) for x in asked):
        return text[0]
    return ", ".join(f"v_{at} = {x['value']}" for at, x in enumerate(found, 1))


def _for_each(parts: tuple[str, ...], shared: re.Match[str]) -> str:
    """`a = b = 1` as `a = 1, b = 1`."""
    given = shared[1].replace("=", " ").split()
    is_alike = all(
        re.fullmatch(rf"{re.escape(given[0][0])}_?\{{?\d\}}?(?<!\d\d)", name) for name in given
    )
    if all(part_named(name, parts) for name in given) if parts else is_alike:
        return ", ".join(f"{name} = {shared[2]}" for name in given)
    return shared[0]
