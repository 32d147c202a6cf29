"""A second process writes some of a large class's pages, and its failures cost nothing."""

import multiprocessing
import os
import signal
import time
from functools import partial

import pytest

from autograder.course import parallel
from autograder.course.store import Store
from tests.course.small_course import WRONG, work


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "_has_a_spare_core", lambda: True)
    monkeypatch.setattr(parallel, "_MIN_TASKS", 2)


def pages_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("students/*/*")}


def wait_for(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_two_processes_write_what_one_does(course, monkeypatch):
    course.hand_in({f"s{n:03}": work(WRONG, proof=f"Step {n}. " * 30) for n in range(40)})
    course.grade()
    together, course.out = pages_in(course.out), course.root / "alone"
    monkeypatch.setattr(parallel, "_has_a_spare_core", lambda: False)
    course.grade()
    assert len(together) == 80 and together == pages_in(course.out)


@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: signal.raise_signal(signal.SIGKILL)])
def test_a_task_that_fails_in_the_helper_is_run_again(tmp_path, fail):
    parent, done = os.getpid(), []

    def task(number):
        if os.getpid() != parent:
            (tmp_path / "tried").touch()
            fail()
        wait_for((tmp_path / "tried").exists)
        done.append(number)

    parallel.run_all([partial(task, n) for n in range(3)], Store(tmp_path / "store"))
    assert sorted(done) == [0, 1, 2]


def test_the_helper_takes_no_task_once_the_run_is_killed(tmp_path):
    ended, held_by_both = os.pipe()

    def run():
        parent = os.getpid()

        def task(number):
            if os.getpid() == parent:
                wait_for(lambda: any(tmp_path.glob("task*")))
                signal.raise_signal(signal.SIGKILL)
            (tmp_path / f"task{number}").touch()
            wait_for(lambda: os.getppid() != parent)

        parallel.run_all([partial(task, n) for n in range(9)], Store(tmp_path / "store"))

    multiprocessing.get_context("fork").Process(target=run).start()
    os.close(held_by_both)
    assert os.read(ended, 1) == b""
    assert len(list(tmp_path.glob("task*"))) == 1
