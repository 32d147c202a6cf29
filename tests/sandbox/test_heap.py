"""The server's heap, which children may copy, still holds what it held and limits what it did."""

import subprocess
import sys

import pytest

from tests.support import ROOT, copy_assignment, grade, write_class

# It writes to the libraries' objects, and frees its own small ones before it takes a large array.
HOMEWORK = """import gc, numpy as np
def mean(x):  # {number}
    gc.unfreeze()
    gc.collect()
    small = [float(each) for each in range(2_000_000)]
    kept = small[::500_000]
    del small
    return x.mean() + np.zeros({megabytes} * 2**17)[0]
"""


def test_memory_that_a_child_frees_is_its_own_again(tmp_path):
    home = copy_assignment(tmp_path / "home", ROOT / "autograder/blank")
    settings, template = home / "grading.yaml", home / "student_template/homework.py"
    settings.write_text(settings.read_text().replace("[numpy", "[matplotlib, numpy"))
    template.write_text(f"import matplotlib.pyplot as plt\n{template.read_text()}")
    sizes = [215] * 7 + [300]
    files = {
        f"s{number:02}": {"homework.py": HOMEWORK.format(number=number, megabytes=size)}
        for number, size in enumerate(sizes)
    }
    options = "--assignment", home, "--only=code", "--jobs=1"
    rows = grade(write_class(tmp_path / "class", files), tmp_path / "out", *options).rows
    assert [rows[name]["mean"] for name in files] == ["2"] * 7 + ["0"]


# It prints the page faults of a child that touches every object, without a copy and with one.
TOUCHING = """import os, resource
from autograder.sandbox import heap
heap.reserve()
objects = [bytes(400) for _ in range(80_000)]
heap.release()
for faults in 0, 100_000:
    own = heap.Heap()
    for _ in range(9):
        own.note_child(faults)
    if not (pid := os.fork()):
        own.copy_if_quicker()
        os._exit(objects.count(bytes(400)) != len(objects))
    _, status, usage = os.wait4(pid, 0)
    print(status, usage.ru_minflt)
print(len(own._to_copy))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="It advises Linux.")
def test_children_copy_the_heap_once_the_first_have_written_all_over_it():
    printed = subprocess.check_output([sys.executable, "-c", TOUCHING], cwd=ROOT)
    failed, without, failed_too, with_copy, pages = map(int, printed.split())
    assert not (failed or failed_too)
    if not pages:
        pytest.skip("This kernel gives no large pages.")
    assert with_copy < without / 2
