"""Scheduling, and progress that survives."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from grader.course.quizzes import load_quiz
from grader.model.errors import FileError, UserError
from grader.study.folder import load_for_study
from grader.study.practice.deck import Turn, open_deck
from tests.quiz.samples import EVERY_TYPE, make_course
from tests.support import environment, write_files

START, DAY = 1_900_000_000, 86_400
BANK = """
questions:
  - {id: essay, type: written, topic: Words, ask: Why?, answer: So.}
  - {id: one, type: number, topic: Sums, ask: Zero and one?, answer: 1}
  - {id: two, type: choice, topic: Sums, ask: One and one?, choices: [{text: Two, right: true}, Three, Four]}
"""


@pytest.fixture
def course(tmp_path):
    write_files(tmp_path, {"quizzes/bank.yaml": BANK})
    return make_course(tmp_path)


def answer_all(deck, now, credit=1.0):
    asked = []
    while turn := deck.next_turn(now):
        asked.append(turn.question)
        deck.record(turn, credit, now)
    return asked


def reviews(deck):
    with closing(sqlite3.connect(deck.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return database.execute("SELECT count(*) FROM reviews").fetchone()[0]


def test_new_questions_come_in_order_and_never_from_a_graded_quiz(course):
    assert answer_all(open_deck(course), START) == ["one", "two", "essay"]
    assert answer_all(open_deck(course, ["essay"]), START) == ["verdict"]


def test_a_missed_question_comes_back_soon_and_a_known_one_ever_later(course):
    deck = open_deck(course, topic="sums")
    deck.record(deck.next_turn(START), 0.5, START)
    deck.record(deck.next_turn(START), 1, START)
    assert deck.next_turn(START + 60) is None
    assert answer_all(deck, START + 300) == ["one"]
    deck, now, gaps = open_deck(course, topic="Words"), START, []
    for _ in range(4):
        answer_all(deck, now)
        gaps.append(deck.next_due() - now)
        now = deck.next_due()
    assert gaps == sorted(set(gaps)) and gaps[0] >= DAY and gaps[-1] > 60 * DAY


def test_mastery_grows_with_reviews_fades_with_time_and_drops_with_a_miss(course):
    deck, now, levels = open_deck(course, topic="Words"), START, []
    for _ in range(3):
        answer_all(deck, now)
        levels.append(deck.mastery(now)[0].level)
        now = deck.next_due()
    assert 0 < levels[0] < levels[1] < levels[2] == 1
    [later] = deck.mastery(now + 365 * DAY)
    assert later.level < 0.8 and (later.seen, later.due) == (1, 1)
    answer_all(deck, now, credit=0)
    assert deck.mastery(now)[0].level == 0


def test_each_turn_draws_afresh(course):
    deck = open_deck(course, ["sample"])
    assert deck.next_turn().seed != deck.next_turn().seed
    assert len({deck.question(Turn("sample", "q1", str(seed))).key for seed in range(30)}) == 4
    assert len({deck.question(Turn("sample", "q9", str(seed))).ask for seed in range(30)}) > 20


def test_an_answer_sent_twice_counts_once(course):
    deck = open_deck(course)
    turn = deck.next_turn(START)
    deck.record(turn, 0, START)
    deck.record(turn, 1, START + 5)
    assert reviews(deck) == 1 and deck.next_due() < START + 600


@pytest.mark.parametrize(
    ("old", "new", "due"),
    [
        ("Zero and one?", "Nought and one?", []),
        ("id: one", "id: renamed", []),
        ("{text: Two, right: true}, Three", "Three, {text: Two, right: true}", []),
        ("answer: 1}", "answer: 2}", ["one"]),
        ("{text: Two, right: true}, Three", "Two, {text: Three, right: true}", ["two"]),
        ("  - {id: one", "  - {id: added, type: truefalse, ask: New?, answer: true}\n  # {id: one", ["added"]),
    ],
)
def test_progress_survives_edits_to_the_quiz(course, old, new, due):
    answer_all(open_deck(course), START)
    write_files(course.root, {"quizzes/bank.yaml": BANK.replace(old, new)})
    assert answer_all(open_deck(course), START + 60) == due


def test_a_renamed_question_builds_on_its_schedule(course):
    answer_all(open_deck(course), START)
    write_files(course.root, {"quizzes/bank.yaml": BANK.replace("id: essay", "id: renamed")})
    deck = open_deck(course, topic="Words")
    assert answer_all(deck, START + 5 * DAY) == ["renamed"]
    assert deck.next_due() > START + 12 * DAY


WRITER = """
import sys
from pathlib import Path
from grader.course.load import load_course
from grader.study.practice.deck import Turn, open_deck
deck = open_deck(load_course(Path(sys.argv[1])))
for count in range(1, int(sys.argv[3]) + 1):
    deck.record(Turn("bank", "one", f"{sys.argv[2]}{count}"), count % 2)
    print(count, flush=True)
"""


def writer(course, name, count):
    call = [sys.executable, "-c", WRITER, str(course.root), name, str(count)]
    return subprocess.Popen(call, stdout=subprocess.PIPE, env=environment())


def test_two_processes_at_once_lose_no_answer(course):
    with writer(course, "a", 40) as first, writer(course, "b", 40) as second:
        assert first.wait() == second.wait() == 0
    assert reviews(open_deck(course)) == 80


def test_a_kill_loses_no_saved_answer(course):
    with writer(course, "a", 5_000) as process:
        for _ in range(10):
            process.stdout.readline()
        process.kill()
        saved = 10 + len(process.stdout.readlines())
    deck = open_deck(course)
    assert deck.mastery()[1].seen == 1 and reviews(deck) in (saved, saved + 1)


@pytest.mark.parametrize("fault", ["newer", "damaged"])
def test_a_file_that_cannot_be_read_is_named_and_left_alone(course, fault):
    deck = open_deck(course)
    answer_all(deck, START)
    with closing(sqlite3.connect(deck.path)) as database:
        database.execute("PRAGMA user_version = 2")
    if fault == "damaged":
        deck.path.write_bytes(b"not a database" * 99)
    before = deck.path.read_bytes()
    for action in deck.next_turn, lambda: deck.record(Turn("bank", "one", "x"), 1):
        with pytest.raises(FileError, match=f"practice.sqlite3: .*{fault}"):
            action()
    assert deck.path.read_bytes() == before


def test_an_unknown_topic_suggests_a_known_one(course):
    with pytest.raises(UserError, match="Did you mean 'Words'"):
        open_deck(course, topic="Wrods")


def test_a_large_quiz_is_cached_until_it_changes(tmp_path):
    padding = "#" * 100_000
    course = make_course(tmp_path, EVERY_TYPE + padding)
    assert load_for_study(course, "sample") == load_for_study(course, "sample") == load_quiz(course, "sample")
    [cache] = tmp_path.glob(".grader/quizzes/*")
    cache.write_bytes(cache.read_bytes().replace(b"Every type", b"From cache"))
    assert load_for_study(course, "sample").title == "From cache"
    cache.write_bytes(cache.read_bytes()[:200])
    assert load_for_study(course, "sample").title == "Every type"
    make_course(tmp_path, EVERY_TYPE.replace("Every type", "Other type") + padding)
    assert load_for_study(course, "sample").title == "Other type"
