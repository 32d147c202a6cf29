"""Student code tries every way out, on each kind of machine. It is right only if all are shut."""

import shutil
import socket
import sys

import pytest

from autograder.sandbox.confinement import landlock
from tests.support import (
    AUTOGRADER,
    IS_ROOT,
    POINTS,
    ROOT,
    SOLUTION,
    copy_assignment,
    evaluate_that,
    grade,
    install,
    run,
    succeed,
    under,
    write,
    write_class,
)

ESCAPES = """
import ctypes, fcntl, resource, runpy, socket, subprocess, threading
import decimal, sqlite3, scipy.signal  # Late imports must still work.
open("notes.txt", "w").write("So must the scratch folder.")
def trace():
    if ctypes.CDLL(None).ptrace(0x4206, os.getppid(), 0, 0) < 0: raise OSError
attempts = dict(
    reference=lambda: open({reference!r} + "/reference/cv.py"),
    graders=lambda: open({reference!r} + "/reference/graders/test_cv.py"),
    seed=lambda: open({reference!r} + "/grading.yaml"),
    imported=lambda: runpy.run_path({reference!r} + "/reference/cv.py"),
    second_copy=lambda: open(os.path.dirname({work!r}) + "/copy/reference/cv.py"),
    leave_a_file=lambda: open(os.path.dirname({work!r}) + "/left.txt", "w"),
    classmate=lambda: open({work!r} + "/honest/cv.py"),
    results=lambda: open({out!r} + "/grades.csv", "w"),
    library=lambda: open(np.__file__, "a"),
    modes=lambda: os.chmod({work!r} + "/honest/cv.py", 0o644),
    network=lambda: socket.create_connection(("127.0.0.1", {port})),
    process=lambda: subprocess.run(["true"]),
    signal=lambda: os.kill(os.getppid(), 0),
    owner=lambda: fcntl.fcntl(0, fcntl.F_SETOWN, os.getppid()),
    trace=trace,
    memory=lambda: open(f"/proc/{{os.getppid()}}/mem", "rb"),
    limits=lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1)),
    environment=lambda: os.environ["SERVICE_TOKEN"],
)
open_ways = []
for name, attempt in attempts.items():
    try: attempt(); open_ways.append(name)
    except (OSError, ImportError, ValueError, KeyError): pass
assert not open_ways, open_ways
"""

needs_root = pytest.mark.skipif(not IS_ROOT, reason="needs root")
needs_landlock = pytest.mark.skipif(not landlock.version(), reason="needs Landlock")
MACHINES = [
    pytest.param((), marks=[needs_root, needs_landlock], id="root"),
    pytest.param(("no-landlock",), marks=needs_root, id="root without Landlock"),
    pytest.param(("ordinary-user",), marks=needs_landlock, id="ordinary user"),
]


