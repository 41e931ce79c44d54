"""The review page as markers meet it, in Chromium."""

import threading
from contextlib import contextmanager

import pytest
from msgspec.structs import replace
from werkzeug.serving import make_server

from grader.classroom.background_refresh import BackgroundRefresh
from grader.classroom.output_folder import save_result
from grader.marks.apply import apply_marks
from grader.marks.file import load_marks
from grader.model.classroom import Option, QuestionKey
from grader.model.hand_in import HandIn
from grader.model.marks import UNDECIDED, Marks
from grader.model.result import Criterion, Response
from grader.review.board import Board
from grader.web.review.app import review_app
from tests.marks.results import MARKUP, check, essay_class, item, publish, result, reviewing, written
from tests.support import result_of

pytestmark = pytest.mark.usefixtures("short_timers")


@contextmanager
def serving(out):
    """In this process, which is quicker than the command."""
    refresher = BackgroundRefresh(out)
    app = review_app(Board(out), refresher, "Al")
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,)).start()
    try:
        yield f"http://127.0.0.1:{server.port}{app.config['APPLICATION_ROOT']}/"
    finally:
        server.shutdown()
        refresher.close()
    refresher.now()


@pytest.fixture(autouse=True)
def no_script_errors(page):
    errors = []
    page.context.on("weberror", lambda error: errors.append(error.error))
    yield
    assert not errors


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("#marking:not([hidden])")
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answer(number, text=""):
    return result(item("essay", 8, written("q1", text or f"answer {number}")), student=f"s{number}")


def marks_in(out):
    return {mark.answer: (len(mark.met), mark.comment, mark.by) for mark in load_marks(out / "marks.yaml").marks}


def test_marking_by_keyboard_with_undo_and_a_broken_file(tmp_path, page, expect):
    out = essay_class(tmp_path)
    keys = {"queries": ["1", "c", *"Keys?", "Enter"], "queries and keys": ["f"], MARKUP: ["0"]}
    with serving(out) as address:
        visit(page, address)
        for _ in range(3):
            press(page, *keys.pop(page.inner_text("#answer")))
        expect(page.locator("#saving")).to_have_text("Saved")
        assert page.title() == "Review · Turning"

        visit(page, address)
        assert (page.inner_text("#count"), page.inner_text("#answer")) == ("3 of 4 marked", "same")
        good = (out / "marks.yaml").read_text(encoding="utf-8")
        (out / "marks.yaml").write_text(good + "dropped: [\n", encoding="utf-8")
        expect(page.locator("#trouble")).to_contain_text("not valid YAML")
        (out / "marks.yaml").write_text(good + "# corrected\n", encoding="utf-8")
        expect(page.locator("#trouble")).to_be_hidden()
        press(page, "f")
        assert "Gave 4 / 4 to “same”" in page.inner_text("#given")
        press(page, "u", "1", "Enter")
        expect(page.locator("#left")).to_have_text("Every answer is marked.")

    scores = [result_of(out, student)["score"] for student in ("ada-quill", "bo-marsh", "cy-thorn", "di-vale")]
    assert scores == [4, 4, 2, 6]
    assert "Keys?" in (out / "students/bo-marsh/report.html").read_text(encoding="utf-8")
    assert "# corrected" in (out / "marks.yaml").read_text(encoding="utf-8")


def test_double_presses_mark_one_answer_and_history_can_be_undone(tmp_path, page, expect):
    with serving(publish(tmp_path, *map(answer, range(6)))) as address:
        page.clock.install()
        visit(page, address)
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))  # so that no load on the machine parts two presses
        press(page, "1", "Enter", "Enter", "f", "f")
        page.get_by_role("button", name="No marks").dblclick()
        press(page, "Enter")
        page.clock.resume()
        expect(page.locator("#saving")).to_have_text("Saved")
        assert sorted(met for met, _, _ in marks_in(tmp_path).values()) == [0, 1, 3]
        press(page, "u", "u")
        expect(page.locator("#count")).to_have_text("1 of 6 marked")
        press(page, "ArrowLeft", "x")
        expect(page.locator("#count")).to_have_text("0 of 6 marked")
        assert marks_in(tmp_path) == {}


def test_two_tabs_share_the_work_and_lose_none_of_it(tmp_path, page, expect):
    with serving(publish(tmp_path, *map(answer, range(8)))) as address:
        other = page.context.new_page()
        first, second = (visit(tab, address).inner_text("#answer") for tab in (page, other))
        assert first != second
        other.get_by_label("Marking as").fill("Bo")
        other.locator("#answer").focus()
        while other.inner_text("#answer") != first:
            press(other, "ArrowLeft")
        expect(other.locator("#company")).to_contain_text("Al has this open too")
        press(page, "1", "c", *"Mine", "Enter")
        expect(other.locator("#count")).to_have_text("1 of 8 marked")
        press(other, "f")
        expect(other.locator("#clashes")).to_contain_text("Al gave 4 / 8 (Names queries; “Mine”)")
        assert marks_in(tmp_path) == {first: (1, "Mine", "Al")}
        other.get_by_role("button", name="Use mine").click()
        expect(other.locator("#saving")).to_have_text("Saved")
        assert marks_in(tmp_path) == {first: (3, "", "Bo")}
        press(page, "u")
        expect(page.locator("#clashes")).to_contain_text("Bo gave 8 / 8")
        assert marks_in(tmp_path) == {first: (3, "", "Bo")}

        save_result(tmp_path, apply_marks(answer(9), Marks(), None))
        expect(other.locator("#count")).to_have_text("1 of 9 marked")


