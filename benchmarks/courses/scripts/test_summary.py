import pytest


@pytest.mark.parametrize("places", [1, 3])
@pytest.mark.parametrize("count", range(1, 11))
def test_summary(run, count, places):
    numbers = [(7 * n * n) % 23 + 0.25 for n in range(count)]
    done = run(places, stdin="".join(f"{number}\n" for number in numbers))
    mean, spread = sum(numbers) / count, max(numbers) - min(numbers)
    assert done.stdout == f"count {count}\nmean {mean:.{places}f}\nrange {spread:.{places}f}\n"
