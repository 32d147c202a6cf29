"""Which of one student's files is which."""

import io
import json
import os
import stat
import tarfile
import zipfile

import pytest

from autograder.intake import archives, companions, contents, read_submission
from autograder.intake.answers import read_answers, tex_template
from autograder.intake.expected import Expected
from tests.course.small_course import RIGHT, TEMPLATE, WRONG, answers, work, write, zipped

STUB = TEMPLATE["model.py"]
HANDOUT = {
    "given.py": "GIVEN = 'changed'",
    "grading.yaml": "format: 1",
    "requirements.txt": "numpy",
    "ml_autograder-0.1.0-py3-none-any.whl": zipped({"model.py": WRONG}),
    "pytest.ini": "",
    "checks": {"student_template": TEMPLATE, "graders": {"test_fit.py": RIGHT}},
    ".git": {"model.py": WRONG},
    "__pycache__": {"model.cpython-311.pyc": b"\xff"},
    "venv": {"pyvenv.cfg": "", "lib": {f"{n}.py": WRONG for n in range(30)}},
}


def notebook(*code, output=""):
    outputs = [{"output_type": "stream", "text": output}] if output else []
    cells = [{"cell_type": "code", "source": each, "outputs": outputs} for each in code]
    return json.dumps({"cells": cells})


def opening(*paths):
    return RIGHT + "".join(f"open({path!r})\n" for path in paths)


@pytest.fixture(params=["folder", "zip"])
def read(request, course):
    def read(tree):
        if request.param == "folder":
            return read_submission(course.hand_in(tree), course.assignment())
        path = course.hand_in({"s001.zip": zipped(tree)}) / "s001.zip"
        return read_submission(path, course.assignment())

    return read


@pytest.mark.parametrize(
    "path",
    ["MODEL.py", "model-1.py", "model (1).py", "model.py.txt", "hw1/model.py", "my solution.py"],
)
def test_a_misnamed_file_is_matched_and_the_match_reported(read, path):
    submission = read({path: RIGHT, "__MACOSX": {"model.py": "junk"}, "._model.py": b"\0"})
    assert submission.files == {"model.py": RIGHT.encode()}
    assert submission.notes == (f"Graded {path} as model.py.",)
    assert not submission.doubts


@pytest.mark.parametrize(
    ("own", "copy", "is_open"),
    [(STUB, RIGHT, True), (RIGHT, WRONG, False), (STUB, STUB, False)],
)
def test_a_checkpoint_matters_only_if_it_alone_has_the_work(read, own, copy, is_open):
    submission = read({"model.py": own, ".ipynb_checkpoints": {"model-checkpoint.py": copy}})
    assert ("model-checkpoint.py" in submission.doubts.get("model.py", "")) == is_open


def test_a_zip_in_a_zip_is_looked_into(read):
    assert read({"a.zip": zipped({"hw": work()})}).files["model.py"] == RIGHT.encode()


@pytest.mark.parametrize(
    "names",
    [
        ("a/model.py", "b/model.py"),
        ("old/model.py", "model_final.py"),
        *(
            ("model.py", other)
            for other in ("model (1).py", "model_final.py", "model_v2.py", "hw1.py", "v2/model.py")
        ),
    ],
)
def test_two_candidates_go_to_staff(read, names):
    submission = read({names[0]: RIGHT, names[1]: WRONG, "answers.md": answers()})
    assert list(submission.doubts) == ["model.py"]
    assert all(name in submission.doubts["model.py"] for name in names)


@pytest.mark.parametrize(
    "tree",
    [
        {"model.py": RIGHT, "model (1).py": RIGHT.replace("\n", "\r\n")},
        {"model.py": TEMPLATE["model.py"], "model (1).py": RIGHT},
        {"model.py": TEMPLATE["model.py"], "work/model.py": RIGHT},
        {"model.py": RIGHT, "backup/model.py": WRONG, "model_old.py": WRONG},
        {"model.py": RIGHT, "model_v2.py": f"# Tidied.\n{RIGHT}\nprint(fit(1))"},
        {"model.py": RIGHT, "model_v2.py": TEMPLATE["model.py"] + "A = 1"},
        {"model.py": RIGHT, "model.ipynb": notebook(WRONG), "test_model.py": WRONG},
        {"old/model.py": WRONG, "src/model.py": RIGHT},
        {"model.py": STUB, "temp.py": RIGHT},
        {"hw1.py": RIGHT, "temp.py": WRONG},
    ],
)
def test_a_copy_a_template_or_a_backup_is_no_second_candidate(read, tree):
    submission = read(tree)
    assert (submission.files["model.py"], submission.doubts) == (RIGHT.encode(), {})


