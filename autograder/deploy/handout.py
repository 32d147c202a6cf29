"""The zip that students get."""

import json

from msgspec.structs import replace

from autograder.assignment.folder import CHECKS, SETTINGS_FILE, TEMPLATE, Assignment, contents
from autograder.assignment.parsing import dump_settings
from autograder.assignment.settings import ANSWERS_FILE, Question, Settings
from autograder.deploy.archives import as_zip, engine_wheel, lines, stock_file
from autograder.deploy.leaks import assert_no_secrets, assert_self_check_works
from autograder.deploy.requirements import (
    engine_requirements,
    handout_requirements,
    package_versions,
)
from autograder.grading.recording import RECORDING_FILE
from autograder.grading.reference import PUBLIC
from autograder.grading.runner import Runner
from autograder.grading.self_check import VERSIONS_FILE
from autograder.intake.answers.tex_writer import TEX_FILE, tex_template


def build(runner: Runner) -> tuple[bytes, list[str]]:
    """The zip, and the lines of a report."""
    assignment = runner.assignment
    settings = assignment.settings
    template = _template(assignment)
    wheel = engine_wheel(engine_requirements(for_staff=False))
    checks = {
        **contents(assignment.package / "graders", "graders/"),
        # Students edit their copies, and the check must know the originals.
        **{f"{TEMPLATE}/{name}": content for name, content in template.items()},
        f"{TEMPLATE}/README.txt": b"The originals, which the check needs. Edit the copies above.\n",
        "test_homework.py": stock_file("test_homework.py"),
        "conftest.py": b'collect_ignore = ["graders"]  # test_homework.py runs them.\n',
        RECORDING_FILE: runner.record((PUBLIC,)),
        VERSIONS_FILE: package_versions(assignment),
    }
    if settings.prepare:
        checks[settings.prepare] = assignment.prepare_source.encode()
    libraries = handout_requirements(assignment, template | checks)
    files = {
        **template,
        "requirements.txt": lines([*(f"./{name}" for name in wheel), *libraries]),
        "pytest.ini": stock_file("pytest.ini"),
        SETTINGS_FILE: dump_settings(_public_settings(assignment)).encode(),
        **wheel,
        **{f"{CHECKS}/{name}": content for name, content in checks.items()},
    }
    assert_no_secrets(files, runner)
    assert_self_check_works(files, assignment)
    return as_zip(files), [
        *(f"{len(content):>10,}  {name}" for name, content in files.items()),
        "",
        "None of it holds a solution, key, model answer, rubric, hidden case or the seed.",
        "Unpacked on its own, it passes the reference's code.",
    ]


def _template(assignment: Assignment) -> dict[str, bytes]:
    graded = {each.file for each in assignment.settings.questions.values()}
    left_out = graded - {*assignment.expected_files} | {TEX_FILE}
    template = {
        name: _unrun(content) if name in graded and name.endswith(".ipynb") else content
        for name, content in contents(assignment.template).items()
        if name not in left_out
    }
    if ANSWERS_FILE in template:
        template[TEX_FILE] = tex_template(assignment).encode()
    return template


def _unrun(content: bytes) -> bytes:
    """A template is often the solution with its code cut out, and still holds the outputs."""
    notebook = json.loads(content)
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    is_same = notebook == json.loads(content)
    return content if is_same else json.dumps(notebook, indent=1).encode()


def _public_settings(assignment: Assignment) -> Settings:
    def public(question: Question) -> Question:
        return replace(question, rubric="Marked by staff." if question.is_for_staff else "")

    sections = {
        name: replace(section, questions={id_: public(q) for id_, q in section.questions.items()})
        for name, section in assignment.settings.sections.items()
    }
    return replace(assignment.settings, seed=None, only=assignment.only, sections=sections)
