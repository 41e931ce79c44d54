import io
import sys
from pathlib import Path

import click
import pytest

from grader.report.class_page.summary import ClassSummary
from grader.report.terminal.class_run import progress_bar, show_class
from grader.report.terminal.student import show_progress, show_result
from tests.report.samples import (
    HINT,
    check,
    classroom,
    diagnosed,
    essay,
    hostile,
    item,
    mixed_class,
    quiz,
    result,
    untouched,
)


def show_as_class(*results):
    summary = ClassSummary(classroom(notes=results[0].notes))
    for each in results:
        summary.add(each)
    show_class(summary, Path("out"))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def shown(capsys):
    def run(view, *results):
        view(*results)
        return capsys.readouterr().out

    return run


BOTH = pytest.mark.parametrize("view", [show_result, show_progress])
ALL = pytest.mark.parametrize("view", [show_result, show_progress, show_as_class])


@BOTH
def test_nineteen_failures_are_one_diagnosis(shown, view):
    text = shown(view, result(diagnosed(), item("ex2", [check("a")])))
    assert f"{HINT} The 18 other failures follow from it." in text
    assert text.index("11.36 / 20") < text.index(HINT) < text.index("Got (0, -1)") < text.index("debugging")
    assert "Off by" not in text
    assert len(text.splitlines()) < 20


@BOTH
def test_a_fresh_workspace_is_a_line_an_item(shown, view):
    text = shown(view, result(*(untouched(f"ex{n}") for n in range(8)), quiz("-" * 10)))
    assert text.count("not started") == 9
    assert text.count("is not written yet") == text.count("f0 of ex0") == 1
    assert len(text.splitlines()) < 20


@BOTH
def test_follow_through_is_explained_once(shown, view):
    text = shown(view, result(diagnosed(), *(item(name, [check("a")], followed=("ex1",)) for name in ("ex2", "ex3"))))
    assert text.count("with follow-through") == 2
    assert (
        text.count("standing in")
        == text.count("ex2 and ex3 were graded with the reference standing in for your ex1")
        == 1
    )


def test_progress_says_what_to_do_next(shown):
    done = item("ex1", [check("a")])
    assert "edit exercises/ex2.py" in shown(show_progress, result(done, untouched("ex2")))
    assert "Questions q1 and q2:" in shown(show_progress, result(done, quiz("b--")))
    assert "grader quiz basics" in shown(show_progress, result(done, quiz("ba")))
    assert "needs a person" in shown(show_progress, result(done, essay()))
    assert "Well done" in shown(show_progress, result(done))
    assert "Well done" not in shown(show_progress, result(done, item("ex2", [check("a", "error")])))


def test_a_terminal_wraps_between_words_but_not_within_a_command(monkeypatch):
    stream = Terminal()
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setenv("COLUMNS", "50")
    show_progress(result(diagnosed("exercise")))
    text = click.unstyle(stream.getvalue())
    assert max(map(len, text.splitlines())) < 50
    assert HINT in " ".join(text.split())
    assert "`grader check exercise`" in text


def test_an_item_checked_alone_shows_every_failure(shown):
    exercise = item("ex", [check(name, "failed", f"Wrong {name}.") for name in "abcde"])
    assert shown(show_result, result(exercise)).count("Wrong") == 5
    among_others = shown(show_result, result(exercise, essay()))
    assert among_others.count("Wrong") == 3
    assert "And 2 more things to fix." in among_others


def test_a_flood_of_output_is_cut_short(shown):
    flood = ("x" * 5000 + "\n") * 500
    text = shown(show_result, result(item("ex", [check("a", "failed", flood, output=flood + "the end")])))
    assert len(text) < 7000
    assert "the end" in text


@ALL
def test_public_checks_show_no_points(shown, view):
    text = shown(view, result(item("ex", [check("a")], points=37), public_only=True))
    assert "public checks ran" in text
    assert not any(said in text for said in ("37", "Score", "Well done"))


@BOTH
def test_undecided_points_are_not_zeros(shown, view):
    text = shown(
        view, result(item("ex", [check("a", "error", "Crashed.")]), item("held", [check("a", "pending", "Two files.")]))
    )
    assert "0 /" not in text
    assert all(said in text for said in ("not your fault", "Crashed.", "Two files."))


@ALL
@pytest.mark.parametrize("on_terminal", [False, True])
def test_students_text_stays_text(monkeypatch, view, on_terminal):
    stream = Terminal() if on_terminal else io.StringIO()
    monkeypatch.setattr(sys, "stdout", stream)
    view(hostile("::error::a\n  ::add-mask::b\r::c \x1b[2J\x1b]0;t\x07 ##[error]d ##vso[task.complete] " + "::e " * 60))
    text = stream.getvalue().replace("\x1b[0m", "")
    assert "add-mask" in text
    assert not any(unsafe in text for unsafe in ("\x1b[2J", "\x1b]", "\x07", "\r", "##[", "##vso["))
    assert not any(line.lstrip().startswith("::") for line in click.unstyle(text).splitlines())
    assert ("\x1b" in text) == on_terminal


@ALL
@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437", "utf-8"])
def test_any_encoding_can_be_written(monkeypatch, view, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding, errors="strict")
    monkeypatch.setattr(sys, "stdout", stream)
    view(hostile("李 θ \udcff"))
    text = stream.buffer.getvalue().decode(encoding)
    assert ("李" if encoding == "utf-8" else "\\u674e") in text
    assert "\\u2717" not in text


def test_a_class_of_one_gets_its_score_and_its_report(shown):
    text = shown(show_as_class, result(diagnosed()))
    assert "Score: 1.36 / 10" in text
    assert str(Path("out/students/ada/report.html")) in text


def test_a_class_is_a_few_lines(shown):
    text = shown(show_as_class, *mixed_class(200))
    assert all(said in text for said in ("200 students", "median", HINT, "Awaiting review (29)", "index.html"))
    assert len(text.splitlines()) < 12


@pytest.mark.parametrize("on_terminal", [False, True])
def test_the_progress_bar_is_only_for_a_terminal(monkeypatch, on_terminal):
    stream = Terminal() if on_terminal else io.StringIO()
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar(3) as advance:
        advance()
        advance()
    assert "2/3" in stream.getvalue() if on_terminal else not stream.getvalue()
