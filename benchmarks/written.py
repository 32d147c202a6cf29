"""Accuracy and speed on the labelled written answers, beside Math-Verify.

Run `python -m benchmarks.written`. Math-Verify is installed under build/ on the first run.
"""

import importlib
import json
import logging
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from autograder import Answer
from autograder.intake.answers import prompts, split_answers
from autograder.maths.forms import form, matrix
from autograder.maths.judge import bounds, equality
from autograder.reading import Unreadable
from reference import keys
from reference.graders import test_written

ROOT = Path(__file__).parents[1]
RIVAL = "math-verify[antlr4_13_2]==0.9.0"
RIVAL_FOLDER = ROOT / "build" / "math-verify"
REPEATS = 20
GRADERS = {f.question: f for f in vars(test_written).values() if hasattr(f, "question")}
TEMPLATE = (ROOT / "student_template/answers.md").read_text(encoding="utf-8")
IDS = [line.split()[1] for line in TEMPLATE.splitlines() if line.startswith("## ")]
PROMPTS = prompts(TEMPLATE, IDS)

# Whether an answer to a question earns full credit; None if it goes to staff.
Checker = Callable[[str, str], bool | None]


def ours(question: str, text: str) -> bool | None:
    # Nothing remembered about an earlier answer may help with this one.
    for cache in (matrix.read_entry, form._remembered, equality._judge, bounds._rates):
        cache.cache_clear()
    try:
        verdict = GRADERS[question](Answer(question, {question: text}, {}, PROMPTS, True), keys)
    except Unreadable:
        return None
    return None if verdict.credit is None else bool(verdict.credit == 1)


def math_verify(model_answers: dict[str, str]) -> Checker:
    """Math-Verify with its keys parsed beforehand, and answers put in `$…$` where they lack it."""
    if not (RIVAL_FOLDER / "math_verify").exists():
        install = ["-m", "pip", "install", "--quiet", "--target", str(RIVAL_FOLDER), RIVAL]
        subprocess.run([sys.executable, *install], check=True)
    sys.path.insert(0, str(RIVAL_FOLDER))
    rival = importlib.import_module("math_verify")
    logging.disable()

    def parse(text: str) -> object:
        return rival.parse(text if "$" in text else f"$${text}$$")

    gold = {question: parse(model_answers[question]) for question in GRADERS}
    return lambda question, text: bool(rival.verify(gold[question], parse(text)))


def model_answers() -> dict[str, str]:
    text = (ROOT / "reference/answers.md").read_text(encoding="utf-8")
    return split_answers(text, IDS, TEMPLATE).answers


def labelled_answers() -> dict[tuple[str, str], bool]:
    """Whether each distinct answer is fully right, leaving out those that staff must decide."""
    return {
        (case["question"], case["answer"]): case["credit"] == "full"
        for path in sorted((ROOT / "tests/maths/data").glob("*.json"))
        for case in json.loads(path.read_text(encoding="utf-8"))
        if case["credit"] != "staff"
    }


def measure(name: str, check: Checker, answers: dict[tuple[str, str], bool]) -> tuple[float, float]:
    """Print a row of the table, and give the mean and median CPU seconds for an answer."""
    outcomes: Counter[tuple[bool, bool | None]] = Counter()
    times = []
    for (question, text), is_right in answers.items():
        start = time.process_time()
        outcomes[is_right, check(question, text)] += 1
        times.append(time.process_time() - start)
    mean, median = sum(times) / len(times), sorted(times)[len(times) // 2]
    counts = [outcomes[True, True], outcomes[True, False], outcomes[False, True]]
    counts.append(outcomes[True, None] + outcomes[False, None])
    print(f"| {name} | {' | '.join(map(str, counts))} | {mean * 1e3:.2f} | {median * 1e3:.2f} |")
    return mean, median


def main() -> None:
    models, answers = model_answers(), labelled_answers()
    checkers = {"ml-autograder": ours, "Math-Verify": math_verify(models)}
    print(f"{len(answers)} answers, of which {sum(answers.values())} are right.\n")
    print("| | right accepted | right rejected | wrong accepted | to staff | mean ms | median ms |")
    print("|---|---|---|---|---|---|---|")
    times = []
    for name, check in checkers.items():
        for question in GRADERS:
            check(question, models[question])
        times.append(measure(name, check, answers))
    mean, median = (theirs / mine for mine, theirs in zip(*times, strict=True))
    print(f"\n{mean:.0f} times as fast by the mean, and {median:.0f} times by the median.")

    start = time.process_time()
    for question in list(GRADERS) * REPEATS:
        ours(question, models[question])
    each = (time.process_time() - start) / REPEATS
    print(f"The automatic answers of reference/answers.md take {each * 1e3:.1f} ms in all.")


if __name__ == "__main__":
    main()
