"""One answer, as people really type it."""

import math

import pytest

from grader.model.quiz import Choice, ChoiceQuestion, MultiQuestion, NumberQuestion
from grader.quiz.answers.errors import AmbiguousError, InvalidAnswerError
from grader.quiz.answers.mark import mark_answer, self_mark
from grader.quiz.answers.numbers import read_number
from grader.quiz.keys import explain, typed_key
from grader.quiz.text import plain

RIGHT = {
    "q1": [
        *["b", "B", "b)", "(b)", "B.", "[b]", "'b'", '"B"', "“b”", "‘b’", "ｂ", "**b**", "`b`", "option B", "b?", "b,"],
        *["b # sure", "The vector's length", "the vector’s LENGTH.", "“The vector’s length”", "b) The vector's length"],
        *["B. the vector's length", "b (The vector's length)", "b - the vector's length", "b, because it is kept"],
        *["\n  b", "\nb", "\n  - b", "|\n  b", "!!str b", "b\u200b", "b: The vector's length", '"b" # sure'],
        *["B The vector's length", "b = the vector's length", '"b",', "B - length", "b) (the vector)"],
    ],
    "q2": [
        *[
            "a, c",
            "c,a",
            "[a, c]",
            "['A', 'C']",
            "a c",
            "AC",
            "a and c",
            "a & c",
            "a; c",
            "a) c)",
            "a/c",
            "a+c",
            "a, c,",
        ],
        *["\n  - a\n  - c", "\n- a\n- c", "Two, Four, surely", "\n  - Four, surely # yes\n  - two", "[a,\n  c]"],
        *["a) Two, c) Four, surely", "{a, c}", "(a, c)", "[“a”, “c”]", "a, c, a", "a，c", "[Two, Four, surely]"],
        *["a、c", "{Two, c}", '"a", "c"', "'a','c' # both", "a,\nc", "a\nc"],
    ],
    "q3": [
        *["false", "False", "FALSE", "no", "No.", "N", "F", "f", "'no'", "0", "false, because it turns", "wrong"],
        *["nope", "false,", "❌", "\n  - false", "false, it turns", "False (it turns)"],
    ],
    "q4": [
        *["0.5", ".5", "+0.5", "0,5", "1/2", "1 / 2", "½", "5e-1", "5E−1", "5 x 10^-1", "5×10⁻¹", "2^-1", "2**-1"],
        *["0.51", "0.49", "'0.5'", "“0,5”", "≈ 0.5", "~0.5", "= 0.5", "0.5 radians", "0.5 rad", "0.5.", "0,500"],
        *["0.5 # half", "$0.5$", "０.５", "[0.5]", "about 0.5", "x = 0.5"],
        *["np.float64(0.5)", "array(0.5)", "0.5,", "\n  - 0.5", "1 - 0.5 = 0.5", "2/4 = 1/2 = .5"],
    ],
    "q5": ["toeplitz matrix", "A Toeplitz  matrix.", "“Toeplitz matrix”", "diagonal constant", "Diagonal–constant"],
    "q6": [
        *["c, a, b", "CAB", "c a b", "c-a-b", "c > a > b", "c -> a -> b", "c → a → b", "[c, a, b]", "Ant, Cat, Whale"],
        *["\n  - Ant\n  - Cat\n  - Whale", "\n  1. c\n  2. a\n  3. b", "c, then a, then b", "c < a < b"],
        *["Ant Cat Whale", "1c 2a 3b", "1. c 2. a 3. b", "\n  3. b\n  1. Ant\n  2. a", "\n  1. c\n  1. a\n  1. b"],
        *["c => a => b", "Ant < Cat < Whale"],
    ],
    "q7": [
        *["c, a", "ca", "[c, a]", "Moo, Woof", "1c, 2a", "1-c 2-a", "2: a, 1: c", "{1: c, 2: a}", "1=C; 2=A"],
        *["\n  Cow: Moo\n  Dog: Woof", "\n  - 1: c\n  - 2: a", "\n1: c\n2: a", "cow -> moo, dog -> woof", "1. c 2. a"],
        *['{"Dog": "a", "Cow": "c"}', "1) c) 2) a)", "\nCow: Moo\nDog: Woof"],
    ],
    "q8": [
        "SECRET-MODEL: it's so.",
        "secret-model:  it’s so",
        ">\n  SECRET-MODEL:\n  it's so.",
        '"SECRET-MODEL: it\'s so."',
    ],
}


