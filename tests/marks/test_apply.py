import pytest
from msgspec.structs import replace

from grader.marks.apply import RUBRIC_CHANGED, apply_marks
from grader.marks.file import load_marks
from grader.marks.validate import MarksValidator
from grader.model.errors import FileError
from grader.model.marks import Mark, Marks, answer_key
from grader.model.result import Criterion, Response
from tests.marks.results import RUBRIC, check, item, marks_of, result, written
from tests.support import ROOT

MARK = """
    marks:
      - quiz: essay
        question: q1
        answer: the queries
        met: [Names queries]
        missed: [Names keys, Not values]
        comment: And the keys?
"""
EVERYTHING = f"""{MARK}
    overrides:
      ada:
        held: {{score: 3, reason: The second file was meant}}
    dropped:
      code: [test_wide]
"""


def essay(text="the queries", **fields):
    return item("essay", 8, written("q1", text, **fields))


def whole(**fields):
    code = [check("test_a"), check("test_wide[1]", "failed"), check("test_wide[2]", "error"), check("test_wider")]
    return result(item("code", 10, *code), item("held", 4, check("files", "pending")), essay(), **fields)


def notes(marks, *results):
    validator = MarksValidator(marks, None)
    for one in results:
        validator.add(apply_marks(one, marks, None))
    return tuple(validator.faults())


def test_marks_overrides_and_drops_apply_once_and_can_be_taken_back(tmp_path):
    marks = marks_of(tmp_path, EVERYTHING)
    plain = apply_marks(whole(), Marks(), None)
    marked = apply_marks(plain, marks, None)
    assert (plain.score, plain.pending, plain.ungraded) == (5, 12, 2.5)
    assert [one.score for one in marked.items] == [10, 3, 4]
    assert [one.dropped for one in marked.items[0].checks] == [False, True, True, False]
    assert marked.items[2].checks[0].response.comment == "And the keys?"
    assert marked.final
    assert apply_marks(marked, marks, None) is marked
    assert apply_marks(marked, Marks(), None) == plain
    assert notes(marks, plain) == ()


@pytest.mark.parametrize(
    ("text", "pending"), [("  the\n queries\n", 0), ("the queries, no", 8), ("The Queries", 8), ("thequeries", 8)]
)
def test_a_mark_belongs_to_the_answer_whoever_wrote_it(tmp_path, text, pending):
    assert apply_marks(result(essay(text), student="bo"), marks_of(tmp_path, MARK), None).pending == pending


def test_long_answers_that_differ_only_at_the_end_stay_apart():
    one, other = "word " * 5000 + "yes", "word " * 5000 + "no"
    marks = Marks(marks=(Mark(quiz="essay", question="q1", answer=answer_key(one), met=("The answer is right",)),))
    assert len(answer_key(one)) < 300
    assert [apply_marks(result(essay(text, rubric=())), marks, None).score for text in (one, other)] == [8, 0]


def test_a_tick_follows_its_line_when_the_rubric_is_reordered(tmp_path):
    marked = apply_marks(result(essay(rubric=RUBRIC[::-1])), marks_of(tmp_path, MARK), None)
    assert (marked.score, marked.items[0].checks[0].response.met) == (4, (2,))


@pytest.mark.parametrize("rubric", [(*RUBRIC, Criterion(text="New")), (Criterion(text="Reworded"), *RUBRIC[1:]), ()])
def test_a_rubric_line_that_was_never_judged_sends_the_answer_back(tmp_path, rubric):
    marks, changed = marks_of(tmp_path, MARK), result(essay(rubric=rubric))
    marked = apply_marks(changed, marks, None)
    assert (marked.score, marked.pending, marked.items[0].checks[0].message) == (0, 8, RUBRIC_CHANGED)
    assert "do not fit its present rubric" in notes(marks, changed)[0]


def test_a_line_both_met_and_missed_is_not_guessed_at(tmp_path):
    marks = marks_of(tmp_path, MARK.replace("[Names queries]", "[Names queries, Names keys]"))
    assert apply_marks(result(essay()), marks, None).pending == 8


def test_an_answer_that_needed_nobody_is_left_alone(tmp_path):
    model = item("essay", 8, check("q1", response=Response(text="the queries")))
    assert apply_marks(result(model), marks_of(tmp_path, MARK), None).score == 8


def test_unreadable_sheets_do_not_share_a_mark(tmp_path):
    marks = marks_of(tmp_path, MARK.replace("the queries", "''"))
    assert apply_marks(result(essay("")), marks, None).pending == 8