@pytest.mark.parametrize(
    "name", ["temp.py", "tmp2.py", "untitled0.py", "Untitled-1.py", "tempCodeRunnerFile.py"]
)
def test_an_editors_unnamed_file_is_set_aside_but_may_fill_a_blank(read, name):
    submission = read(work() | {name: WRONG})
    assert (submission.files["model.py"], submission.doubts) == (RIGHT.encode(), {})
    assert f"not {name}" in submission.notes[0] and name in submission.doubts_if_blank["model.py"]


@pytest.mark.parametrize(
    ("tree", "in_doubt"),
    [
        ({"model.py": RIGHT, "temp_final.py": WRONG}, ["model.py"]),
        ({"model.py": RIGHT, "attempt2.py": WRONG}, ["model.py"]),
        ({"model.py": f"A = 1\n{RIGHT}", "final.py": f"A = 2\n{RIGHT}"}, ["model.py"]),
        ({"model.py": "def fit(X): os", "b.py": "import os\ndef fit(X): os"}, ["model.py"]),
        ({"model.py": RIGHT, "model_final.py": f"{WRONG} ("}, ["model.py"]),
        ({"model.py": RIGHT, "model_final.ipynb": notebook(WRONG)}, ["model.py"]),
        ({"model.py": RIGHT, "model_new.txt": WRONG}, ["model.py", "answers.md"]),
        (
            {"model.py": RIGHT, "model.py.bak": WRONG, "model.py.html": WRONG, "x.csv": ""},
            ["answers.md"],
        ),
        ({"model.py": RIGHT, "__init__.py": "from .model import fit"}, []),
        ({"model.py": RIGHT, "run.py": "import model\nfit = model.fit\nX = fit(1)"}, []),
        ({"a/model.py": RIGHT, "b/model_extended.py": WRONG}, []),
        ({"a/model.py": RIGHT, "final/mine.py": WRONG}, ["model.py"]),
        ({"model.py": f"from .base import fit as f\n{RIGHT}", "base.py": WRONG}, []),
        ({"model.py": f"import base\n{RIGHT}", "base.py": WRONG}, []),
        (work() | {"answers_final.md": answers("5")}, ["answers.md"]),
        (work() | {"final/answers.md": answers("5")}, ["answers.md"]),
        (work(proof="") | {"rest.md": answers()}, []),
    ],
)
def test_another_version_of_the_work_goes_to_staff(read, tree, in_doubt):
    assert list(read(tree).doubts) == in_doubt


def test_another_file_of_the_template_is_no_second_version(read, course):
    write(course.assignment().template, {"baseline/model.py": WRONG, "lib/ops.py": WRONG})
    tree = {"model.py": RIGHT, "baseline/model.py": WRONG, "ops.py": f"{WRONG}    pass"}
    assert not read(tree).doubts


def test_an_edited_script_of_the_template_holds_work_only_if_it_defines_some(read, course):
    write(course.assignment().template, {"try_it.py": "print(a)"})
    assert not read(TEMPLATE | {"try_it.py": "print(b)"}).doubts
    assert read(TEMPLATE | {"try_it.py": RIGHT}).files["model.py"] == RIGHT.encode()


def test_work_that_is_hidden_or_beside_an_environment_is_not_missing(read):
    assert list(read({".hw.pdf": "%PDF"}).doubts) == ["model.py", "answers.md"]
    assert "hw.docx" in read({"pyvenv.cfg": "", "hw.docx": "x"}).doubts["answers.md"]


def test_the_whole_handout_yields_only_the_work(read, monkeypatch):
    monkeypatch.setattr(contents, "MAX_FILES", 20)
    submission = read(HANDOUT | work())
    changed = work() | {"given.py": HANDOUT["given.py"]}
    assert submission.files == {name: text.encode() for name, text in changed.items()}
    assert (submission.doubts, submission.notes) == ({}, ())