@pytest.mark.parametrize(("id", "typed"), [(id, typed) for id, ways in RIGHT.items() for typed in ways])
def test_a_right_answer_however_it_is_typed(sample, id, typed):
    item = sample.mark(f"{id}: {typed}\n")
    assert {check.id: check.status for check in item.checks if check.response} == {id: "passed"}
    assert item.notes == ()


@pytest.mark.parametrize(
    ("line", "credit"),
    [
        *[(f"q1: {typed}", 0) for typed in ["a", "Sign, size and colour", "Rule #4: none"]],
        *[("q2: a", 0.5), ("q2: a, b, c", 0.5), ("q2: a, b", 0), ("q2: b", 0), ("q2: a, b, c, d", 0)],
        *[("q3: yes", 0), ("q3: T", 0), ("q4: 0.5101", 0), ("q4: −0.5", 0), ("q4: 5", 0)],
        *[
            ("q6: c, b, a", 0),
            ("q6: b -> a -> c", 0),
            ("q6: a > b > c", 0),
            ("q7: c, b", 0.5),
            ("q7: 2: a", 0.5),
            ("q7: c, c", 0),
            ("q7: a, c", 0),
        ],
        *[
            ("q6:\n  3. c\n  2. a\n  1. b", 0),
            ("q4:\n  - -0.5", 0),
            ("q4: - 0.5", 0),
            ("q4: 1/4 = 0.25", 0),
            ("q2: a,\nb", 0),
        ],
    ],
)
def test_wrong_and_partly_right_answers(sample, line, credit):
    check = sample.checks(line)[line[:2]]
    assert (check.status, check.credit) == ("partial" if credit else "failed", credit)
    assert sample.mark(line).notes == ()
    assert "SECRET" not in check.message


@pytest.mark.parametrize(
    "line",
    ["q1: a, b", "q1: abcd", "q1: a or b", "q1: z", "q1: no idea", "q3: true/false", "q4: ???", "q6: c"],
)
def test_what_is_no_answer_earns_nothing_and_is_named(sample, line):
    check = sample.checks(line)[line[:2]]
    assert (check.status, check.credit) == ("failed", 0)
    assert line[4:] in check.message
    assert check.message in sample.mark(line).notes[0]


@pytest.mark.parametrize(
    "line",
    [
        *["q1: a) The vector's length", "q1: not b", "q1: ~b", "q1: I think b", "q1: length", "q1: 2", 'q1: "b'],
        *["q2: a-c", "q2: [a, c", "q2: [[a], [c]]", "q2: a or c", "q3: not false", "q3: false, or is it"],
        *["q4: 1,234", "q4: 50%", "q4: 0.5 thousand", "q4: 0.5 degrees", "q4: 1 - 0.5", "q7: 1: c, 1: a, 2: a"],
        *["q3: flase", "q3: no, that is the right word for adding", "q1: _b_", "q6: 3 1 2", "q7: c1 a2"],
        *["q1: Länge", "q1: б", "q1: a -> b", "q2: all", "q3: ×", "q4: ∞", "q6: c, a", "q6: b > a > c", "q6: 🐜🐈🐋"],
        *[
            "q7: a-c, b-a",
            "q1: v",
            "q1: a - length",
            "q1: b - not length",
            "q3: true, no wait",
            "q4: 1 = 0.5",
            "q4: 1/2 = 0.4",
        ],
    ],
)
def test_an_ambiguous_answer_is_named_and_left_to_a_person(sample, line):
    item = sample.mark(f"{line}\nq5: Toeplitz matrix")
    checks = {check.id: check for check in item.checks}
    check = checks[line[:2]]
    assert (check.status, check.credit, check.response.written) == ("pending", 0, True)
    assert len(item.notes) == 1 and f"'{check.id}'" in item.notes[0]
    assert checks["q5"].status == "passed"


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        *[("1e-4", 1e-4), ("−1,2283", -1.2283), ("– 3", -3), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("010", 10)],
        *[
            ("1,000,000", 1e6),
            ("10 000", 1e4),
            ("10\u202f000", 1e4),
            ("10_000", 1e4),
            ("10'000", 1e4),
            ("1.234", 1.234),
        ],
        *[
            ("10²", 100),
            ("1½", 1.5),
            ("-1 1/2", -1.5),
            ("10^(-4)", 1e-4),
            ("-2^2", -4),
            ("four", 4),
            ("1234,567", 1234.567),
        ],
        *[("2pi", 2 * math.pi), ("π/2", math.pi / 2), ("1/(2*pi)", 0.5 / math.pi), ("1,5e3", 1500), ("1/-2", -0.5)],
    ],
)
def test_numbers(typed, number):
    assert read_number(typed) == pytest.approx(number, rel=1e-15)


