import json
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from grader.export.ci import classroom50, github, junit
from grader.export.ci.gradescope import results_json
from grader.export.ci.markdown import text
from grader.export.text import first_fault, one_line
from grader.model.errors import UserError
from grader.model.result import Criterion, Late, Response
from tests.export.results import HOSTILE, export, mixed_class, result, written

RUNNER = {
    "CLASSROOM": "ml",
    "ASSIGNMENT": "lab",
    "SUBMISSION_TAG": "submit/1",
    "OWNER": "ada",
    "COMMIT_URL": "https://example.org/c",
    "RELEASE_URL": "https://example.org/r",
}


def late(on_time, penalty):
    return replace(on_time, score=on_time.score - penalty, late=Late(penalty=penalty, reason="A day late."))


def test_junit_tells_wrong_from_pending_from_broken(tmp_path):
    export(tmp_path, mixed_class(), "junit")
    suites = ElementTree.parse(tmp_path / "exports/junit.xml").getroot()
    assert [[suite.get(key) for key in ("tests", "failures", "skipped", "errors")] for suite in suites] == [
        list(counts) for counts in ("4100", "4110", "3001", "2200")
    ]
    scores = [suite.find("properties/property[@name='score']") for suite in suites]
    assert [None if score is None else score.get("value") for score in scores] == ["11.67", None, None, "0"]
    assert len({(case.get("classname"), case.get("name")) for case in suites.iter("testcase")}) == 13
    assert suites.find(".//failure").text.startswith("Check 2 (0 / 3.33 points)\n\nOff by 2.")


def test_junit_for_a_huge_class_has_a_case_for_each_item(tmp_path, monkeypatch):
    monkeypatch.setattr(junit, "MOST_CASES", 10)
    export(tmp_path, mixed_class(), "junit")
    cases = ElementTree.parse(tmp_path / "exports/junit.xml").iter("testcase")
    outcomes = [case[0].tag if len(case) else "" for case in cases]
    assert outcomes == ["failure", "", "failure", "skipped", "error", "", "failure", "failure"]


def test_junit_stays_well_formed(tmp_path):
    export(tmp_path, [result("a&b", said=HOSTILE + "\ufffe")], "junit")
    assert "<b>&amp; ]]>" in ElementTree.parse(tmp_path / "exports/junit.xml").find(".//failure").text


def test_markdown_lists_those_without_a_mark_apart(tmp_path):
    export(tmp_path, [*mixed_class(), result("5", name=HOSTILE, said=HOSTILE)], "markdown")
    page = BeautifulSoup(MarkdownIt().enable("table").render(written(tmp_path, "summary.md")), "html.parser")
    assert [[cell.text for cell in row.select("td")[:2]] for row in page.select("tbody tr")] == [
        ["1 (Zoë Quill)", "11.67 / 15"],
        ["4 (Dee Fern)", "0 / 15"],
        [f"5 ({one_line(HOSTILE)})", "11.67 / 15"],
    ]
    assert [line.text[0] for line in page.select("li")] == ["2", "3"]
    assert "5 graded, 3 with a final mark. Mean 7.78" in page.text


@given(st.text("\\`*_[]()<>&;|~#!$:@ \nab/-"))
def test_any_text_renders_as_itself_in_a_table(words):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(f"| a |\n|---|\n| {text(words)} |")
    (cell,) = BeautifulSoup(html, "html.parser").select("td")
    assert (cell.text, cell.find()) == (one_line(words), None)


def test_github_gets_a_summary_and_only_our_own_commands(tmp_path):
    summary = tmp_path / "step.md"
    summary.write_text("earlier\n", encoding="utf-8")
    results = [result("##[error]a,b", name=HOSTILE, said=HOSTILE, essay="pending"), mixed_class()[2]]
    lines = export(tmp_path, results, "github", env={"GITHUB_STEP_SUMMARY": str(summary)}).output.splitlines()
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert [line.split()[0] for line in commands] == ["::error", "::warning", "::notice"]
    title, message = commands[2].removeprefix("::notice title=").split("::", 1)
    assert "," not in title and message.startswith("=1+1") and message.endswith("100%250A")
    assert not any("##[" in line or "\x1b" in line for line in lines)
    assert summary.read_text(encoding="utf-8") == "earlier\n" + written(tmp_path, "github.md")


