import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.model.result import Criterion, Diagnosis, Late, Override
from grader.report import wording
from grader.report.html import student_page
from tests.report.samples import HINT, check, diagnosed, essay, grid, hostile, item, quiz, result, untouched
from tests.support import ROOT, environment


def parsed(graded):
    return BeautifulSoup(student_page(graded), "html.parser").main


def words(element):
    return " ".join(element.get_text().split())


def unfolded(graded):
    """What can be read without opening anything."""
    main = parsed(graded)
    for closed in main.select("details:not([open])"):
        closed.replace_with(closed.summary)
    return words(main)


def test_a_diagnosis_reads_as_one_thing_after_the_score():
    text = unfolded(result(untouched("ex0"), diagnosed(figures=(grid(),))))
    order = ["1.36 / 20", f"{HINT} The 18 other failures follow from it.", "Got (0, -1)", "line 7", "debugging"]
    places = [text.index(part) for part in [*order, "No difference is larger", "About ex0"]]
    assert places == sorted(places)
    assert text.count(HINT) == 1
    assert "Off by" not in text


def test_the_example_does_not_repeat_its_hint():
    hint = Diagnosis(function="f", mistake=None, hint="f raised TypeError.")
    failure = check("a", "failed", "f raised TypeError.\nThe call: f(1)", cause=0)
    text = unfolded(result(item("ex", [failure], diagnoses=(hint,))))
    assert text.count("f raised TypeError.") == text.count("The call: f(1)") == 1


def test_folded_failures_give_each_message_once():
    text = words(parsed(result(diagnosed())))
    assert [text.count(f"Off by {n}.") for n in range(4)] == [1, 1, 1, 1]


def test_repeats_keep_each_different_traceback_and_output():
    checks = [
        check(name, "failed", "Same.", output=printed)
        for name, printed in zip("abc", ["one", "two", "one"], strict=True)
    ]
    assert [block.text for block in parsed(result(item("ex", checks))).select("pre")] == ["Same.", "one", "two"]


STATUSES = st.sampled_from(list(wording.SIGNS))


@given(
    st.lists(st.tuples(STATUSES, st.sampled_from([None, 0, 1, 7]), st.sampled_from("xy"), st.booleans()), max_size=12)
)
def test_every_check_is_shown_exactly_once(specs):
    checks = [
        check(f"<{n}>", status, message, cause=cause, dropped=dropped)
        for n, (status, cause, message, dropped) in enumerate(specs)
    ]
    hints = tuple(Diagnosis(function=name, mistake=None, hint=f"{name} is wrong.") for name in "fg")
    text = words(parsed(result(item("ex", checks, diagnoses=hints))))
    assert [text.count(each.title) for each in checks] == [1] * len(checks)


def test_a_fault_hidden_behind_another_is_still_named():
    exercise = diagnosed()
    second = Diagnosis(function="spin", mistake=None, hint="spin is wrong too.")
    assert "spin is wrong too." in unfolded(result(replace(exercise, diagnoses=(*exercise.diagnoses, second))))


def test_dropped_failures_are_not_things_to_fix():
    hint = Diagnosis(function="f", mistake=None, hint="f is wrong.")
    text = unfolded(result(item("ex", [check("a"), check("b", "failed", cause=0, dropped=True)], diagnoses=(hint,))))
    assert "Dropped by your instructor" in text
    assert "Title of b" in text
    assert "f is wrong" not in text
    assert "First thing to fix" not in text


def test_how_it_was_graded_is_in_plain_view():
    changed = item("ex2", [check("a")], followed=("ex0", "ex1"), notes=("Two files.",))
    changed = replace(changed, override=Override(score=7, reason="Oral exam."))
    text = unfolded(result(changed, notes=("Odd zip.",), late=Late(penalty=1.5, reason="One day late.")))
    for said in ("standing in for your ex0 and ex1", "only once", "Two files.", "to 7: Oral exam.", "Odd zip."):
        assert said in text
    assert "Late penalty: 1.5 points. One day late." in text


