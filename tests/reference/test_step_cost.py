"""rcd.py gets 5 points for O(n) steps, and 2 for right iterates that cost more.

Work on all d columns that is too rare to time goes to staff.

Run as a module, with a number of runs, it grades every solution that many times.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.reference.step_cost_bodies import solutions
from tests.support import ROOT, grade, write_class

BLIND = json.loads((ROOT / "tests/data/submissions.json").read_text())["rcd"]
ALL = solutions() | {each["name"]: (each["source"], str(each["points"])) for each in BLIND}
QUICK = """
    numpy_columns loops_everywhere lists_of_columns scipy_csc_pointers single_precision
    refreshes_each_epoch final_sanity_check checks_each_step
    naive_in_loops copies_beta one_hot gram_column gram_matrix norm_of_beta refreshes_every_8
    refreshes_every_1000 naive_delayed_when_narrow copies_after_a_padded_set_up gives_up_when_wide
    residual_on_first_step quiet_unless_verbose logs_the_residual_rarely
    logs_the_true_loss_rarely snapshots_very_rarely monitor_object copies_after_each_block
    picks_its_hook sums_a_slice_rarely slices_a_flat_array
""".split()


def wrong_marks(names, folder):
    work = write_class(folder / "class", {name: {"rcd.py": ALL[name][0]} for name in names})
    rows = grade(work, folder / "out", "--only=rcd").rows
    marks = {name: rows[name]["rcd.fast"] or "staff" for name in names}
    return {name: mark for name, mark in marks.items() if mark != ALL[name][1]}


def test_each_solution_gets_its_points(tmp_path):
    assert wrong_marks([*QUICK, *(each["name"] for each in BLIND)], tmp_path) == {}


if __name__ == "__main__":
    for _ in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            wrong = wrong_marks(ALL, Path(folder))
        print(f"{len(ALL) - len(wrong)} of {len(ALL)} as due", wrong or "", flush=True)
