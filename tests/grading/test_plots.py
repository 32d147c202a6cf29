from tests.support import grade, write, write_class

DRAW = """import matplotlib.pyplot as plt, pandas as pd
def draw():
    sales = pd.Series([3, 1, 2], pd.date_range("{}", periods=3, freq=pd.offsets.MonthEnd()))
    {}
""".format
ASSIGNMENT = {
    "grading.yaml": "format: 1\ntitle: T\nseed: 5\npackages: [matplotlib, pandas]\n"
    "sections: {code: {questions: {draw: {points: 1, file: hw.py}}}}",
    "student_template/hw.py": "import matplotlib.pyplot, pandas",
    "reference/hw.py": DRAW(2020, "plt.plot(sales)"),
    "reference/graders/test_hw.py": """from autograder import assert_close, grades
@grades("draw")
def test_draw(student, reference):
    student.draw(), reference.draw()
    got, right = (each.last_call.figures[0].lines[0] for each in (student, reference))
    assert_close(got.y, right.y)
    assert_close(got.x, right.x)
""",
}


def test_the_same_data_drawn_in_another_way_goes_to_staff(tmp_path):
    work = {
        "matplotlib": (DRAW(2020, "plt.plot(sales.index, sales.values)"), 1),
        "pandas": (DRAW(2020, "sales.plot()"), None),
        "baseline_first": (DRAW(2020, "plt.plot(sales * 0); plt.plot(sales)"), None),
        "other_values": (DRAW(2020, "(2 * sales).plot()"), 0),
        "other_year": (DRAW(2021, "sales.plot()"), 0),
    }
    files = write_class(tmp_path / "class", {name: {"hw.py": e[0]} for name, e in work.items()})
    results = grade(files, tmp_path / "out", "--assignment", write(tmp_path / "hw", ASSIGNMENT))
    for name, (_, points) in work.items():
        assert results.points(name, ["draw"]) == {"draw": points}, name
    assert (results.folder / "report.html").read_text().count('id="picture-') == 2
