"""Seeded properties of the answer reader and of marking."""

import msgspec
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.variants import draw, sheet_questions
from grader.model.quiz import LETTERS, Choice, MultiQuestion
from grader.quiz.answers.mark import mark_answer
from grader.quiz.answers.numbers import read_number
from grader.quiz.keys import explain, typed_key
from grader.quiz.sheets.read import from_sheet
from grader.quiz.sheets.write import blank_sheet, with_answer

PIECES = [
    *"abcd12 \n\t:#,-'\"[]{}|>&*!\\/.()=",
    "q1",
    "q2",
    "q7",
    "q8",
    "\nq4: ",
    "\nq8: ",
    "\n  ",
    "## Answer",
    "<!--",
    "-->",
]
MESS = st.lists(st.sampled_from([*PIECES, "---", "```", "null", "answers:", "pi"]) | st.characters(), max_size=25).map(
    "".join
)
IDS = st.sampled_from([f"q{number}" for number in range(1, 10)])


@settings(max_examples=400)
@given(id=IDS, text=MESS)
def test_any_text_gets_a_consistent_verdict_for_every_question(sample, essay, id, text):
    for one, prefix in (sample, f"{id}: "), (sample, ""), (essay, "## Answer\n"):
        item = one.mark(prefix + text)
        assert [check.id for check in item.checks] == [question.id for question in one.quiz.questions]
        for check in item.checks:
            assert (check.credit == 1) == (check.status == "passed")
            assert (0 < check.credit < 1) == (check.status == "partial") and 0 <= check.credit <= 1
            assert "SECRET" not in check.message
        assert msgspec.json.encode(item)


@settings(max_examples=300)
@given(id=IDS.filter(lambda id: id not in ("q1", "q3")), text=MESS.map(lambda text: text.replace("\n", " ")))
def test_one_bad_line_costs_no_other_answer(sample, id, text):
    statuses = sample.statuses(f"q1: b\n{id}: {' '.join(text.splitlines())}\nq3: no\n")
    assert statuses["q1"] == statuses["q3"] == "passed"


@settings(max_examples=300)
@given(answers=st.lists(st.tuples(IDS, MESS.filter(lambda text: text.replace("\n", "").isprintable())), max_size=4))
def test_saved_answers_read_back_and_the_sheet_stays_yaml(sample, answers):
    questions = sheet_questions(sample.course, sample.quiz)
    sheet = blank_sheet(sample.course, sample.quiz)
    for id, text in answers:
        sheet = with_answer(sample.course, sample.quiz, sheet, id, f"x{text}x" if id == "q8" else text)
    last = {id: f"x{text}x" if id == "q8" else text.strip() for id, text in answers}
    typed = from_sheet(questions, sheet).typed
    assert all(typed.get(id, "") == text for id, text in last.items() if any(map(str.isalnum, text)))
    assert len(yaml.load(sheet, yaml.BaseLoader)) == len(questions)


@settings(max_examples=200)
@given(sheet=MESS, id=IDS.filter(lambda id: id != "q8"))
def test_filling_in_loses_no_line_and_no_other_answer(sample, sheet, id):
    questions = sheet_questions(sample.course, sample.quiz)
    filled = with_answer(sample.course, sample.quiz, sheet, id, "new")
    assert from_sheet(questions, filled).typed == from_sheet(questions, sheet).typed | {id: "new"}
    assert all(line.strip() in filled for line in sheet.replace("\r", "\n").split("\n") if id not in line)


@given(number=st.floats(allow_nan=False, allow_infinity=False), minus=st.sampled_from("-−–"))
def test_any_float_reads_back(number, minus):
    assert read_number(repr(number).replace("-", minus)) == number


@given(rights=st.lists(st.booleans(), min_size=2, max_size=7).filter(lambda row: any(row) and not all(row)))
def test_guessing_at_a_multi_question_does_not_pay(rights):
    choices = tuple(Choice(text=f"Number {at}", right=right) for at, right in enumerate(rights))
    question = MultiQuestion(id="q", ask="?", choices=choices)
    letters = set(LETTERS[: len(rights)])

    def credit(ticked):
        return mark_answer(question, ", ".join(sorted(ticked))).credit

    assert credit(letters) == 0 and credit(question.key) == 1
    assert all(credit(set(question.key) ^ {letter}) < 1 for letter in letters)


@given(seed=st.text(max_size=5))
def test_shuffling_moves_the_key_with_its_choices(sample, seed):
    for source in sample.quiz.questions:
        question = draw(sample.quiz, source, seed, shuffle=True)
        assert mark_answer(question, typed_key(question)).status == "passed"
        if hasattr(source, "choices"):
            before, after = ([one.lettered[letter].text for letter in one.key] for one in (source, question))
            assert sorted(after) == sorted(before) if source.type == "multi" else after == before
            assert after[0] in explain(question).answer
