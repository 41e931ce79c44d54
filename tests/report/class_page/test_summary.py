import csv
import random

import numpy as np
import pytest
from bs4 import BeautifulSoup
from msgspec.structs import replace

from grader.model.classroom import Person
from grader.model.result import Late, Response
from grader.report.class_page.item_analysis import analyse
from grader.report.class_page.summary import ClassSummary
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

RIGHT = item("ex1", [check("a")])


def summarised(results, **fields):
    summary = ClassSummary(classroom(**fields))
    for each in results:
        summary.add(each)
    return summary


def pupils(*items):
    return [result(each, student=f"s{number}") for number, each in enumerate(items)]


def grades(summary, out):
    summary.write(out)
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def index(summary, out):
    summary.write(out)
    return BeautifulSoup((out / "index.html").read_text(encoding="utf-8"), "html.parser")


def concerns(summary):
    return {
        concern.title: [(said, [row.student for row in rows]) for said, rows in concern.cases]
        for concern in summary.overview().concerns
    }


def checks_of(*items):
    summary = summarised(pupils(*items))
    return analyse(summary.overview().rows, summary.classroom.keys)[0].checks


def test_grades_never_turn_an_undecided_score_into_a_zero(tmp_path):
    marked = essay("passed", 1.0)
    results = [
        result(RIGHT, marked, student="a", name="Zoë, A."),
        result(RIGHT, essay(), student="b"),
        result(item("ex1", [check("a"), check("b", "error")]), marked, student="c"),
        result(untouched("ex1"), essay("failed"), student="d"),
        result(item("ex1", [check("a", "pending")]), essay(), student="e"),
        result(RIGHT, marked, student="g", public_only=True),
    ]
    assert grades(summarised(results, missing=(Person(id="f", name="Fay"), Person(id="a"))), tmp_path) == [
        ["student", "name", "score", "max_score", "pending", "status", "ex1", "essay"],
        ["a", "Zoë, A.", "15.0", "15.0", "0.0", "final", "10.0", "5.0"],
        ["b", "", "10.0", "15.0", "5.0", "pending", "10.0", ""],
        ["c", "", "", "15.0", "0.0", "ungraded", "", "5.0"],
        ["d", "", "0.0", "15.0", "0.0", "final", "0.0", "0.0"],
        ["e", "", "", "15.0", "15.0", "pending", "", ""],
        ["f", "Fay", "", "", "", "missing", "", ""],
        ["g", "", "", "", "", "public_only", "", ""],
    ]


def test_each_score_is_under_its_own_item(tmp_path):
    other = item("score", [check("a")], points=3)
    results = [result(RIGHT, student="a"), result(other, RIGHT, student="b")]
    assert [row[6:] for row in grades(summarised(results), tmp_path)] == [
        ["ex1", "score (item)"],
        ["10.0", ""],
        ["10.0", "3.0"],
    ]


def test_names_are_never_formulas(tmp_path):
    _, row = grades(summarised([result(RIGHT, student="-a", name='=HYPERLINK("x")\n@b')]), tmp_path)
    assert row[:2] == ["'-a", '\'=HYPERLINK("x") @b']


def test_order_makes_no_difference(tmp_path):
    results = [replace(each, digest=str(n % 9), notes=(f"note {n % 4}",)) for n, each in enumerate(mixed_class(40))]
    summarised(results).write(tmp_path / "sorted")
    random.Random(1).shuffle(results)
    summarised([hostile("s0003"), *results]).write(tmp_path / "shuffled")  # and a later result replaces an earlier
    for name in ("index.html", "grades.csv"):
        assert (tmp_path / "sorted" / name).read_bytes() == (tmp_path / "shuffled" / name).read_bytes()


@pytest.mark.parametrize("results", [[], [result(item("ex", [], points=0))], [result(essay())]])
def test_a_class_with_nothing_to_count(tmp_path, results):
    assert len(index(summarised(results), tmp_path).select("#roll tbody tr")) == len(results)


def test_the_distribution_leaves_out_what_was_not_decided():
    results = [result(RIGHT, student=str(score), score=score) for score in (0, 0.99, 3, 9, 10)]
    spread = summarised([*results, result(item("ex1", [check("a", "error")]))]).overview().spread
    assert spread.bins == [2, 0, 0, 1, 0, 0, 0, 0, 0, 2]
    assert spread.figures == pytest.approx({"mean": 4.598, "median": 3, "lowest": 0, "highest": 10})


def test_pass_rates_count_only_decided_checks():
    statuses = ("passed", "partial", "failed", "not_attempted", "pending", "error")
    (stats,) = checks_of(*(item("ex", [check("a", status)]) for status in statuses))
    assert (stats.pass_rate, stats.decided) == (0.25, 4)


def test_the_placeholder_for_an_exercise_that_was_not_run_has_no_pass_rate():
    assert [stats.title for stats in checks_of(item("ex1", [check("held", "pending")]), RIGHT)] == ["Title of a"]


