from autograder.grading import shared_cache
from autograder.grading.meanwhile import meanwhile
from autograder.grading.shared_cache import SharedCache


def test_a_fork_shares_what_it_puts():
    cache = SharedCache()
    with meanwhile(lambda: cache.put(("q", "x"), [1, 2])) as wait:
        wait()
    assert (cache.get(("q", "x")), cache.get(("q", "y"))) == ([1, 2], None)


def test_a_key_never_gets_the_value_of_another_in_its_slot(monkeypatch):
    monkeypatch.setattr(shared_cache, "_SLOTS", 1)
    cache = SharedCache()
    for key, value in {"a": "first", "b": "second", "c": "too long" * 1000}.items():
        cache.put(key, value)
    assert [cache.get(key) for key in "abc"] == [None, "second", None]
