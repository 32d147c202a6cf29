"""Knows the failures that may mean only that a student has another version of a library."""

import inspect
import pkgutil
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import reduce, wraps
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

DOUBT = "It does something that depends on the version of a library."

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
keyword: multi_class n_alphas n_iter newshape normalize sparse squared store_cv_values verbose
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
    r"|'seaborn[\w-]*' is not a valid package style|Python integer .* out of bounds for"
    r"|Weights only load failed"
)
_NOT_IMPORTED = re.compile(
    r"cannot import name '(?P<name>\w+)' from '(?P<of>[\w.]+)'"
    r"|No module named '(?P<in>[\w.]+)\.(?P<module>\w+)'"
)
_REFUSES_ARGUMENTS = re.compile(
    r"((?P<function>[\w.]+)\(\) )?(too many positional|takes .* positional argument"
    r"|got an unexpected keyword argument '(?P<keyword>\w+)')"
)
_WARNS_OF_A_CHANGE = (
    r"(?i)behaviou?r|chained assignment|backwards? compatib|(will|has|have) (be |been )?changed?\b"
)
_CATEGORIES = rb"[\"']category[\"']|Categorical|\.q?cut\("
_VIEWS, _LABELS = "copy-on-write", "argmax"
# What has changed without a word: a sign of it in code, a function and its parameter (or else an
# option of pandas), and the value that it had.
_DEFAULTS = [
    (rb"\bobject\b|[\"']O[\"']|is_object|astype\([\"']?str\b", "future.infer_string", "", False),
    (_CATEGORIES, "pandas:DataFrame.groupby", "observed", False),
    (_CATEGORIES, "pandas:Series.groupby", "observed", False),
    (_CATEGORIES, "pandas:DataFrame.pivot_table", "observed", False),
    (_CATEGORIES, "pandas:pivot_table", "observed", False),
    (rb"\.stack\(\)", "pandas:DataFrame.stack", "future_stack", False),
    (rb"get_dummies", "pandas:get_dummies", "dtype", "uint8"),
    (rb"\.str\.replace", "pandas:Series.str.replace", "regex", True),
    (rb"\bKMeans\(", "sklearn.cluster:KMeans.__init__", "n_init", 10),
    (rb"MiniBatchKMeans\(", "sklearn.cluster:MiniBatchKMeans.__init__", "n_init", 3),
    (rb"LinearSVC\(", "sklearn.svm:LinearSVC.__init__", "dual", True),
    (rb"FastICA\(", "sklearn.decomposition:FastICA.__init__", "whiten", "arbitrary-variance"),
    (rb"\bmode\(", "scipy.stats:mode", "keepdims", True),
    (rb"\.arg(max|min)\(\)", _LABELS, "", False),
]
_NAMES_A_COLUMN = re.compile(
    rb"(?m)\b(\w{1,60}) ?= ?\w{1,60}(?:\[[^]\n]{1,60}\]|\.\w{1,60})\s*?(?:#|;|$)"
)
_CHANGES_IN_PLACE = re.compile(
    rb"\b(\w{1,60})(?:(?:\.i?(?:loc|at))?\[[^\n]{1,99}\] ?[-+*/]?=[^=]"
    rb"|\.\w{1,30}\([^\n]{0,99}inplace)"
)
_NUMPYS = np.ndarray, np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32


def is_outdated(error: BaseException, message: str, libraries: set[str]) -> bool:
    cause = error.__cause__.args if type(error.__cause__) is TypeError else ()
    text = " ".join(each for each in (message, *cause) if type(each) is str)
    words = set(re.findall(r"\w+", text.partition("Did you mean")[0]))
    rows = (row.partition(":") for row in _TABLE.splitlines())
    return (
        any(owner in words and not words.isdisjoint(gone.split()) for owner, _, gone in rows)
        or bool(re.search(_PHRASES, text))
        or _pandas_once_took(error)
        or _has_gone_from(libraries, error, message)
        or (type(error) is TypeError and _once_took_these(libraries, error, message))
    )


def _once_took_these(libraries: set[str], error: TypeError, message: str) -> bool:
    """Libraries drop parameters, and come to want by name what they took by position."""
    if not (refusal := _REFUSES_ARGUMENTS.match(message)):
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not refusal["function"]:  # A wrapper has checked them.
        homes = (frame.f_globals.get("__name__", "").partition(".")[0] for frame in frames)
        return not libraries.isdisjoint(homes)
    first, *rest = refusal["function"].split(".")
    modules = [m for name, m in list(sys.modules.items()) if name.partition(".")[0] in libraries]
    # The caller's own name comes first, since a student's function may share a library's.
    for names in (frames[-1].f_globals, *(getattr(each, "__dict__", {}) for each in modules)):
        with suppress(LookupError, AttributeError, TypeError, ValueError):
            function = reduce(getattr, rest, names[first])
            parameters = inspect.signature(function).parameters
            if str(function.__module__).partition(".")[0] not in libraries:
                return False
            if keyword := refusal["keyword"]:
                return not any(_is_slip(keyword, each) for each in parameters)
            if any(each.kind is each.KEYWORD_ONLY for each in parameters.values()):
                return True
    return False


