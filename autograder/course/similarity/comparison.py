"""A class's most similar pairs, each with its reason and its matching places."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from autograder.assignment.folder import Assignment
from autograder.course.records import Student
from autograder.course.scores import Gradebook
from autograder.course.similarity.fingerprints import Kind, Piece
from autograder.course.similarity.ranking import Fingerprint, Link, Ranking
from autograder.course.similarity.works import Handout, Text, Work, read_work, teams
from autograder.intake.downloads import letters
from autograder.intake.listing import listed

_WEAKER_PAIRS = 25
_NAMED_IN_REASON = 3
# Less evidence than this, in one file or answer, is what any two students have.
_WORTH_SHOWING = 10
_PHRASES: dict[Kind, str] = {
    "code": "code in",
    "comments": "comments in",
    "text": "wording in",
    "wrong answer": "the wrong answer to",
}

Span = tuple[int, int]


@dataclass(frozen=True)
class Place:
    student: str
    attempt: str
    # A file's path or a question's id.
    name: str
    # The whole file or answer. Of a notebook, the code cells.
    text: str
    # The slices of the text that match, in order and apart.
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class Match:
    kind: Kind
    places: tuple[Place, Place]


@dataclass(frozen=True)
class Pair:
    # A side has several ids when it is a group.
    students: tuple[tuple[str, ...], tuple[str, ...]]
    # The line is at 1.
    strength: float
    reason: str
    # Those who named someone on the other side as a collaborator.
    declared: tuple[str, ...]

    @property
    def stands_out(self) -> bool:
        return self.strength >= 1


class Comparison:
    """Reads the whole class once. It holds hashes, and neither the texts nor the store."""

    def __init__(self, book: Gradebook, assignment: Assignment) -> None:
        self._handout = Handout(assignment)
        self._teams = teams(book)
        self._bearers = Counter(word for s in book.students.values() for word in _words(s.name))
        self.left_out: list[str] = []
        self._ranking = Ranking(self._fingerprints(book))
        links = self._ranking.links
        shown = sum(link.strength >= 1 for link in links) + _WEAKER_PAIRS
        # Strongest first: all that stand out, then a few that do not.
        self.pairs = [self._pair(link, book) for link in links[:shown]]

    def matches(self, pair: Pair, book: Gradebook) -> list[Match]:
        """Strongest first."""
        first, second = (read_work(book, team, self._handout) for team in pair.students)
        numbers = map(self._teams.index, pair.students)
        return self._matches(first, second, self._ranking.evidence(*numbers))

    def _fingerprints(self, book: Gradebook) -> Iterator[Fingerprint]:
        for team in self._teams:
            work = read_work(book, team, self._handout)
            self.left_out += work.left_out
            pieces = self._pieces(work)
            firsts = [each[0] for each in pieces.values()]
            numbers: dict[object, int] = {}
            passages = [
                numbers.setdefault((id(text), piece.passage), len(numbers))
                for text, piece in firsts
            ]
            yield Fingerprint(
                np.fromiter(pieces, np.int64),
                np.array(passages, np.int32),
                np.array([text.is_code for text, _ in firsts], bool),
            )

    def _pair(self, link: Link, book: Gradebook) -> Pair:
        sides = self._teams[link.first], self._teams[link.second]
        first, second = (read_work(book, team, self._handout) for team in sides)
        declared = tuple(
            id_
            for work, others in ((first, sides[1]), (second, sides[0]))
            for id_, text in work.collaborators.items()
            if any(_is_named(book.students[other], text, self._bearers) for other in others)
        )
        matches = self._matches(first, second, self._ranking.evidence(link.first, link.second))
        return Pair(sides, link.strength, _reason(matches), declared)

    def _pieces(self, work: Work) -> dict[int, list[tuple[Text, Piece]]]:
        found = defaultdict(list)
        for text in work.texts:
            for piece in text.pieces(self._handout):
                found[piece.hash].append((text, piece))
        return found

    def _matches(self, first: Work, second: Work, evidence: dict[int, float]) -> list[Match]:
        left, right = (_homes(self._pieces(work), evidence) for work in (first, second))
        shared: dict[tuple[Kind, Text, Text], list[int]] = defaultdict(list)
        for hash_ in filter(right.__contains__, left):
            (one, pieces), (other, _) = left[hash_], right[hash_]
            shared[pieces[0].kind, one, other].append(hash_)
        totals = {key: sum(map(evidence.__getitem__, shared[key])) for key in shared}
        least = min(_WORTH_SHOWING, max(totals.values(), default=0))
        matches = []
        for key in sorted(totals, key=lambda key: -totals[key]):
            if totals[key] >= least:
                kind, one, other = key
                ours = [piece for hash_ in shared[key] for piece in left[hash_][1]]
                theirs = [piece for hash_ in shared[key] for piece in right[hash_][1]]
                matches.append(Match(kind, (_place(one, ours), _place(other, theirs))))
        return matches


def _homes(
    found: dict[int, list[tuple[Text, Piece]]], evidence: dict[int, float]
) -> dict[int, tuple[Text, list[Piece]]]:
    """A piece that is in several files or attempts is shown in the one that matches most."""
    shared = {hash_: places for hash_, places in found.items() if hash_ in evidence}
    totals = Counter(text for places in shared.values() for text in {text for text, _ in places})
    homes = {}
    for hash_, places in shared.items():
        home = max((text for text, _ in places), key=totals.__getitem__)
        homes[hash_] = home, [piece for text, piece in places if text is home]
    return homes


def _place(text: Text, pieces: list[Piece]) -> Place:
    merged: list[Span] = []
    for start, end in sorted((each.start, each.end) for each in pieces):
        if merged and not text.text[merged[-1][1] : start].strip(" ,()"):
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return Place(text.student, text.attempt, text.name, text.text, tuple(merged))


def _reason(matches: list[Match]) -> str:
    names: dict[Kind, dict[str, None]] = defaultdict(dict)
    for match in matches:
        names[match.kind][match.places[0].name] = None
    phrases = [f"{_PHRASES[kind]} {listed(list(names[kind]), _NAMED_IN_REASON)}" for kind in names]
    return f"They share what few others have: {'; '.join(phrases)}."


def _is_named(student: Student, text: str, bearers: Counter[str]) -> bool:
    """By an id, by the whole name in any order, or by a part of it that nobody else has."""
    words, name = _words(text), _words(student.name)
    ids = [_words(each.partition("@")[0]) for each in (student.id, *student.ids.values())]
    own = [{word} for word in name if bearers[word] == 1 and len(word) > 2]
    return any(each and each <= words for each in (*ids, name, *own))


def _words(text: str) -> set[str]:
    words = re.split(r"[\s,;:/@()<>.-]+", unicodedata.normalize("NFKD", text))
    return set(filter(None, map(letters, words)))