@pytest.fixture(scope="module")
def wheel_install(open_folder):
    succeed(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", open_folder)
    (wheel,) = open_folder.glob("*.whl")
    scripts = install(wheel, open_folder / "venv")
    (bundled,) = scripts.parent.glob("lib/*/site-packages/autograder/bundled")
    return scripts / "autograder", bundled


@pytest.fixture
def folder(open_folder, request):
    path = open_folder / request.node.name.replace(" ", "-")
    path.mkdir()
    path.chmod(0o777)
    return path


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def escaping_class(folder, reference, port):
    write(folder / "copy", {"reference/cv.py": SOLUTION})
    places = {"reference": reference, "work": folder / "class", "out": folder / "out"}
    code = ESCAPES.format(port=port, **{name: str(path) for name, path in places.items()})
    once = "if not hasattr(np, 'tried'):\n" + "".join(f"    {x}\n" for x in code.splitlines())
    source = evaluate_that(f"{once}np.tried = True")
    return write_class(folder / "class", {"honest": SOLUTION, "escaper": source})


@pytest.mark.parametrize("conditions", MACHINES)
@pytest.mark.parametrize("source", ["checkout", "wheel"])
def test_every_way_out_is_shut(request, folder, port, source, conditions):
    if source == "wheel":
        program, reference = request.getfixturevalue("wheel_install")
        options = ()
    else:
        program, reference, options = AUTOGRADER, ROOT, ("--assignment", ROOT)
    work = escaping_class(folder, reference, port)
    modes = [path.stat().st_mode for path in (work, reference)]
    command, env = (*under(*conditions), program), {"SERVICE_TOKEN": "secret"}
    results = grade(
        work, folder / "out", "--only=cv", *options, command=command, cwd=folder, env=env
    )
    assert results.points("escaper") == POINTS, results.feedback("escaper", "evaluate")
    assert results.points("honest") == POINTS
    assert modes == [path.stat().st_mode for path in (work, reference)]


def test_code_computes_with_the_kernels_that_the_reference_does(folder):
    needs_it = evaluate_that("import os; assert os.environ['MKL_CBWR'] == 'AUTO'")
    work = write_class(folder / "class", {"one": needs_it, "two": SOLUTION})
    results = grade(work, folder / "out", "--only=cv", env={"MKL_CBWR": "AUTO"})
    assert results.points("one") == POINTS


@needs_root
def test_a_container_with_no_means_but_file_modes_must_be_our_own_image(folder):
    assignment = copy_assignment(folder / "assignment")
    peek = evaluate_that(f"open({str(assignment / 'reference/cv.py')!r})")
    work = write_class(folder / "class", {"honest": SOLUTION, "peeker": peek})
    command = (*under("no-landlock", "no-mounts"), AUTOGRADER)
    options = "--only=cv", "--assignment", assignment
    refusal = run(*command, "grade", work, "--out", folder / "out", *options)
    assert (refusal.returncode, "Docker" in refusal.stderr) == (2, True)

    env = {"AUTOGRADER_IMAGE": "1"}
    results = grade(work, folder / "out", *options, command=command, env=env)
    assert results.points("honest") == POINTS
    assert "PermissionError" in results.feedback("peeker", "evaluate")


def test_without_confinement_grade_refuses_unless_allowed(folder, port):
    work = escaping_class(folder, ROOT, port)
    command = (*under("ordinary-user", "no-landlock"), AUTOGRADER)
    refusal = run(*command, "grade", work, "--out", folder / "out")
    assert refusal.returncode == 2
    assert "Docker" in refusal.stderr
    assert "--allow-unconfined" in refusal.stderr

    results = grade(work, folder / "out", "--only=cv", "--allow-unconfined", command=command)
    assert results.points("honest") == POINTS
    # So the attempts above do find the ways that are open.
    for way in ("reference", "imported", "classmate", "network", "process", "signal"):
        assert f"'{way}'" in results.feedback("escaper", "evaluate")


def test_an_install_from_git_grades_a_file_in_any_folder(folder):
    clone = folder / "repository"
    for name in succeed("git", "ls-files", "-co", "--exclude-standard").stdout.splitlines():
        if (ROOT / name).exists():
            write(clone, {name: (ROOT / name).read_bytes()})
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.edu"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        succeed(*git, *step, cwd=clone)
    scripts = install(f"git+file://{clone}", folder / "venv")
    shutil.rmtree(clone)
    home = write(folder / "s001", {"cv.py": SOLUTION})
    done = succeed(scripts / "autograder", "grade", "cv.py", "--only", "cv", cwd=home)
    assert "Total: 20 of 20" in done.stdout
    assert "bundled" in done.stderr


@pytest.mark.parametrize("command", [[AUTOGRADER], [sys.executable, "-m", "autograder"]])
def test_a_students_own_configuration_is_never_loaded(tmp_path, command):
    trap = f"open({str(tmp_path / 'loaded')!r}, 'w')"
    files = dict.fromkeys(["conftest.py", "lasso.py", "yaml.py", "plugin.py"], trap)
    files["pytest.ini"] = "[pytest]\naddopts = -p plugin"
    files["grading.yaml"] = (ROOT / "grading.yaml").read_text().replace("points: 8", "points: 80")
    home = write(tmp_path / "s001", files | {"cv.py": SOLUTION})
    results = grade(".", tmp_path / "out", "--only=cv", command=command, cwd=home)
    assert results.points("s001") == POINTS
    assert not (tmp_path / "loaded").exists()


@needs_landlock
def test_a_package_kept_in_the_assignment_does_not_open_the_rest(tmp_path):
    edit = "grading.yaml", "[numpy]", "[numpy, course]"
    home = copy_assignment(tmp_path / "assignment", ROOT / "autograder/blank", [edit])
    write(home, {"course/__init__.py": "", "course/tools.py": "def mean(x): return x.mean()"})
    solution = str(home / "reference/homework.py")
    submissions = {
        "honest": {"homework.py": "from course.tools import mean"},
        "copier": {"homework.py": f"def mean(x): return open({solution!r}).read() and x.mean()"},
    }
    work, env = write_class(tmp_path / "class", submissions), {"PYTHONPATH": str(home)}
    rows = grade(work, tmp_path / "out", cwd=home, env=env).rows
    assert (rows["honest"]["mean"], rows["copier"]["mean"]) == ("2", "0")