@pytest.mark.parametrize("typed", ["1 2", "1,2,3", "1.2.3", "inf", "1e999", "9^9^9", "0x10", "1:30", "3 or 4", "--1"])
def test_things_that_are_not_one_number(typed):
    with pytest.raises(InvalidAnswerError):
        read_number(typed)


def test_a_comma_before_three_digits_names_both_readings():
    with pytest.raises(AmbiguousError, match=r"-1234 or -1\.234"):
        read_number("-1,234")


def question(*texts, right=(0,), kind=ChoiceQuestion):
    return kind(id="q", ask="?", choices=tuple(Choice(text=text, right=at in right) for at, text in enumerate(texts)))


def test_a_choice_whose_text_is_anothers_letter():
    tricky = question("b", "a", "d", "n")
    assert "a) or b)" in mark_answer(tricky, "b").message
    assert [mark_answer(tricky, typed).status for typed in ("a", "a)", "a) b", "b)")] == [
        *("pending", "passed", "passed", "failed")
    ]
    assert typed_key(tricky) == "a)"
    assert mark_answer(question("a", "b"), "a").status == "passed"


@pytest.mark.parametrize(
    ("texts", "typed"),
    [
        (("0.5", "2"), "1/2"),
        (("-1.2283", "1.2283"), "−1,2283"),
        (("10,000", "10"), "10000"),
        (("Yes", "No"), "y"),
        (("$R(b - a)$", "$R(a - b)$"), "r(b-a)"),
        ((r"$2\pi$", r"$\pi$"), "2π"),
        (("Both b and c", "One", "Two"), "both b and c"),
        (("X", "x"), "X"),
        (("2", "1"), "2"),
    ],
)
def test_a_choice_named_by_its_meaning(texts, typed):
    assert mark_answer(question(*texts), typed).status == "passed"


@pytest.mark.parametrize(
    ("texts", "typed"),
    [
        (("32 pairs", "64 pairs"), "32"),
        (("1000", "1"), "1,000"),
        (("The queries and the keys", "V"), "queries and keys"),
    ],
)
def test_part_of_a_choices_text_is_not_a_zero(texts, typed):
    assert mark_answer(question(*texts), typed).status == "pending"


def test_ticking_everything_names_no_wrong_choice(sample):
    assert "Odd." in sample.checks("q2: a, b")["q2"].message
    assert "Odd." not in sample.checks("q2: a, b, c, d")["q2"].message
    assert mark_answer(question(*"vwxyz", right=(0, 1, 2, 3), kind=MultiQuestion), "a b c d e").credit == 0


def test_without_a_tolerance_a_number_is_exact():
    exact = NumberQuestion(id="q", ask="?", answer=repr(0.1 + 0.2))
    assert [mark_answer(exact, typed).credit for typed in ("0.3", "0.3000001")] == [1, 0]
    assert mark_answer(NumberQuestion(id="q", ask="?", answer="10000000000"), "10000000001").credit == 0


def test_written_answers(sample):
    assert [sample.statuses(f"q8: {typed}") for typed in ("", "|", "TODO", "<your answer here>", "# TODO", '""')] == [
        {}
    ] * 6
    check = sample.checks("q8: It is so: see rule #4")["q8"]
    assert (check.status, check.response.written, check.response.text) == ("pending", True, "It is so: see rule #4")
    assert [line.points for line in check.response.rubric] == [1, 3]
    assert self_mark(explain(sample.quiz.questions[7]).rubric, {1}) == 0.75


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (r"$\frac{\pi}{2} \cdot \theta_{i}$", "π/2 · θ_i"),
        (r"$b^{-2i/d}$ and $\sqrt{d}$", "b^(-2i/d) and √d"),
        ("`a * b * c` is **not** 2*3*4", "a * b * c is not 2*3*4"),
        ("From $5 to $10", "From $5 to $10"),
        (r"$\unknown{x}$", r"\unknown{x}"),
    ],
)
def test_markdown_as_plain_text(markdown, text):
    assert plain(markdown) == text


@pytest.mark.parametrize("line", ["q3: vrai", "q4: one half"])
def test_words_that_may_be_right_go_to_a_person(sample, line):
    assert sample.checks(line)[line[:2]].status == "pending"
