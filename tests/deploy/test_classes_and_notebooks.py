"""The examples that grade a class in a package, with a leaderboard, and a notebook."""

import json
import zipfile

import pytest

from autograder.deploy.leaks import _definitions
from tests.deploy.platforms import feedback_and_scores, on_autolab, on_gradescope
from tests.support import QUICK_BUILD, ROOT, copy_assignment, run, succeed

SOFTMAX, WEATHER = ROOT / "examples/softmax", ROOT / "examples/weather"
MODEL = (SOFTMAX / "reference/models/softmax.py").read_text()


def test_a_class_and_its_leaderboard_on_gradescope(open_folder):
    bundle = open_folder / "softmax.zip"
    report = succeed(*QUICK_BUILD, "gradescope", "--out", bundle, cwd=SOFTMAX).stdout
    assert "enable the leaderboard" in report
    results = on_gradescope(bundle, open_folder / "gradescope", {"models/softmax.py": MODEL})
    (entry,) = results["leaderboard"]
    assert (entry["name"], entry["order"]) == ("Accuracy on held-out points", "desc")
    assert 0.5 < entry["value"] <= 1
    assert results["score"] == 13


def test_a_class_and_its_leaderboard_on_autolab(open_folder):
    bundle = open_folder / "softmax"
    report = succeed(*QUICK_BUILD, "autolab", "--out", bundle, cwd=SOFTMAX).stdout
    assert "handin filename to softmax.py" in report
    assert '{"scoreboard": [{"hdr": "Accuracy on held-out points"}]}' in report
    log = on_autolab(bundle, open_folder / "autolab", {"softmax.py": MODEL})
    assert sum(feedback_and_scores(log)[1].values()) == 13
    (accuracy,) = json.loads(log.splitlines()[-1])["scoreboard"]
    assert 0.5 < accuracy <= 1


def test_a_notebook_with_written_answers_is_one_handin_on_autolab(open_folder):
    bundle, sections = open_folder / "weather", ["--only=tables", "--only=plots", "--only=written"]
    report = succeed(*QUICK_BUILD, "autolab", *sections, "--out", bundle, cwd=WEATHER).stdout
    assert "handin filename to lab.ipynb" in report
    files = {"lab.ipynb": (WEATHER / "reference/lab.ipynb").read_bytes()}
    log = on_autolab(bundle, open_folder / "notebook", files)
    assert feedback_and_scores(log)[1] == {
        "clean": 2,
        "means": 2,
        "anomalies": 3,
        "plot_station": 2,
    }
    assert "standard_error: Read as" in log


def with_cell(folder, cell):
    path = copy_assignment(folder, WEATHER) / "student_template/lab.ipynb"
    notebook = json.loads(path.read_text())
    notebook["cells"].append({"metadata": {}, **cell})
    path.write_text(json.dumps(notebook))
    return folder


def test_a_templates_saved_outputs_are_not_handed_out(tmp_path):
    output = {"output_type": "stream", "name": "stdout", "text": "The answer is 17.25"}
    cell = {"cell_type": "code", "source": "", "execution_count": 9, "outputs": [output]}
    succeed(*QUICK_BUILD, "handout", "--out", "out.zip", cwd=with_cell(tmp_path, cell))
    with zipfile.ZipFile(tmp_path / "out.zip") as handout:
        assert not any(b"The answer is" in handout.read(name) for name in handout.namelist())


@pytest.mark.parametrize("leak", ["means =", "def anomalies"])
def test_a_cell_of_the_solution_stops_the_build(tmp_path, leak):
    cells = json.loads((WEATHER / "reference/lab.ipynb").read_text())["cells"]
    source = next(cell["source"] for cell in cells if leak in "".join(cell["source"]))
    home = with_cell(tmp_path, {"cell_type": "markdown", "source": source})
    done = run(*QUICK_BUILD, "handout", "--out", "out.zip", cwd=home)
    assert (
        f"give away {leak.removeprefix('def ').rstrip(' =')} of reference/lab.ipynb" in done.stderr
    )


def test_a_method_of_the_solution_stops_the_build(tmp_path):
    method = MODEL[MODEL.index("def loss") : MODEL.index("def gradient")]
    (copy_assignment(tmp_path, SOFTMAX) / "student_template/hints.md").write_text(method)
    done = run(*QUICK_BUILD, "handout", "--out", "out.zip", cwd=tmp_path)
    assert "give away Softmax.loss of reference/models/softmax.py" in done.stderr


def test_a_solution_is_found_with_its_comments_or_without():
    source = b"def f(x):\n    y = x + 1  # one\n    # two\n    return y\n"
    found = {code for _, _, code in _definitions("a.py", source)}
    assert found == {"y=x+1returny", "y=x+1onetworeturny"}
