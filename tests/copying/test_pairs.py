import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.classroom.output_folder import OutputFolder, StoredResults
from grader.copying.pairs import alike_pairs, features_of
from grader.copying.statements import statements_in
from grader.model.classroom import Classroom
from grader.model.hand_in import HandIn
from tests.classroom.quiz_class import rows
from tests.marks.results import check, item, result
from tests.support import result_of

ORIGINAL = """
def runs(values):
    found = []
    start = 0
    for at in range(1, len(values) + 1):
        if at == len(values) or values[at] != values[start]:
            found.append((values[start], at - start))
            start = at
    return found

def longest(values):
    best, size = None, -1
    for value, count in runs(values):
        if count > size: best, size = value, count
    return best
"""
DISGUISED = '''
def longest(xs: list) -> int:
  """My own <b>work</b>.

  def nothing(): 'here'
  """
  (a, b) = None, -1  # it's mine
  for v, n in groups(xs):
    if (n > b):
      a, b = v, n
  return (a)

def groups(xs):
  i = 0; out = []
  for j in range(1,
                 len(xs)+1):
    if j == len(xs) or \\
        xs[j] != xs[i]:
      out.append((xs[i], j - i,))

      i = j
  return out
'''
NATURAL = "def total(values):\n    found = 0\n    for value in values:\n        found += value\n    return found\n"


def program(seed, size=12):
    rng = random.Random(seed)
    lines = (f"    x{n + 1} = x{rng.randint(0, n)} {rng.choice('+-*/%')} {rng.randrange(99)}\n" for n in range(size))
    return f"def f{seed}(x0):\n{''.join(lines)}"


def listed(*programs):
    found = alike_pairs({f"{n:02}": features_of(source) for n, source in enumerate(programs)})
    return [(int(pair.first), int(pair.second)) for pair in found]


def test_names_comments_layout_and_order_make_no_difference():
    assert features_of(ORIGINAL) == features_of(DISGUISED)
    assert [(one.first_line, one.last_line) for one in statements_in(DISGUISED) if "range" in one.shape] == [(15, 16)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("n = []", "n: list[int] = []"),
        ("n[0] += a * 2", "n[0] = n[0] + (a * 2)"),
        ("if f(a, 1) >= b[0] and c != 0: pass", "if b[0] <= f(a, 1) and 0 != c: pass"),
        ("x = [a for a in b if a > 1]", "x = [a for a in b if 1 < a]"),
    ],
)
def test_nor_do_annotations_or_the_way_that_a_comparison_or_an_update_is_written(one, other):
    assert features_of(one) == features_of(other) != frozenset()


@pytest.mark.parametrize("size", [3, 8, 60])
def test_a_copy_is_listed_and_a_short_natural_answer_is_not(size):
    others = [program(seed) for seed in range(size - 2)]
    assert listed(ORIGINAL, DISGUISED + "def broken(:\n", *others) == [(0, 1)]
    assert listed(NATURAL, NATURAL, *others) == []


def test_what_much_of_the_class_shares_is_set_aside_but_a_ring_or_half_a_program_is_not():
    others = [program(seed) for seed in range(30)]
    assert listed(*[ORIGINAL] * 10, *others) == []
    assert listed(*[ORIGINAL] * 3, *others) == [(0, 1), (0, 2), (1, 2)]
    assert listed(program(50, 25) + program(51, 25), program(50, 25) + program(52, 25), *others) == [(0, 1)]


@given(st.text(alphabet="'\"\\\n\t #:;([)]=.ab1é>+", max_size=40))
def test_any_text_has_features(text):
    assert all(1 <= one.first_line <= one.last_line <= text.count("\n") + 2 for one in statements_in(text))
    assert features_of(text) == features_of(f"# a comment\n{text}")


@pytest.mark.parametrize(("stub", "pairs"), [("", [["'=ada", "bo", "work", "1.00"]]), (ORIGINAL, [])])
def test_a_run_writes_the_evidence_and_changes_no_grade(tmp_path, stub, pairs):
    classroom = Classroom(format=2, course="Runs", marks_file="marks.yaml", stubs={"work": stub})
    works = {"=ada": {"work": ORIGINAL}, "bo": {"work": "from own import *", "own": DISGUISED}, "cy": {"work": NATURAL}}
    folder = OutputFolder.begin_run(tmp_path, classroom)
    for student, code in works.items():
        folder.add([result(item("work", 5, check("a")), student=student, work=HandIn(code=code))], StoredResults())
    folder.end_run()
    OutputFolder.refresh(tmp_path)
    assert rows(tmp_path / "similar.csv") == [["first", "second", "item", "share"], *pairs]
    assert result_of(tmp_path, "bo")["score"] == 5 and "ada" not in str(result_of(tmp_path, "bo"))
    assert ("similar/1.html#pair-1" in (tmp_path / "index.html").read_text(encoding="utf-8")) == bool(pairs)
    for page in tmp_path.glob("similar/*"):
        assert "&lt;b&gt;work" in page.read_text(encoding="utf-8")
