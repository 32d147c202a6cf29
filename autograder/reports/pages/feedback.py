"""feedback.html. The templates are handed only what the student may see."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from html import escape
from typing import Any, NamedTuple

from markupsafe import Markup

from autograder.assignment.folder import Assignment
from autograder.assignment.rubric import Criterion
from autograder.model import Score, Scorecard, maximum_of, rounded, shown, sum_of
from autograder.reports.alike import once_per_card, once_per_score
from autograder.reports.pages.document import framed, macros_of
from autograder.reports.pages.work import Stored, code_of, prompts_of
from autograder.reports.visibility import safe_notice, without_secrets
from autograder.reports.wording import notice_of, reason_of, standing_of

_MAX_PIECES_HELD = 2048
_WITHOUT_POINTS = {"waiting": "Waiting for staff", "error": "Not graded yet: a fault on our side"}


class _Verdict(NamedTuple):
    """Of one question. The defaults stand for one that is withheld."""

    notice: str
    standing: str = "withheld"
    label: str = "Result withheld"
    points: str = "–"
    reason: str = ""
    marked: str = ""
    items: tuple[Criterion, ...] = ()
    missed: tuple[Criterion, ...] = ()
    comment: str = ""


class FeedbackPages:
    """One serves a whole class, and typesets what its students have in common only once."""

    def __init__(self, assignment: Assignment, stored: Stored | None = None) -> None:
        self._assignment, self._stored, self._settings = assignment, stored, assignment.settings
        questions = assignment.questions
        self._hidden = {
            id_ for id_, each in questions.items() if self._settings.visibility_of(each) == "hidden"
        }
        self._macros = macros_of("feedback.html")
        self._prompts = prompts_of(assignment)
        # Different answers mostly get the same words, and Jinja is slow.
        self._asked = cache(self._asked_of)
        self._read_as = lru_cache(_MAX_PIECES_HELD)(self._macros.read_as)
        self._remarks = lru_cache(_MAX_PIECES_HELD)(self._macros.remarks)
        self._possible = cache(self._possible_in)
        self._article = once_per_score(self._article_of)
        self._body = once_per_card(self._body_of)

    def of(self, card: Scorecard) -> str:
        card = card.in_public or card
        total, pieces = self._body(card)
        body = [each if isinstance(each, str) else self._code(card, each) for each in pieces]
        heading = self._settings.title
        header = self._macros.header(heading, card.name, card.student, total)
        return "".join(
            framed("feedback", f"{heading}: feedback", ["<main>\n", header, *body, "</main>"])
        )

    def _code(self, card: Scorecard, score: Score) -> str:
        code = code_of(card.key, score.id, self._settings, self._stored)
        return self._macros.code(code) if code else ""

    def _body_of(self, card: Scorecard) -> tuple[Markup, list[str | Score]]:
        """The total, and the HTML with a score wherever the student's code for it goes."""
        # Even a status or a late cap could give a hidden verdict away, so all come from the rest.
        seen = card.without_hidden(self._settings) if self._hidden else card
        is_partial, is_provisional = seen is not card, seen.status in ("review", "error")
        sums = _sums(seen, is_partial) if seen.scores else None
        about = card.is_missing, card.penalty.note, card.late_comment, card.notes
        summary = self._macros.summary(sums, is_provisional, is_partial, *about)
        return self._macros.total(sums, is_provisional), [summary, *self._sections(card)]

    def _sections(self, card: Scorecard) -> Iterator[str | Score]:
        scores = {score.id: score for score in card.scores}
        for name, section in self._assignment.sections.items():
            own = [scores[id_] for id_ in section.questions]
            published = [score for score in own if score.id not in self._hidden]
            if card.is_missing and not (own := [each for each in published if each.mark.comment]):
                continue
            so_far = "So far " * any(score.points is None for score in published)
            earned = shown(sum_of(score.points for score in published))
            subtotal = f"{so_far}{earned} / {self._possible(name)}" if published else ""
            yield f"<h2>{escape(section.title or name)} <small>{subtotal}</small></h2>\n"
            yield '<div class="card">\n'
            for score in own:
                yield from self._article(score)
            yield "</div>\n"

    def _possible_in(self, section: str) -> str:
        questions = self._settings.sections[section].questions
        published = [each for id_, each in questions.items() if id_ not in self._hidden]
        extra = sum_of(each.points for each in published if each.extra_credit)
        whole = sum_of(each.points for each in published)
        if not extra:
            return shown(whole)
        if extra == whole:
            return f"{shown(whole)}, all extra credit"
        return f"{shown(whole - extra)}, plus {shown(extra)} on offer as extra credit"

    def _article_of(self, score: Score) -> list[str | Score]:
        question, outcome = score.question, score.outcome
        if score.id in self._hidden:
            verdict = _Verdict(safe_notice(outcome))
        else:
            verdict = _verdict(without_secrets(score, self._settings))
        pieces: list[str | Score] = [f'<article class="{verdict.standing}">\n']
        pieces.append(self._asked(score.id, verdict.label, verdict.points))
        if (answer := score.answer) and answer != outcome.reading:
            pieces.append(self._macros.answer(answer))
        pieces.append(self._read_as(outcome.reading, outcome.latex, verdict.marked))
        pieces.append(self._remarks(verdict))
        falls_short = verdict.standing in ("zero", "partial", "waiting") and not outcome.is_blank
        code = [score] if question.is_code and falls_short else []
        return [*pieces, *code, "</article>\n"]

    def _asked_of(self, id_: str, label: str, points: str) -> Any:
        question = self._settings.questions[id_]
        return self._macros.asked(id_, question, self._prompts.get(id_), label, points)


def _verdict(score: Score) -> _Verdict:
    mark, standing, reason = score.mark, standing_of(score), reason_of(score)
    label = "Marked by staff" if mark.points is not None else _WITHOUT_POINTS.get(standing, "")
    if mark.is_stale:
        label = "Waiting for staff" if mark.points is None else "Marked before your answer changed"
    points = "–" if score.points is None else shown(score.points)
    marked = score.outcome.marked if reason else ""
    from_staff = mark.items, mark.missed, mark.comment
    return _Verdict(notice_of(score), standing, label, points, reason, marked, *from_staff)


def _sums(card: Scorecard, is_partial: bool) -> dict[str, object]:
    """How the total comes about. A part of the questions takes no late penalty."""
    extras = [score.question for score in card.scores if score.question.extra_credit]
    if len(extras) == len(card.scores):  # Then they are the maximum.
        extras = []
    extra = card.extra_credit if extras else Fraction(0)
    total, most = card.earned, card.earned + card.pending
    if not is_partial:
        total, most = card.total, card.penalty.apply(most, card.maximum)
    return {
        "total": shown(total),
        "maximum": shown(card.maximum),
        "regular": _difference(card.earned, extra),
        "extra": extra and shown(extra),
        "extra_possible": extras and shown(maximum_of(extras)),
        "lateness": total != card.earned and _difference(card.earned, total),
        "pending": card.pending and shown(card.pending),
        "to_gain": most != total and shown(most - total),
    }


def _difference(more: Fraction, less: Fraction) -> str:
    """Of the rounded numbers, so that the table adds up."""
    return shown(Fraction(rounded(more) - rounded(less)))
