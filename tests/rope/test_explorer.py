"""The lesson's explorer, in a real browser, against the Python reference."""

import numpy as np
import pytest

from grader.study.workspace import start_workspace
from tests.study.learner import serving
from tests.support import ROOT


@pytest.fixture(scope="module")
def explorer(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    start_workspace(folder, ROOT)
    with serving(folder) as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        yield page


def choose(page, **values):
    script = """values => Object.entries(values).forEach(([name, value]) => {
        const field = document.querySelector(".explorer").elements[name];
        field.value = value;
        field.dispatchEvent(new Event("input", {bubbles: true}));
    })"""
    page.wait_for_selector(".plane")
    page.evaluate(script, values)


def numbers(page, name):
    values = page.eval_on_selector_all(f"[data-{name}]", f"found => found.map(one => one.dataset.{name})")
    return np.array(",".join(values).split(","), dtype=float)


def shown(page, name):
    return float(page.inner_text(f"[data-show={name}]").replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("scaling", ["none", "interpolation", "ntk", "llama3"])
@pytest.mark.parametrize(
    ("d", "base", "scale", "span", "first", "step"),
    [(4, 10_000, 4, "near", 0, 1), (16, 100, 2, "far", 100_000, 1), (64, 500_000, 8, "wide", 0, 1000)],
)
def test_its_numbers_are_the_references(explorer, rope, scaling, d, base, scale, span, first, step):
    choose(explorer, d=d, range="near", m=0, n=0)
    q, k = numbers(explorer, "query"), numbers(explorer, "key")
    choose(explorer, base=base, scaling=scaling, scale=scale, range=span, m=5, n=17)
    m, n = first + 5 * step, first + 17 * step
    freq = {
        "none": rope.rope_freqs(d, base),
        "interpolation": rope.interpolated_freqs(d, scale, base),
        "ntk": rope.ntk_freqs(d, scale, base),
        "llama3": rope.llama3_freqs(d, base, scale),
    }[scaling]
    np.testing.assert_allclose(numbers(explorer, "frequency"), freq, rtol=1e-12)
    for name, expected in {
        "query": rope.rope_apply(q, m, freq),
        "key": rope.rope_apply(k, n, freq),
        "share": rope.pair_scores(q, k, m, n, freq),
        "score": rope.score_grid(q, k, 24, freq * step).ravel(),
    }.items():
        np.testing.assert_allclose(numbers(explorer, name), expected, atol=1e-7, err_msg=name)
    assert (shown(explorer, "m"), shown(explorer, "n"), shown(explorer, "offset")) == (m, n, m - n)
    assert shown(explorer, "score") == pytest.approx(rope.score(q, k, m, n, freq), abs=5.1e-5)


def test_sliding_both_turns_the_arrows_and_keeps_the_lessons_score(explorer):
    explorer.reload()
    assert (shown(explorer, "m"), shown(explorer, "n"), shown(explorer, "score")) == (3, 1, -1.2283)
    arrow = explorer.locator(".plane .query:not(.began)").first
    before = arrow.get_attribute("transform")
    explorer.get_by_label("Both together").press("End")
    assert (shown(explorer, "m"), shown(explorer, "n"), shown(explorer, "score")) == (23, 21, -1.2283)
    assert arrow.get_attribute("transform") != before
    dots = explorer.eval_on_selector_all(
        ".cursor circle", "all => all.map(c => c.cy.baseVal.value - c.cx.baseVal.value)"
    )
    assert dots == [2] * 22
    explorer.get_by_label("Key position").press("End")
    assert (shown(explorer, "offset"), shown(explorer, "score")) == (0, -2.5362)
    explorer.click(".cells rect[y='1'][x='3']")
    assert (shown(explorer, "offset"), shown(explorer, "score")) == (-2, -2.4973)


def test_dragging_on_the_grid_follows_the_pointer_and_stops_at_its_edge(explorer):
    explorer.reload()
    explorer.hover(".cells rect[y='2'][x='1']")
    explorer.mouse.down()
    explorer.hover(".cells rect[y='7'][x='4']")
    assert (shown(explorer, "m"), shown(explorer, "n")) == (7, 4)
    cell = explorer.locator(".cells rect[y='9'][x='0']").bounding_box()
    explorer.mouse.move(cell["x"] - 50, cell["y"] + cell["height"] / 2)
    explorer.mouse.up()
    explorer.hover(".cells rect[y='5'][x='5']")
    assert (shown(explorer, "m"), shown(explorer, "n")) == (9, 0)


def test_it_says_why_llama_changes_nothing_at_first_and_its_advice_works(explorer):
    explorer.reload()
    choose(explorer, scaling="llama3")
    assert "the slowest of these makes 13. Try size 16 with base 500,000" in explorer.inner_text(".effect")
    choose(explorer, d=16, base=500_000)
    assert "slows 4 of the 8 pairs" in explorer.inner_text(".effect")