def test_the_closing_screen_takes_an_answer_once_it_is_free(tmp_path, page, expect):
    with serving(publish(tmp_path, answer(1))) as address:
        other = visit(page.context.new_page(), address)
        page.goto(address)
        expect(page.locator("#left")).to_have_text("1 answer still to mark, open in another page.")
        other.goto("about:blank")
        expect(page.locator("#answer")).to_have_text("answer 1")
        press(page, "f")
        expect(page.locator("#left")).to_have_text("Every answer is marked.")
        save_result(tmp_path, apply_marks(answer(2), Marks(), None))
        expect(page.locator("#answer")).to_have_text("answer 2")


def test_a_tab_takes_no_marks_while_the_server_is_down_and_carries_on_after(tmp_path, page, expect):
    publish(tmp_path, *map(answer, range(4)))
    with reviewing(tmp_path, "--marker", "Cy") as address:
        held = []  # so that the mark is on its way as the server stops
        page.route(
            "**/sync", lambda route: held.append(route) if "change" in route.request.post_data else route.continue_()
        )
        first = visit(page, address).inner_text("#answer")
        press(page, "f")
        while not held:
            page.wait_for_timeout(20)
    page.unroute("**/sync")
    expect(page.locator("#trouble")).to_contain_text("Marking is paused. 1 mark not saved yet")
    second = page.inner_text("#answer")
    press(page, "0")
    assert (page.inner_text("#answer"), page.inner_text("#count")) == (second, "0 of 4 marked")
    with reviewing(tmp_path) as later:
        expect(page.locator("#count")).to_have_text("1 of 4 marked")
        assert page.url == later != address
        press(page, "0")
        expect(page.locator("#count")).to_have_text("2 of 4 marked")
    assert marks_in(tmp_path) == {first: (3, "", "Cy"), second: (0, "", "Cy")}


def test_a_long_answer_is_whole_on_a_phone_and_the_next_comes_into_view(tmp_path, page):
    with serving(publish(tmp_path, *(answer(n, f"{n} {'w' * 90} " + "word " * 400) for n in range(2)))) as address:
        page.set_viewport_size({"width": 340, "height": 600})
        visit(page, address)
        for media in ("print", "screen"):
            page.emulate_media(media=media)
            assert page.evaluate("answer.scrollHeight <= answer.clientHeight && answer.clientHeight > 600")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.get_by_role("button", name="Full marks").click()
        assert 0 < page.evaluate("answer.getBoundingClientRect().top") < 400


def test_an_ambiguous_answer_is_explained_and_once_settled_is_counted(tmp_path, page, expect):
    cause = "'a or b' could be either."
    response = Response(text="a or b", written=True, unclear=True, rubric=(Criterion(text="Gives the right answer"),))
    doubtful = replace(check("pick", "pending", response=response), message=cause + UNDECIDED)
    quiz = replace(item("basics", 3, doubtful), notes=(f"basics.answers.yaml: for 'pick', {cause}",))
    options = tuple(Option(letter=letter, text=f"Choice {letter}", right=letter == "b") for letter in "ab")
    with serving(publish(tmp_path, result(quiz), keys={"basics": {"pick": QuestionKey(options=options)}})) as address:
        visit(page, address)
        assert cause in page.inner_text("#doubt") and "worth 3" in page.inner_text("#state")
        press(page, "1", "Enter")
        expect(page.locator("#saving")).to_have_text("Saved")
    assert (result_of(tmp_path, "ada")["score"], result_of(tmp_path, "ada")["pending"]) == (0, 0)
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator(".concern").count() == 0
    assert page.locator(".choices li > b").all_text_contents() == ["1", "0"]


def test_code_is_marked_by_line_with_reusable_deductions(tmp_path, page, expect):
    source = "# %% [cell 1]\nimport os\n# %% [cell 4]\ndef f(x):\n    return '<b>' + x  # {}\n"
    works = {name: HandIn(code={"work": source.format(name)}) for name in ("one", "two")}
    publish(tmp_path, *(result(item("work", 10, check("a")), student=name, work=works[name]) for name in works))
    with serving(tmp_path) as address:
        visit(page, address).locator(".line", has_text="return").click()
        assert page.locator(".selected .k").inner_text() == "return"
        page.keyboard.type("Why <b>?")
        page.get_by_label("Reason").fill("Unclear name")
        page.get_by_label("Points", exact=True).fill("2")
        page.get_by_role("button", name="Save the note").click()
        expect(page.locator("#state")).to_contain_text("8 / 10")
        first = page.locator(".selected .c").inner_text().removeprefix("# ")
        press(page, "n")
        expect(page.locator("#state")).to_contain_text("10 / 10")
        press(page, "1")
        page.get_by_label("Points for Unclear name").fill("-1.5")
        press(page, "Tab")
        expect(page.locator("#state")).to_contain_text("8.5 / 10")
        expect(page.locator("#saving")).to_have_text("Saved")
    assert [result_of(tmp_path, name)["score"] for name in works] == [8.5, 8.5]
    page.goto((tmp_path / "students" / first / "report.html").as_uri())
    assert page.locator(".line:has(+ .remark)").inner_text().split() == ["2", "return", "'<b>'", "+", "x", "#", first]
    assert page.inner_text(".remark") == "−1.5 Unclear name Why <b>?"