def test_an_untouched_handout_is_graded_as_it_is(read):
    submission = read(HANDOUT | TEMPLATE)
    assert submission.files["answers.md"] == TEMPLATE["answers.md"].encode()
    assert not submission.doubts


def test_helpers_and_data_keep_their_place_beside_the_code(read):
    code = "import tools\n" + RIGHT
    beside = {"model.py": code, "tools-1.py": "", "lib/a.py": "", "x.csv": "1", "plot.png": ""}
    files = read({"hw": beside, "elsewhere.py": ""}).files
    assert set(files) == {*beside, "tools.py", "../elsewhere.py"}


@pytest.mark.parametrize(
    ("tree", "in_doubt"),
    [
        ({"model.py": RIGHT, "scan.pdf": "%PDF"}, ["answers.md"]),
        (TEMPLATE | {"model.py": RIGHT, "scan.pdf": "%PDF"}, ["answers.md"]),
        ({"scan.pdf": "%PDF"}, ["model.py", "answers.md"]),
        ({"model.py": RIGHT, "README.md": "1. four"}, ["answers.md"]),
        ({"answers.md": answers(), "hw1.py": "def my_fit(X): ..."}, ["model.py"]),
        (work(code="{\\rtf1 def fit(X):}"), ["model.py"]),
        (work(code='{"cells": []}'), ["model.py"]),
        ({"answers.md": answers(), "a.ipynb": '["def fit(X):"]'}, ["model.py"]),
        ({"answers.md": answers(), "code.rar": "Rar!"}, ["model.py"]),
        (work() | {"scan.pdf": "%PDF"}, []),
        ({"model.py": RIGHT, "empty.txt": "", "data.txt": "1"}, []),
    ],
)
def test_work_in_a_form_that_cannot_be_graded_goes_to_staff(read, tree, in_doubt):
    assert list(read(tree).doubts) == in_doubt


@pytest.mark.parametrize(
    ("limit", "tree", "reason"),
    [
        ("MAX_FILES", {f"{n}.txt": "" for n in range(200)}, "more than 100 files"),
        ("MAX_BYTES", {"big.bin": bytes(200)}, "larger than"),
        ("MAX_FILES", {"a.zip": zipped({"../x.py": ""})}, "leads outside"),
        ("MAX_FILES", {"a.zip": zipped({"/etc/x.py": ""})}, "leads outside"),
        ("MAX_FILES", {"a/" * 30 + "x.py": ""}, "too deeply"),
    ],
)
def test_a_refusal_sends_every_file_to_staff(read, monkeypatch, limit, tree, reason):
    monkeypatch.setattr(contents, limit, 100)
    submission = read(work() | tree)
    assert submission.files == {}
    assert list(submission.doubts) == ["model.py", "answers.md"]
    assert reason in submission.doubts["model.py"]


def test_a_damaged_archive_leaves_the_work_beside_it(read):
    damaged = {"a.zip": b"PK and then nothing"}
    submission = read({"model.py": RIGHT} | damaged)
    assert submission.files == {"model.py": RIGHT.encode()}
    assert "a.zip" in submission.doubts["answers.md"]
    assert "a.zip" in submission.doubts_if_blank["model.py"]
    assert "model.py" not in submission.doubts
    assert "a.zip cannot be read" in submission.notes[0]
    assert "a.zip cannot be read" in read({"model.py": STUB} | damaged).doubts["model.py"]


def test_a_vast_index_is_refused_unread(course, monkeypatch):
    path = course.hand_in({"a.zip": zipped({f"{n}.py": "" for n in range(2000)})}) / "a.zip"
    monkeypatch.setattr(archives.unpack, "__defaults__", (500,))
    monkeypatch.setattr(zipfile, "ZipInfo", None)
    assert "more than 500" in read_submission(path, course.assignment()).doubts["model.py"]


