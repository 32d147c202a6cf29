"""The weather example: variables, tables, plots and written answers in one notebook."""

import json
import shutil
import sys

import pandas as pd
import pytest

from autograder.grading.saved_output import OTHER_VERSIONS
from tests.support import ROOT, autograder, copy_assignment, grade, succeed, write, write_class

WEATHER = ROOT / "examples/weather"
SOLUTION = json.loads((WEATHER / "reference/lab.ipynb").read_text())
POINTS = {"clean": 2, "means": 2, "anomalies": 3, "plot_station": 2, "standard_error": 1}
STAFF = None


def notebook(*edits, first=(), last=(), order=None, output=""):
    cells = [cell | {"source": "".join(cell["source"])} for cell in SOLUTION["cells"]]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        (cell,) = [cell for cell in cells if old in cell["source"]]
        cell["source"] = cell["source"].replace(old, new)
    if order:
        cells[order[0]], cells[order[1]] = cells[order[1]], cells[order[0]]
    cells[3] |= {"outputs": [{"output_type": "stream", "text": output}] if output else []}
    above, below = ([{"cell_type": "code", "source": e} for e in part] for part in (first, last))
    return json.dumps(SOLUTION | {"cells": above + cells + below})


def showing_means(change, saved, source="means"):
    """Its last cell was saved by a pandas that lays a Series out otherwise."""
    text = str(saved).replace("station\n", "").replace("rain_mm", "mean")
    output = {"output_type": "execute_result", "data": {"text/plain": text}}
    changed = json.loads(notebook('["rain_mm"].mean()', f'["rain_mm"].mean(){change}'))
    changed["cells"].append({"cell_type": "code", "source": source, "outputs": [output]})
    return json.dumps(changed)


DROP = 'readings.dropna(subset=["celsius"])'
READINGS = pd.read_csv(next((WEATHER / "student_template").rglob("*.csv"))).dropna(subset="celsius")
RIGHT_MEANS = READINGS.groupby("station")["rain_mm"].mean()
DISPLAY = "from IPython.display import display"
FIGURE = "from matplotlib.figure import Figure"
BURN = """from time import process_time
def burn(seconds):
    end = process_time() + seconds
    while process_time() < end: pass"""
