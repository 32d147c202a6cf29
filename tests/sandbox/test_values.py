import datetime
import pickle
from collections import Counter, namedtuple
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from autograder.sandbox import protocol, values
from autograder.sandbox.protocol import HEADER, Packed, Returned

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
any_array = arrays.arrays(
    arrays.scalar_dtypes() | arrays.unicode_string_dtypes(),
    arrays.array_shapes(min_dims=0, min_side=0),
)
atoms = st.none() | st.booleans() | st.integers() | st.text() | st.floats(allow_nan=False)
keys = atoms | st.tuples(atoms, atoms) | st.complex_numbers(allow_nan=False)
plain_data = st.recursive(
    keys | st.dates() | st.sets(keys) | st.frozensets(keys),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(keys, inner),
    max_leaves=8,
)
TABLE = pd.DataFrame(
    {
        "age": pd.array([3, None, 5], dtype="Int64"),
        "kind": pd.Categorical(["a", "b", "a"]),
        "name": ["x", None, "z"],
        "day": pd.to_datetime(["2027-01-01", None, "2027-03-01"]),
        "mass": [0.5, np.nan, 2.0],
    },
    index=pd.MultiIndex.from_tuples([("p", 1), ("p", 2), ("q", 1)], names=["site", "visit"]),
)


def crossed(value):
    return values.unpack(Packed(*values.pack(value, lambda each: type(each).__name__)), str)


@quick
@given(st.lists(any_array, max_size=3))
def test_arrays_cross_unchanged(sent):
    for got, array in zip(crossed([each.T for each in sent]), sent, strict=True):
        assert (got.dtype, got.shape, got.tobytes()) == (
            array.dtype,
            array.T.shape,
            array.T.tobytes(),
        )


@quick
@given(plain_data)
def test_plain_data_crosses_unchanged(value):
    assert crossed(value) == value


@quick
@given(st.lists(atoms, min_size=1, max_size=3), st.lists(keys, min_size=16, max_size=20))
def test_long_containers_cross_unchanged(few, many):
    row = tuple(few * 16)
    value = [few * 16, dict(enumerate(few * 16)), dict.fromkeys(many, np.int8(1)), {row, *many}]
    assert repr(crossed(value)[0]) == repr(value[0]) and crossed(value) == value


def test_long_lists_and_columns_of_text_have_the_room_of_arrays():
    words = [f"wörd {number}" for number in range(100_000)]
    table = pd.DataFrame({"word": words}).shift()
    value = [dict.fromkeys(words, 0.5), set(words), list(range(200_000)), table]
    got = values.unpack(Packed(*values.pack(value, str, (2**24, 2**20))), str)
    assert got[:3] == value[:3]
    pd.testing.assert_frame_equal(got[3], table)


def test_whole_numbers_cross_at_any_size():
    assert crossed({2**76: [-(10**5000)]}) == {2**76: [-(10**5000)]}


def test_subclasses_cross_as_their_base():
    fit = crossed(namedtuple("Fit", "weights loss")([1.0], np.float32(0.5)))
    assert fit == ([1.0], 0.5) and fit == [[1.0], 0.5] and fit.loss == 0.5
    assert type(crossed(Counter("aab"))) is dict
    assert crossed(pd.Timestamp("2027-01-02")) == datetime.datetime(2027, 1, 2)


def test_a_named_tuple_that_is_passed_on_keeps_its_fields():
    fit = crossed(namedtuple("Fit", "weights loss")([1.0], 0.5))
    for _ in range(2):
        fit = pickle.loads(pickle.dumps(fit))
        assert fit._replace(loss=2).loss == 2 and fit.weights == [1.0]
    assert type(pickle.loads(pickle.dumps(crossed((1, 2))))) is tuple


def test_tables_keep_their_labels_and_types():
    pd.testing.assert_frame_equal(crossed(TABLE), TABLE)
    pd.testing.assert_series_equal(crossed(TABLE["mass"]), TABLE["mass"])
    pd.testing.assert_frame_equal(
        crossed(TABLE[:0][["mass"]]).reset_index(drop=True),
        TABLE[:0][["mass"]].reset_index(drop=True),
    )


def test_a_sparse_matrix_stays_sparse():
    got = crossed(sparse.eye(10**5, format="csr"))
    assert (got.format, got.shape, got.nnz) == ("csr", (10**5, 10**5), 10**5)


def test_an_empty_value_cannot_claim_a_vast_shape():
    for value in (sparse.coo_array((2**40, 2)), np.empty((2**26, 2**26, 0))):
        with pytest.raises(ValueError, match="too large"):
            crossed(value)


@quick
@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_reply_is_refused_or_is_plain_data(damage):
    value = [
        np.eye(2),
        {"a": 1.5, (1, 2): {2**70}},
        object(),
        TABLE,
        sparse.eye(3),
        ["a", None] * 8,
    ]
    framed = protocol.frame(Returned(*values.pack(value, lambda _: 1)))
    size = HEADER.unpack_from(framed)[0]
    envelope = bytearray(framed[HEADER.size : HEADER.size + size])
    for place, byte in damage:
        envelope[place % size] = byte
    with suppress(ValueError):
        reply = protocol.unframe(bytes(envelope), framed[HEADER.size + size :])
        assert isinstance(reply, Returned)
        values.unpack(reply, str)


@pytest.mark.parametrize("tree", [b"\xdd\xff\xff\xff\xff", b"\x91" * 100_000 + b"\x00"])
def test_a_reply_cannot_claim_what_it_does_not_hold(tree):
    with pytest.raises(ValueError):
        values.unpack(Packed(tree, b""), str)


def test_categories_keep_their_order():
    sizes = pd.Series(pd.Categorical(["L", "S", None], ["S", "M", "L"], ordered=True))
    pd.testing.assert_series_equal(values.unpack(Packed(*values.pack(sizes, id)), id), sizes)
