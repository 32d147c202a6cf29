"""Knows the failures that may mean only that a student has another version of a library."""

import dis
import inspect
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

DOUBT = "It does something that depends on the version of a library."

# An error that holds the word on the left and one on the right is about something that has gone.
_TABLE = """
numpy: NAN RankWarning alltrue cumproduct in1d msort product row_stack sometrue trapz
ndarray: itemset newbyteorder ptp tostring
pandas: np rolling_mean value_counts
DataFrame: append applymap as_matrix backfill first get_value iteritems ix last lookup mad pad
DataFrame: set_value sort swapaxes
KeyError: amax amin
Series: append as_matrix backfill first get_value is_monotonic iteritems ix last mad pad ravel
Series: set_value view argument
DatetimeIndex: week weekofyear
StringMethods: iterable
StringArray: attribute
Categorical: setter
scipy: binom_test comb cumtrapz derivative gaussian imread imresize kron logsumexp simps trapz
csr_matrix: A H
csc_matrix: A H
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
"""
_PHRASES = (
    r"(is|was|has been) removed|deprecated|is no longer supported|is read-only"
    r"|only 0-dimensional arrays can be converted|Python integer .* out of bounds for"
    r"|Weights only load failed|truth value of an empty array|Unable to avoid copy"
    r"|inhomogeneous shape|arrays to stack must be|nonzero on 0d|not numpy\.bool"
    r"|'seaborn[\w-]*' is not a valid|aggregate non-numeric"
    r"|No such keys\(s\)|'Series' object has no attribute 'nonzero'"
    r"|'float' object has no attribute '(astype|item|mean|round|shape)'|positional-only"
    r"|to int64 at row|expected BoolTensor|only supports boolean masks|of object type 'Series'"
)
# These refuse more with each release. So any refusal is in doubt, but for those they always made.
_STRICTER = {"pandas", "sklearn", "scipy", "matplotlib", "seaborn"}
_ALWAYS_REFUSED = (
    r"(?i)truth value of a (Series|DataFrame)|inconsistent numbers|length (of|mis)|dimension mis"
    r"|same (first dimension|size|length)|not fitted|Expected (a )?2|contains (NaN|inf)"
    r"|features, but|No axis named|unexpected keyword|positional argument|identically-labeled"
)
_NOT_IMPORTED = re.compile(
    r"cannot import name '(?P<name>\w+)' from '(?P<of>[\w.]+)'"
    r"|No module named '(?P<in>[\w.]+)\.(?P<module>\w+)'"
)
_REFUSES_ARGUMENTS = re.compile(
    r"((?P<function>[\w.]+)\(\) )?(too many positional|takes .* argument|got multiple values"
    r"|got an unexpected keyword argument '(?P<keyword>\w+)')"
)
_WARNS_OF_A_CHANGE = (
    r"(?i)behaviou?r|chained assignment|backwards? compatib|(will|has|have) (be |been )?changed?\b"
)


def is_outdated(error: BaseException, message: str, libraries: set[str]) -> bool:
    cause = error.__cause__.args if type(error.__cause__) is TypeError else ()
    text = " ".join(each for each in (type(error).__name__, message, *cause) if type(each) is str)
    words = set(re.findall(r"\w+", text.partition("Did you mean")[0]))
    rows = (row.partition(":") for row in _TABLE.splitlines())
    return (
        any(owner in words and not words.isdisjoint(gone.split()) for owner, _, gone in rows)
        or bool(re.search(_PHRASES, text))
        or _is_refused_by(libraries, error, message)
        or _was_a_position(error)
        or _compares_with_nothing(error, message)
        or _has_gone_from(libraries, error, message)
        or (type(error) is TypeError and _once_took_these(libraries, error, message))
    )


def _is_refused_by(libraries: set[str], error: BaseException, message: str) -> bool:
    homes = _homes_of(error)
    return (
        isinstance(error, (TypeError, ValueError, RuntimeError))
        and homes[-1] in libraries | _STRICTER  # And not a function that the student gave it.
        and not _STRICTER.isdisjoint(homes)
        and not re.search(_ALWAYS_REFUSED, message)
    )


def _compares_with_nothing(error: BaseException, message: str) -> bool:
    """`array == []` was once False. Arithmetic on the two always failed."""
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    if not (step and re.search(r"with shapes \([\d,]+\) \(0,\)", message)):
        return False
    return dis.opname[step.tb_frame.f_code.co_code[step.tb_lasti]] == "COMPARE_OP"


def _homes_of(error: BaseException) -> list[str]:
    """The packages that it passed through, the innermost last."""
    frames = traceback.walk_tb(error.__traceback__)
    return ["", *(str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames)]


def _once_took_these(libraries: set[str], error: TypeError, message: str) -> bool:
    """Libraries drop parameters, and come to want by name what they took by position."""
    *_, (caller, _) = traceback.walk_tb(error.__traceback__)
    if not (refusal := _REFUSES_ARGUMENTS.match(message)):
        return False
    if refusal["function"] == "object.__init__":  # As from the subclass of a `Sampler`.
        bases = type(caller.f_locals.get("self")).__mro__
        return any(str(each.__module__).partition(".")[0] in libraries for each in bases)
    if not refusal["function"]:  # A wrapper has checked them.
        return not libraries.isdisjoint(_homes_of(error))
    first, *rest = refusal["function"].split(".")
    modules = [m for name, m in list(sys.modules.items()) if name.partition(".")[0] in libraries]
    # The caller's own name comes first, since a student's function may share a library's.
    own = {} if _is_an_attribute(first, caller.f_code) else caller.f_globals
    for names in (own, *(getattr(each, "__dict__", {}) for each in modules)):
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


def _is_an_attribute(name: str, code: CodeType) -> bool:
    """As `heatmap` is in `sns.heatmap(...)`."""
    steps = dis.get_instructions(code)
    return any(e.argval == name and e.opname in ("LOAD_ATTR", "LOAD_METHOD") for e in steps)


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


def _was_a_position(error: BaseException) -> bool:
    """pandas took `counts[0]` by position, and `table["2020"]` for the rows of that year."""
    for frame, _ in traceback.walk_tb(error.__traceback__) if type(error) is KeyError else ():
        data = frame.f_locals.get("self")
        is_pandas = str(frame.f_globals.get("__name__")).startswith("pandas.core.")
        is_table = is_pandas and type(data).__name__ in ("Series", "DataFrame")
        if is_table and data is not None and frame.f_code.co_name == "__getitem__":
            if type(key := frame.f_locals["key"]) is str:
                return key[:4].isdigit() and data.index.dtype.kind == "M"
            keys = np.asarray(key if data.ndim == 1 or type(key) is list else "", object)
            is_position = all(hasattr(each, "__index__") for each in keys.flat)
            return is_position and data.axes[-1].dtype.kind not in "iuf"
    return False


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
        if "in scalar" in line and _may_be_narrow(sys._getframe(1).f_locals.values()):
            tell()
        warn(line.removeprefix("Warning: ").strip(), RuntimeWarning, 2)

    vars(warnings)["warn"] = listen
    np.seterrcall(SimpleNamespace(write=on_overflow))
    np.seterr(over="log")


def _may_be_narrow(names: Iterable[Any]) -> bool:
    """NumPy does not say what overflowed. A float gets that far only from a vast one."""
    numbers = [each for each in names if issubclass(type(each), (np.ndarray, np.number))]
    if any(each.dtype.kind in "iu" and each.itemsize < 8 for each in numbers):
        return True
    return all((abs(each.flat[:1000]) < 1e15).all() for each in numbers if each.dtype.kind == "f")