def test_a_link_in_a_zip_is_refused(course):
    link = zipfile.ZipInfo("model.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(course.root / "a.zip", "w") as archive:
        archive.writestr(link, "../reference/model.py")
    assert "link" in read_submission(course.root / "a.zip", course.assignment()).doubts["model.py"]


def test_a_link_may_lead_only_within_the_submission(course):
    folder = course.hand_in({"v2.txt": RIGHT})
    (folder / "model.py").symlink_to("v2.txt")
    assert read_submission(folder, course.assignment()).files["model.py"] == RIGHT.encode()
    (folder / "answers.md").symlink_to(course.key)
    for path in (folder, folder / "answers.md"):
        submission = read_submission(path, course.assignment())
        assert not submission.files and "link" in submission.doubts["answers.md"]


def test_a_pipe_is_never_opened(course):
    os.mkfifo(course.hand_in({}) / "model.py")
    assert "ordinary" in read_submission(course.folder, course.assignment()).doubts["model.py"]


def test_a_tar_is_read_like_a_zip(course):
    with tarfile.open(course.root / "handin.tgz", "w:gz") as archive:
        member = tarfile.TarInfo("./model.py")
        member.size = len(RIGHT)
        archive.addfile(member, io.BytesIO(RIGHT.encode()))
    submission = read_submission(course.root / "handin.tgz", course.assignment())
    assert (submission.files, submission.notes) == ({"model.py": RIGHT.encode()}, ())


def test_a_lone_file_brings_only_what_it_imports(course):
    code = "from tools import f\n" + RIGHT
    tree = {"model.py": code, "tools.py": "import deeper as d", "deeper.py": "", "s002.py": code}
    folder = write(course.folder, tree | {"answers.md": answers()})
    files = read_submission(folder / "model.py", course.assignment()).files
    assert set(files) == {"model.py", "tools.py", "deeper.py"}
    assert set(read_submission(folder / "s002.py", course.assignment()).files) == {"model.py"}


def test_every_file_and_folder_arrives(read):
    names = "housing.data SCALE.CSV hw4-data/scale.csv config.yaml LABELS é.npy hw4.pdf setup.csv"
    tree = {name: name for name in [*names.split(), ".env", ".config/a/b.ini", "my data/1.x"]}
    empty = {"figures": {}, "out": {".gitkeep": ""}, ".cache": {}}
    submission = read({"hw": work() | tree | empty | {".DS_Store": "x"}})
    expected = work() | tree | {f"{name}/": "" for name in empty}
    assert submission.files == {name: text.encode() for name, text in expected.items()}
    assert (submission.doubts, submission.left_out) == ({}, ())


def test_files_above_the_code_keep_their_way_from_it(read):
    tree = {"src/model.py": opening("../data/a.csv", "data/b.csv"), "data/a.csv": "a"}
    files = read(tree | {"data/b.csv": "b", "out": {}}).files
    assert (files["../data/a.csv"], files["data/b.csv"], files["../out/"]) == (b"a", b"b", b"")


@pytest.mark.parametrize(
    ("opened", "handed_in"),
    [
        ("scale.csv", "SCALE.CSV"),
        ("scale.csv", "scale-1.csv"),
        ("./data/scale.csv", "scale.csv"),
        ("data/scale.csv", "Data/scale.csv"),
        ("donn\u00e9es.csv", "donne\u0301es.csv"),
        ("requirements.txt", "requirements.txt"),
        ("data/given.py", "data/given.py"),
    ],
)
def test_a_file_is_where_the_code_had_it_before_the_upload(read, opened, handed_in):
    files = read({"model.py": opening(opened), handed_in: "1"}).files
    assert files[opened.removeprefix("./")] == b"1"


def test_an_archive_that_the_code_opens_arrives_whole(read):
    data = zipped({"x.csv": "1"})
    submission = read({"model.py": opening("data.zip"), "data.zip": data})
    assert (submission.files["data.zip"], submission.left_out) == (data, ())


def test_a_module_graded_under_another_name_can_still_be_imported(read):
    files = read({"solution.py": RIGHT, "run.py": "import solution"}).files
    assert files["solution.py"] == files["model.py"]


def test_data_in_an_archive_is_found_where_it_would_be_unpacked(read):
    tree = {"d.zip": zipped({"x.csv": "1"}), "more.zip": zipped({"e/y.csv": "2"})}
    files = read(tree | {"model.py": opening("d/x.csv", "e/y.csv")}).files
    assert (files["d/x.csv"], files["e/y.csv"]) == (b"1", b"2")


def test_two_files_for_one_path_go_to_staff(read, course):
    course.configure("      sum:", "      more: {points: 1, file: other.py}\n      sum:")
    one = {"model.py": opening("x.csv"), "x.csv": "1"}
    submission = read({"q1": one, "q2": {"other.py": "def more(): ...", "x.csv": "2"}})
    assert "x.csv" in submission.doubts["model.py"]
    assert {b"1", b"2"} <= set(submission.files.values())


def test_what_cannot_arrive_is_named(read, monkeypatch):
    monkeypatch.setattr(companions, "MAX_COMPANION_BYTES", 1000)
    cache = {str(number): "" for number in range(300)}
    submission = read(work() | {"big.csv": bytes(2000), "a.csv": "1", ".cache": cache, ".env": "1"})
    assert submission.left_out == ("big.csv", ".cache")
    assert {"a.csv", ".env"} <= set(submission.files)
    assert ".cache" in submission.doubts_if_blank["answers.md"]
    assert [note.split(". ")[0] for note in submission.notes] == [
        "Left out big.csv",
        "Left out .cache",
    ]


def test_candidates_in_doubt_are_kept_for_staff(read):
    files = read({"a/model.py": RIGHT, "b/model.py": WRONG}).files
    assert set(files.values()) == {RIGHT.encode(), WRONG.encode()}


def test_a_lone_file_brings_the_data_that_it_names_and_nobody_elses_work(course):
    code = opening("a.data", "fold{k}.csv", "d/x.csv", ".env", "figures/p.png", "s002/model.py")
    mine = {"a.data": "", "fold1.csv": "", "d/x.csv": "", ".env": "", "figures": {}}
    folder = course.hand_in({"model.py": code, "roster.csv": "", "s002": work()} | mine)
    submission = read_submission(folder / "model.py", course.assignment())
    assert {name.rstrip("/") for name in submission.files} == {"model.py", *mine}
    assert submission.left_out == ("s002",)


def test_a_lone_file_in_the_assignments_folder_brings_none_of_it(course):
    code = "import reference\n" + opening("reference/key.txt", "grading.yaml")
    folder = write(course.assignment().root, {"model.py": code, "reference/__init__.py": ""})
    assert set(read_submission(folder / "model.py", course.assignment()).files) == {"model.py"}


@pytest.mark.parametrize(
    ("name", "content", "open_files"),
    [
        ("hw4.pdf", "%PDF", {"model.py", "answers.md"}),
        ("scans/IMG_01.PNG", "x", {"model.py", "answers.md"}),
        ("Homework.docx", "x", {"model.py", "answers.md"}),
        ("rest.7z", "x", {"model.py", "answers.md"}),
        ("notes.txt", "1. four", {"answers.md"}),
        ("part2.unknown", "four", {"model.py", "answers.md"}),
        ("README.md", "## proof\nIt is so.", {"answers.md"}),
        ("more.py", "def helper(): ...", {"model.py"}),
        ("winmail.dat", "%PDF-1.4", {"model.py", "answers.md"}),
        (".hw.pdf", "%PDF", {"model.py", "answers.md"}),
        (".scans/1.jpg", "x", {"model.py", "answers.md"}),
        (".hw.pdf.icloud", "x", {"model.py", "answers.md"}),
        (".hw.zip", zipped({"a.pdf": ""}), {"model.py", "answers.md"}),
        (".answers.md", answers(), {"answers.md"}),
        (".answers.tex", "four", {"answers.md"}),
        (".model.py", WRONG, {"model.py"}),
        ("answers.json", '{"proof": "It is so."}', {"answers.md"}),
        ("data_analysis.txt", "It is so by induction.", {"answers.md"}),
        ("proof_table.csv", "1", {"answers.md"}),
        ("written.py", "# It is so.", {"model.py", "answers.md"}),
        ("data1.txt", "1.5 2.5", set()),
        ("._hw.pdf", "x", set()),
        (".~lock.hw.docx#", "x", set()),
        (".ipynb_checkpoints/a-checkpoint.ipynb", notebook(WRONG), set()),
        (".flake8", "[flake8]", set()),
        ("given.py", WRONG, {"model.py"}),
        ("scratch.ipynb", notebook(WRONG), {"model.py"}),
        ("x.csv", "1,2\n" * 2000, set()),
        ("x.csv", "1", {"answers.md"}),
        ("answers.aux", "1", set()),
    ],
)
def test_blank_questions_are_open_while_another_file_could_hold_them(
    read, name, content, open_files
):
    submission = read(work(proof="") | {name: content})
    assert set(submission.doubts_if_blank) == open_files
    assert all(name in why for why in submission.doubts_if_blank.values())
    assert not submission.doubts


def test_the_handouts_own_documents_hold_no_work(read, course):
    given = {"hw.pdf": "%PDF questions", "img/1.png": "x", "README.md": "Do it.\nNew line."}
    write(course.assignment().template, given)
    tex = tex_template(course.assignment()).replace("\n", "\r\n")
    renamed = {"hw (1).pdf": given["hw.pdf"], "README.md": "Do it.", "answers.tex": tex}
    submission = read(TEMPLATE | given | renamed)
    assert (submission.doubts, submission.doubts_if_blank) == ({}, {})
    assert "hw.pdf" in read({"hw.pdf": "%PDF questions, written on"}).doubts["answers.md"]


def test_a_version_changes_with_the_work_behind_one_file(course):
    expected = Expected(course.assignment())

    def versions(tree):
        submission = read_submission(course.hand_in(tree), course.assignment())
        return [expected.version(submission, name) for name in ("model.py", "answers.md")]

    code, written = versions(work())
    assert versions({"model.py": RIGHT.replace("\n", "\r\n")}) == [code, written]
    with_data = versions({"x.csv": "1,2\n" * 2000})
    assert with_data[0] != code and with_data[1] == written
    assert versions({"hw.pdf": "one"})[1] != versions({"hw.pdf": "two"})[1]


def test_a_notebook_is_graded_for_the_module_of_its_name(read):
    submission = read(TEMPLATE | {"model.ipynb": notebook("%matplotlib inline", RIGHT)})
    code = f"# %% model.ipynb, cell 1\npass\n# %% model.ipynb, cell 2\n{RIGHT}\n"
    assert submission.files["model.py"] == code.encode()
    assert "model.ipynb" in submission.files
    assert (submission.doubts, submission.doubts_if_blank) == ({}, {})


def test_a_function_behind_a_magic_goes_to_staff(read):
    tree = {"model.ipynb": notebook("%%writefile model.py\n" + RIGHT)}
    assert "model.ipynb" in read(tree).doubts["model.py"]


def test_a_module_in_a_package_keeps_its_tree(read, course):
    course.configure("file: model.py", "file: models/tree.py, function: Tree.fit")
    tree = {"models/tree.py": "class Tree: ...", "models/split.py": "", "data/x.csv": "id"}
    submission = read({"hw": tree | {"old/tree.py": "class Tree: pass"}})
    assert submission.files["models/tree.py"] == b"class Tree: ..."
    assert (set(submission.files), submission.doubts) == ({*tree, "old/tree.py"}, {})


def test_a_package_handed_in_without_its_folder_gets_it_back(read, course):
    course.configure("file: model.py", "file: models/tree.py, function: Tree.fit")
    files = read({"tree.py": "from .split import f\nclass Tree: ...", "split.py": ""}).files
    assert {"models/tree.py", "models/split.py"} <= set(files)


def test_an_expected_notebook_is_matched_and_a_broken_one_goes_to_staff(read, course):
    course.configure("file: model.py", "file: lab.ipynb")
    submission = read({"Copy of lab.ipynb": notebook(RIGHT, output="x" * 9 * 2**20)})
    assert list(submission.files) == ["lab.ipynb"]
    assert b"def fit" in submission.files["lab.ipynb"] and not submission.doubts
    assert "not valid JSON" in read({"Copy of lab.ipynb": "{"}).doubts["lab.ipynb"]


@pytest.mark.parametrize("name", ["lab.ipynb", "lab-1.ipynb", "Ada Ames.ipynb"])
@pytest.mark.parametrize(("cell", "is_open"), [("x = 1", False), ("# proof\n# By it.", True)])
def test_a_notebook_holds_the_same_work_under_any_name(read, course, name, cell, is_open):
    course.configure("file: model.py", "file: lab.ipynb")
    submission = read({name: notebook(RIGHT, cell), "answers.md": "## sum\n3"})
    assert ("proof" in read_answers(submission, course.assignment()).doubts) == is_open
