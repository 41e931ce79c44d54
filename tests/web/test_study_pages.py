"""The lesson, quiz and practice pages, without a browser."""

import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from werkzeug.datastructures import MultiDict

from grader.course.load import load_course
from grader.course.quizzes import load_quiz
from grader.course.variants import sheet_questions
from grader.model.quiz import Lettered
from grader.quiz.handout import handout_quiz
from grader.quiz.keys import typed_key
from grader.quiz.marking import mark_quiz
from grader.study.practice.deck import open_deck
from grader.study.watch import LiveReport
from grader.web.answering import submitted
from grader.web.lesson_page import lesson_page
from grader.web.study import study_app
from tests.support import ROOT, write_files


class Visitor:
    def __init__(self, root, folder=None):
        self.course = load_course(root)
        self.client = study_app(LiveReport(self.course, folder or root)).test_client()

    def get(self, path):
        return BeautifulSoup(self.client.get(path).text, "html.parser")

    def send(self, path, action="answer", **fields):
        response = self.client.post(path, data={"action": action, **fields}, follow_redirects=True)
        assert response.status_code == 200
        return BeautifulSoup(response.text, "html.parser")

    def sheet(self):
        text = (self.course.root / "quizzes/kinds.answers.yaml").read_text(encoding="utf-8")
        return {check.id: check for check in mark_quiz(self.course, load_quiz(self.course, "kinds"), text).checks}


@pytest.fixture
def visitor(workspace):
    return Visitor(workspace)


def filled_in(page):
    fields = page.select("[name=answer][checked], option[selected], input[type=text], textarea")
    return [field.get("value", field.text) for field in fields]


def hidden_fields(page):
    return {field["name"]: field["value"] for field in page.select("input[type=hidden]")}


def test_every_kind_is_marked_saved_and_filled_in_again(visitor):
    questions = sheet_questions(visitor.course, load_quiz(visitor.course, "kinds"))
    for question in questions:
        path = f"/quizzes/kinds/{question.id}"
        key = [*question.key] if isinstance(question, Lettered) else [typed_key(question)]
        assert not any(filled_in(visitor.get(path)))
        assert "Right." in visitor.send(path, answer=key).select_one("#verdict").text
        assert filled_in(visitor.get(path)) == key
    assert [check.status for check in visitor.sheet().values()] == ["passed"] * 8
    assert "8 of 8 answered" in visitor.get("/quizzes/").text
    assert "answered every question" in visitor.get("/quizzes/kinds").text


def test_the_key_is_shown_only_after_an_answer(visitor):
    page = visitor.get("/quizzes/kinds/choice")
    assert "<b>even</b>" in page.select_one("#ask").text
    assert "left over" not in str(page) and not page.select("math")
    verdict = visitor.send("/quizzes/kinds/choice", answer="a").select_one("#verdict")
    assert "Not right. One is left over." in verdict.text and "b) Four" in verdict.text and verdict.select("math")


def test_a_match_left_half_done_earns_half(visitor):
    assert "Partly right" in visitor.send("/quizzes/kinds/match", "unfinished", answer=["", "a"]).text
    assert visitor.sheet()["match"].credit == 0.5
    assert filled_in(visitor.get("/quizzes/kinds/match")) == ["a"]


@pytest.mark.parametrize(
    ("kind", "answer", "problem"),
    [("choice", [], "Give an answer"), ("number", ["1,000"], "could mean"), ("order", ["a", "a", "b"], "once")],
)
def test_an_unreadable_answer_is_asked_for_again(visitor, workspace, kind, answer, problem):
    page = visitor.send(f"/quizzes/kinds/{kind}", answer=answer)
    assert problem in page.select_one("[role=alert]").text
    assert filled_in(page) == answer and not page.select("#verdict")
    assert not (workspace / "quizzes/kinds.answers.yaml").exists()


def test_showing_the_answer_leaves_the_sheet_alone(visitor):
    visitor.send("/quizzes/kinds/short", answer="odd")
    assert "even" in visitor.send("/quizzes/kinds/short", "reveal", answer="even").select_one("#verdict").text
    assert visitor.sheet()["short"].response.text == "odd"


def test_a_self_mark_never_reaches_the_sheet(visitor):
    words = '"</textarea><script>x</script>\nq: b'
    page = visitor.send("/quizzes/kinds/written", answer=words.replace("\n", "\r\n"))
    assert "It halves." in page.text and not page.select("form script")
    assert "yourself 50%" in visitor.send("/quizzes/kinds/written", "self-mark", met=["0"], **hidden_fields(page)).text
    check = visitor.sheet()["written"]
    assert (check.status, check.credit, check.response.text) == ("pending", 0, words)


def test_a_sheet_edited_by_hand_is_read_as_a_grade_would_read_it(visitor, workspace):
    write_files(
        workspace, {"quizzes/kinds.answers.yaml": "choice: four\r\nshort: even\r\nshort: odd\r\n".encode("utf-16")}
    )
    assert filled_in(visitor.get("/quizzes/kinds/choice")) == ["b"]
    assert "'short' is repeated" in visitor.get("/quizzes/kinds").text


def test_a_markdown_answer_goes_under_its_heading(visitor, workspace):
    visitor.send("/quizzes/essay/why", answer="More is better.")
    assert "## Answer\n\nMore is better." in (workspace / "exercises/essay.md").read_text(encoding="utf-8")
    assert filled_in(visitor.get("/quizzes/essay/why")) == ["More is better."]


