import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from grader.values.shrinking import Domain, size_of


def allowed(calls):
    """All that can be reached from the first call."""
    domain, found = Domain(calls), [calls[0]]
    for call in found:
        if len(found) < 60:
            found += [
                one
                for one in (*domain.smaller(call), *domain.rounded(call))
                if domain.allows(one) and repr(one) not in map(repr, found)
            ]
    return found


@given(
    st.lists(st.lists(st.integers(-50, 50), min_size=1, max_size=6).map(sorted), min_size=1, max_size=4), st.randoms()
)
def test_a_sorted_list_and_an_index_into_it_stay_so(lists, random):
    for call in allowed([{0: numbers, 1: random.randrange(len(numbers))} for numbers in lists]):
        assert call[0] == sorted(call[0]) and min(map(len, lists)) <= len(call[0]) > call[1] >= 0


def test_arrays_shrink_together_to_sizes_that_are_checked():
    rng = np.random.default_rng(0)
    calls = [{"a": rng.normal(size=(n, d)), "b": rng.normal(size=d)} for n, d in [(7, 8), (3, 2), (1, 4)]]
    shapes = {(*call["a"].shape, *call["b"].shape) for call in allowed(calls)}
    assert (1, 2, 2) in shapes and all(n in (1, 3, 7) and d == e and d in (2, 4, 8) for n, d, e in shapes)


def test_probabilities_still_sum_to_one():
    calls = [{0: np.array([0.123, 0.456, 0.421])}, {0: np.array([0.5, 0.5])}]
    assert all(abs(call[0].sum() - 1) < 1e-6 for call in allowed(calls))


def test_text_loses_whole_words():
    found = min(allowed([{0: "one two three four"}, {0: "five"}]), key=lambda call: size_of(call[0]))
    assert found[0] in ("one", "two")