CLASS = {
    "right": (notebook(), {}, ""),
    "magics": (
        notebook(first=["!pip install x", "%%bash\nls -l", "%time a = 1\ndisplay(a)"]),
        {},
        "",
    ),
    "a_cell_fails": (notebook(first=["a = 1\n1 / 0"]), {}, "lab.ipynb, cell 1, line 2: ZeroDiv"),
    "a_cell_hangs": (notebook(first=["", "while True: pass"]), {}, "lab.ipynb, cell 2, line 1"),
    "an_open_string": (notebook(first=['"""open']), {}, "cell 1, line 1: SyntaxError"),
    "colab": (notebook(first=["from google.colab import drive\ndrive.mount('/x')"]), {}, ""),
    "out_of_order": (notebook(order=(3, 5)), {}, ""),
    "vast_output": (notebook(output="x" * 50_000_000), {}, ""),
    "saved_output": (notebook(DROP, "7", output="right"), {"clean": 0}, "clean is 7"),
    "wrong_variable": (
        notebook(DROP, "readings.fillna(0)"),
        {"clean": 0},
        "should not have the row",
    ),
    "both_wrong": (
        notebook(DROP, "readings", '["rain_mm"].mean()', '["rain_mm"].sum()'),
        {"clean": 0, "means": 0},
        "row 'hill'",
    ),
    "broken_function": (
        notebook("def anomalies(table):", "def anomalies(table)"),
        {"anomalies": 0},
        "anomalies has a syntax error.",
    ),
    "variable_lost": (notebook(DROP, "oops"), {"clean": 0}, "cell 4, line 1: NameError"),
    "known_mistake": (
        notebook(
            'table.groupby("station")["celsius"].transform("mean")', 'table["celsius"].mean()'
        ),
        {"anomalies": 0},
        "all the stations together",
    ),
    "loses_the_index": (
        notebook('.transform("mean")', '.transform("mean").reset_index(drop=True)'),
        {"anomalies": 0},
        "rows that are not numbered",
    ),
    "saves_and_closes": (notebook("plt.show()", "plt.savefig('a.png'); plt.close()"), {}, ""),
    "draws_with_pandas": (
        notebook('plt.plot(rows["month"], rows["celsius"])', 'rows.plot(x="month", y="celsius")'),
        {},
        "",
    ),
    "no_label": (notebook('xlabel="Month", ', ""), {"plot_station": 0}, "Both axes need a label."),
    "wrong_data": (
        notebook('rows["month"], rows["celsius"]', 'rows["month"], -rows["celsius"]'),
        {"plot_station": 0},
        "The line's y, row",
    ),
    "shifts_its_points": (
        notebook('rows["month"], rows["celsius"]', 'rows["month"] - 0.01, rows["celsius"]'),
        {"plot_station": None},
        "",
    ),
    "rounds": (notebook('["rain_mm"].mean()', '["rain_mm"].mean().round(1)'), {"means": STAFF}, ""),
    "helper_column": (notebook(DROP, f"{DROP}.assign(a=1)"), {"clean": STAFF}, "another form"),
    "samples": (notebook("means = clean", "means = clean.sample(20)"), {"means": STAFF}, "random"),
    "zigzags": (
        notebook('sort_values("month")', 'sort_values("celsius")'),
        {"plot_station": 0},
        "",
    ),
    "wrong_answer": (notebook("\\sqrt{n}", "n"), {"standard_error": 0}, ""),
    "under_main": (
        notebook("means = clean", "if __name__ == '__main__':\n    means = clean"),
        {"means": STAFF},
        "is not run in grading",
    ),
    "nan_in_an_output": (notebook(output=float("nan"), first=['a = "[NaN"']), {}, ""),
    "unknown_cell": (
        notebook().replace('"code"', '"kode"', 1),
        dict.fromkeys(POINTS, STAFF),
        "'kode'",
    ),
    # Each of these two is right in pandas 2.
    "chained_assignment": (
        notebook(
            "means = clean",
            "import warnings\nwarnings.simplefilter('ignore')\ntable = clean.assign(rain_mm=0.0)\n"
            "table['rain_mm'][:] = clean['rain_mm']\nmeans = table",
        ),
        {"means": STAFF},
        "version of a library",
    ),
    "position_for_a_label": (
        notebook('["rain_mm"].mean()', '["rain_mm"].mean() + 0 * clean.station.value_counts()[0]'),
        {"means": STAFF},
        "version of a library",
    ),
    # Its cell shows the right value, which it does not give here.
    "right_for_its_student": (showing_means(" * 2", RIGHT_MEANS), {"means": STAFF}, "other libr"),
    "wrong_for_its_student_too": (showing_means(" * 2", RIGHT_MEANS * 2), {"means": 0}, ""),
    "passed_with_other_versions": (
        showing_means("; clean = 1", f"{OTHER_VERSIONS}: pandas\n  pass  clean\n", "# check()"),
        {"clean": STAFF},
        "other libraries",
    ),
    "ran_for_its_student": (
        notebook(DROP, DROP + ".drop(columns='gone')", output="a table"),
        {"clean": STAFF},
        "once ran",
    ),
    "imports_display": (
        notebook(
            "def anomalies(table):", "def anomalies(table):\n    display(table)", first=[DISPLAY]
        ),
        {},
        "",
    ),
    "far_out_of_order": (
        notebook(DROP, "second", first=["second = first", f"first = {DROP}"]),
        {},
        "",
    ),
    "a_later_cell_decides": (notebook(first=["means = readings"]), {}, ""),
    "pylab": (notebook("plt.show()", "show()", first=["%pylab inline"]), {}, ""),
    "last_output": (notebook(DROP, "_"), {"clean": STAFF}, "only a kernel keeps"),
    "file_from_the_shell": (
        notebook(DROP, "pd.read_csv('b.csv')", first=["!cp a.csv b.csv"]),
        {"clean": STAFF},
        "shell commands",
    ),
    "name_from_a_deleted_cell": (
        notebook(DROP, "gone").replace('"execution_count": null', '"execution_count": 3'),
        {"clean": STAFF},
        "once ran",
    ),
    "another_cell_took_the_time": (
        notebook(DROP, f"(burn(1), {DROP})[1]", first=[BURN, "burn(1.3)"]),
        {"clean": STAFF},
        "used up the time",
    ),
    "many_figures": (
        notebook(
            "plt.show()", "[Figure().subplots().plot([1]) for _ in range(20)]", first=[FIGURE]
        ),
        {"plot_station": STAFF},
        "first 20 figures",
    ),
    "indented_under_a_comment": (notebook(DROP, "kept", first=[f" # a\n kept = {DROP}"]), {}, ""),
    "indented_by_mistake": (notebook(DROP, f"{DROP}\n    print(1)"), {}, "unexpected indent"),
    "prompts": (notebook("clean =", ">>> clean ="), {}, ""),
    "timeit": (notebook(last=["%timeit -n 1 means = 1", "%%timeit\nclean = 1"]), {}, ""),
    "name_from_a_magic": (
        notebook(DROP, "pd.read_csv(names[0])", first=["names = !ls *.csv"]),
        {"clean": STAFF},
        "only a kernel keeps",
    ),
    "other_names_of_a_kernel": (
        notebook(
            DROP,
            "[display(1, raw=True), Axes3D, tidy(readings)][2]",
            first=["%run -i helper.py", "from mpl_toolkits.mplot3d import Axes3D"],
        ),
        {},
        "",
    ),
    "column_from_a_later_cell": (
        notebook(
            "means = clean",
            "rain = readings.loc[clean.index, 'rain']\nmeans = clean.assign(rain_mm=rain)",
            last=["readings['rain'] = readings['rain_mm']"],
        ),
        {"means": STAFF},
        "A later cell",
    ),
    "name_that_a_lambda_shares_with_a_later_cell": (
        notebook(
            "def anomalies(table):",
            "temp = 0\nanomalies = lambda table: right(table) + temp\ndef right(table):",
            last=["temp = 1"],
        ),
        {"anomalies": STAFF},
        "A later cell",
    ),
    "changed_by_the_sixth_cell": (
        notebook('["rain_mm"].mean()', '["rain_mm"].mean() + 5', last=["means -= 1"] * 6),
        {"means": STAFF},
        "A later cell",
    ),
    "too_many_cells_to_try": (
        notebook('["rain_mm"].mean()', '["rain_mm"].mean() + 9', last=["means -= 1"] * 10),
        {"means": STAFF},
        "A later cell",
    ),
    "needs_its_main_part": (
        notebook(DROP, "kept", first=["if __name__ == '__main__': kept = 1"]),
        {"clean": STAFF},
        "is not run in grading",
    ),
    **{
        f"later_{name}": (notebook(last=[f"x = 1\n{line}"]), lost, "A later cell")
        for name, line, lost in [
            ("reuse", "for means in range(2): pass", {"means": STAFF}),
            ("column", "clean['month'] = 1", {"clean": STAFF}),
            ("in_place", "means.drop('hill', inplace=True)", {"means": STAFF}),
            ("variant", "def anomalies(table, k): return k", {"anomalies": STAFF}),
            ("syntax_error", "means = 1\nif (:", {"means": STAFF}),
            ("alias", "other = means\nother['hill'] = 0", {"means": STAFF}),
            ("call", "def wipe(a): a['hill'] = 0\nwipe(means)", {"means": STAFF}),
            ("global", "plt = 3", {"plot_station": STAFF}),
        ]
    },
    "wrong_before_too": (notebook(DROP, "readings", last=["clean = 1"]), {"clean": 0}, ""),
    "not_json": (notebook()[:-9], dict.fromkeys(POINTS, STAFF), "not valid JSON"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weather")
    edit = "grading.yaml", "provided:", "limits: {import_seconds: 2}\nprovided:"
    options = "--assignment", copy_assignment(folder / "assignment", WEATHER, [edit])
    files = {name: {"lab.ipynb": CLASS[name][0]} for name in CLASS}
    files["other_names_of_a_kernel"]["helper.py"] = f"def tidy(readings): return {DROP}"
    files["untouched"] = {"lab.ipynb": (WEATHER / "student_template/lab.ipynb").read_text()}
    work = write_class(folder / "class", files)
    return grade(work, folder / "out", *options)


@pytest.mark.parametrize("name", CLASS)
def test_the_sound_cells_are_graded(results, name):
    if name in ("chained_assignment", "position_for_a_label") and pd.__version__ < "3":
        pytest.skip("The installed version allows it.")
    _, lost, told = CLASS[name]
    assert results.points(name, POINTS) == POINTS | lost
    assert results.points(name, ["scatter", "missing"]) == {"scatter": STAFF, "missing": STAFF}
    shown = results.json(name)
    assert told in "\n".join([shown["output"], *(test["output"] for test in shown["tests"])])


def test_only_staff_see_the_right_value_of_a_variable(results):
    right = f"{RIGHT_MEANS['hill']:.6g}"
    assert "means, row 'hill', is not right." in results.seen_by("wrong_for_its_student_too")
    assert right not in results.seen_by("wrong_for_its_student_too")
    assert right in (results.folder / "report.html").read_text()


def test_a_plot_that_was_never_begun_does_not_wait_for_staff(results):
    assert results.points("untouched", ["scatter"]) == {"scatter": 0}


def test_a_script_that_was_exported_from_the_notebook_is_graded(tmp_path):
    code = ["".join(cell["source"]) for cell in SOLUTION["cells"] if cell["cell_type"] == "code"]
    work = write(tmp_path / "s001", {"lab.py": "\n".join(code).replace("%matplotlib inline", "")})
    results = grade(work, tmp_path / "out", "--assignment", WEATHER, "--only=tables")
    assert results.rows["s001"]["total"] == "7"


def test_a_reference_that_never_ends_is_stopped_at_its_cell(tmp_path):
    edit = "grading.yaml", "provided:", "limits: {import_seconds: 0.1}\nprovided:"
    home = copy_assignment(tmp_path, WEATHER, [edit])
    write(home, {"reference/lab.ipynb": notebook(first=["while True: pass"])})
    assert "lab.ipynb, cell 1: TimeoutError" in autograder("verify", cwd=home).stderr


def test_a_cell_of_the_handout_runs_the_check(tmp_path):
    done = autograder("build", "handout", "--assignment", WEATHER, "--out", tmp_path / "h.zip")
    assert done.returncode == 0, done.stdout + done.stderr
    shutil.unpack_archive(tmp_path / "h.zip", tmp_path / "handout")
    handout = write(tmp_path / "handout", {"lab.ipynb": CLASS["known_mistake"][0]})
    shown = succeed(sys.executable, "-c", "import autograder; autograder.check()", cwd=handout)
    assert "pass  clean" in shown.stdout
    assert "not checked  means" in shown.stdout
    right = RIGHT_MEANS.to_numpy().tobytes()[:8]
    assert not any(right in each.read_bytes() for each in handout.rglob("*") if each.is_file())
    assert "all the stations together" in shown.stdout
