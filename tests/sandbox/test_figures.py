import io

import matplotlib.pyplot as plt  # noqa: F401
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

from autograder.sandbox import figures
from autograder.sandbox.pictures import picture

DRAWINGS = {
    "numbers": lambda axes: axes.plot([-3, 0.5], [1e6, 3e6]),
    "categories": lambda axes: axes.barh(["hill", "port"], [1, 2]),
    "logarithmic": lambda axes: axes.loglog([1, 1000], [0.01, 1]),
    "dates": lambda axes: axes.plot(np.arange("2020-01", "2020-06", dtype="M8[M]"), range(5)),
    "pandas": lambda axes: pd.Series({"hill": 1, "port": 2}).plot.bar(ax=axes),
    "named": lambda axes: axes.set_xticks([0, 1], ["cat", "dog"]),
    "none": lambda axes: axes.set_xticks([]),
    "hidden": lambda axes: axes.tick_params(labelbottom=False),
    "on the right": lambda axes: axes.yaxis.tick_right(),
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_tick_labels_are_those_that_matplotlib_would_draw(name):
    figure = Figure()
    DRAWINGS[name](axes := figure.add_subplot())
    (plot,) = figures.described(figure)["plots"]
    assert plot["xticks"] == [each.get_text() for each in axes.get_xticklabels()]
    assert plot["yticks"] == [each.get_text() for each in axes.get_yticklabels()]


@pytest.mark.parametrize(
    "draw",
    [
        lambda axes: axes.set_xlabel("word", color="red"),
        lambda axes: (
            pd.Series({"a long label of a bar": 1}).plot.bar(ax=axes).set_xlabel("x", color="red")
        ),
        lambda axes: axes.figure.suptitle("above", y=1.2, color="red"),
        lambda axes: axes.legend(axes.plot([1]), ["aside"], loc=(1.3, 0), labelcolor="red"),
    ],
)
def test_a_picture_shows_what_lies_past_the_edge(draw):
    figure = Figure()
    draw(figure.add_subplot())
    pixels = np.asarray(Image.open(io.BytesIO(picture(figure))))
    assert ((pixels[..., 0] > 200) & (pixels[..., 1] < 100)).sum() > 5


def test_a_series_has_the_label_that_the_legend_shows():
    axes = Figure().add_subplot()
    pd.DataFrame(np.eye(12)).plot.bar(ax=axes)  # Two colours come twice.
    axes.legend(names := list("abcdefghijkl"))
    assert [each["label"] for each in figures.described(axes.figure)["plots"][0]["bars"]] == names

    axes = Figure().add_subplot()
    (train,), (test,) = axes.plot([1], "r-", label="train"), axes.plot([2], "r:", label="test")
    axes.plot([3], "g")
    axes.legend(handles=[test, train, axes.fill_between([0, 1], 1, color="g", label="band")])
    lines = figures.described(axes.figure)["plots"][0]["lines"]
    assert [each["label"] for each in lines] == ["train", "test", ""]


PLOT = "plt.plot([4, 5]); plt.xlabel('a')"
ON_AXES = "axes.plot([4, 5]); axes.set_xlabel('a')"


@pytest.mark.parametrize(
    "code",
    [
        f"figure = plt.figure(); plt.clf(); axes = figure.add_subplot(); {ON_AXES}",
        "plt.figure(3); plt.clf(); plt.plot([4, 5]); plt.figure(3); plt.xlabel('a')",
        f"{PLOT}; plt.gcf().clear()",
        f"{PLOT}; plt.savefig(io.BytesIO(), format='svg'); plt.cla()",
        f"{PLOT}; plt.show(); plt.cla(); plt.clf(); plt.close()",
        f"plt.plot([1]); plt.cla(); {PLOT}",
        f"axes = plt.gca(); {ON_AXES}; plt.show(); axes.clear()",
        f"axes = Figure().subplots(); {ON_AXES}",
        f"axes = plt.gca(); figures.take(); {ON_AXES}",
        "plt.subplots(); pd.DataFrame({'y': [4, 5]}).plot(xlabel='a')",
        "plt.plot([4, 5]); plt.show(block=False); plt.xlabel('a')",
        "plt.plot([4, 5]); plt.gcf().supxlabel('a')",
        f"plt.axhline(0); {PLOT}",
        f"plt.rc('text', usetex=True); {PLOT}; plt.tight_layout()",
    ],
)
def test_one_drawing_is_one_figure(code):
    figures.take()
    exec(code, dict(globals()))
    (figure,) = figures.take()
    (plot,) = figures.described(figure)["plots"]
    assert (plot["xlabel"], list(plot["lines"][0]["y"])) == ("a", [4, 5])


def test_the_words_on_a_plot_are_listed():
    axes = Figure().add_subplot(title="a")
    axes.text(0, 0, "0.5")
    axes.annotate("peak", (1, 1))
    assert figures.described(axes.figure)["plots"][0]["texts"] == ["0.5", "peak"]


def test_a_masked_cell_is_blank():
    axes = Figure().add_subplot()
    axes.pcolormesh(np.ma.masked_equal([[1, 2]], 2))
    (image,) = figures.described(axes.figure)["plots"][0]["images"]
    assert np.array_equal(image, [[1, np.nan]], equal_nan=True)


def test_boxes_are_listed_from_left_to_right():
    figures.watch()
    axes = Figure().add_subplot()
    axes.boxplot([range(5), range(10, 19)], positions=[2, 1])
    boxes = figures.described(axes.figure)["plots"][0]["boxes"]
    assert np.array_equal(boxes, [[10, 12, 14, 16, 18], [0, 1, 2, 3, 4]])


@pytest.mark.parametrize("step", ["YS", "MS", "D", "B", "h", "15min"])
def test_dates_are_the_same_whether_pandas_or_matplotlib_draws_them(step):
    values = pd.Series(range(8), pd.date_range("2020-01-01", periods=8, freq=step))
    values.plot(ax=(one := Figure().add_subplot()))
    (other := Figure().add_subplot()).plot(values)
    got, expected = (figures.described(e.figure)["plots"][0]["lines"][0]["x"] for e in (one, other))
    assert got.tolist() == pytest.approx(expected.tolist(), rel=1e-12)


def test_a_legend_names_the_very_lines_that_it_was_given():
    figures.watch()
    axes = Figure().add_subplot()
    (first,), (second,) = axes.plot([1], "k-"), axes.plot([2], "k--")
    axes.legend([second, first], ["test", "train"])
    axes.errorbar([0], [3], label="mean")
    lines = figures.described(axes.figure)["plots"][0]["lines"]
    assert [each["label"] for each in lines] == ["train", "test", "mean"]


def test_plots_and_bars_come_in_the_order_of_reading():
    figure = Figure()
    for place in (3, 2, 1):
        figure.add_subplot(2, 2, place, title=str(place)).bar([2, 0, 1], [7, 5, 6])
    figure.add_subplot(2, 2, 4, title="4").barh(["a", "b", "c"], [5, 6, 7])
    plots = figures.described(figure)["plots"]
    assert [each["title"] for each in plots] == ["1", "2", "3", "4"]
    assert [each["horizontal"] for each in plots] == [False, False, False, True]
    assert all(list(each["bars"][0]["y"]) == [5, 6, 7] for each in plots)


def plot_of(axes):
    return figures.described(axes.figure)["plots"][0]


def test_bars_and_their_names_come_as_they_are_shown():
    axes = Figure().add_subplot()
    axes.barh([2, 0, 1], [30, 10, 20])
    axes.set_yticks([2, 0, 1], ["c", "a", "b"])
    for names, lengths in [("abc", [10, 20, 30]), ("cba", [30, 20, 10])]:
        plot = plot_of(axes)
        assert plot["yticks"] == list(names) and plot["bars"][0]["y"].tolist() == lengths
        axes.invert_yaxis()


def test_every_legend_counts_as_it_last_stood():
    axes = Figure().add_subplot()
    axes.add_artist(axes.legend(axes.plot([1], "r"), ["train"]))
    axes.legend(axes.plot([2], "r"), ["x"]).get_texts()[0].set_text("test")
    plot = plot_of(axes)
    assert plot["legend"] == [each["label"] for each in plot["lines"]] == ["train", "test"]