def _has_gone_from(libraries: set[str], error: BaseException, message: str) -> bool:
    """A name that a library lacks was most likely once there, unless it is a slip of one letter.

    Arrays and tables are so often taken for one another that only the table above speaks for them.
    """
    owner: Any
    if type(error) is AttributeError and error.name:
        owner, name = error.obj, error.name
    elif isinstance(error, ImportError) and (found := _NOT_IMPORTED.match(message)):
        owner, name = sys.modules.get(found["of"] or found["in"]), found["name"] or found["module"]
    else:
        return False
    if type(owner) is ModuleType:
        is_stock = owner.__name__ in sys.stdlib_module_names
        is_library = is_stock or owner.__name__.partition(".")[0] in libraries
    else:
        is_data = hasattr(type(owner), "shape")
        is_library = type(owner).__module__.partition(".")[0] in libraries and not is_data
    return is_library and not any(_is_slip(name, each) for each in dir(owner))


def _is_slip(typed: str, real: str) -> bool:
    """A letter is dropped, added, changed or moved. In short names that is no sign of anything."""

    def shortened(word: str) -> set[str]:
        return {word} | {
            word[:at] + word[at + 1 :] for at in range(1, len(word)) if word[at].isalpha()
        }

    return len(typed) > 3 and not shortened(typed).isdisjoint(shortened(real))


def _pandas_once_took(error: BaseException) -> bool:
    """It took `counts[0]` by position, and left columns of text out of a table's `mean`."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith("pandas.core."):
            given = frame.f_locals
            data = given.get("self")
            if type(error) is KeyError and frame.f_code.co_name == "__getitem__":
                if type(data).__name__ in ("Series", "DataFrame"):
                    key, data = given["key"], given["self"]
                    keys = np.asarray(key if data.ndim == 1 or type(key) is list else "", object)
                    is_position = all(hasattr(each, "__index__") for each in keys.flat)
                    return is_position and data.axes[-1].dtype.kind not in "iuf"
            elif given.get("numeric_only") is False and type(data).__name__.startswith("DataFrame"):
                return type(error) in (TypeError, ValueError)
    return False


def changed_defaults(files: dict[str, bytes]) -> list[tuple[str, str, Any]]:
    """Those that this code shows a sign of resting on."""
    sources = b"\n".join(content for name, content in files.items() if name.endswith(".py"))
    sources = re.sub(rb"(?m)(^|[ \t])#.*", b"", sources)
    used = (row for row in _DEFAULTS if _package_of(row[1]) in sources)
    found = [row[1:] for row in used if re.search(row[0], sources)]
    columns = set(_NAMES_A_COLUMN.findall(sources)) if b"pandas" in sources else set()
    is_viewed = columns and not columns.isdisjoint(_CHANGES_IN_PLACE.findall(sources))
    return found + [(_VIEWS, "", False)] * bool(is_viewed)


def _package_of(place: str) -> bytes:
    return re.split("[.:]", place if ":" in place else "pandas")[0].encode()


def restore_defaults(files: dict[str, bytes]) -> None:
    for place, parameter, old in changed_defaults(files):
        with suppress(ImportError, AttributeError, LookupError):  # This version has no such thing.
            if parameter:
                _set_default(place, parameter, old)
            elif place == _VIEWS:
                _make_columns_views(sys.modules["pandas"])
            elif place == _LABELS:
                _make_argmax_a_label(sys.modules["pandas"].Series)
            else:
                sys.modules["pandas"].set_option(place, old)


def _make_columns_views(pandas: Any) -> None:
    """Until pandas 3, a change to `column = table["a"]` was a change to the table."""
    get = pandas.DataFrame.__getitem__

    def view(table: Any, key: Any) -> Any:
        if isinstance(found := get(table, key), pandas.Series):
            return pandas.Series(found._values, found.index, name=found.name, copy=False)
        return found

    pandas.DataFrame.__getitem__ = view


def _make_argmax_a_label(series: Any) -> None:
    """Until pandas 1, `argmax` was `idxmax`."""
    largest, least = series.argmax, series.argmin
    series.argmax = series.idxmax = lambda self, *_, **__: self.index[largest(self)]
    series.argmin = series.idxmin = lambda self, *_, **__: self.index[least(self)]


def _set_default(place: str, parameter: str, old: Any) -> None:
    home, _, name = place.replace(":", ".").rpartition(".")
    owner = pkgutil.resolve_name(home)
    function = getattr(owner, name)

    @wraps(function)
    def as_before(*args: Any, **kwargs: Any) -> Any:
        given = inspect.signature(function).bind_partial(*args, **kwargs).arguments
        return function(*args, **kwargs, **({} if parameter in given else {parameter: old}))

    setattr(owner, name, as_before)


def on_silent_change(tell: Callable[[], None]) -> None:
    """Calls `tell` for each warning of changed behaviour, even if warnings are turned off."""
    warn, filters = warnings.warn, warnings.filters

    def listen(
        message: Any, category: Any = None, stacklevel: int = 1, *rest: Any, **more: Any
    ) -> None:
        # Under `catch_warnings`, it is nearly always a library that hides one from its users.
        is_shown = warnings.filters is filters or "chained assignment" in str(message)
        if is_shown and re.search(_WARNS_OF_A_CHANGE, str(message)):
            tell()
        warn(message, category, max(stacklevel, 1) + 1, *rest, **more)

    def on_overflow(line: str) -> None:
        """Until NumPy 2, a small integer such as a pixel was widened when it met a Python `int`."""
        near = sys._getframe(1).f_locals.values() if "in scalar" in line else ()
        kinds = (each.dtype for each in near if type(each) in _NUMPYS)
        if any(each.kind in "iu" and each.itemsize < 8 for each in kinds):
            tell()
        warn(line.removeprefix("Warning: ").strip(), RuntimeWarning, 2)

    vars(warnings)["warn"] = listen
    np.seterrcall(SimpleNamespace(write=on_overflow))
    np.seterr(over="log")
