import json
import random
from contextlib import closing

import pytest

from autograder.course.folder import ResultsFolder
from autograder.course.scores import Gradebook
from autograder.course.similarity import Comparison
from autograder.course.similarity.works import MAX_CHARACTERS
from autograder.course.store import Store
from benchmarks.disguises import disguised
from benchmarks.independent import bodies, filled
from benchmarks.similarity import compare, make_class
from tests.course.small_course import ON_TIME, Course, gradescope, write

NAMES = "abs argmax clip cumsum diag dot exp log max mean outer ravel roll sort std sum".split()


def code(seed):
    """A function that no other seed comes near."""
    pick = random.Random(seed).choice
    lines = [
        f"    v{n + 1} = v{n}.{pick(NAMES)}({pick(range(99))}) {pick('+-*/')} X.{pick(NAMES)}()\n"
        for n in range(12)
    ]
    return f"def fit(X):\n    v0 = X\n{''.join(lines)}    return v12\n"


def prose(seed):
    return " ".join(random.Random(seed).choices(NAMES, k=80))


def work(seed, model=None, proof=None, total="4", others=""):
    answers = f"## collaborators\n{others}\n## sum\n{total}\n## proof\n{proof or prose(seed)}\n"
    return {"model.py": model or code(seed), "answers.md": answers}


def notebook(source, output=""):
    cell = {"cell_type": "code", "source": f"%matplotlib inline\n{source}", "outputs": [output]}
    return json.dumps({"cells": [cell]})


class Compared:
    def __init__(self, course, store):
        self.book = Gradebook(store, store.snapshot(), store.students(), None, None)
        self.comparison = Comparison(self.book, course.assignment())
        self.pairs = {
            " ".join("+".join(id_.partition("@")[0] for id_ in side) for side in p.students): p
            for p in self.comparison.pairs
            if p.stands_out
        }

    def matches(self, pair):
        return self.comparison.matches(self.pairs[pair], self.book)


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("similar"))
    write(course.root / "assignment/student_template", {"starter.py": code("starter")})
    engine = course.engine

    def with_collaborators(jobs, on_result):
        def add(job, result):
            named = job.submission.files["answers.md"].decode().splitlines()[1]
            on_result(job, type(result)(result.outcomes, collaborators=named))

        engine(jobs, add)

    course.engine = with_collaborators
    remark = f"# {prose('remark')}\n"
    handed_in = [
        (["s001"], work(1, others="s0021")),
        (["s002"], work(2, disguised(code(1), random.Random(0))[0], others="Student 001")),
        (["s003"], work(3, total="0.371298")),
        (["s004"], work(4, proof=f"I think that {prose(3).upper()}", total="0.371298")),
        (["s005", "s006"], work(5)),
        (["s007"], work(7, "def broken(:\n\0 x = [\n" + code(5))),
        (["s008"], work(8, code(8) + remark)),
        (["s009"], work(9, remark + code(9))),
        (["s010"], work(10)),
        (["s010"], work(10, code(10) + "print(1)\n")),
        (["s011"], work(11, code(12))),
        (["s011"], work(11)),
        (["s012"], work(12)),
        (["s013"], work(13) | {"extra.ipynb": notebook(code(14))}),
        (["s014"], work(14)),
        (["s015"], work(15, code(15) + code("starter")) | {"given.py": code("given")}),
        (["s016"], work(16, code(16) + code("starter")) | {"given.py": code("given")}),
        (["s017"], work(17, code(17) + "x = " + "(" * MAX_CHARACTERS)),
        (["s018"], work(18) | {"extra.ipynb": "{"}),
        (["s019"], work(19)),
        (["s020"], work(19)),
        *(([f"s{n:03}"], work(n, code(n) + code("lecture"))) for n in range(21, 46)),
        *(([f"s{n:03}"], work(n)) for n in range(46, 70)),
    ]
    course.hand_in(gradescope(*((ids, ON_TIME, files) for ids, files in handed_in)))
    course.grade()
    path = ResultsFolder(course.out).store
    before = path.read_bytes()
    with closing(Store(path)) as store:
        yield Compared(course, store)
    assert path.read_bytes() == before


def test_only_the_copies_stand_out(compared):
    """Not a group, one student's attempts, the template, a provided file or what many have."""
    both = "code in model.py; wording in proof"
    reasons = {name: pair.reason.partition(": ")[2][:-1] for name, pair in compared.pairs.items()}
    assert set(reasons.pop("s019 s020").split("; ")) == set(both.split("; "))
    assert reasons == {
        "s001 s002": "code in model.py",
        "s003 s004": "wording in proof; the wrong answer to sum",
        "s005+s006 s007": "code in model.py",
        "s008 s009": "comments in model.py",
        "s011 s012": "code in model.py",
        "s013 s014": "code in extra.ipynb",
    }


def test_the_places_are_the_copied_text(compared):
    for place in compared.matches("s008 s009")[0].places:
        assert [place.text[start:end] for start, end in place.spans] == [prose("remark")]
    earlier, source = compared.matches("s011 s012")[0].places
    assert (earlier.attempt, earlier.text) == ("submission_11", source.text)
    cells, module = compared.matches("s013 s014")[0].places
    assert (cells.name, module.name) == ("extra.ipynb", "model.py")
    shown = [[place.text[start:end] for start, end in place.spans] for place in (cells, module)]
    assert shown[0] == shown[1]
    assert len(shown[0]) >= 12


def test_says_who_declared_the_other(compared):
    declared = {name: pair.declared for name, pair in compared.pairs.items() if pair.declared}
    assert declared == {"s001 s002": ("s002@example.edu",)}


def test_says_what_was_left_out(compared):
    long, broken = compared.comparison.left_out
    assert long.startswith("s017@example.edu: only the first 200,000 characters")
    assert broken == "s018@example.edu: extra.ipynb cannot be read as a notebook."


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_tiny_class_of_untouched_templates_has_no_pairs(tmp_path, size):
    course = Course(tmp_path)
    course.hand_in({f"s{n}": {"answers.md": "## sum\n4\n"} for n in range(size)})
    course.grade()
    with closing(Store(ResultsFolder(course.out).store)) as store:
        assert Compared(course, store).comparison.pairs == []


def test_an_identical_file_stands_out_though_others_have_each_of_its_functions(tmp_path):
    random_ = random.Random(0)
    ways = [bodies(random_) for _ in range(6)]
    choices = [
        (a, b, (a + b) % 6, (a + 2 * b) % 5, (a * b) % 6) for a in range(6) for b in range(4)
    ]
    files = {
        f"s{number:02}": filled([ways[way][place] for place, way in enumerate(choice)])
        for number, choice in enumerate(choices)
    }
    comparison, _ = compare(files | {"s23": files["s07"]}, tmp_path)
    assert [p.students for p in comparison.pairs if p.stands_out] == [(("s07",), ("s23",))]


def test_five_short_functions_raise_no_false_alarm(tmp_path):
    files, planted = make_class(150, 8, seed=0)
    comparison, _ = compare(files, tmp_path)
    found = {(*p.students[0], *p.students[1]) for p in comparison.pairs if p.stands_out}
    assert found <= planted.keys()
    assert len(found) >= 6
