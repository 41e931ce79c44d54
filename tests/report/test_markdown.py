import random

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from grader.report.markdown import render


def parsed(text):
    return BeautifulSoup(render(text), "html.parser")


def test_markdown_tables_and_maths():
    soup = parsed("**Turn** `x` by $\\theta < 1$\n\n| a |\n|---|\n| b |\n\n$$\n\\frac{1}{2}\n$$")
    assert [soup.select_one(part).text for part in ("strong", "code", "td", "math")] == ["Turn", "x", "b", "θ<1"]
    assert soup.select_one("math[display=block] mfrac")


def test_money_is_not_maths():
    assert render("*It* costs $5 or $6.") == "<p><em>It</em> costs $5 or $6.</p>\n"


def test_a_broken_formula_is_shown_as_typed():
    assert parsed("$x^<b>^y \\left($").code.text == "x^<b>^y \\left("


def test_a_formula_nested_too_deeply_is_shown_as_typed():
    assert parsed("$" + "{" * 3000 + "x" + "}" * 3000 + "$").code


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "a <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVa&#83;cript:alert(1)) <javascript:alert(1)> [c](data:text/html,x)",
        "[a]\n\n[a]: vbscript:x",
        r"$\text{<script>alert(1)</script>}$",
        r"$\text{&#x3C;script&#x3E;alert(1)&lt;/script&gt;}$",
        r"$\text{</math><img src=x onerror=alert(1)>}$",
        r"$\href{javascript:alert(1)}{x}$",
        r"$\style{background:url(x)}{x} \class{a}{x}$",
        r'$\hspace{1" onmouseover="alert(1)} \color{red" onclick="x}{y}$',
        r"$\unicode{3C;script}$",
        '```"><script>\nx\n```',
        '$$x$$ ("><script>)',
    ],
)
def test_nothing_active_gets_through(text):
    soup = parsed(text)
    assert not soup.select("script, img, [href], [style], math [class]")
    assert not [name for tag in soup.find_all() for name in tag.attrs if name.startswith("on")]


def test_the_shortcut_for_plain_text_agrees_with_the_parser():
    parts = [*"a1 .)(:-+='`*_&<\\\"\t", "`x`", "`a b`", "`<*>`", "It "]
    rng, parser = random.Random(0), MarkdownIt("commonmark", {"html": False})
    for _ in range(1500):
        text = rng.choice(["", "It "]) + "".join(rng.choices(parts, k=rng.randrange(8)))
        assert parsed(text) == BeautifulSoup(parser.render(text), "html.parser"), text
