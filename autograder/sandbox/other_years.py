"""Makes the libraries behave as they did in another year, as far as homework meets it."""

import inspect
import io
import pkgutil
import re
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, wraps
from itertools import product
from typing import Any, NamedTuple

import numpy as np

# The year of pandas 3, which a student may have before the course does.
NEWER = 2026
_OWN_NAME = re.compile(r"\b(def +|self\.)\w+")


class Change(NamedTuple):
    # The last year of the old behaviour, or NEWER.
    year: int
    # Such as "pandas:DataFrame|Series:mean|sum", for four methods.
    places: str
    # Other defaults; or what to call instead, given our own function first; or an option's value.
    other: Any
    # The words of code that may meet it, if not the names in `places`; or the versions of pandas
    # that it is for. Empty for any code.
    words: str | None = None

    @property
    def names(self) -> list[str]:
        return self.places.rpartition(":")[2].split("|")

    def owners(self) -> list[Any]:
        module, owners, _ = self.places.split(":")
        return [pkgutil.resolve_name(f"{module}:{each}") for each in owners.split("|")]

    def is_met_by(self, words: set[str], foreign: set[str]) -> bool:
        """`foreign` leaves out the names that the code only defines, or asks of `self`."""
        words = foreign if "::" in self.places else words
        own = "|".join(self.names) if self.words is None else self.words
        library = re.split("[.:]", self.places)[0]
        return library in words and not (own and words.isdisjoint(own.split("|")))


