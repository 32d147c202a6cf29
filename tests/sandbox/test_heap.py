"""The server's heap, which children may copy, still holds what it held and limits what it did."""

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
    sizes = [215] * 7 + [300]
    files = {
        f"s{number:02}": {"homework.py": HOMEWORK.format(number=number, megabytes=size)}
        for number, size in enumerate(sizes)
    }
    options = "--assignment", home, "--only=code", "--jobs=1"
    rows = grade(write_class(tmp_path / "class", files), tmp_path / "out", *options).rows
    assert [rows[name]["mean"] for name in files] == ["2"] * 7 + ["0"]
