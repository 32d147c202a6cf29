from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from autograder import Verdict, as_array, assert_close, unpack
from autograder.errors import StudentError
from autograder.grading.recast import is_recast

TABLE = pd.DataFrame({"age": [3.0, np.nan], "kind": ["a", None]}, index=["p", "q"])
AGES = pd.Series([3.0, 5.0], index=["p", "q"])
DAYS = pd.Series(pd.to_datetime(["2027-01-02", None]))
VAST = sparse.eye(10**6, format="csr")

SAME = [
    (comb(30, 12), comb(30, 12)),
    (float(comb(30, 12)), comb(30, 12)),
    (2**76, 2**76),
    (2.0**76, 2**76),
    ([2**76, 1], np.array([2**76, 1])),
    (1.0000001, 1),
    (1.2e-17, 2.5e-17),
    (1e-16, 0.0),
    (np.float32(0.1) * 3, 0.3),
    ([np.nan, np.inf], np.array([np.nan, np.inf])),
    (1 + 2.0000001j, 1 + 2j),
    (np.array([2 + 0j]), [2.0]),
    ({1, 2}, {2, 1}),
    ([(2, 1), (0, 3)], {(0, 3), (2, 1)}),
    ({0.1 + 0.2}, {0.3}),
    ([0.5, 0.1 + 0.2], {0.3, 0.5}),
    (np.array(["a", "b"]), ["a", "b"]),
    ({"w": (1, [2.0])}, {"w": [1, np.array([2])]}),
    (TABLE.copy(), TABLE),
    (TABLE.astype({"age": "Int64", "kind": "category"}), TABLE),
    (TABLE.to_numpy(), TABLE),
    (AGES, [3, 5]),
    ([3, 5], AGES),
    (AGES.rename("age"), AGES),
    ({"q": 5, "p": 3}, AGES),
    (AGES, {"q": 5, "p": 3}),
    (pd.Series(pd.to_datetime(["2027-01-02"])), np.array(["2027-01-02"], "M8[s]")),
    (DAYS.copy(), DAYS),
    (DAYS.astype("M8[s]"), DAYS),
    (AGES.index, AGES.index),
    (["p", "q"], AGES.index),
    (AGES.index, ["p", "q"]),
    (pd.RangeIndex(3), np.arange(3)),
    (VAST.tocoo(), VAST),
    (sparse.eye(3), np.eye(3)),
    (np.eye(3), sparse.eye(3)),
]
DIFFERENT = [
    (float(2**53), 2**53 + 1, "should be 9007199254740993"),
    (AGES.index[::-1], AGES.index, "is 'q', but should be 'p'"),
    (comb(30, 12) + 1, comb(30, 12), "is 86493226, but should be 86493225"),
    (comb(30, 12) + 1.0, comb(30, 12), "should be 86493225"),
    (2**76 + 1, 2**76, "should be"),
    (np.array([2**62 + 1]), [2**62], "should be"),
    ([2**63 + 1, -1], [2**63, -1], "should be"),
    (10**400, 1.0, "about 400 digits"),
    (1.00001, 1.0, "1.00001"),
    (1.0000021, 1.0, "is 1.0000021, but should be 1.0"),
    (0.0, 1e-9, "should be 1e-09"),
    (0.0, 1e-40, "should be 1e-40"),
    (np.nan, 1.0, "is nan"),
    (1.0, np.nan, "should be nan"),
    (1e308, np.inf, "should be inf"),
    (None, np.nan, "is None"),
    (1 + 2j, 1 - 2j, "should be"),
    (np.ones((2, 1)), np.ones(2), "has shape (2, 1)"),
    ({1, 3}, [1, 2], "lacks the member 2"),
    ({1}, {1, 2}, "lacks the member 2"),
    ([1, 1, 2], {1, 2}, "should not have the member 1"),
    ({"a": 1}, {"a": 1, "b": 2}, "lacks the key 'b'"),
    ({"a": {"b": 1}}, {"a": {"b": 2}}, "at 'a', at 'b', is 1"),
    (["a"], ["a", "b"], "of 1 items and not 2"),
    ("ab", ["a", "b"], "should be"),
    (TABLE.fillna({"age": 0}), TABLE, "column 'age', row 'q', is 0"),
    (TABLE.fillna({"kind": "b"}), TABLE, "column 'kind', row 'q', is 'b'"),
    (TABLE[["age"]], TABLE, "lacks the column 'kind'"),
    (TABLE.reset_index(drop=True), TABLE, "lacks the row 'p'"),
    (TABLE[::-1], TABLE, "rows in another order"),
    (DAYS.ffill(), DAYS, "row 1, should be"),
    (pd.Series(["2027-01-02", None]), DAYS, "row 0, is '2027-01-02'"),
    (DAYS.dt.tz_localize("UTC"), DAYS, "row 0, is"),
    (AGES.to_frame(), AGES, "has shape (2, 1)"),
    ([3, 6], AGES, "row 'q', is 6"),
    (VAST + sparse.coo_matrix(([1], ([7], [9])), VAST.shape), VAST, "at [7, 9], is 1"),
    (VAST, np.eye(3), "should be numbers of shape (3, 3)"),
]


