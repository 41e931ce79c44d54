import ast

import pytest

from grader.authoring.mutants import mutants, unexcused
from tests.support import ROOT


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ("y = a + b", ["a + b -> a - b"]),
        ("y = a < b <= c", ["a < b <= c -> a <= b <= c", "a < b <= c -> a < b < c"]),
        ("y = x[-1]", ["-1 -> 0", "-1 -> 1"]),
        ("y = np.sin(x.T)", ["np.sin(x.T) -> np.cos(x.T)", "x.T -> x"]),
        ("y = abs(x.copy())", ["abs(x.copy()) -> x.copy()", "x.copy() -> x"]),
        ("if a:\n    raise E(b + 1)", ["a -> not a", "raise E(b + 1) -> pass"]),
        ("self.n += k", ["self.n += k -> self.n -= k", "self.n += k -> pass"]),
        ("def f(x: int | None, deep=True) -> T[2]:\n    '''1 + 1'''", ["True -> False"]),
        ("assert a > 1\nprint(f'{a + 1}')\ny = zip(a, b, strict=True)", []),
        ("if __name__ == '__main__':\n    f(1)", []),
    ],
)
def test_what_is_changed(source, changes):
    assert [mutant.change for mutant in mutants(source)] == changes


def test_a_change_keeps_its_grouping_and_its_place_after_wide_characters():
    assert [mutant.source for mutant in mutants("θ = 'é'; y = -a ** b\n")] == [
        "θ = 'é'; y = (a ** b)\n",
        "θ = 'é'; y = -(a * b)\n",
    ]


@pytest.mark.parametrize("name", ["solutions/ex7_real_models.py", "grader/marks/late.py"])
def test_every_mutant_of_real_code_compiles_and_differs(name):
    source = (ROOT / name).read_text(encoding="utf-8")
    made = mutants(source)
    assert len(made) > 20
    for mutant in made:
        compile(mutant.source, name, "exec")
        assert ast.dump(ast.parse(mutant.source)) != ast.dump(ast.parse(source))


@pytest.mark.parametrize(
    ("source", "left", "idle"),
    [
        ("y = [1]  # equivalent: 1 -> 2; any will do", 0, 0),
        ("# equivalent: 1 -> 2; any\n# equivalent: 3 -> 4; any\ny = [1, 3]", 0, 0),
        ("y = [1, 1]  # equivalent: 1 -> 2; one claim, one mutant", 1, 0),
        ("y = [1]  # equivalent: 1 -> 2;", 1, 1),
        ("y = [1]  # equivalent: 5 -> 6; since edited", 1, 1),
        ("y = a  # equivalent: 1 -> 2; on another line\nz = [1]", 1, 1),
        ("y = [1, '# equivalent: 1 -> 2; only text']", 1, 0),
    ],
)
def test_a_claim_of_equivalence_names_one_mutant_and_a_reason(source, left, idle):
    assert tuple(map(len, unexcused(mutants(source), source))) == (left, idle)
