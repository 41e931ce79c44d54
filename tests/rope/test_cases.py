import json

import pytest

from grader.files.decoding import decode
from tests.support import ROOT

CASES = sorted(path.parent for path in (ROOT / "tests/data/cases").glob("*/case.json"))


def test_all_cases_are_present():
    assert len(CASES) == 70


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_gets_its_labels(grade_item, case):
    label = json.loads((case / "case.json").read_text(encoding="utf-8"))
    item = grade_item(label["item"], {file.stem: decode(file.read_bytes()) for file in case.glob("*.py")})
    assert not item.ungraded
    if label["expect"] == "pass":
        assert [check.message for check in item.checks if check.status != "passed"] == []
        assert (item.score, item.diagnoses) == (item.max_score, ())
        return
    assert 0 < item.score < item.max_score
    mistake = label["mistake"].replace("-", "_")
    expected = (label["function"], "not_attempted" if mistake == "not_implemented" else mistake)
    assert [(found.function, found.mistake or found.fault) for found in item.diagnoses] == [expected]