@pytest.mark.parametrize(("got", "expected"), SAME)
def test_the_same_value_passes_in_any_container(got, expected):
    assert_close(got, expected)


@pytest.mark.parametrize(("got", "expected", "message"), DIFFERENT)
def test_a_difference_is_named(got, expected, message):
    with pytest.raises(AssertionError) as failure:
        assert_close(got, expected)
    assert message in str(failure.value)


def test_any_other_kind_of_value_is_a_failed_assertion():
    values = [pair[1] for pair in SAME] + [None, "text", [], {}, [[], "x"], TABLE[:0], b"x"]
    for got in values:
        for check in [
            *(lambda got, each=each: assert_close(got, each) for each in values),
            lambda got: as_array(got, (2,)),
            lambda got: unpack(got, "a, b"),
        ]:
            try:
                check(got)
            except AssertionError as failure:
                is_recast(*getattr(failure, "sides", (1, 2)))
                assert 0 < len(str(failure)) < 600


@pytest.mark.parametrize("expected", [[1, 2], ["a", "b"], np.array([0.5, 1.5]), (2, 1)])
def test_a_set_in_place_of_a_sequence_goes_to_staff(expected):
    with pytest.raises(StudentError, match="is a set") as failure:
        assert_close(set(expected), expected)
    assert failure.value.doubt


@pytest.mark.parametrize("length", [0, 1, 19, 21, 30])
@pytest.mark.parametrize("options", [{}, {"rtol": 1}, {"atol": 1e9}])
@pytest.mark.parametrize("form", [list, np.array, pd.Series, lambda each: [(e, e) for e in each]])
def test_a_history_of_another_length_never_passes(length, options, form):
    with pytest.raises(AssertionError):
        assert_close(form([0.5] * length), form([0.5] * 20), **options)


def test_a_tolerance_that_is_given_holds_as_it_is():
    assert_close(104, 100, rtol=0.05)
    assert_close(2**76 + 1, 2**76, atol=1)
    with pytest.raises(AssertionError):
        assert_close(1e-16, 0.0, atol=0)


def test_rows_and_columns_may_be_in_any_order_if_allowed():
    assert_close(TABLE.iloc[::-1, ::-1], TABLE, any_order=True)
    pets = pd.Series(["Rex", ["Tom", "Kit"], "Max"], index=["Jo", "Al", "Jo"])
    assert_close(pets[::-1], pets, any_order=True)
    with pytest.raises(AssertionError):
        assert_close(pets.set_axis(["Al", "Jo", "Jo"]), pets, any_order=True)


RANKED = pd.DataFrame({"name": ["b", "c", "a"], "wins": [5, 2, 2]}, index=[7, 3, 9])
RENUMBERED = RANKED.reset_index(drop=True)