def test_the_reason_that_a_person_is_needed_outlives_a_mark(tmp_path):
    doubt = result(item("essay", 8, replace(written("q1", "the queries"), message="It is repeated.")))
    marked = apply_marks(doubt, marks_of(tmp_path, MARK), None)
    assert marked.items[0].checks[0].message == "It is repeated. It has now been marked."
    assert apply_marks(marked, Marks(), None).items[0].checks[0].message == "It is repeated."


@pytest.mark.parametrize(
    ("right", "typo", "said"),
    [
        ("ada:", "adda:", "Did you mean 'ada'?"),
        ("held:", "hold:", "Did you mean 'held'?"),
        ("code:", "cod:", "Did you mean 'code'?"),
        ("[test_wide]", "[test_wid]", "'test_wid' under `dropped` is no check of code"),
        ("quiz: essay", "quiz: esay", "Did you mean 'essay'?"),
        ("question: q1", "question: q11", "Did you mean 'q1'?"),
        ("answer: the queries", "answer: the querys", "such as 'the querys'"),
        ("score: 3", "score: 30", "30 is more than the item's 4 points"),
        ("[test_wide]", "[test_a, test_wide, test_wider]", "all of code is dropped"),
    ],
)
def test_an_entry_that_fits_nothing_is_reported_and_decides_nothing(tmp_path, right, typo, said):
    marks = marks_of(tmp_path, EVERYTHING.replace(right, typo))
    (note,) = notes(marks, whole())
    assert said in note
    assert not apply_marks(whole(), marks, None).final


def test_two_marks_for_one_answer_count_only_if_they_agree(tmp_path):
    entry = "      - {quiz: essay, question: q1, answer: the queries, by: Bo, %s}"
    first = marks_of(tmp_path, MARK).marks[0]
    same = f"met: [Names queries], missed: [Names keys, Not values], comment: '{first.comment}'"
    assert apply_marks(result(essay()), marks_of(tmp_path, MARK + entry % same), None).score == 4
    marks = marks_of(tmp_path, MARK + entry % "missed: [Names queries, Names keys, Not values]")
    assert apply_marks(result(essay()), marks, None).pending == 8
    assert "by someone and Bo for an answer to essay q1 disagree" in notes(marks, result(essay()))[0]


def test_an_extension_with_no_policy_is_reported(tmp_path):
    assert "no `late:` policy" in notes(marks_of(tmp_path, "extensions: {ada: {waived: true}}"), whole())[0]


def test_ids_that_look_like_numbers_stay_as_typed(tmp_path):
    marks = marks_of(tmp_path, "overrides:\n  007: {held: {score: 1, reason: no}}")
    assert apply_marks(whole(student="007"), marks, None).items[1].override.reason == "no"
    assert apply_marks(replace(whole(), student="7"), marks, None).items[1].override is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("format: 3\nfuture: 1", "newer rope-grader"),
        ("overides: {}", ":1: unknown key 'overides'. Did you mean 'overrides'?"),
        ("overrides:\n  ada:\n    ex: {score: 1}", ":3: 'ex' has no 'reason'"),
        ("overrides:\n  ada:\n    ex: {score: 1, reason: ''}", ":3: an override needs a reason"),
        ("overrides:\n  ada:\n    ex: {score: -1, reason: x}", ":3: 'score' cannot be '-1"),
        ("overrides:\n  ada:\n    ex: {score: nan, reason: x}", ":3: 'score' cannot be 'nan'"),
        ("overrides:\n  ada: {}\n  ada: {}", ":3: 'ada' is repeated"),
        ("extensions:\n  ada: {reason: ill}", ":2: an extension needs either"),
        ("submitted:\n  ada: 01/02/2030 10:00", ":2: '01/02/2030 10:00' is not a date with a time"),
        ("submitted:\n  ada: 2030-02-30 10:00", ":2: '2030-02-30 10:00' is not a real date"),
        ("adjustments: [{reason: x, points: inf}]", ":1: 'points' cannot be 'inf'"),
        ("<<<<<<< HEAD\nmarks: []\n=======\n", ":1: holds an unfinished git merge"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, text, said):
    with pytest.raises(FileError) as error:
        marks_of(tmp_path, text)
    assert said in str(error.value)


def test_an_absent_or_empty_file_holds_no_marks(tmp_path):
    assert load_marks(tmp_path / "none.yaml") == marks_of(tmp_path, "# nothing yet\n") == Marks()


@pytest.mark.parametrize("page", ["marks.md", "instructors.md"])
def test_the_manual_shows_a_marks_file_that_loads(tmp_path, page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    examples = (block.split("```")[0] for block in text.split("```yaml")[1:])
    *_, marks = (marks_of(tmp_path, example) for example in examples if "overrides:" in example)
    assert all((marks.overrides, marks.extensions, marks.submitted, marks.dropped))
