import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from autograder import assert_close
from autograder.errors import StudentError
from autograder.sandbox.other_years import CHANGES, NEWER, behave_as_in, changes_met_by
from autograder.sandbox.versions import is_outdated
from tests.support import SOLUTION, grade, write, write_class

SETUP = """
import numpy as np, pandas as pd, scipy.sparse
from sklearn import linear_model, metrics
table = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
"""
ONCE_RIGHT = [
    "np.NAN",
    "from sklearn.base import BaseEstimator\nclass Own(BaseEstimator):\n"
    "    def __init__(self): super().__init__(1)\nOwn()",
    "table.groupby('b').a.agg([np.max])['amax']",
    "np.array([[1], [2, 3]])",
    "np.ones(2) == []",
    "int(table.a[:1])",
    "pd.unique([1, 1])",
    "table.to_dict('l')",
    "table.set_index(pd.date_range('2020', periods=2))['2020']",
    "metrics.accuracy_score([1], [1]).round(2)",
    "linear_model.LogisticRegression(max_iter=1e3).fit([[0], [1]], [0, 1])",
    "import scipy.optimize; scipy.optimize.minimize(np.sum, np.zeros((2, 1)))",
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
    "class Own:\n    def __init__(self): super().__init__(1)\nOwn()",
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
    "table['c'] = [1, 2, 3]",
    "bool(table.a)",
    "table.a.apply(lambda each: each + 'x')",
    "np.ones(2) @ np.ones(3)",
    "linear_model.Ridge().predict([[1]])",
    "linear_model.Ridge().fit([1, 2], [1, 2])",
    "linear_model.Ridge().fit([[1], [2]], [1])",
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
import io, warnings, numpy as np, pandas as pd
warnings.filterwarnings("ignore")
table = pd.DataFrame({"a": [1, 2], "b": ["x", None]})
def two(given):
"""
KINDS = "pd.Categorical(['x', 'x'], ['x', 'y'])"
# Each gave 2 with NumPy 1.23 and pandas 1.5 (two in 2019), and now gives something else.
WAS_TWO = {
    "folds": "from sklearn.model_selection import KFold\n    return KFold().get_n_splits() - 1",
    "promotion": "pixel = np.uint8(200); return (pixel + 200) / 200",
    "unnamed_pixel": "return (np.array([255], 'uint8').max() + 1) / 128",
    "text_type": "return 1 + int(table.b.dtype == object)",
    "missing_text": "return table.b.astype(str).count()",
    "view": "column = table['a']\n    column[column == 1] = 2\n    return table.a[0]",
    "in_place": "column = table.a\n    column.replace(1, 2, inplace=True)\n    return table.a[0]",
    "added": "column = table.a\n    column += 1\n    return table.a[0]",
    "slice": "top = table[:1]\n    top.iloc[0, 0] = 2\n    return table.a[0]",
    "rows": "own = table[['a']].copy()\n    for _, row in own.iterrows(): row['a'] = 2\n"
    "    return own.a[0]",
    "position": "own = pd.Series({'x': 1})\n    own[0] = 2\n    return own['x']",
    "by_name": "return table.a.groupby([0, 0]).agg(np.var).sum() * 4",
    "by_column": "return np.size(np.mean(table[['a', 'a']]))",
    "parts": "return np.array_split(table, 2)[1].a.sum()",
    "counts": "return 1 + ('index' in table.b.value_counts().reset_index())",
    "none": "return pd.read_csv(io.StringIO('a\\nNone\\nb')).a.count()",
    "dates": "return pd.to_datetime(['2020-01-01', '3 Feb 2020'], errors='coerce').month[1]",
    "seconds": "return pd.to_datetime(['1970-01-01 00:00:02']).astype('int64')[0] / 1e9",
    "passed_on": "def add(own): own += 1\n    add(table['a'])\n    return table.a[0]",
    "given_text": "return 1 + int(given.b.dtype == object)",
    "nth": "return table.groupby([7, 7]).a.nth(1)[7]",
    "numbers_only": "groups = table.groupby([0, 0])\n    return groups.sum().shape[1] + 1",
    "elapsed": "return pd.Series([pd.Timedelta('2s')]).astype('timedelta64[s]')[0]",
    "observed": f"return len(table.groupby({KINDS}).size())",
    "argmax": "return pd.Series({2: 5, 3: 1}).argmax()",
    "chained": "with warnings.catch_warnings():\n        warnings.simplefilter('ignore')\n"
    "        table['a'][0] = 2\n    return table.a[0]",
}
NEVER_TWO = {
    "overflow": "vast = np.float64(1e300); return vast * vast",
    "groups": f"return len(table.groupby({KINDS}).size()) + 5",
}


def test_an_older_default_yields_to_an_argument(monkeypatch):
    monkeypatch.setattr(stats, "mode", stats.mode)
    behave_as_in(2022, changes_met_by({"hw.py": b"from scipy import stats; stats.mode(y)"}, []))
    assert stats.mode([1, 1, 2]).mode.shape == (1,)
    assert stats.mode([1, 1, 2], keepdims=False).mode.shape == ()


@pytest.mark.skipif(pd.__version__ < "3" or np.__version__ < "2", reason="They still give 2.")
def test_a_value_that_has_silently_changed_goes_to_staff(tmp_path):
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\npackages: [numpy, pandas]\n"
        "sections: {code: {questions: {two: {points: 1, file: hw.py}}}}",
        "student_template/hw.py": "def two(given): pass",
        "reference/hw.py": "def two(given): return 2",
        "reference/graders/test_hw.py": "import pandas as pd\nfrom autograder import grades\n"
        "@grades('two')\ndef test_two(student):\n"
        "    assert student.two(pd.DataFrame({'b': ['x']})) == 2",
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


def test_an_argument_that_seaborn_once_took_twice_goes_to_staff(tmp_path):
    """Until 0.12, `heatmap(corr, data=table)` drew `corr`. This has today's signature."""
    library = {"seaborn/__init__.py": "def heatmap(data, *, annot=None, **kwargs): return data"}
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\npackages: [numpy, seaborn]\n"
        "sections: {code: {questions: {draw: {points: 1, file: hw.py}}}}",
        "student_template/hw.py": "def draw(corr): pass",
        "reference/hw.py": "def draw(corr): return corr",
        "reference/graders/test_hw.py": "from autograder import grades\n"
        "@grades('draw')\ndef test_draw(student): assert student.draw(2) == 2",
    }
    calls = {
        "right": ("sns.heatmap(corr, annot=True)", "1"),
        "twice": ("sns.heatmap(corr, data=0)", ""),
        "none": ("sns.heatmap(annot=corr)", "0"),
        "own": ("heatmap(corr, data=0)", "0"),
    }
    head = "import seaborn as sns\ndef heatmap(data, *, annot=None): return data\n"
    work = {name: {"hw.py": f"{head}def draw(corr): return {calls[name][0]}"} for name in calls}
    options = "--assignment", write(tmp_path / "assignment", assignment)
    env = {"PYTHONPATH": str(write(tmp_path / "library", library))}
    rows = grade(write_class(tmp_path / "class", work), tmp_path / "out", *options, env=env).rows
    assert {name: rows[name]["draw"] for name in calls} == {name: calls[name][1] for name in calls}


