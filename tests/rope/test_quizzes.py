"""The bundled quizzes: every numeric key against the reference, and no way to guess."""

import importlib
import re
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from grader.authoring.release import handout
from grader.course.load import load_course
from grader.course.quizzes import load_quiz, quiz_ids
from grader.course.variants import draw
from grader.quiz.answers.mark import mark_answer
from grader.quiz.marking import mark_quiz
from grader.quiz.text import one_line, plain
from grader.quiz.validate import problems
from tests.support import ROOT

COURSE = load_course(ROOT)
QUIZZES = [load_quiz(COURSE, name) for name in quiz_ids(COURSE)]
QUESTIONS = {question.id: (quiz, question) for quiz in QUIZZES for question in quiz.questions}


@pytest.fixture(scope="module")
def ref():
    names = [name for name in COURSE.settings.exercises if name.startswith("ex")]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "solutions")
        patch.setattr(sys, "dont_write_bytecode", True)
        functions = {key: value for name in names for key, value in vars(importlib.import_module(name)).items()}
    for name in names:
        del sys.modules[name]
    return SimpleNamespace(**functions)


def unit(d, column):
    return np.eye(int(d))[int(column)]


def partner(turned, column):
    [other] = set(np.flatnonzero(turned)) - {column}
    return other


def worked_score(ref, m, n, seed=5):
    q, k = np.random.RandomState(seed).randn(2, 4)
    return ref.score(q, k, m, n, ref.rope_freqs(4))


def same_score(ref, m, n, moved):
    [place] = [
        at
        for at in range(int(moved) - 30, int(moved) + 30)
        if np.isclose(worked_score(ref, moved, at), worked_score(ref, m, n), 0, 1e-9)
    ]
    return place


def stretched_offset(ref, scale, m, n):
    stretched = ref.score(*np.random.RandomState(5).randn(2, 4), m, n, ref.interpolated_freqs(4, scale))
    [offset] = [at for at in range(-100, 100) if np.isclose(worked_score(ref, at, 0), stretched, 0, 1e-9)]
    return offset


def score_scale(ref, d, dv):
    rows = np.array([np.zeros(int(d)), unit(d, 0)])
    weights = ref.rope_attention(rows, rows, np.ones((2, int(dv))))[1]
    return 1 / np.log(weights[1, 1] / weights[1, 0])


def decode_position(ref, cached):
    keys = ref.decode_step(unit(4, 2), unit(4, 2), np.ones(1), np.ones((int(cached), 4)), np.ones((int(cached), 1)))[1]
    return np.arctan2(keys[-1, 3], keys[-1, 2]) / ref.rope_freqs(4)[1]


def ntk_base(ref, scale, d):
    return (ref.ntk_freqs(int(d), scale)[1] / ref.rope_freqs(int(d))[1]) ** (-d / 2)


def visible_keys(ref, length, row, _):
    return np.count_nonzero(ref.rope_attention(*np.ones((3, int(length), 4)))[1][int(row)])


# Each works out a key from the numbers that the student sees in the question, in their order there.
KEYS = {
    "new_vectors_score": lambda ref, seed, d, m, n: worked_score(ref, m, n, int(seed)),
    "stretched_offset": stretched_offset,
    "quarter_turn": lambda ref, x, y, two: ref.rotate_pair(np.array([x, y]), np.pi / two)[0],
    "turned_entry": lambda ref, x, y, angle: ref.rotate_pair(np.array([x, y]), angle)[1],
    "length_after": lambda ref, *n: np.linalg.norm(ref.rope(np.array(n[:4]), n[4])),
    "partner_adjacent": lambda ref, d, column, _: partner(ref.rope(unit(d, column), 1), column),
    "frequency": lambda ref, d, base, i, *_: ref.rope_freqs(int(d), base)[int(i)],
    "angle": lambda ref, d, base, i, position, _: position * ref.rope_freqs(int(d), base)[int(i)],
    "wavelength": lambda ref, frequency, _: ref.wavelengths(np.array([frequency]))[0],
    "same_score": same_score,
    "offset_zero": lambda ref, *n: ref.score(np.array(n[:4]), np.array(n[4:8]), n[8], n[8], ref.rope_freqs(4)),
    "first_repeat": lambda ref, d, base, i, *_: ref.wavelengths(ref.rope_freqs(int(d), base))[int(i)],
    "score_scale": score_scale,
    "visible_keys": visible_keys,
    "interpolated_position": lambda ref, scale, at: at * ref.interpolated_freqs(8, scale)[2] / ref.rope_freqs(8)[2],
    "ntk_base": lambda ref, scale, d, _: ntk_base(ref, scale, d),
    "sinusoidal_entry": lambda ref, d, base, at, column: ref.sinusoidal_encoding(20, int(d), base)[
        int(at), int(column)
    ],
    "alibi_bias": lambda ref, heads, first, head, m, n: ref.alibi_bias(50, int(heads))[
        int(head - first), int(m), int(n)
    ],
    "partner_half": lambda ref, d, column, _: partner(
        ref.rope_half(unit(d, column)[None], np.array([1]), ref.rope_freqs(int(d)))[0], column
    ),
    "decode_position": decode_position,
}


