"""What one student waits for, beside a bare import and a cold gradescope-utils run.

python -m benchmarks.latency
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.classroom import submission
from benchmarks.peers import AUTOGRADER, ENVIRONMENT, Peers, output_of, seconds

ROUNDS = 9
IMPORT, PEER = "import sklearn.linear_model", "gradescope-utils, cold"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        home, platform = folder / "handout", folder / "gradescope"
        for target, place in (("handout", home), ("gradescope", platform / "source")):
            output_of(AUTOGRADER, "build", target, "--out", folder / f"{target}.zip")
            shutil.unpack_archive(folder / f"{target}.zip", place)
        work = platform / "submission"
        work.mkdir()
        source = submission(0)[0]
        for place in (home, work):
            (place / "cv.py").write_text(source)
        peers = Peers(folder / "peers")

        def on_gradescope() -> None:
            paths = {"AUTOGRADER_ROOT": str(platform), "AUTOGRADER_VENV": sys.prefix}
            output_of("bash", platform / "source/run_autograder", cwd=platform, **paths)
            assert json.loads((platform / "results/results.json").read_text())["score"] == 20

        check = AUTOGRADER, "check", "--only=cv"
        actions: dict[str, tuple[Callable[[], object], str]] = {
            IMPORT: (lambda: output_of(sys.executable, "-c", IMPORT), IMPORT),
            "check, in the handout": (lambda: output_of(*check, cwd=home), IMPORT),
            "check, with the reference": (lambda: output_of(*check, work), IMPORT),
            "--help": (lambda: output_of(AUTOGRADER, "--help"), IMPORT),
            PEER: (lambda: peers.gradescope_utils(work), PEER),
            "run_autograder": (on_gradescope, PEER),
        }
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [[seconds(action) for action, _ in actions.values()] for _ in range(ROUNDS + 1)]
        times = dict(zip(actions, map(median, zip(*rounds[1:], strict=True)), strict=True))
        for name, (_, base) in actions.items():
            print(f"{name:30}{times[name]:7.3f} s{times[name] / times[base]:7.2f}x of {base}")
        recheck = time_rechecks(home, source)
        print(f"{'check --watch':30}{recheck:7.3f} s{times[PEER] / recheck:7.1f}x as fast as that")


def time_rechecks(home: Path, source: str) -> float:
    command = [str(AUTOGRADER), "check", "--only=cv", "--watch"]
    with subprocess.Popen(command, cwd=home, env=ENVIRONMENT, stdout=subprocess.PIPE) as watch:

        def wait_for_report() -> None:
            next(line for line in watch.stdout or [] if line.startswith(b"Watching"))

        wait_for_report()
        times = []
        for number in range(ROUNDS):
            time.sleep(0.3)
            (home / "cv.py").write_text(f"{source}\n# {number}\n")
            times.append(seconds(wait_for_report))
        watch.terminate()
    return median(times)


if __name__ == "__main__":
    main()
