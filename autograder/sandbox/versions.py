"""Knows the failures that may mean only that a student has an older version of a library."""

import re
import sys
import traceback
from collections.abc import Callable

DOUBT = "It does something that only older versions of a library allow."

# An error that holds the word on the left and one on the right is about something that has gone.
_TABLE = """
numpy: NAN RankWarning alltrue cumproduct in1d msort product row_stack sometrue trapz
ndarray: itemset newbyteorder ptp tostring
pandas: np rolling_mean value_counts
DataFrame: append applymap as_matrix backfill get_value iteritems ix lookup mad pad set_value sort
Series: append as_matrix backfill get_value iteritems ix mad pad ravel set_value view
DataFrameGroupBy: fillna
SeriesGroupBy: fillna
scipy: binom_test comb cumtrapz derivative gaussian imread imresize kron logsumexp simps trapz
csr_matrix: A
csc_matrix: A
sklearn: cross_validation grid_search joblib plot_confusion_matrix plot_roc_curve Imputer
object: get_feature_names legendHandles plot_date tostring_rgb
matplotlib: get_cmap plot_date register_cmap
keyword: affinity base_estimator delim_whitespace downcast fit_params infer_datetime_format
keyword: multi_class n_alphas n_iter newshape normalize sparse squared store_cv_values
fillna: method
replace: method
groupby: axis
percentile: interpolation
quantile: interpolation
boxplot: labels
stem: use_line_collection
log_loss: eps
AdaBoostClassifier: algorithm
penalty: none
max_features: auto
"""
_PHRASES = (
    r"(was|has been) removed|was a deprecated alias|is no longer supported|Invalid frequency"
    r"|only 0-dimensional arrays can be converted|Invalid value .* for dtype|is read-only"
    r"|'seaborn[\w-]*' is not a valid package style"
)


def is_outdated(error: BaseException, message: str) -> bool:
    cause = error.__cause__.args if type(error.__cause__) is TypeError else ()
    text = " ".join(each for each in (message, *cause) if type(each) is str)
    words = set(re.findall(r"\w+", text.partition("Did you mean")[0]))
    rows = (row.partition(":") for row in _TABLE.splitlines())
    return (
        any(owner in words and not words.isdisjoint(gone.split()) for owner, _, gone in rows)
        or bool(re.search(_PHRASES, text))
        or _is_position_for_label(error)
    )


def _is_position_for_label(error: BaseException) -> bool:
    """Until pandas 3, `counts[0]` was the first entry of a Series whose labels are not numbers."""
    for frame, _ in traceback.walk_tb(error.__traceback__ if type(error) is KeyError else None):
        is_series = frame.f_globals.get("__name__") == "pandas.core.series"
        if is_series and frame.f_code.co_name == "__getitem__":
            key, series = frame.f_locals["key"], frame.f_locals["self"]
            return hasattr(key, "__index__") and series.index.dtype.kind not in "iuf"
    return False


def on_silent_change(tell: Callable[[], None]) -> None:
    """Since pandas 3, `table["a"][0] = 1` does nothing, with a warning that notebooks turn off."""
    pandas = sys.modules.get("pandas")
    if pandas and int(pandas.__version__.partition(".")[0]) >= 3:
        pandas.errors.ChainedAssignmentError.__init__ = lambda *_: tell()