def test_question_statistics_agree_with_numpy():
    sheets = ["bbbb", "bbba", "bbac", "ba-a", "abab", "ccbb", "aaab"]
    right = np.array([[letter == "b" for letter in sheet] for sheet in sheets], dtype=float)
    questions = checks_of(*map(quiz, [*sheets, "----"]))  # the last did not attempt the quiz
    for column, question in zip(right.T, questions, strict=True):
        assert question.difficulty == pytest.approx(column.mean())
        assert question.discrimination == pytest.approx(np.corrcoef(column, right.sum(axis=1) - column)[0, 1])
    assert [(option.letter, students) for option, students in questions[0].choices] == [("a", 2), ("b", 4), ("c", 1)]


@pytest.mark.parametrize("sheets", [["bb", "aa", "ab"], ["bb", "ba"] * 3, ["a", "b"] * 3])
def test_discrimination_needs_students_spread_and_other_questions(sheets):
    assert {question.discrimination for question in checks_of(*map(quiz, sheets))} == {None}


def test_only_a_clearly_negative_discrimination_questions_the_key():
    rng = random.Random(5)
    chances = [(*[skill] * 6, 1 - skill, *[0.5] * 8) for skill in (rng.random() for _ in range(150))]
    questions = checks_of(*(quiz(["b" if rng.random() < chance else "a" for chance in own]) for own in chances))
    assert any(-0.1 < question.discrimination < -0.005 for question in questions)
    assert [question.id for question in questions if question.is_key_suspect] == ["q6"]


def test_the_page_has_ids_and_the_commonest_wrong_answers(tmp_path):
    answers = [check("how_far", "failed", response=Response(text=text)) for text in ("7", "0.5", ".50", "0.5", "<b>")]
    answers.append(check("how_far", response=Response(text="2")))
    page = index(summarised(pupils(*(item("sums", [answer], kind="quiz") for answer in answers))), tmp_path)
    assert page.select_one(".rates code").text == "how_far"
    assert [(row.b.text, row.div.text) for row in page.select(".choices li")] == [
        ("3", "0.5"),
        ("1", "7"),
        ("1", "<b>"),
    ]


def test_mistakes_are_listed_commonest_first_with_who_made_them():
    rare = diagnosed()
    rare = replace(rare, diagnoses=(replace(rare.diagnoses[0], mistake="degrees", hint="Radians."),) * 2)
    mistakes = summarised(pupils(rare, diagnosed(), untouched("ex1"), diagnosed())).overview().mistakes
    assert [(each.hint, [row.student for row in each.who]) for each in mistakes] == [
        (HINT, ["s1", "s3"]),
        ("Radians.", ["s0"]),
    ]


def test_identical_code_does_not_count_stubs_or_empty_digests():
    work = [(RIGHT, "x"), (RIGHT, "y"), (RIGHT, "x"), *[(untouched("ex1"), "stub"), (RIGHT, "")] * 2]
    results = [result(each, quiz("b"), student=f"s{n}", digest=digest) for n, (each, digest) in enumerate(work)]
    assert concerns(summarised(results)) == {"Identical code": [("", ["s0", "s2"])]}


def test_all_that_needs_attention(tmp_path):
    results = [
        result(item("ex1", [check("a", "error", "Crashed.")], points=0), student="broken"),
        result(essay(), student="waiting"),
        result(item("ex1", [check("a", "failed")], notes=("Two files.",)), student="messy", notes=("Odd zip.",)),
        result(replace(RIGHT, notes=("Skipped line 9.",)), student="unharmed"),
        result(item("ex1", [check("a", "failed")], notes=("Skipped line 8.",)), student="wrong anyway"),
        result(item("ex1", [check("a", "failed", "Line 7 was skipped.")], notes=("Skipped line 7.",)), student="skip"),
        result(RIGHT, student="late", late=Late(penalty=0, reason="When?"), pending=2),
        result(RIGHT, student="free", confinement="none"),
        result(RIGHT, student="fine"),
    ]
    summary = summarised(results, missing=(Person(id="gone"),), notes=("stray.txt is nobody's.",))
    assert concerns(summary) == {
        "The grader failed": [("ex1: Crashed.", ["broken"])],
        "Awaiting review": [("The late penalty", ["late"]), ("essay", ["waiting"])],
        "Problems with the files": [
            ("Odd zip.", ["messy"]),
            ("ex1: Two files.", ["messy"]),
            ("ex1: Skipped line 7.", ["skip"]),
        ],
        "Nothing handed in": [("", ["gone"])],
        "Late or possibly late": [("When?", ["late"])],
        "Graded unconfined": [("", ["free"])],
    }
    text = index(summary, tmp_path).main.text
    assert all(said in text for said in (*concerns(summary), "stray.txt is nobody's.", "ex1: Two files."))


def test_students_text_adds_no_markup(tmp_path):
    text = '"><img src=x onerror=y></script>\x1b\ud800#?%'
    page = index(summarised([hostile(text)], missing=(Person(id=text + "2", name=text),), notes=(text,)), tmp_path)
    assert not page.select("img, [onerror]")
    assert len(page.select("script")) == 1
    assert not set(page.select_one("#roll a")["href"]) & set('"<>#?')
