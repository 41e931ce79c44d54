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


@pytest.mark.parametrize("quote", ['"', '"""'])
def test_an_expression_in_an_f_string_is_edited_and_its_words_are_not(quote):
    def line(sign):
        return f"print(f{quote}é a // b is {{total {sign} count:.2f}}{quote})\n"

    assert ast.dump(ast.parse(line("/"))) in trees(line("//"))
    inside = [edit.applied_to(line("//")) for edit in candidates(line("//"), {}, ()) if "print" not in edit.text]
    assert all("é a // b is {" in edited for edited in inside if ":.2f" in edited)
