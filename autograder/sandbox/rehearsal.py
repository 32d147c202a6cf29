"""Does what a child will do, before any is forked.

Libraries fill caches on first use, and Python tunes code as it runs. Done here, that is shared.
"""

import io
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox import figures, other_years, versions
from autograder.sandbox.hooks import Hooks
from autograder.sandbox.pictures import picture
from autograder.sandbox.protocol import Plan, Request, as_fields, frame, max_reply_bytes, pickled
from autograder.sandbox.workspace import Workspace

_ROUNDS = 10  # Python tunes a function after eight calls.


def rehearse(plan: Plan, hooks: Hooks) -> None:
    """After every import, since a new class may empty a cache."""
    other_years.changes_met_by({}, plan.packages)  # The first look-up of a version is slow.
    versions.is_outdated(ValueError(), "", set())  # So is compiling its patterns.
    if utilities := sys.modules.get("sklearn.utils"):
        utilities.check_array([[0.0]])  # The first check searches every installed package.
    workspace = Workspace(
        ModuleType("rehearsal"), hooks, [], [], limits=max_reply_bytes(plan.limits)
    )
    values = []
    for name, use in USES.items():
        with suppress(Exception):  # It is not loaded, or the assignment's `prepare` has changed it.
            values.append(use(sys.modules[name]))
    figures.take()
    put = Request("set", 0, ("value",), pickled(((values,), {})), opens_case=True)
    for request in [put, Request("get", 0, ("value",))] * _ROUNDS:
        frame(workspace.perform(Request(*pickle.loads(as_fields(request)))))


def _arrays(_: ModuleType) -> Any:
    return np.ones((2, 2)), [1.5, 2.5], np.float64(1), 1


def _tables(pandas: ModuleType) -> Any:
    table = pandas.read_csv(io.StringIO("a,b,c\nx,,1\ny,1.5,2\nx,2,3")).dropna(subset=["b"])
    groups = table.groupby("a")
    is_above = table["b"] - groups["b"].transform("mean") >= 0
    rows = table[is_above & (table.a == "x")].sort_values("c").fillna(0)
    return rows, table.a.map(groups["b"].mean()), [each.iloc[0] for _, each in groups]


def _plots(pyplot: ModuleType) -> Any:
    pandas = sys.modules.get("pandas")
    x = pandas.Series([0.5, 1.5]) if pandas else np.array([0.5, 1.5])
    pyplot.plot(x, x, marker="o", label="a")
    pyplot.scatter(x, x, label="b")
    pyplot.gca().set(title="a", xlabel="x", ylabel="y")
    pyplot.legend()
    figure = figures.take()[-1]
    picture(figure)
    return figures.described(figure)


def _tensors(torch: ModuleType) -> Any:
    torch.optim.Adam([weights := torch.zeros(1, requires_grad=True)]).step()
    return weights


# By the module that each needs. It gives values such as a child would send.
USES: dict[str, Callable[[ModuleType], Any]] = {
    "numpy": _arrays,
    "pandas": _tables,
    "matplotlib.pyplot": _plots,
    "torch": _tensors,
}
