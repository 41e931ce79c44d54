"""The study site in a real browser, at a phone's width."""

import re
import time

import pytest

from grader.authoring.release import release_course
from grader.course.load import load_course
from grader.study.answer_files import saved_answers
from grader.study.folder import load_for_study
from tests.study.learner import DOUBLE, ENDLESS, WRONG_DOUBLE, serving
from tests.support import run_grader, write_files

CUT_OFF = """() => [...document.querySelectorAll("html, main *")]
    .filter(one => one.scrollWidth > one.clientWidth + 1 && !one.closest("svg, .unseen"))
    .filter(one => one.matches("html") || getComputedStyle(one).overflowX != "visible")
    .map(one => one.textContent.slice(0, 60))"""
TOO_SMALL = """() => [...document.querySelectorAll(
        "button, select, summary, input:not(.option *), .option, :is(nav, .actions, .rows) a")]
    .filter(one => one.checkVisibility() && one.getBoundingClientRect().height < 43)
    .map(one => one.outerHTML.slice(0, 80))"""


@pytest.fixture(autouse=True)
def phone(page):
    page.set_viewport_size({"width": 390, "height": 800})


@pytest.fixture
def site(workspace):
    with serving(workspace) as address:
        yield address


def sheet(workspace, quiz="kinds"):
    course = load_course(workspace)
    return saved_answers(course, load_for_study(course, quiz))


def send(page, text):
    page.fill("[name=answer]", text)
    page.keyboard.press("Enter")
    page.wait_for_selector("#verdict")


def choose(page, *letters):
    for menu, letter in zip(page.locator("select").all(), letters, strict=False):
        menu.select_option(letter)
        menu.focus()


def test_nothing_is_cut_off_and_everything_can_be_tapped(rope_workspace, page, expect):
    with serving(rope_workspace) as address:
        page.goto(address)
        page.wait_for_selector(".plane")
        assert (page.evaluate(CUT_OFF), page.evaluate(TOO_SMALL)) == ([], [])
        for name in ("attention_steps", "where_schemes_act", "llama3_bands"):
            page.goto(f"{address}quizzes/practice/{name}")
            choose(page, "b")
            expect(page.locator(".chosen").first).to_have_text(page.text_content("[data-letter=b]"))
            assert page.locator("select").first.evaluate("menu => menu.selectedOptions[0].text") == "b)"
            assert (page.evaluate(CUT_OFF), page.evaluate(TOO_SMALL)) == ([], [])
        for path in ("quizzes/", "quizzes/checkpoint", "practice/", "practice/question", "report"):
            page.goto(address + path)
            expect(page.locator("[aria-busy=true]")).to_have_count(0)
            assert (path, page.evaluate(CUT_OFF), page.evaluate(TOO_SMALL)) == (path, [], [])


def test_any_lessons_wide_formula_shrinks_to_fit(workspace, site, page, expect):
    write_files(workspace, {"exercises/lesson.md": "$$\n" + " = ".join(["a + b + c"] * 5) + "\n$$\n"})
    page.goto(site)
    expect(page.locator("div.math")).to_have_attribute("style", re.compile("font-size"))
    assert page.evaluate(CUT_OFF) == []


def test_back_and_reload_send_nothing_again(workspace, site, page, expect):
    page.goto(f"{site}quizzes/kinds/short")
    send(page, "odd")
    page.get_by_role("link", name="Next question").click()
    page.wait_for_selector("select")
    page.go_back()
    expect(page.locator("#verdict")).to_contain_text("Not right.")
    newer = page.context.new_page()
    newer.goto(f"{site}quizzes/kinds/short")
    send(newer, "even")
    page.reload()
    expect(page.locator("[name=answer]")).to_have_value("even")
    assert sheet(workspace) == {"short": "even"}


def test_back_in_practice_shows_the_same_draw_and_its_verdict(site, page, expect):
    page.goto(f"{site}practice/question?topic=Letters")
    asked = page.inner_text("fieldset")
    page.get_by_role("button", name="Show the answer").click()
    page.get_by_role("link", name="Next question").click()
    expect(page.locator("#ask")).to_contain_text("Which are odd?")
    page.go_back()
    expect(page.locator("#verdict")).to_contain_text("Four")
    assert page.inner_text("fieldset") == asked


def test_a_finished_quiz_has_a_score_and_the_report_spells_out_a_wrong_choice(workspace, page, expect):
    manifest = workspace / "exercises/course.yaml"
    manifest.write_text(manifest.read_text(encoding="utf-8") + "  kinds: {points: 16}\n", encoding="utf-8")
    answers = "choice: a\nmulti: a, c\ntruefalse: false\nnumber: 1\nshort: even\norder: c, a, b\nmatch: b, c\n"
    write_files(workspace, {"quizzes/kinds.answers.yaml": answers})
    with serving(workspace) as address:
        page.goto(f"{address}quizzes/kinds/written")
        send(page, "It halves.")
        page.get_by_role("link", name="Finish").click()
        expect(page.locator("#score")).to_have_text("Score 11 / 16 5 of 8 right, and 1 partly right.")
        page.goto(f"{address}report")
        expect(page.locator("#report")).to_contain_text("a) Three")
        expect(page.locator("#report")).to_contain_text("Two → c) Six")
    assert "Your answer: a) Three" in run_grader("check", "kinds", cwd=workspace).stdout