def _then(change: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda ours, *args, **kwargs: change(ours(*args, **kwargs))


def _as_a_view(ours: Any, *args: Any, **kwargs: Any) -> Any:
    """A change to `column = table["a"]`, or to a slice of rows, was a change to the table."""
    found = ours(*args, **kwargs)
    if type(found).__name__ == "Series" or ours.__name__ == "_slice":
        for block in found._mgr.blocks:
            block.refs = type(block.refs)(block)
    return found


def _rows_as_views(_: Any, table: Any) -> Any:
    return ((label, table._ixs(at)) for at, label in enumerate(table.index))


def _in_place(ours: Any, column: Any, result: Any) -> None:
    """`column += 1` wrote into the column."""
    if result.dtype == column.dtype and result.index.equals(column.index):
        column._values[:] = result._values
    else:
        ours(column, result)


def _by_position(ours: Any, column: Any, key: Any, value: Any) -> None:
    if type(key) is int and column.index.dtype.kind not in "iuf" and key not in column.index:
        column.iloc[key] = value
    else:
        ours(column, key, value)


def _as_new_columns(ours: Any, indexer: Any, key: Any, value: Any) -> None:
    """`table.loc[:, "a"] = numbers` gave the column their type."""
    ours(indexer, key, value)
    if type(key) is tuple and type(key[0]) is slice and key[0] == slice(None):
        indexer.obj._update_inplace(indexer.obj.infer_objects())


def _with_old_types(data: Any) -> Any:
    """Text was of the type `object`, and times were in nanoseconds."""
    kinds = {"str": "O", "datetime64[us]": "M8[ns]", "datetime64[s]": "M8[ns]"}
    if getattr(data, "ndim", 0) == 2:
        return data.astype({at: kinds[str(e)] for at, e in data.dtypes.items() if str(e) in kinds})
    kind = kinds.get(str(getattr(data, "dtype", "")))
    return data.astype(kind) if kind else data


def _given_with_old_types(ours: Any, data: Any, state: Any) -> None:
    """For the tables that a grader passes."""
    ours(data, state)
    data._mgr = _with_old_types(data)._mgr


def _as_numbers(ours: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
    """A column became one of numbers when nothing else was left in it."""
    found = ours(data, *args, **kwargs)
    if kwargs.get("inplace"):
        return data._update_inplace(data.infer_objects())
    return found.infer_objects()


def _by_name(ours: Any, *args: Any, **kwargs: Any) -> Any:
    """`agg(min)` and `agg(np.std)` were pandas's own, which skip NaN and divide by n - 1."""
    known = min, max, sum, np.min, np.max, np.sum, np.prod, np.mean, np.median, np.std, np.var

    def named(given: Any) -> Any:
        if type(given) is dict:
            return {key: named(each) for key, each in given.items()}
        if type(given) in (list, tuple):
            return type(given)(map(named, given))
        return given.__name__ if any(given is each for each in known) else given

    return ours(*named(args), **named(kwargs))


def _by_column(ours: Any, table: Any, axis: Any = 0, *args: Any, **kwargs: Any) -> Any:
    """`np.sum(table)` gave a sum for each column."""
    return ours(table, axis or 0, *args, **kwargs)


def _with_groups(ours: Any, groups: Any, *args: Any, **kwargs: Any) -> Any:
    """`apply` saw the columns that the table was grouped by."""
    return ours(groups[list(groups._selected_obj)], *args, **kwargs)


def _by_plain_keys(ours: Any, data: Any, by: Any = None, *args: Any, **kwargs: Any) -> Any:
    """`groupby(["a"])` was `groupby("a")`."""
    return ours(data, by[0] if type(by) is list and len(by) == 1 else by, *args, **kwargs)


def _by_group(ours: Any, groups: Any, *args: Any, **kwargs: Any) -> Any:
    """`nth` labelled its rows by their groups."""
    rows, keys = ours(groups, *args, **kwargs), groups.size().index
    rows = rows.set_axis(keys[ours(groups.ngroup().groupby(groups.ngroup()), *args)]).sort_index()
    return rows.drop(columns=keys.names, errors="ignore")


def _as_tables(ours: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
    """The parts of a table were tables."""
    if not hasattr(data, "iloc") or args[1:] not in ((), (0,)) or kwargs.get("axis"):
        return ours(data, *args, **kwargs)
    return [data.iloc[rows[:, 0]] for rows in ours(np.c_[: len(data)], *args, **kwargs)]


def _with_labels(ours: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
    found = ours(data, *args, **kwargs)
    return data * 0 + found if hasattr(data, "iloc") else found


def _with_none(ours: Any, *args: Any, **kwargs: Any) -> Any:
    """The word None was text."""
    if not {"na_values", "keep_default_na"} & kwargs.keys():
        missing = pkgutil.resolve_name("pandas._libs.parsers:STR_NA_VALUES") - {"None"}
        kwargs |= {"na_values": missing, "keep_default_na": False}
    return ours(*args, **kwargs)


def _from_text(ours: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
    is_text = type(source) is str and source.lstrip().startswith(("{", "[", "<"))
    return ours(io.StringIO(source) if is_text else source, *args, **kwargs)


def _under_its_name(ours: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
    """Counts were named after their column, and their index had no name."""
    counts = ours(data, *args, **kwargs)
    counts = counts.rename(counts.index.names[-1] if data.ndim == 1 else None)
    return counts.rename_axis(None) if type(data).__name__ == "Series" else counts


def _of_filled(ours: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
    if hasattr(data, "ngroups"):
        return (filled := data.ffill()) / filled.groupby(data.ngroup()).shift(*args) - 1
    return ours(data.ffill(), *args, **kwargs)


def _as_a_count(ours: Any, column: Any, dtype: Any, *args: Any, **kwargs: Any) -> Any:
    """`astype("timedelta64[s]")` gave a number of seconds."""
    if column.dtype.kind == "m" and re.fullmatch(r"timedelta64\[.]", str(dtype)):
        return column // np.array(1, dtype)[()]
    return ours(column, dtype, *args, **kwargs)


def _among_dates(ours: Any, column: Any, values: Any) -> Any:
    return ours(column, np.array([*values], column.dtype) if column.dtype.kind == "M" else values)


def _as_a_label(ours: Any, column: Any, *_: Any, **__: Any) -> Any:
    """`argmax` was `idxmax`, which now calls it."""
    return column.index[getattr(np, f"nanarg{ours.__name__[3:]}")(column.to_numpy())]


def _of_vectors(ours: Any, a: Any, b: Any) -> Any:
    """Beside a stack of matrices, a matrix was a stack of vectors."""
    is_stack = np.ndim(b) == np.ndim(a) - 1 > 1
    return ours(a, np.asarray(b)[..., None])[..., 0] if is_stack else ours(a, b)


def _with_counts(model: Any) -> Any:
    """A tree's `value` held counts, and not shares."""
    model.tree_.value[:] *= model.tree_.weighted_n_node_samples[:, None, None]
    return model


def _with_a_column(ours: Any, model: Any, X: Any, y: Any, *args: Any, **kwargs: Any) -> Any:
    """A column of targets gave a column of predictions."""
    ours(model, X, y, *args, **kwargs)
    model.coef_ = model.coef_.reshape(*np.shape(y)[1:], -1)
    return model


_DATA = "pandas:DataFrame|Series"
_GROUPS = "pandas.api.typing:DataFrameGroupBy|SeriesGroupBy"
_AGGREGATES = "agg|aggregate|transform|apply|pivot_table|crosstab"
_FILLS = "replace|fillna|ffill|bfill"
_SPLITS = "split|array_split|vsplit"
_SEQUENCES = "meshgrid|gradient|broadcast_arrays"
_LINEAR = "sklearn.linear_model"
_LOGISTIC = "LogisticRegression"
_SELECTION = "sklearn.model_selection"
_VALIDATIONS = "cross_val_score|cross_val_predict|cross_validate|learning_curve|validation_curve"
_SEARCHES = "GridSearchCV|RandomizedSearchCV"
_FOLDS = "KFold|StratifiedKFold"
_FORESTS = "RandomForestClassifier|RandomForestRegressor"
CHANGES = [
    Change(NEWER, "pandas:options.mode:copy_on_write", True, "pandas 2"),
    Change(NEWER, "pandas:options.future:infer_string", True, "pandas 2.3"),
    Change(NEWER, "pandas:DataFrame:stack", {"future_stack": True}, "pandas 2"),
    Change(NEWER, f"{_DATA}:pct_change", {"fill_method": None}, "pandas 2"),
    Change(2025, "pandas:options.future:infer_string", False, ""),
    Change(2025, f"{_DATA}:__setstate__", _given_with_old_types, ""),
    Change(2025, "pandas::to_datetime|date_range|read_csv", _then(_with_old_types)),
    Change(2025, "pandas:DataFrame:__getitem__|_ixs|_slice", _as_a_view, ""),
    Change(2025, "pandas:DataFrame:iterrows", _rows_as_views),
    Change(2025, "pandas:Series:_update_inplace", _in_place, ""),
    Change(2025, "pandas:Series:__setitem__", _by_position, ""),
    Change(2025, f"{_DATA}:groupby|pivot_table", {"observed": False}),
    Change(2025, "pandas::pivot_table", {"observed": False}),
    Change(2025, "pandas:DataFrame:stack", {"future_stack": False}),
    Change(2025, f"{_GROUPS}:agg|aggregate|transform|apply", _by_name, _AGGREGATES),
    Change(2025, "pandas.api.typing:Resampler|Rolling:agg|aggregate", _by_name),
    Change(2025, f"{_DATA}:agg|aggregate", _by_name),
    Change(2025, "pandas:DataFrame:sum|prod|std|var", _by_column),
    Change(2025, "pandas.api.typing:DataFrameGroupBy:apply", _with_groups),
    Change(2025, f"{_DATA}:{_FILLS}", _as_numbers),
    Change(2025, "pandas::concat", _then(lambda table: table.infer_objects())),
    Change(2025, f"{_DATA}:pct_change", _of_filled),
    Change(2025, f"{_GROUPS}:pct_change", _of_filled),
    Change(2025, f"{_DATA}:groupby", _by_plain_keys),
    Change(2025, "pandas::read_json|read_html", _from_text),
    Change(2025, "pandas:Series:isin", _among_dates),
    Change(2025, f"numpy::{_SPLITS}", _as_tables, "pandas"),
    Change(2025, "scipy.stats::zscore", _with_labels),
    Change(2025, f"{_LINEAR}:LinearRegression:__init__", {"tol": 1e-16}, "LinearRegression"),
    Change(2023, f"{_LINEAR}:Ridge:fit", _with_a_column, "Ridge"),
    Change(2023, "numpy.linalg::solve", _of_vectors),
    Change(2023, "numpy::ceil|floor|trunc", _then(lambda whole: whole * 1.0)),
    Change(2023, f"numpy::{_SEQUENCES}", _then(lambda e: [*e] if type(e) is tuple else e)),
    Change(2023, "numpy::count_nonzero", _then(lambda e: e if np.ndim(e) else int(e))),
    Change(2023, "sklearn.cluster:KMeans:__init__", {"n_init": 10}, "KMeans"),
    Change(2023, "sklearn.cluster:MiniBatchKMeans:__init__", {"n_init": 3}, "MiniBatchKMeans"),
    Change(2023, "sklearn.svm:LinearSVC|LinearSVR:__init__", {"dual": True}, "LinearSVC|LinearSVR"),
    Change(2023, "sklearn.tree:DecisionTreeClassifier:fit", _then(_with_counts), "tree_"),
    Change(
        2023,
        "sklearn.naive_bayes:MultinomialNB|BernoulliNB:__init__",
        {"force_alpha": False},
        "naive_bayes",
    ),
    Change(
        2022, "sklearn.decomposition:FastICA:__init__", {"whiten": "arbitrary-variance"}, "FastICA"
    ),
    # Ties kept their order in short arrays, as they still do on some processors.
    Change(2022, "numpy::argsort", {"kind": "stable"}),
    Change(2022, f"{_DATA}:sort_values", {"kind": "stable"}),
    Change(2022, "pandas::get_dummies", {"dtype": "uint8"}),
    Change(2022, "pandas:Series.str:replace", {"regex": True}),
    Change(2022, f"{_DATA}:value_counts", _under_its_name),
    Change(2022, f"{_GROUPS}:value_counts", _under_its_name),
    Change(2022, "pandas:DataFrame:mean|max|min", _by_column),
    Change(2022, "pandas.core.indexing:_LocationIndexer:__setitem__", _as_new_columns, "loc|iloc"),
    Change(2022, f"{_DATA}:groupby", {"group_keys": False}),
    Change(2022, f"{_GROUPS}:sum", {"numeric_only": True}),
    Change(2022, f"{_GROUPS}:_nth", _by_group, "nth"),
    Change(2022, "pandas:Series:astype", _as_a_count, "timedelta64"),
    Change(2022, "pandas:Index:__and__", lambda _, one, other: one.intersection(other), ""),
    Change(2022, "pandas::to_datetime", {"format": "mixed"}),
    Change(2022, "pandas::read_csv", _with_none),
    Change(2022, f"{_DATA}:rolling", {"min_periods": 0}, "count"),
    Change(2022, "scipy.stats::mode", {"keepdims": True}),
    Change(2019, f"{_SELECTION}::{_VALIDATIONS}", {"cv": 3}),
    Change(2019, f"{_SELECTION}:{_SEARCHES}:__init__", {"cv": 3}, _SEARCHES),
    Change(2019, f"{_SELECTION}:{_FOLDS}:__init__", {"n_splits": 3}, _FOLDS),
    Change(2019, f"{_LINEAR}:{_LOGISTIC}:__init__", {"solver": "liblinear"}, _LOGISTIC),
    Change(2019, "sklearn.svm:SVC|SVR:__init__", {"gamma": "auto"}, "SVC|SVR"),
    Change(2019, f"sklearn.ensemble:{_FORESTS}:__init__", {"n_estimators": 10}, _FORESTS),
    Change(2019, "pandas:Series:argmax|argmin|idxmax|idxmin", _as_a_label, "argmax|argmin"),
]


def changes_met_by(files: dict[str, bytes], packages: Collection[str]) -> list[Change]:
    code = b"\n".join(content for name, content in files.items() if name.endswith(".py"))
    text = re.sub(rb"(?m)^\s?#.*", b"", code).decode(errors="replace")
    # A grader may pass tables to code that never imports pandas.
    given = _names_of_pandas() if "pandas" in packages else set()
    words, foreign = (given.union(re.findall(r"\w+", e)) for e in (text, _OWN_NAME.sub("", text)))
    return [each for each in CHANGES if each.is_met_by(words, foreign)]


@cache
def _names_of_pandas() -> set[str]:
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        major, minor, *_ = metadata.version("pandas").split(".")
        return {"pandas", f"pandas {major}", f"pandas {major}.{minor}"}
    return set()


def behave_as_in(year: int, changes: list[Change]) -> None:
    for change in changes:
        if change.year == year or year < change.year < NEWER:
            # This version may have no such thing.
            with suppress(ImportError, AttributeError, LookupError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                for owner, name in product(change.owners(), change.names):
                    if hasattr(owner, name):
                        setattr(owner, name, _otherwise(getattr(owner, name), change.other))


def _otherwise(ours: Any, other: Any) -> Any:
    if not callable(ours):
        return other

    @wraps(ours)
    def function(*args: Any, **kwargs: Any) -> Any:
        if callable(other):
            return other(ours, *args, **kwargs)
        signature = inspect.signature(ours)
        unset = signature.parameters.keys() - signature.bind_partial(*args, **kwargs).arguments
        return ours(*args, **kwargs, **{key: other[key] for key in other.keys() & unset})

    return function
