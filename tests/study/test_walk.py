"""A new learner's way through the RoPE course, in a real terminal and in a real browser."""

import os
import re
import shlex
import shutil
import subprocess
import time

import pytest

from grader.course.load import load_course
from grader.course.quizzes import load_quiz
from grader.course.variants import sheet_questions
from grader.model.quiz import Arranged, Lettered
from grader.quiz.keys import typed_key
from tests.study.learner import serving
from tests.support import ROOT, command, environment, run_grader, tool, write_files

EX1 = "exercises/ex1_relative_distance.py"
CLOCKWISE = (ROOT / "solutions/ex1_relative_distance.py").read_text(encoding="utf-8") + (
    "\n_turn = rotate_pair\nrotate_pair = lambda x, theta: _turn(x, -theta)\n"
)


@pytest.fixture
def terminal(tmp_path):
    """Types a line, or a key such as C-c, and waits for a text to be on the screen."""
    tool("tmux")

    def tmux(*args):
        call = ["tmux", "-u", "-f", os.devnull, "-L", f"rope-grader-walk-{os.getpid()}", *args]
        return subprocess.run(call, env=environment(), check=True, capture_output=True, encoding="utf-8").stdout

    def see(text, typing=None):
        if typing:
            tmux("send-keys", "--", typing, "Enter")
        for _ in range(1200):
            if text in " ".join((screen := tmux("capture-pane", "-p")).split()):
                return screen
            time.sleep(0.05)
        pytest.fail(f"{text!r} never appeared on:\n{screen}")

    tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(tmp_path), "sh")
    yield see
    tmux("kill-session")


def copy_solutions(workspace, pattern):
    for solution in workspace.glob(f"solutions/{pattern}.py"):
        shutil.copy(solution, workspace / "exercises")


def test_in_a_terminal(terminal, tmp_path):
    grader, workspace = shlex.join(command()), tmp_path / "my-rope"
    terminal("The files to edit are in exercises/", f"{grader} start my-rope")
    screen = terminal("Ctrl-C stops", f"cd my-rope; {grader} check --watch")
    assert "0 / 100" in screen and "rotate_pair is not written yet" in screen

    write_files(workspace, {EX1: CLOCKWISE})
    assert "ex2" not in terminal("rotate_pair turns clockwise")
    write_files(workspace, {EX1: "def oops(:\n"})
    terminal("SyntaxError")
    copy_solutions(workspace, "ex1*")
    assert "12 / 100" in terminal("edit exercises/ex2_distinct_vectors.py")
    copy_solutions(workspace, "*")
    terminal("80 / 100")
    write_files(workspace, {"exercises/challenge.md": "## Answer\nThe sequence has a start.\n"})
    terminal("awaiting review")

    terminal("^C", "C-c")
    course = load_course(workspace)
    questions = sheet_questions(course, load_quiz(course, "checkpoint"))
    typing = f"{grader} quiz checkpoint"
    for number, question in enumerate(questions, 1):
        terminal(f"{number} of {len(questions)}", typing)
        typing = typed_key(question)
    terminal("Your answers are saved", typing)
    assert "95 / 100" in terminal("exit 0", f'clear; {grader} check; echo "exit $?"')


def answer_by_keyboard(page, question):
    """From the field that the page itself puts the focus in."""
    page.wait_for_selector("[name=answer]:focus")
    page.wait_for_load_state()
    press = page.keyboard.press
    if isinstance(question, Arranged):
        for letter in question.key:
            press(letter)
            press("Tab")
    elif question.type == "multi":
        for letter in question.lettered:
            if letter in question.key:
                press("Space")
            press("Tab")
    elif question.type in ("choice", "truefalse"):
        press("Space")
        for _ in range(
            [*question.lettered].index(*question.key) if isinstance(question, Lettered) else 1 - question.answer
        ):
            press("ArrowDown")
    else:
        page.keyboard.insert_text(typed_key(question))
    press("Enter")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.usefixtures("short_timers")
def test_in_a_browser_at_phone_width(rope_workspace, page, expect):
    complaints, requests = [], []
    page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    course = load_course(rope_workspace)
    with serving(rope_workspace) as address:
        page.goto(address)
        expect(page.locator(".readout")).to_have_text("Offset 2, score −1.2283")
        assert fits(page)
        copied = "code => (getSelection().selectAllChildren(code), getSelection().toString())"
        assert (
            page.locator("pre").nth(2).evaluate(copied).split("\n")[1] == "rotate_pair(np.array([1.0, 0.0]), np.pi / 2)"
        )

        page.get_by_role("link", name="Report").click()
        expect(page.locator("#first")).to_contain_text("rotate_pair is not written yet")
        page.click("#item-ex2_distinct_vectors > summary")
        write_files(rope_workspace, {EX1: CLOCKWISE})
        expect(page.locator("#first")).to_contain_text("rotate_pair turns clockwise")
        assert page.locator("#report figure svg").count() and fits(page)
        expect(page.locator("#item-ex2_distinct_vectors")).to_have_attribute("open", "")
        copy_solutions(rope_workspace, "*")
        expect(page.locator(".total")).to_contain_text("80 / 100")

        page.get_by_role("link", name="Quizzes").click()
        page.click("a[href$='/checkpoint']")
        for question in sheet_questions(course, load_quiz(course, "checkpoint")):
            page.wait_for_selector("a.button:focus").press("Enter")
            answer_by_keyboard(page, question)
            expect(page.locator("#verdict")).to_contain_text("Right.")
            assert fits(page)
        page.goto(f"{address}quizzes/challenge_answer")
        page.get_by_role("link", name="Start").click()
        page.fill("textarea", "The sequence has a start.")
        page.get_by_role("button", name="Check").click()
        page.wait_for_selector("[name=met]:focus").press("Space")
        page.keyboard.press("Enter")
        expect(page.locator("#verdict")).to_contain_text("You gave yourself 40%")

        page.get_by_role("link", name="Practice").click()
        page.get_by_role("link", name="Practise").click()
        page.get_by_role("button", name="Show the answer").click()
        page.get_by_role("link", name="Stop for now").click()
        expect(page.locator(".mastery")).to_contain_text(re.compile(r"1 of \d+ seen"))
        assert fits(page)

        page.get_by_role("link", name="Report").click()
        expect(page.locator(".total")).to_contain_text("95 / 100")
        assert complaints == [] and all(url.startswith(address) for url in requests)
    expect(page.locator("#watching")).to_contain_text("no longer live")
    assert re.search(r"1 of \d+ seen", run_grader("practice", "--count", 0, cwd=rope_workspace).stdout)


@pytest.mark.usefixtures("short_timers")
def test_every_kind_by_keyboard_and_the_manuals_script_beside_a_second_server(workspace, tiny_course, page, expect):
    manual = (ROOT / "docs/self-study.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"```(markdown|js)\n(.*?)```", manual, re.DOTALL))
    write_files(workspace, {"exercises/lesson.md": examples["markdown"], "exercises/lesson/counter.js": examples["js"]})
    course = load_course(workspace)
    with serving(workspace) as address, serving(tiny_course) as other:
        page.goto(address)
        page.click("article button")
        expect(page.locator("article button")).to_have_text("1")
        page.goto(other)
        expect(page.locator(".total")).to_contain_text("0 / 10")
        page.goto(f"{address}quizzes/kinds")
        for question in sheet_questions(course, load_quiz(course, "kinds")):
            page.wait_for_selector("a.button:focus").press("Enter")
            answer_by_keyboard(page, question)
            expect(page.locator("#verdict")).to_contain_text("Right.")
