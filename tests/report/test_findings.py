"""How checks are folded into what a student reads."""

from pathlib import Path

import msgspec

from grader.model.result import Response
from grader.report.findings import first_to_fix, sections
from grader.report.html import student_page
from tests.report.samples import check, item, result

RELEASED = Path(__file__).parents[1] / "data/released/grades/students/ada/result.json"


def with_advice(status):
    return sections(result(item("ex1", [check("a", status), check("b", "failed", "Return an array.", weight=0)])))


def test_a_failed_check_without_points_is_advice():
    (section,) = with_advice("passed")
    assert (section.status, section.tally) == ("passed", "1 of 1 check passed, with advice")
    assert first_to_fix([section]).heading == "Advice that costs no points"


def test_advice_does_not_hide_lost_points():
    (section,) = with_advice("failed")
    assert (section.status, first_to_fix([section]).heading) == ("failed", "First thing to fix")


def test_a_marked_answer_says_so_once():
    stored = [one["message"] for each in msgspec.json.decode(RELEASED.read_bytes())["items"] for one in each["checks"]]
    (message,) = (message for message in stored if "marked" in message)
    answer = check("why", "passed", message, response=Response(text="It turns.", written=True))
    page = student_page(result(item("quiz", [answer], kind="quiz")))
    assert "A person has marked this answer." in page and "A person marks" not in page