def test_github_keeps_within_its_caps(tmp_path, monkeypatch):
    monkeypatch.setattr(github, "SUMMARY_BYTES", 300)
    run = export(tmp_path, [result(f"s{at}", essay="pending") for at in range(15)], "github")
    assert run.output.count("::warning") == 10 and "6 more like these" in run.output
    assert len(written(tmp_path, "github.md")) < 350 and "Cut short" in written(tmp_path, "github.md")


@pytest.mark.parametrize(("comment", "said"), [("Say why.", "Say why."), ("", "Missed: Names keys")])
def test_a_marked_answers_fault_is_what_the_marker_found(comment, said):
    rubric = (Criterion(text="Names queries"), Criterion(text="Names keys"))
    item = result("ada", essay="failed").items[-1]
    marked = replace(item.checks[0], response=Response(written=True, rubric=rubric, met=(0,), comment=comment))
    assert first_fault(replace(item, checks=(marked,))) == said


def test_gradescope_tests_add_up_to_the_score():
    document = json.loads(results_json(late(result("1"), 1.5)))
    assert document["score"] == pytest.approx(10.166667) == sum(test["score"] for test in document["tests"])
    assert (document["tests"][-1]["output"], document["output_format"]) == ("A day late.", "text")


def test_gradescope_leaves_written_answers_to_its_manual_questions():
    document = json.loads(results_json(result("1", essay="pending")))
    assert "score" not in document and sum(test["max_score"] for test in document["tests"]) == 10
    assert "Answers worth 5 await marking" in document["tests"][-1]["output"]


@pytest.mark.parametrize("status", ["pending", "error"])
def test_gradescope_gets_no_score_for_held_or_broken_work(status):
    document = json.loads(results_json(result("1", (status,), essay="pending", notes=("Two files differ.",))))
    assert not {"score", "tests"} & {*document}
    assert "no mark yet" in document["output"] and "Two files differ." in document["output"]


def test_gradescope_files_for_a_class(tmp_path):
    export(tmp_path, mixed_class(), "gradescope")
    assert json.loads(written(tmp_path, "gradescope/4/results.json"))["score"] == 0


def test_classroom50(tmp_path):
    export(tmp_path, [result("ada")], "classroom50", env=RUNNER)
    document = json.loads(written(tmp_path, "classroom50/result.json"))
    assert {*document} == {
        *("schema", "classroom", "assignment", "assignment_type", "owner", "submission", "commit", "release"),
        *("review", "datetime", "score", "max-score", "tests"),
    }
    assert (document["score"], document["max-score"], document["review"]) == (12, 15, RUNNER["COMMIT_URL"])
    assert document["tests"][0] == {"test-name": "Turn", "passed": False, "score": 7, "max-score": 10}
    assert "Off by 2." in written(tmp_path, "classroom50/release-body.md")


@given(st.lists(st.sampled_from(["passed", "failed"]), min_size=1, max_size=40), st.floats(0, 5))
def test_classroom50_scores_are_whole_near_and_add_up(statuses, penalty):
    graded = late(result("ada", statuses), penalty)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in RUNNER.items():
            patch.setenv(name, value)
        document = classroom50._document(graded)
    assert abs(document["score"] - graded.score) < 1
    assert (document["score"] == 15) == (graded.score == 15)
    assert sum(test["score"] for test in document["tests"]) == document["score"]
    assert all(type(test["score"]) is int and 0 <= test["score"] <= test["max-score"] for test in document["tests"])


def test_classroom50_leaves_no_file_for_a_result_that_is_not_final(tmp_path):
    forged = tmp_path / "result.json"
    forged.write_text("{}", encoding="utf-8")
    run = export(tmp_path, [result("ada", essay="pending")], "classroom50", "-o", forged, env=RUNNER)
    assert not forged.exists() and "ada: 5 points awaiting review" in run.output


def test_classroom50_is_for_one_repository_on_its_runner(tmp_path):
    with pytest.raises(UserError, match="SUBMISSION_TAG must be set"):
        export(tmp_path, mixed_class(), "classroom50", env=RUNNER | {"SUBMISSION_TAG": None})
    with pytest.raises(UserError, match="one repository at a time"):
        export(tmp_path, [], "classroom50", env=RUNNER)
