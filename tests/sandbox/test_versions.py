import inspect
import pkgutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from autograder.sandbox.versions import _DEFAULTS, is_outdated, restore_defaults
from tests.support import grade, write, write_class

SETUP = """
import numpy as np, pandas as pd, scipy.sparse
from sklearn import linear_model, metrics
table = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
"""
ONCE_RIGHT = [
    "np.NAN",
    "metrics.fbeta_score([1], [1], 0.5)",
    "linear_model.Ridge(1, False)",
    "table.drop('a', 1)",
    "table.to_csv(line_terminator='')",
    "pd.read_csv('a', error_bad_lines=False)",
    "np.bool8",
    "np.math",
    "import time; time.clock()",
    "from collections import Iterable",
    "from sklearn.datasets import fetch_mldata",
    "import sklearn.datasets.samples_generator",
    "linear_model.SGDRegressor().standard_coef_",
    "np.ones(2, 'uint8') * 256",
    "np.ones(2).ptp()",
    "table.fillna(method='ffill')",
    "table.b.value_counts()[0]",
    "table.b.value_counts()[[0, 1]]",
    "table[[0]]",
    "table.mean()",
    "table.corr()",
    "table.groupby('a').mean()",
    "table.loc[0, 'a'] = 0.5",
    "table.a.values[0] = 5",
    "pd.date_range('2020', periods=2, freq='M')",
    "scipy.sparse.csr_matrix((1, 1)).A",
    "from scipy.integrate import simps",
    "from sklearn.cross_validation import KFold",
    "metrics.mean_squared_error([1], [1], squared=False)",
    "linear_model.LogisticRegression(penalty='none').fit([[0], [1]], [0, 1])",
]
NEVER_RIGHT = [
    "np.meen([1])",
    "table.head(1, 2)",
    "table.drop(colums='a')",
    "def concat(a): pass\nconcat(1, 2)",
    "np.zeors(1)",
    "[].shape",
    "linear_model.SGDRegressor().predcit",
    "np.ones(2).append(1)",
    "np.ones(2).values",
    "np.mean([1], axes=0)",
    "table.a[5]",
    "table[0]",
    "table.b.value_counts()['z']",
    "table.c",
    "table[['c']]",
    "table.b.mean()",
    "from scipy.integrate import simpsons",
]


@pytest.mark.parametrize("code", ONCE_RIGHT + NEVER_RIGHT)
def test_what_a_library_has_dropped_is_told_from_a_mistake(code):
    try:
        exec(SETUP + code, {})
    except Exception as error:
        assert is_outdated(error, str(error), {"numpy", "pandas", "scipy", "sklearn"}) == (
            code in ONCE_RIGHT
        )
    else:
        pytest.skip("The installed version allows it.")


HEAD = """
import warnings, numpy as np, pandas as pd
warnings.filterwarnings("ignore")
table = pd.DataFrame({"a": [1, 2], "b": ["x", None]})
def two():
"""
KINDS = "pd.Categorical(['x', 'x'], ['x', 'y'])"
# Each gave 2 before NumPy 2 or pandas 3, and now silently gives something else.
WAS_TWO = {
    "promotion": "pixel = np.uint8(200); return (pixel + 200) / 200",
    "text_type": "return 1 + int(table.b.dtype == object)",
    "missing_text": "return table.b.astype(str).count()",
    "view": "column = table['a']\n    column[column == 1] = 2\n    return table.a[0]",
    "in_place": "column = table.a\n    column.replace(1, 2, inplace=True)\n    return table.a[0]",
    "observed": f"return len(table.groupby({KINDS}).size())",
    "argmax": "return pd.Series({2: 5, 3: 1}).argmax()",
    "chained": "with warnings.catch_warnings():\n        warnings.simplefilter('ignore')\n"
    "        table['a'][0] = 2\n    return table.a[0]",
}
NEVER_TWO = {
    "overflow": "return np.float64(1e300) * 1e300",
    "groups": f"return len(table.groupby({KINDS}).size()) + 5",
}


def test_an_older_default_yields_to_an_argument(monkeypatch):
    monkeypatch.setattr(stats, "mode", stats.mode)
    restore_defaults({"hw.py": b"from scipy import stats; stats.mode(y)"})
    assert stats.mode([1, 1, 2]).mode.shape == (1,)
    assert stats.mode([1, 1, 2], keepdims=False).mode.shape == ()


@pytest.mark.skipif(pd.__version__ < "3" or np.__version__ < "2", reason="They still give 2.")
def test_a_value_that_has_silently_changed_goes_to_staff(tmp_path):
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\npackages: [numpy, pandas]\n"
        "sections: {code: {questions: {two: {points: 1, file: hw.py}}}}",
        "student_template/hw.py": "def two(): pass",
        "reference/hw.py": "def two(): return 2",
        "reference/graders/test_hw.py": "from autograder import grades\n"
        "@grades('two')\ndef test_two(student): assert student.two() == 2",
    }
    work = {name: {"hw.py": f"{HEAD}    {body}"} for name, body in (WAS_TWO | NEVER_TWO).items()}
    options = "--assignment", write(tmp_path / "assignment", assignment)
    rows = grade(write_class(tmp_path / "class", work), tmp_path / "out", *options).rows
    due = dict.fromkeys(WAS_TWO, "") | dict.fromkeys(NEVER_TWO, "0")
    assert {name: row["two"] for name, row in rows.items()} == due

    # A solution that is right only with older libraries is no ground for anyone's 0.
    write(options[1], {"reference/hw.py": work["text_type"]["hw.py"]})
    results = grade(tmp_path / "class/overflow", tmp_path / "again", *options, exit_code=1)
    assert results.rows["overflow"]["status"] == "error"


@pytest.mark.parametrize(("place", "parameter"), [row[1:3] for row in _DEFAULTS if row[2]])
def test_each_older_default_names_a_parameter(place, parameter):
    assert parameter in inspect.signature(pkgutil.resolve_name(place)).parameters
