"""The bundles installed from scratch, as the platform or a student would. They take minutes."""

import json
import shutil
import ssl
import sys

import pytest

from tests.support import (
    AUTOGRADER,
    POINTS,
    SAME_EVERYWHERE,
    SOLUTION,
    Results,
    run,
    succeed,
    under,
    write,
    write_class,
)

pytestmark = pytest.mark.images

DUE, LATE = "2027-03-01T23:59:00.000000-08:00", "2027-03-02T09:00:00.000000-08:00"
CA_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


def unpacked(target, folder):
    succeed(AUTOGRADER, "build", target, "--out", folder / f"{target}.zip")
    shutil.unpack_archive(folder / f"{target}.zip", folder / target)
    return folder / target


@pytest.fixture(scope="module")
def in_container(tmp_path_factory):
    """Runs a command in the Dockerfile's image, built on a bare Debian that has no Python."""
    folder = tmp_path_factory.mktemp("image")
    buildah = [
        "buildah",
        "--storage-driver=vfs",
        f"--root={folder}/root",
        f"--runroot={folder}/run",
    ]

    def output(*args):
        return succeed(*buildah, *args).stdout.strip()

    base = output("from", "scratch")
    files = output("mount", base)
    succeed("debootstrap", "--variant=minbase", "--include=ca-certificates", "stable", files)
    shutil.copy(ssl.get_default_verify_paths().cafile or CA_BUNDLE, f"{files}/host-ca.crt")
    output("config", "--env=PIP_CERT=/host-ca.crt", base)
    output("commit", base, "base")
    source = unpacked("gradescope", folder)
    output(
        "build", "--isolation=chroot", "--build-arg=BASE_IMAGE=localhost/base", "-t=made", source
    )
    container = output("from", "localhost/made")

    def in_container(conditions, mounts, *command):
        volumes = [f"--volume={path}:/autograder/{name}" for name, path in mounts.items()]
        succeed(
            *under(*conditions),
            *buildah,
            "run",
            "--isolation=chroot",
            *volumes,
            container,
            *command,
        )

    yield in_container
    shutil.rmtree(folder)


MACHINES = pytest.mark.parametrize("conditions", [(), ("no-landlock",)], ids=["landlock", "user"])


@MACHINES
@pytest.mark.parametrize(
    ("name", "created_at", "factor"),
    [*((name, DUE, 1) for name in SAME_EVERYWHERE), ("right", LATE, 0.5)],
)
def test_run_autograder(in_container, tmp_path, conditions, name, created_at, factor):
    source, due = SAME_EVERYWHERE[name]
    metadata = json.dumps({"created_at": created_at, "assignment": {"due_date": DUE}})
    write(tmp_path, {"submission/cv.py": source, "submission_metadata.json": metadata})
    (tmp_path / "results").mkdir()
    mounts = {path.name: path for path in tmp_path.iterdir()}
    in_container(conditions, mounts, "/autograder/run_autograder")
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert results["score"] == sum(due.values()) * factor
    assert "PROVISIONAL" not in results["output"]


@MACHINES
def test_the_image_grades_a_class(in_container, tmp_path, conditions):
    write_class(tmp_path / "work", {name: source for name, (source, _) in SAME_EVERYWHERE.items()})
    command = "cd /autograder/class && autograder grade work --assignment ../source/assignment"
    in_container(conditions, {"class": tmp_path}, "sh", "-c", command)
    results = Results(tmp_path / "results")
    for name, (_, due) in SAME_EVERYWHERE.items():
        assert results.points(name) == due


@pytest.mark.parametrize("older", [[], ["numpy==1.26.*"]], ids=["as built", "on NumPy 1"])
def test_the_handout_installs_alone(tmp_path, older):
    if older and sys.version_info >= (3, 13):
        pytest.skip("NumPy 1 has no wheels for this Python")
    home = unpacked("handout", tmp_path)
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    scripts = tmp_path / "venv/bin"
    for wanted in ["-rrequirements.txt", *older]:  # The handout asks for the staff's version.
        succeed(scripts / "pip", "install", "--only-binary=:all:", wanted, cwd=home)
    assert run(scripts / "autograder", "check", cwd=home).returncode == 1
    succeed(scripts / "autograder", "check", "--only=cv", cwd=write(home, {"cv.py": SOLUTION}))
    assert f"{len(POINTS)} passed" in run(scripts / "pytest", cwd=home).stdout