def test_typed_text_outlasts_showing_the_answer_and_the_server(workspace, page, expect):
    with serving(workspace) as address:
        page.goto(f"{address}quizzes/essay/why")
        page.fill("textarea", "My first thought")
        page.get_by_role("button", name="Show the answer").click()
        page.get_by_role("link", name="Answer again").click()
        expect(page.locator("textarea:enabled")).to_have_value("My first thought")
        page.wait_for_load_state()
        with page.expect_response("**/drafts/*"):
            page.fill("textarea", "My second thought")
    page.keyboard.type(", and more")
    page.keyboard.press("Enter")
    expect(page.locator("#stopped")).to_be_visible()
    expect(page.locator("textarea")).to_have_value("My second thought, and more")
    assert sheet(workspace, "essay") == {}
    with serving(workspace) as address:
        page.goto(f"{address}quizzes/essay/why")
        expect(page.locator("textarea")).to_have_value("My second thought")
        write_files(workspace, {"exercises/essay.md": "## Answer\nFrom my editor.\n"})
        page.reload()
        expect(page.locator("textarea")).to_have_value("From my editor.")


def test_a_self_mark_in_a_quiz_schedules_practice(site, page, expect):
    page.goto(f"{site}quizzes/essay/why")
    send(page, "More.")
    page.get_by_label("Says more").check()
    page.get_by_role("button", name="Mark my answer").click()
    page.get_by_role("link", name="Finish").click()
    expect(page.locator("#own-marks")).to_contain_text("You gave yourself 50% on 1 written answer")
    page.get_by_role("link", name="Practice").click()
    expect(page.locator(".mastery li", has_text="Essay")).to_contain_text("1 of 1 seen")


def test_enter_sends_menus_and_written_answers(workspace, site, page):
    for name, letters in (("order", "cab"), ("match", "ba")):
        page.goto(f"{site}quizzes/kinds/{name}")
        choose(page, *letters)
        page.keyboard.press("Enter")
        page.wait_for_selector("#verdict")
    page.goto(f"{site}quizzes/kinds/written")
    page.focus("textarea")
    for key in ("a", "Shift+Enter", "b", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("#verdict")
    assert sheet(workspace) == {"order": "c, a, b", "match": "b, a", "written": "a\nb"}


@pytest.mark.parametrize(("name", "then"), [("short", "Question 6 of 8"), ("written", "You gave yourself 0%")])
def test_a_second_or_held_enter_does_not_skip_the_verdict(site, page, expect, name, then):
    page.clock.install()
    page.goto(f"{site}quizzes/kinds/{name}")
    page.clock.pause_at(time.time() + 60)
    send(page, "odd")
    page.wait_for_load_state()
    verdict = page.url
    page.keyboard.down("Enter")
    page.clock.run_for(1000)
    page.keyboard.down("Enter")  # the key repeats
    page.keyboard.up("Enter")
    page.wait_for_timeout(200)
    assert page.url == verdict
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text(then)


def test_an_unfinished_match_is_marked_only_when_asked_twice(workspace, site, page, expect):
    page.goto(f"{site}quizzes/kinds/match")
    choose(page, "b")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("1 still to do")
    expect(page.get_by_label("Two", exact=True)).to_be_focused()
    assert sheet(workspace) == {}
    page.get_by_role("button", name="Check it unfinished").click()
    expect(page.locator("#verdict")).to_contain_text("Partly right")


def test_a_handout_offers_no_practice_and_says_why(tiny_course, page, expect):
    release_course(load_course(tiny_course), handout := tiny_course.with_name("handout"), None)
    with serving(handout) as address:
        assert page.goto(f"{address}practice/").ok
        expect(page.locator("main")).to_contain_text("Your instructor keeps")
        expect(page.locator("nav a")).to_have_text(["Report", "Quizzes"])
    practised = run_grader("practice", cwd=handout)
    assert (practised.returncode, practised.stderr, "`grader quiz`" in practised.stdout) == (0, "", True)


def test_the_report_says_that_it_is_checking_until_a_save_ends_a_loop(patient_course, workspace, page, expect):
    write_files(workspace, {"exercises/ex1_double.py": ENDLESS})
    with serving(workspace) as address:
        page.goto(f"{address}report")
        for _ in range(2):
            expect(page.locator("#watching")).to_have_text("Checking…")
            write_files(workspace, {"exercises/ex1_double.py": DOUBLE})
            expect(page.locator("#watching")).to_contain_text("Checked at")
            expect(page.locator(".total")).to_contain_text("4 / 10")
            write_files(workspace, {"exercises/ex1_double.py": ENDLESS})


def test_the_hint_button_goes_one_step_at_a_time(workspace, site, page, expect):
    page.goto(f"{site}report")
    write_files(workspace, {"exercises/ex1_double.py": WRONG_DOUBLE})
    button = page.locator("#hints button")
    expect(button).to_have_text("Hint: show the example")
    expect(page.locator("main")).not_to_contain_text("A small change")
    button.click()
    expect(page.locator("#hints")).to_contain_text("print(double(5))")
    assert (page.evaluate(CUT_OFF), button.bounding_box()["height"] >= 43) == ([], True)
    assert run_grader("hint", cwd=workspace).stdout.startswith("Hint 2 of 5")
    page.reload()
    button.click()
    expect(page.locator(".step h3")).to_have_text(
        ["Hint 1: the example", "Hint 2: the line", "Hint 3: the kind of change"]
    )
