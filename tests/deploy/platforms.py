"""Hands a submission to a bundle, as Gradescope and Autolab do."""

import json
import os
import re
import shutil
import sys
import zipfile

from tests.conditions import ORDINARY_USER
from tests.support import IS_ROOT, succeed, under, write

DUE = "2027-03-01T23:59:00.000000-08:00"
ON_TIME = {"created_at": DUE, "assignment": {"due_date": DUE}, "users": [{}]}


def on_gradescope(bundle, root, files, metadata=ON_TIME, conditions=(), **env):
    """results.json, with what staff see of standard output under "stdout"."""
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(root / "source")
    write(root / "submission", files)
    if metadata:
        write(root, {"submission_metadata.json": json.dumps(metadata)})
    env = {"AUTOGRADER_ROOT": str(root), "AUTOGRADER_VENV": sys.prefix} | env
    done = succeed(*under(*conditions), "bash", root / "source/run_autograder", cwd=root, env=env)
    results = root / "results/results.json"
    return (json.loads(results.read_text()) if results.exists() else {}) | {"stdout": done.stdout}


def on_autolab(bundle, home, files, conditions=(), **env):
    """The log. The job runs unprivileged, and its user owns the log."""
    job = write(home / "job", files)
    job.mkdir(parents=True, exist_ok=True)
    shutil.copy(bundle / "autograde-Makefile", job / "Makefile")
    shutil.copy(bundle / "autograde.tar", job)
    for path in [home, *home.rglob("*")] if IS_ROOT else []:
        os.chown(path, ORDINARY_USER, ORDINARY_USER)
    make = f"exec make PYTHON={sys.executable} > ../output.log 2>&1"
    env |= {"MAKELEVEL": "", "MAKEFLAGS": ""}
    succeed(*under("ordinary-user", *conditions), "sh", "-c", make, cwd=job, env=env)
    return (home / "output.log").read_text()


def feedback_and_scores(log):
    """Parsed as Autolab parses them."""
    lines = (re.sub(r"([a-zA-Z0-9]+):", r'"\1":', line) for line in log.strip().splitlines()[-2:])
    feedback, scores = map(json.loads, lines)
    return feedback, scores["scores"]


def seen_at_once(results):
    """Gradescope shows no total while it keeps back a test."""
    tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert len(tests) < len(results["tests"])
    assert results["stdout_visibility"] == "hidden"
    return results | {"tests": tests, "score": None, "stdout": None}
