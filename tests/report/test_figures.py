import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.model.result import Figure
from grader.report.figures import draw
from grader.report.html import student_page
from tests.report.samples import check, grid, item, result

VALUES = (
    st.none()
    | st.sampled_from([0.0, 1.0, 1.7e308, -1.7e308, 5e-324])
    | st.floats(allow_nan=False, allow_infinity=False)
)
ROWS = st.lists(st.lists(VALUES, max_size=4), max_size=4) | st.lists(
    st.lists(VALUES, min_size=2, max_size=2), max_size=3
)


def drawn(kind, yours, expected, **fields):
    return ElementTree.fromstring(draw(Figure(kind=kind, title="T", yours=yours, expected=expected, **fields)))


def caption(figure):
    return "".join(figure.find("figcaption").itertext())


def pictures(figure):
    return [svg for svg in figure.iter("svg") if svg.get("role") == "img"]


def shades(svg):
    return {
        (int(y), int(x)): float(path.get("opacity"))
        for path in svg.findall("path[@class='heat']")
        for x, y in re.findall(r"M(\d+) (\d+)", path.get("d"))
    }


def points(svg, style):
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", svg.find(f"path[@class='{style}']").get("d"))]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


@pytest.mark.parametrize("kind", ["grid", "arrows", "curves"])
@given(ROWS, ROWS, ROWS, st.booleans())
def test_any_values_give_a_bounded_picture_with_a_text_alternative(kind, yours, expected, before, log):
    html = draw(Figure(kind=kind, title="T", yours=yours, expected=expected, before=before, log=log))
    assert bool(html) == (any(yours) and any(expected))
    for svg in pictures(ElementTree.fromstring(html)) if html else ():
        assert svg.get("aria-label")
        geometry = " ".join(shape.get(name, "") for shape in svg for name in ("d", "r", "opacity"))
        assert not re.search("nan|inf|e", geometry)
        assert all(float(number) <= 360 for number in re.findall(r"[\d.]+", geometry))


def test_a_grid_shades_both_sides_on_one_scale():
    figure = drawn("grid", [[0, 1], [4, 2]], [[0, 1], [2, 2]])
    yours, expected, difference = map(shades, pictures(figure))
    assert yours == {(0, 1): 0.25, (1, 0): 1.0, (1, 1): 0.5}
    assert expected == {(0, 1): 0.25, (1, 0): 0.5, (1, 1): 0.5}
    assert difference == {(1, 0): 1.0}
    assert "At [1, 0], yours is 4, expected 2." in caption(figure)


def test_huge_values_do_not_flatten_the_expected_grid():
    figure = drawn("grid", [[0, 1e300]], [[0, 1]])
    assert shades(pictures(figure)[1]) == {(0, 1): 1.0}
    assert "separate scales" in "".join(figure.itertext())


def test_rounding_is_not_drawn_as_a_difference():
    figure = drawn("grid", [[1 + 1e-15, None]], [[1, None]])
    assert "matches" in caption(figure)
    assert not shades(pictures(figure)[2])


def test_a_small_difference_gets_the_digits_that_show_it():
    assert "yours is 1.00002, expected 1." in caption(drawn("curves", [[1.00002]], [[1]]))


def test_a_value_that_is_not_finite_is_the_largest_difference():
    assert "[0, 1], yours is not finite" in caption(drawn("grid", [[900, None]], [[1, 2]]))


def test_up_is_up_for_arrows():
    (svg,) = pictures(drawn("arrows", [[0, -2]], [[0, 2]], before=[[1, 0]]))
    assert [points(svg, style)[-1] for style in ("before", "yours", "expected")] == [(22, 0), (0, 44), (0, -44)]


def test_of_many_arrows_the_wrong_ones_are_shown():
    figure = drawn("arrows", [[1, 0]] * 30 + [[0, 1]], [[1, 0]] * 31)
    assert len(pictures(figure)) == 8
    assert pictures(figure)[-1].get("aria-label") == "Arrow 30: expected (1, 0), yours (0, 1)"


def test_a_geometric_ladder_is_straight_on_a_log_axis():
    (svg,) = pictures(drawn("curves", [[1, 0, -1]], [[1, 0.1, 0.01]], log=True))
    top, middle, bottom = (y for _, y in points(svg, "expected"))
    assert top < middle == (top + bottom) / 2
    assert len(points(svg, "yours")) == 1


@pytest.mark.parametrize("kind", ["grid", "curves"])
def test_a_large_figure_stays_small(kind):
    large = grid(300)
    assert len(draw(Figure(kind=kind, title="T", yours=large.yours, expected=large.expected))) < 35_000


def test_a_picture_is_drawn_once_for_an_item_and_only_for_failures():
    failures = [check(name, "failed", name, figures=(grid(),)) for name in "abc"]
    page = student_page(result(item("ex1", failures), item("ex2", [check("a", figures=(grid(),))])))
    assert page.count("<figure") == 1
