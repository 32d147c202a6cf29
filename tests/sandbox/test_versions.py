import pytest

from autograder.sandbox.versions import is_outdated

SETUP = """
import numpy as np, pandas as pd, scipy.sparse
from sklearn import linear_model, metrics
table = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
"""
ONCE_RIGHT = [
    "np.NAN",
    "np.ones(2).ptp()",
    "table.fillna(method='ffill')",
    "table.b.value_counts()[0]",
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
    "np.ones(2).append(1)",
    "np.ones(2).values",
    "np.mean([1], axes=0)",
    "table.a[5]",
    "table[0]",
    "table.b.value_counts()['z']",
    "table.c",
    "from scipy.integrate import simpsons",
]


@pytest.mark.parametrize("code", ONCE_RIGHT + NEVER_RIGHT)
def test_what_a_library_has_dropped_is_told_from_a_mistake(code):
    try:
        exec(SETUP + code, {})
    except Exception as error:
        assert is_outdated(error, str(error)) == (code in ONCE_RIGHT)
    else:
        pytest.skip("The installed version allows it.")