@pytest.mark.parametrize(
    ("got", "expected", "is_doubted"),
    [
        (RANKED.take([0, 2, 1]), RANKED, True),
        (RANKED.wins.take([0, 2, 1]), RANKED.wins, True),
        (RANKED.take([0, 2, 1]).reset_index(drop=True), RENUMBERED, True),
        (RANKED[::-1], RANKED, False),
        (RANKED[::-1].reset_index(drop=True), RENUMBERED, False),
        (RANKED.assign(name=["c", "b", "a"]), RANKED, False),
        (pd.Series([0, 1, 0, 1]), pd.Series([1, 0, 0, 1]), False),
    ],
)
def test_only_the_order_of_ties_is_for_staff(got, expected, is_doubted):
    with pytest.raises(AssertionError) as caught:
        assert_close(got, expected)
    assert bool(getattr(caught.value, "doubt", "")) == is_doubted


PAIRS = np.array([list("aaabb"), list("xxyyy")])
COUNTS = pd.crosstab(*PAIRS)
RECAST = [
    (0.67, 2 / 3),
    ("66.7%", 2 / 3),
    ("2027-01-02", DAYS[0].to_pydatetime()),
    (RANKED.T, RANKED),
    (180921, 180921.196),
    ("$1,234.50", 1234.5),
    (" Mutant", "mutant"),
    (pd.Series(["a"]), "a"),
    (["CA", 0.7], ["CA", 0.7123]),
    (["b", "a"], ["a", "b"]),
    ([np.array([[0.1, np.nan], [-0.0, 0.7]])], [np.array([[0.12, np.nan], [-0.01, 0.68]])]),
    (RANKED.assign(helper=1), RANKED),
    (RENUMBERED[::-1], RANKED),
    (AGES.reset_index(), AGES),
    (RANKED.set_index("name"), RANKED),
    (RANKED.to_dict("list"), RANKED),
    (TABLE.iloc[:, ::-1], TABLE),
    (TABLE.set_axis(["a", "b"], axis=1), TABLE),
    (pd.DataFrame({"day": DAYS, "none": None}), DAYS),
    ([None, 0.33], [None, 1 / 3]),
    (DAYS[:1], pd.Series(["2027-01-02"])),
    (COUNTS.stack(), COUNTS),
    (COUNTS, COUNTS.stack()),
    (pd.crosstab(*PAIRS, margins=True), COUNTS),
]
NOT_RECAST = [
    (0, 0.3),
    (0.66, 2 / 3),
    (12, 13),
    (True, False),
    (None, 0.0),
    ("0.5", 0.25),
    (["CA", 0.7], ["NY", 0.7]),
    (RANKED[:2], RANKED),
    (RANKED[["wins"]], RANKED),
    (AGES * 2, AGES),
    (DAYS[:1], pd.Series(["2027-01-03"])),
    (COUNTS.stack() + 1, COUNTS),
]


@pytest.mark.parametrize(("got", "expected"), RECAST)
def test_the_right_value_is_known_in_another_form(got, expected):
    assert is_recast(got, expected)


@pytest.mark.parametrize(("got", "expected"), NOT_RECAST)
def test_another_value_is_not_taken_for_another_form(got, expected):
    assert not is_recast(got, expected)


@pytest.mark.parametrize(
    ("score", "credit"), [(0.59, 0), (0.6, 0.5), (0.1 + 0.7, 1), (float("nan"), 0)]
)
def test_credit_by_thresholds(score, credit):
    assert Verdict.by_thresholds(score, {0.8: 1, 0.6: 0.5}).credit == credit
    assert (
        Verdict.by_thresholds(-score, {-0.8: 1, -0.6: 0.5}, lower_is_better=True).credit == credit
    )


def test_thresholds_in_the_wrong_direction_are_the_authors_error():
    with pytest.raises(ValueError, match="lower_is_better"):
        Verdict.by_thresholds(0.3, {0.1: 1, 0.5: 0.5})
