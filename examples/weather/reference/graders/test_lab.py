from autograder import assert_close, grades
from autograder.maths import Expression, Symbols


@grades("clean", public=True)
def test_clean(student, reference):
    assert_close(student.clean, reference.clean, "clean")


@grades("means")
def test_means(student, reference):
    assert_close(student.means, reference.means, "means", any_order=True)


@grades("anomalies")
def test_anomalies(student, reference, case):
    assert_close(student.anomalies(*case), reference.anomalies(*case), any_order=True)


@grades("plot_station")
def test_plot_station(student, case):
    (table,) = case
    student.plot_station(table, "port")
    assert len(student.last_call.figures) == 1, "It should draw one figure."
    figure, rows = (
        student.last_call.figures[0],
        table.query("station == 'port'").sort_values("month"),
    )
    assert "port" in figure.title.lower(), "The title should name the station."
    assert figure.xlabel and figure.ylabel, "Both axes need a label."
    assert len(figure.lines) == 1, "It should draw one line."
    assert_close(figure.lines[0].x, rows["month"], "The line's x")
    assert_close(figure.lines[0].y, rows["celsius"], "The line's y")


@grades("standard_error")
def test_standard_error(answer, keys):
    return keys.standard_error(answer.read(Expression(Symbols(positive="sigma n"))))
