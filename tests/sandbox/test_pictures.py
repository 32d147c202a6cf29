"""The shortcuts to a picture give what matplotlib alone would."""

from contextlib import nullcontext

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from autograder.sandbox import figures, pictures, shortcuts

DRAWINGS = [
    "plt.plot(x, y, 'o-', label='a'); plt.title('two\\nlines'); plt.legend(); plt.grid()",
    "[plt.scatter(x, y + n, 30 * n, marker=m, label=m) for n, m in enumerate('o*s')]; plt.legend()",
    "plt.scatter(x, y, 400000)",
    "plt.figure(figsize=(12, 3)); plt.plot(x * 1e7, y + 1e5); plt.title('$x^2$')",
    "_, a = plt.subplots(figsize=[4.5, 4]); a.bar(list('abc'), [1, 2, 3]); a.set_xlabel('x')",
    "_, a = plt.subplots(2, 2, sharex=True); [e.plot(x, y) for e in a.flat]; plt.tight_layout()",
    "_, a = plt.subplots(1, 2, layout='constrained'); plt.colorbar(a[0].imshow(np.outer(x, y)))",
    "_, a = plt.subplots(); a.plot(x); plt.subplot(1, 1, 1).plot(y); a.twinx().plot(-y)",
    "plt.plot(x); plt.subplot(111, polar=False).plot(y); plt.subplot(2, 1, 2).plot(x)",
    "plt.figure().subplots_adjust(left=0.4); plt.plot(x)",
    "plt.figure().set_dpi(50); plt.plot(x); plt.clf(); plt.plot(y)",
    "plt.figure().add_axes([0, 0, 0.3, 0.3]).plot(x); plt.clf(); plt.gca().plot(y)",
    "plt.figure(dpi=60, facecolor='red'); plt.plot(x)",
    "plt.loglog(x, np.exp(x)); plt.grid(which='both'); plt.xticks(rotation=45, ha='right')",
    "plt.plot(x); plt.tick_params(colors='red', length=9, top=True); plt.minorticks_on()",
    "plt.plot(x); plt.gca().xaxis.majorTicks[0].label1.set(bbox={'color': 'red'}, y=0.1)",
    "plt.plot(x); plt.gca().spines['left'].set_position('center'); plt.gca().invert_yaxis()",
    "plt.polar(x, x); plt.title('polar')",
    "plt.figure().add_subplot(projection='3d').scatter(x, y, x)",
    "plt.pie([1, 2], labels=['a', 'b'], autopct='%d'); plt.text(0, 0, 'word ' * 30, wrap=True)",
    "plt.table([['a long text ' * 3, 'b']] * 2); plt.annotate('a', (0, 0), (2, 1), arrowprops={})",
    "plt.gca().add_patch(plt.Circle((0, 0), 2)); plt.axis('equal'); plt.boxplot([x, y])",
    "pd.Series(y, pd.date_range('2020', periods=9, freq='MS')).plot(legend=True)",
    "pd.DataFrame({'a': x, 'b': y}).plot.barh(subplots=True)",
    "plt.style.use('ggplot'); plt.plot(x)",
    "plt.figure(); plt.rc('axes', facecolor='red'); plt.plot(x)",
    "plt.rcParams['figure.figsize'][0] = 3; plt.plot(x)",
    "plt.rc('savefig', bbox='tight', transparent=True); plt.plot(x)",
]


def drawn(code):
    x = np.arange(1.0, 10)
    figures.take()
    with plt.rc_context({"figure.figsize": [6.4, 4.8]}):
        exec(code, {"plt": plt, "np": np, "pd": pd, "x": x, "y": np.sin(x)})
        return pictures.picture(figures.take()[-1])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("code", DRAWINGS)
def test_no_pixel_differs_from_plain_matplotlib(code, monkeypatch):
    monkeypatch.setattr(pictures, "suppress", lambda _: nullcontext())  # So that a failure shows.
    quick = drawn(code)
    monkeypatch.setattr(pictures, "shortcuts", nullcontext)
    assert quick == drawn(code)


def test_matplotlib_is_as_it_was_after_a_picture_that_fails():
    before = dict(vars(plt.Text))
    figure = plt.Figure()
    figure.text(0, 0, r"$\nonsense$")
    with pytest.raises(ValueError, match="nonsense"):
        pictures.picture(figure)
    assert vars(plt.Text) == before


def test_a_shortcut_that_does_not_suit_matplotlib_costs_no_picture(monkeypatch):
    code = DRAWINGS[0]
    right = drawn(code)
    monkeypatch.setattr(shortcuts, "_copying_ticks", lambda _: lambda: None)
    assert drawn(code) == right
