"""Work in a fork, such as the packing beside a build's verification."""

import os
import tempfile
import time

import pytest

from autograder.grading import meanwhile as module
from autograder.grading.meanwhile import meanwhile

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.mark.parametrize("can_fork", [True, False])
def test_the_value_comes_from_a_fork_if_there_can_be_one(monkeypatch, can_fork):
    monkeypatch.setattr(module, "can_fork", lambda: can_fork)
    with meanwhile(os.getpid) as pid:
        assert (pid() != os.getpid()) == can_fork


def test_a_failure_is_raised_in_the_process_that_waits():
    with meanwhile(lambda: 1 / 0) as value, pytest.raises(ZeroDivisionError):
        value()


def test_work_that_is_not_waited_for_is_stopped_and_clears_up(tmp_path):
    def work():
        with tempfile.TemporaryDirectory(dir=tmp_path) as folder:
            open(f"{folder}/begun", "w").close()
            time.sleep(30)
        (tmp_path / "ended").touch()

    deadline = time.monotonic() + 20
    with meanwhile(work):
        while not list(tmp_path.glob("*/begun")):
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert not list(tmp_path.iterdir())
