import ast

import pytest

from grader.authoring.mutants import mutants
from grader.edits.candidates import candidates
from grader.model.result import CHANGE_KINDS

SOURCE = '''def longest_run(words, ignored="é"):
\t"""Tabs, an accent and a comment all move the columns."""
\tbest = run = 0
\tfor at in range(1, len(words)):  # ünï
\t\tif words[at] == words[at - 1] and words[at] not in ignored:
\t\t\trun += 1
\t\telif run >= max(best, 2):
\t\t\tbest = run * 2
\t\t\tcontinue
\t\telse:
\t\t\treturn [best, 'é'][0]
\twhile run > best:
\t\twords.append(words.pop()[:run])
\treturn best
'''


def trees(source):
    found = set()
    for edit in candidates(source, {}, ()):
        try:
            found.add(ast.dump(ast.parse(edit.applied_to(source))))
        except SyntaxError:
            found.add(None)
    return found


def test_edits_are_python_and_have_a_kind_to_tell():
    edits = candidates(SOURCE, {}, ())
    assert {edit.kind for edit in edits} <= CHANGE_KINDS.keys()
    assert len(trees(SOURCE)) > 0.9 * len(edits) > 500


UNDONE = [one for one in mutants(SOURCE) if not one.change.endswith("pass") and " -> not " not in one.change]


@pytest.mark.parametrize("mutant", UNDONE, ids=lambda one: one.change)
def test_one_edit_undoes_each_slip_that_verify_makes(mutant):
    assert ast.dump(ast.parse(SOURCE)) in trees(mutant.source)