@pytest.mark.skipif(pd.__version__ < "3", reason="It lacks some of the places.")
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("change", [e for e in CHANGES if e.year < NEWER], ids=lambda e: e.places)
def test_each_change_names_what_the_library_has(change):
    for name in change.names:
        found = [getattr(each, name) for each in change.owners() if hasattr(each, name)]
        assert found
        for function in found if isinstance(change.other, dict) else ():
            assert change.other.keys() <= inspect.signature(function).parameters.keys()


def test_the_bundled_solution_meets_no_change():
    """Or each cv.py that fails would be graded twice."""
    assert not changes_met_by({"cv.py": SOLUTION.encode()}, ["numpy", "sklearn"])


@pytest.mark.parametrize(
    ("code", "is_met"),
    [
        ("import numpy\nclass A:\n    def gradient(self): return self.gradient()", False),
        ("import numpy\nclass A:\n    def gradient(self): return numpy.gradient(self.x)", True),
        ("from numpy import *\nclass A:\n    def gradient(self): return gradient(self.x)", True),
        ("import pandas\nclass A(pandas.Series):\n    def a(self): return self.argmax()", True),
    ],
)
def test_a_method_of_ones_own_is_not_the_librarys_function(code, is_met):
    met = changes_met_by({"hw.py": code.encode()}, [])
    assert any({"gradient", "argmax"} & {*each.names} for each in met) == is_met


def test_a_text_that_holds_numbers_as_numpy_1_wrote_them_goes_to_staff():
    with pytest.raises(StudentError) as caught:
        assert_close("[np.float64(1.5)]", "[1.5]")
    assert caught.value.doubt
    with pytest.raises(AssertionError, match="should be"):
        assert_close("[np.float64(2.5)]", "[1.5]")