def test_a_marked_rubric_line_is_markdown():
    marked = essay("passed", 1.0)
    response = replace(marked.checks[0].response, rubric=(Criterion(text="Says *why* $x^2$"),), met=(0,))
    html = student_page(result(replace(marked, checks=(replace(marked.checks[0], response=response),))))
    assert "<em>why</em>" in html and "<math" in html


def test_a_pending_answer_is_apart_from_the_score_and_its_rubric_is_not_shown():
    text = unfolded(result(item("ex", [check("a")]), essay()))
    for said in ("Score so far 10 / 15", "not in the score yet: 5 points", "– / 5", "It keeps lengths."):
        assert said in text
    assert "It keeps lengths." in text and "Says that" not in text
    assert "Nothing to fix" not in text


@pytest.mark.parametrize(
    ("status", "met", "signs"), [("passed", (0, 1), "✓✓"), ("partial", (1,), "✗✓"), ("failed", (), "✗✗")]
)
def test_a_marked_answer_shows_its_ticks_and_comment(status, met, signs):
    answer = essay(status, met=met, comment="Say why.")
    graded = result(replace(answer, checks=(replace(answer.checks[0], max_score=6),)))
    assert "".join(sign.text for sign in parsed(graded).select(".rubric .sign")) == signs
    assert "Marker's commentSay why." in unfolded(graded)
    assert "lengths are kept (4 points)" in unfolded(graded)


def test_the_graders_fault_is_never_a_zero():
    text = unfolded(result(item("ex", [check("a", "error", "The check crashed.")])))
    assert "0 / 10" not in text
    assert "not your fault" in text
    assert "The check crashed." in text
    assert "First thing to fix" not in text


def test_public_checks_show_no_points():
    graded = result(item("ex", [check("a"), check("b")], points=37), essay(), public_only=True)
    text = words(parsed(graded))
    assert "Only the public checks ran" in text
    assert "2 of 2 public checks passed" in text
    assert not any(said in text for said in ("37", "42", "Score", "Well done", "5 points"))
    assert not parsed(graded).select(".gauge")


def test_only_full_marks_are_praised():
    assert "Well done" in unfolded(result(item("ex", [check("a")])))
    assert "Well done" not in unfolded(result(item("ex", [check("a")]), score=9))


def test_questions_are_markdown_and_check_titles_are_not():
    main = parsed(result(item("ex", [check("a", title="Scales by 2*i*d (d=16)")]), quiz("a")))
    assert "Scales by 2*i*d (d=16)" in main.text
    assert main.select_one("math msup")


def test_every_status_has_a_sign_and_a_word_as_well_as_a_colour():
    main = parsed(result(item("ex", [check(status, status, status) for status in wording.SIGNS])))
    shown = {(sign.text, sign["aria-label"]) for sign in main.select(".sign")}
    assert len({sign for sign, _ in shown}) == len({word for _, word in shown}) == 6


@given(st.text(st.sampled_from("<>\"'&`=/ \n\x1b\x00\u202e\ud800ab"), max_size=12))
def test_students_text_adds_no_markup(noise):
    page = student_page(hostile(f'"><script>{noise}<img src=x onerror=y>{{{{7*7}}}}')).encode().decode()
    soup = BeautifulSoup(page, "html.parser")
    assert not soup.select("script, img, [onerror]")
    assert not set(page) & set("\x1b\x00\u202e")
    assert "{{7*7}}" in soup.h1.text


PROBE = """
import sys
from grader.report import html
from grader.report.terminal import class_run
from tests.report.samples import diagnosed, result
assert "jinja2" not in sys.modules
html.load_templates()
assert "follow from it" in html.student_page(result(diagnosed()))
assert not {"markdown_it", "latex2mathml", "rich", "numpy"} & set(sys.modules)
"""


def test_a_cold_page_imports_little_and_survives_a_damaged_cache(tmp_path):
    def run():
        subprocess.run([sys.executable, "-c", PROBE], cwd=ROOT, env=environment(TMPDIR=str(tmp_path)), check=True)

    run()
    cached = list(tmp_path.rglob("*.cache"))
    assert cached
    for file in cached:
        file.write_bytes(file.read_bytes()[:20])
    run()