@pytest.mark.parametrize("id", [id for id, (_, question) in QUESTIONS.items() if question.type == "number"])
def test_numeric_keys_agree_with_the_reference(ref, id):
    for seed in range(25):
        question = draw(*QUESTIONS[id], str(seed))
        shown = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", re.sub(r",(?=\d{3}\b)", "", question.ask))]
        expected = KEYS[id](ref, *shown)
        assert float(question.answer) == pytest.approx(expected, rel=1e-9, abs=5e-5 * (id == "new_vectors_score"))
        typed = f"{expected:.2f}" if "two decimal" in question.ask else f"{expected:.6g}"
        assert mark_answer(question, typed).status == "passed"


def test_the_figures_behind_the_choice_questions(ref):
    assert [round(worked_score(ref, *at), 4) for at in [(3, 1), (1, 3), (0, 0)]] == [-1.2283, -2.4973, -2.5362]
    assert (ref.rope_freqs(8) / ref.ntk_freqs(8, 8))[[0, -1]] == pytest.approx([1, 8])
    turns = 8192 / ref.wavelengths(ref.rope_freqs(512, 500000.0))
    slowed = ref.rope_freqs(512, 500000.0) / ref.llama3_freqs(512)
    half, two, fifty = (slowed[np.argmin(abs(turns - count))] for count in (0.5, 2, 50))
    assert half == pytest.approx(8) and 1 < two < 8 and fifty == pytest.approx(1)
    assert np.spacing(np.float32(100_000)) == pytest.approx(0.008, rel=0.05)


def test_right_choices_cannot_be_guessed_from_length_or_position():
    questions = [question for _, question in QUESTIONS.values() if question.type == "choice"]
    places = Counter(question.key[0] for question in questions)
    ranks = Counter()
    for question in questions:
        by_length = sorted(question.choices, key=lambda choice: len(one_line(choice.text)))
        ranks[[choice.right for choice in by_length].index(True)] += 1
    for counts in places, ranks:  # chance is a quarter
        assert len(counts) == 4 and all(0.15 <= count / len(questions) <= 0.35 for count in counts.values()), counts


@pytest.mark.parametrize("quiz", QUIZZES, ids=lambda quiz: quiz.id)
def test_each_quiz_is_sound_and_reads_as_plain_text(quiz):
    assert problems(COURSE, quiz) == []
    for source in quiz.questions:
        question = draw(quiz, source, "")
        choices = question.choices if question.type in ("choice", "multi") else ()
        assert question.topic and (question.explain or question.type == "written")
        assert all(choice.right or choice.why for choice in choices)
        texts = [question.ask, question.explain, *(text for choice in choices for text in (choice.text, choice.why))]
        assert not any(re.search(r"[\\$`{}]|<<", plain(text)) for text in texts)


def test_no_decimal_key_of_the_checkpoint_is_printed_in_what_is_handed_out():
    handed_out = b"".join(handout(COURSE).values())
    keys = [one.answer.lstrip("-") for one in load_quiz(COURSE, "checkpoint").questions if one.type == "number"]
    assert [key.encode() in handed_out for key in keys if "." in key] == [False]


def test_answers_to_questions_that_were_replaced_are_named_and_not_marked():
    sheet = "what_turns: b\noffset_two_score: -1.2283\nrescaled: true\n"  # as 0.1.0 asked them
    item = mark_quiz(COURSE, load_quiz(COURSE, "checkpoint"), sheet)
    statuses = {check.id: check.status for check in item.checks}
    assert [statuses[id] for id in ("what_turns", "new_vectors_score", "stretched_offset")] == [
        "passed",
        "pending",
        "pending",
    ]
    assert re.findall(r"no question '(\w+)'", " ".join(item.notes)) == ["offset_two_score", "rescaled"]


def test_the_bank_covers_every_type():
    assert len({question.type for question in load_quiz(COURSE, "practice").questions}) == 8
