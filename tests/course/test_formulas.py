"""A quiz's formulas."""

import pytest

from grader.course.formulas import evaluate


@pytest.mark.parametrize(
    "formula",
    [
        *["9 ** 9 ** 9 ** 9", "'a' * 10 ** 9", "[1] * 999999999", "n.__class__", "range(9)", "n | string", "n ~ n"],
        *["lipsum(9)", "1 +" * 200 + "1", "1 }} {{ 2", "1 2", "sin", "(-1) ** 0.5", "", "n[0]"],
        *[
            "__import__(n)",
            "open(1)",
            "eval(n)",
            "__builtins__",
            "(lambda: 1)()",
            "(m := 1)",
            "f'{n}'",
            "n is n",
            "1(2)",
        ],
    ],
)
def test_a_formula_can_only_do_bounded_arithmetic(formula):
    with pytest.raises(ValueError, match="formula"):
        evaluate(formula, {"n": 2})


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-n ** 2", -9),
        ("2 ** n ** 2", 512),
        ("(-n) ** 2", 9),
        ("2 ** -n", 0.125),
        ("7 // n + 7 % n", 3),
        ("1e-4 * 1e4", 1),
        ("5 if 1 < n <= 3 and not n == 2 else 1 / 0", 5),
        ("round(max(n, pi), 2)", 3.14),
    ],
)
def test_formulas_mean_what_they_do_in_python(formula, value):
    assert evaluate(formula, {"n": 3}) == value
