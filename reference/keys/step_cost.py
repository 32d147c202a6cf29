"""Whether a step of rcd.py costs O(n).

Only one thing earns the points: a whole call, set-up and all, that takes less time for each step
than any pass over d numbers could. Padding adds time, so it cannot help. Comparisons between
calls, which padding can bend, only ever take the points away. That time is an average, so
step_watch.py then looks for work that only some steps do.
"""

import marshal
import math
import timeit
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder import Code, StudentError, Verdict, as_array
from reference.keys.step_problems import MAX_VISITED, Problem, ill_conditioned, timed
from reference.rcd import Array

# Sizes are a width and a number of steps. The small ones stop slow code while that is cheap.
SMALL = (2**12, 32), (2**15, 256)
ILL_CONDITIONED = (2**12, 32), (2**15, 2500)
WIDE, WIDEST, MIN_STEPS = 2**18, 2**21, 4096
WATCHED = 1009, 16  # A width that no student would pick as a period.
ATTEMPTS = 4

TOLERANCE = 0.01
GROWTH = 3  # Right code takes as long as its set-up and its steps apart; this many times is slow.
NOISE_SECONDS = 0.1  # Growth that is seen in a shorter call must be seen three times.
CHEAP_SECONDS = 0.001  # Code this quick on the first size can afford the second, whatever it does.
MAX_SECONDS = 2  # No call is made that right code would need longer for.

GROWS = Verdict.wrong("A step's cost grows with d. It may touch one column and one entry of beta.")
RECOMPUTES = Verdict.wrong(
    "The residual is worked out again from X and beta, which costs O(nd). Keep it, and update it."
)
UNCLEAR = Verdict.undecided("It is too slow for its timing to show whether a step costs O(n).")

remembered = lru_cache(maxsize=16)(timed)


class WrongIterates(Exception):
    pass


class Watch:
    """Arrives in the student's process, which cannot import the keys, as `step_watch.rare_work`."""

    source = Path(__file__).with_name("step_watch.py").read_bytes()
    code = marshal.dumps(compile(source, "<step_watch.py>", "exec"))

    def __reduce__(self) -> tuple[Any, ...]:
        load = "exec(__import__('marshal').loads(code), names) or names['rare_work']"
        return eval, (load, {"code": self.code, "names": {"__name__": "step_watch"}})


def judge(student: Code, seed: int) -> Verdict:
    try:
        return Timing(student, seed).verdict()
    except WrongIterates:
        return Verdict.wrong("Speed counts only if the iterates are right, on wide problems too.")


class Timing:
    def __init__(self, student: Code, seed: int) -> None:
        self.student, self.seed = student, seed
        self.least_per_step = math.inf  # Over all calls so far, with their set-up counted in.
        self.overhead = self.per_column = self.per_step = 0.0

    def verdict(self) -> Verdict:
        for small, ill in zip(SMALL, ILL_CONDITIONED, strict=True):
            seconds = self.seconds(*small)
            if small == SMALL[0] and 0 < seconds < CHEAP_SECONDS:
                continue
            if self.grows(*small, seconds):
                return GROWS
            if self.recomputes(ill_conditioned(*ill)):
                return RECOMPUTES
        for d, steps in self.sizes():
            try:
                seconds = self.seconds(d, steps)
                is_quick = 0 < seconds <= steps * allowance(d)
                is_as_forecast = seconds <= 2 * self.forecast(d, steps)
                if not (is_quick and is_as_forecast) and self.grows(d, steps, seconds):
                    return GROWS
                if is_quick:
                    return self.watched()
            except (StudentError, WrongIterates):
                if d == WIDE:
                    raise
                break  # A right set-up may not fit in memory here, or may need two rows.
        return UNCLEAR

    def watched(self) -> Verdict:
        """For code that is quick on average."""
        student, problem = self.student, remembered(self.seed, *WATCHED)
        try:
            student.watch_steps = Watch()
            place = student.watch_steps(student.rcd_least_squares, *problem.args)
        except StudentError:
            place = None
        if place == "":
            return Verdict.right()
        return Verdict.undecided(
            f"It is quick on average, but some steps may work on all d columns: {place[:100]}."
            if isinstance(place, str)
            else "It is quick on average, but its steps could not be followed one by one."
        )

    def sizes(self) -> Iterator[tuple[int, int]]:
        """A slow set-up needs more steps to prove itself, and slow steps a wider problem."""
        d, fewest = WIDE, MIN_STEPS
        for _ in range(ATTEMPTS):
            spare = allowance(d) - self.per_step
            needed = 2 * self.forecast(d, 0) / max(spare, allowance(d) / 4) if spare > 0 else 0
            steps = 2 ** math.ceil(math.log2(max(needed, fewest)))
            while self.forecast(d, steps) > MAX_SECONDS:
                if steps == fewest:
                    return
                steps //= 2
            yield d, steps
            fewest = 2 * steps
            while allowance(d) < 2 * self.per_step and d < WIDEST:
                d, fewest = 2 * d, MIN_STEPS // 2

    def forecast(self, d: int, steps: int) -> float:
        """The seconds that a call would take if a step's cost did not depend on d."""
        return self.overhead + self.per_column * d + self.per_step * steps

    def grows(self, d: int, steps: int, seconds: float) -> bool:
        """Whether the steps took far longer here than on just as many columns as they visit."""
        narrow = min(steps, MAX_VISITED)
        for repeat in range(3):
            seconds = min(seconds, self.seconds(d, steps)) if repeat else seconds
            set_up = min(seconds, self.seconds(d, 1))
            self.overhead = min(set_up, self.seconds(narrow, 1))
            self.per_column = (set_up - self.overhead) / d
            self.per_step = max(self.seconds(narrow, steps) - self.overhead, 0) / steps
            # A clock that moves in ticks may read 0 for the short calls, which shows nothing.
            expected = set_up + steps * self.least_per_step
            if not set_up or seconds <= GROWTH * expected:
                return False
            if seconds > NOISE_SECONDS:
                break
        return True

    def recomputes(self, problem: Problem) -> bool:
        try:
            errors = problem.errors(self.run(problem))[problem.coordinates]
        except StudentError:  # Right code may end by asserting that its residual is X @ beta - y.
            return False
        # A first step that is off shows only that the set-up rounds in another way.
        return bool(errors[0] <= TOLERANCE < errors.max())

    def seconds(self, d: int, steps: int) -> float:
        problem = (remembered if d <= WIDE else timed)(self.seed, d, steps)
        if not problem.errors(self.run(problem)).max() <= TOLERANCE:
            raise WrongIterates
        seconds = self.student.last_call.seconds
        self.least_per_step = min(self.least_per_step, seconds / steps or math.inf)
        return seconds

    def run(self, problem: Problem) -> Array:
        return as_array(self.student.rcd_least_squares(*problem.args), problem.beta.shape, "beta")


@cache
def allowance(d: int) -> float:
    """Seconds for a step: half of what it takes this machine merely to read or write d numbers."""
    numbers = np.ones(d)
    passes = lambda: numbers @ numbers, lambda: numbers.fill(0), numbers.copy
    return min(min(timeit.repeat(each, number=1, repeat=8)) for each in passes) / 2
