"""The order in which answers are marked, who has which open, and how far each queue has got.

All of it is worked out from the store, and none of it is kept there.
"""

import time
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from autograder.course.records import HOURS_LATE
from autograder.course.scores import Gradebook
from autograder.marking.tasks import UNDECIDED, Task, likeness_of, queue_of, tasks_of
from autograder.model import Status

# A browser wakes a tab in the background only once a minute.
CLAIM_SECONDS = 150

Move = Literal["stay", "waiting", "next", "previous"]
# The tasks on one screen, which get one mark.
Batch = list[Task]


@dataclass(eq=False)
class Alike:
    """Tasks that deserve the same mark."""

    place: int
    tasks: dict[str, Task] = field(default_factory=dict)
    waiting: int = 0


class Claim(NamedTuple):
    marker: str
    queue: str
    likeness: str
    until: float


class Queue:
    def __init__(self) -> None:
        self.groups: dict[str, Alike] = {}
        # Likenesses by place, and the places at which something waits.
        self.order: list[str] = []
        self.open_places: list[int] = []
        self.is_sorted = False
        self.size = self.waiting = 0
        self.by_marker: Counter[str] = Counter()

    def add(self, likeness: str, task: Task) -> None:
        if likeness not in self.groups:
            self.groups[likeness] = Alike(len(self.order))
            self.order.append(likeness)
        self.groups[likeness].tasks[task.id] = task
        self._count(self.groups[likeness], task, 1)

    def remove(self, likeness: str, task: Task) -> None:
        del self.groups[likeness].tasks[task.id]
        self._count(self.groups[likeness], task, -1)

    def sort(self, questions: Iterable[str], text_of: Callable[[str], str]) -> None:
        from autograder.marking.ordering import similar_order

        by_question: dict[str, list[tuple[str, str]]] = {id_: [] for id_ in questions}
        for likeness, group in sorted(self.groups.items()):
            if task := next(iter(group.tasks.values()), None):
                by_question[task.question].append((likeness, task.outcome.answer))
        self.order = [
            pairs[index][0]
            for pairs in by_question.values()
            for index in similar_order([text_of(held) for _, held in pairs])
        ]
        self.groups = {likeness: self.groups[likeness] for likeness in self.order}
        for place, group in enumerate(self.groups.values()):
            group.place = place
        self.open_places = [group.place for group in self.groups.values() if group.waiting]
        self.is_sorted = True

    def _count(self, group: Alike, task: Task, step: int) -> None:
        self.size += step
        if not task.is_waiting:
            self.by_marker[task.mark.standing[-1][0].marker] += step
            return
        self.waiting += step
        group.waiting += step
        if group.waiting == 0:
            del self.open_places[bisect_left(self.open_places, group.place)]
        elif group.waiting == step:
            insort(self.open_places, group.place)