def test_a_handout_saves_answers_and_judges_none(visitor, workspace):
    for name in ("kinds", "essay"):
        write_files(workspace, {f"quizzes/{name}.yaml": handout_quiz(visitor.course, load_quiz(visitor.course, name))})
    (workspace / "solutions").rename(workspace / ".gone")
    for kind in ("choice", "written"):
        page = visitor.send(f"/quizzes/kinds/{kind}", answer="b")
        assert "Right" not in page.text and "Mark yourself" not in page.text
        assert visitor.sheet()[kind].status == "pending"
    assert "Practice needs a quiz with its keys" in visitor.get("/practice/").text


def test_nothing_is_saved_in_a_course_that_is_not_the_learners(tiny_course, tmp_path):
    page = Visitor(tiny_course, tmp_path / "elsewhere").send("/quizzes/kinds/choice", answer="b")
    assert "Right." in page.text and "not saved" in page.text
    assert not (tiny_course / "quizzes/kinds.answers.yaml").exists()


def test_practice_keeps_to_a_topic_and_shares_progress_with_the_terminal(visitor):
    path = "/practice/question?topic=Letters"
    for right in (["Four"], ["One", "Three"]):
        drawn = "/practice/" + visitor.client.get(path).location.partition("/practice/")[2]
        page = visitor.get(drawn)
        letters = [label.input["value"] for label in page.select(".option") if label.div.text.strip() in right]
        assert "Right." in visitor.send(drawn, answer=letters).text
    assert visitor.client.get(path).location.endswith("/practice/?done=Letters")
    letters, rest = open_deck(visitor.course).mastery()
    assert (letters.seen, rest.seen) == (2, 0) and letters.level > 0
    assert "2 of 2 seen" in visitor.get("/practice/").text


def test_practice_marks_the_numbers_that_it_showed(visitor):
    path = "/practice/kinds/number/some-draw"
    shown = re.search(r"Halve (\d+)", visitor.get(path).text)[1]
    assert "Right." in visitor.send(path, answer=str(int(shown) / 2)).text


def test_a_draft_that_is_damaged_or_misnamed_costs_nothing(visitor, workspace):
    name = visitor.get("/quizzes/kinds/short").form["data-draft"].rpartition("/")[2]
    assert visitor.client.post(f"/drafts/{name}", data={"answer": "<b>ev"}).status_code == 204
    assert filled_in(visitor.get("/quizzes/kinds/short")) == ["<b>ev"]
    write_files(workspace, {f".grader/drafts/{name}.json": "{"})
    assert filled_in(visitor.get("/quizzes/kinds/short")) == [""]
    assert visitor.client.post("/drafts/..%5Cworkspace", data={"answer": "x"}).status_code == 404


@pytest.mark.parametrize(("met", "remembered"), [(["0"], False), (["0", "1"], True)])
def test_written_practice_is_recorded_once_it_is_self_marked(visitor, met, remembered):
    page = visitor.send("/practice/kinds/written/1", answer="Mine.")
    assert open_deck(visitor.course).mastery()[1].seen == 0
    visitor.send("/practice/kinds/written/1", "self-mark", met=met, **hidden_fields(page))
    row = open_deck(visitor.course).mastery()[1]
    assert (row.seen, row.level > 0) == (1, remembered)


def test_any_form_gives_a_problem_or_a_verdict(visitor):
    questions = sheet_questions(visitor.course, load_quiz(visitor.course, "kinds"))
    texts = st.lists(st.sampled_from(["", "a", "b", "c", "0", "9", "true"]) | st.text(max_size=5), max_size=4)

    @given(st.sampled_from(questions), st.sampled_from(["answer", "reveal", "self-mark", ""]), texts, texts)
    def holds(question, action, answer, met):
        attempt = submitted(question, MultiDict({"action": action, "answer": answer, "met": met}))
        assert bool(attempt.problem) != bool(attempt.check)
        assert 0 <= attempt.credit <= 1

    holds()


def test_a_broken_quiz_or_address_gets_a_page_that_says_so(visitor, workspace):
    assert {visitor.client.get(path).status_code for path in ("/quizzes/kinds/none", "/quizzes/%00")} == {404}
    write_files(workspace, {"quizzes/kinds.yaml": "title: x\nqestions: []\n"})
    assert "kinds.yaml:2: unknown key 'qestions'" in visitor.get("/quizzes/kinds").text


def test_only_the_lessons_own_files_are_served(visitor, workspace):
    assert visitor.client.get("/").location.endswith("/report")
    write_files(workspace, {"exercises/lesson.md": "# Café\r\n".encode("utf-16"), "exercises/lesson/a.js": "//"})
    assert visitor.get("/").h1.text == "Café"
    with visitor.client.get("/lesson/a.js") as script:
        assert script.mimetype == "text/javascript"
    assert visitor.client.get("/lesson/../../solutions/ex1_double.py").status_code == 404


def test_only_a_lone_link_to_a_lesson_script_embeds_it():
    markdown = (
        "[Play](lesson/a.js)\n\nSee [b](lesson/b.js)\n\n[c](https://example.test/lesson/c.js)\n\n"
        '```\n[d](lesson/d.js)\n```\n\n<p><a href="lesson/e.js">e</a></p>\n\n## Q & A\n\n## Q & A\n'
    )
    lesson = lesson_page(markdown)
    assert re.findall(r'data-script="(.*?)"', lesson.body) == ["lesson/a.js"]
    assert [anchor for anchor, _ in lesson.contents] == ["q--a", "q--a-1"]


def test_all_of_the_rope_lessons_maths_is_rendered():
    page = BeautifulSoup(lesson_page((ROOT / "exercises/lesson.md").read_text(encoding="utf-8")).body, "html.parser")
    assert len(page.select("math")) > 50
    assert not re.findall(r".{20}[$\\].{20}", page.text)