class Queues:
    def __init__(self, book: Gradebook, earlier: "Queues | None" = None) -> None:
        """After a run of `grade`, markers keep what they had open in the `earlier` queues."""
        self.book = book
        proofs = [id_ for id_, question in book.questions.items() if question.is_for_staff]
        self.by_name = {name: Queue() for name in (*proofs, UNDECIDED, HOURS_LATE)}
        # By browser tab.
        self.claims: dict[str, Claim] = earlier.claims if earlier else {}
        # The tasks that a marker has taken out of their group.
        self.taken_out: set[str] = earlier.taken_out if earlier else set()
        self.totals: dict[str, tuple[Status, Fraction | None]] = {}
        self.item_uses: Counter[int] = Counter()
        # By question, with the one used last at the end.
        self.comments: dict[str, Counter[str]] = defaultdict(Counter)
        self._tasks: dict[str, tuple[str, Task]] = {}
        self._of_student: dict[str, list[Task]] = {}
        for student in book.students:
            self.refresh(student)

    def refresh(self, student: str) -> None:
        scores = self.book.scores(student)
        self.totals[student] = scores.card.status, scores.card.reported_total
        old, new = self._of_student.get(student, []), list(tasks_of(self.book, scores))
        for task in old:
            if task not in new:
                self._queue_of(task).remove(self._tasks.pop(task.id)[0], task)
                self._count(task, -1)
        for task in new:
            if task not in old:
                self._tasks[task.id] = (likeness := likeness_of(self.book, task)), task
                self._queue_of(task).add(likeness, task)
                self._count(task, 1)
        self._of_student[student] = new

    def task(self, id_: str) -> Task | None:
        return self._tasks[id_][1] if id_ in self._tasks else None

    def holders_of(self, item: int) -> list[Task]:
        return [task for _, task in self._tasks.values() if item in _items_of(task)]

    def find(self, name: str, at: str, move: Move, tab: str, marker: str) -> Batch:
        """Where `move` leads from task `at`, passing what others have open. Empty if nowhere."""
        queue = self.by_name[name]
        if not queue.is_sorted:
            queue.sort(self.book.markable, self.book.store.answer)
        likeness = self._tasks[at][0] if at in self._tasks else ""
        here = queue.groups.get(likeness)
        others = self._claims_in(name, but=tab)
        taken = {queue.groups[each].place for each in others if each in queue.groups}
        if not here or move == "waiting":
            start = here.place if here else _roomiest(queue.open_places, taken)
            batch = self._first_waiting(queue, start, taken)
        else:
            step = {"stay": 0, "next": 1, "previous": -1}[move]
            batch = self._beside(queue, here, at, step, taken)
        self.claims.pop(tab, None)
        if batch:
            self.claim(batch[0].id, tab, marker)
        return batch

    def upcoming(self, name: str, at: str) -> Batch:
        queue = self.by_name[name]
        return self._first_waiting(queue, queue.groups[self._tasks[at][0]].place + 1, set())

    def claim(self, at: str, tab: str, marker: str) -> None:
        if at in self._tasks and not self.rival_for(at, marker):
            likeness, task = self._tasks[at]
            name = queue_of(self.book, task.question)
            self.claims[tab] = Claim(marker, name, likeness, time.monotonic() + CLAIM_SECONDS)

    def rival_for(self, at: str, marker: str) -> str:
        """Another marker who has this task open."""
        likeness, task = self._tasks[at]
        holder = self._claims_in(queue_of(self.book, task.question)).get(likeness, marker)
        return "" if holder == marker else holder

    def after(self, name: str) -> list[str]:
        """The other queues in which something waits, going round from this one."""
        names = list(self.by_name)
        place = names.index(name)
        return [each for each in names[place + 1 :] + names[:place] if self.by_name[each].waiting]

    def by_marker(self) -> Counter[str]:
        return sum((queue.by_marker for queue in self.by_name.values()), Counter())

    def markers_in(self, name: str) -> list[str]:
        return sorted(set(self._claims_in(name).values()))

    def _claims_in(self, name: str, but: str = "") -> dict[str, str]:
        now = time.monotonic()
        self.claims = {tab: each for tab, each in self.claims.items() if each.until > now}
        claims = (each for tab, each in self.claims.items() if tab != but and each.queue == name)
        return {each.likeness: each.marker for each in claims}

    def _first_waiting(self, queue: Queue, start: int, taken: set[int]) -> Batch:
        places = queue.open_places
        first = bisect_left(places, start)
        for index in chain(range(first, len(places)), range(first)):
            if places[index] not in taken:
                batches = self._batches(queue.groups[queue.order[places[index]]])
                return next(batch for batch in batches if batch[0].is_waiting)
        return []

    def _beside(self, queue: Queue, here: Alike, at: str, step: int, taken: set[int]) -> Batch:
        batches = self._batches(here)
        index = next(n for n, batch in enumerate(batches) if any(at == each.id for each in batch))
        if 0 <= index + step < len(batches):
            return batches[index + step]
        for distance in range(1, len(queue.order) + 1):
            group = queue.groups[queue.order[(here.place + step * distance) % len(queue.order)]]
            if group.tasks and group.place not in taken:
                return self._batches(group)[0 if step > 0 else -1]
        return batches[index]

    def _batches(self, group: Alike) -> list[Batch]:
        """Those that are marked alike stay together, so that a correction reaches them all."""
        batches: dict[object, Batch] = defaultdict(list)
        for id_, task in sorted(group.tasks.items()):
            is_alone = id_ in self.taken_out or task.mark.flag
            batches[id_ if is_alone else (task.mark.award, task.mark.comment)].append(task)
        return list(batches.values())

    def _queue_of(self, task: Task) -> Queue:
        return self.by_name[queue_of(self.book, task.question)]

    def _count(self, task: Task, step: int) -> None:
        for item in _items_of(task):
            self.item_uses[item] += step
        if comment := task.mark.comment:
            comments = self.comments[task.question]
            if uses := comments.pop(comment, 0) + step:
                comments[comment] = uses


def _items_of(task: Task) -> set[int]:
    return {item for entry, _ in task.mark.standing if entry.award for item in entry.award.items}


def _roomiest(places: list[int], taken: set[int]) -> int:
    """Where a newcomer starts. Far from the others, each keeps a run of similar answers."""
    if not (places and taken):
        return 0
    held = sorted(bisect_left(places, each) for each in taken)
    start, end = max(pairwise([*held, held[0] + len(places)]), key=lambda gap: gap[1] - gap[0])
    return places[(start + end) // 2 % len(places)]
