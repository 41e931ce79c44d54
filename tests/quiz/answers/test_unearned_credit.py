"""An answer that only looks like the key earns nothing by itself."""

import pytest

from grader.files.decoding import decode
from grader.model.quiz import Choice, NumberQuestion, OrderQuestion, ShortQuestion, without_key
from grader.quiz.answers.mark import mark_answer
from grader.quiz.text import how_to_answer


@pytest.mark.parametrize(
    ("unit", "right", "unclear"),
    [
        ((), ["120", "t = 120", "120 seconds", "2*60 = 120 seconds"], ["120 minutes", "120 s", "120k", "120°"]),
        (
            ("seconds", "s"),
            ["120", "120 Seconds.", "120 second", "120s", "120 (s)"],
            ["120 minutes", "120 ms", "2 min"],
        ),
        (("m",), ["120 m"], ["120 ms", "120 M", "120 km", "120 m/s", "120 m²"]),
        (("mW",), ["120mW"], ["120 MW"]),
        (("m/s²",), ["120 m/s^2", "120 m/s²"], ["120 m/s"]),
        (("%",), ["120%", "120 %"], ["120 degrees"]),
        (("$",), ["$120", "120$"], ["120 cents"]),
    ],
)
def test_only_the_authors_unit_may_follow_a_number(unit, right, unclear):
    question = NumberQuestion(id="q", ask="A job takes 2 minutes. How many seconds?", answer="120", unit=unit)
    assert [typed for typed in right if mark_answer(question, typed).status != "passed"] == []
    assert [typed for typed in unclear if mark_answer(question, typed).status != "pending"] == []
    assert how_to_answer(question) == "A number" + (f", in {unit[0]}" if unit else "")


@pytest.mark.parametrize(
    ("ask", "answer", "typed", "status"),
    [
        ("What does `2 ** 10` print?", "1024", "2^10", "pending"),
        (r"Write $\frac{3}{8}$ as a decimal.", "0.375", "3/8", "pending"),
        ("How many values fit in ten bits?", "1024", "2^10", "passed"),
        ("What is twice 11/24, less 5/12?", "0.5", "1/2", "passed"),
    ],
)
def test_the_questions_own_expression_is_not_its_answer(ask, answer, typed, status):
    assert mark_answer(NumberQuestion(id="q", ask=ask, answer=answer), typed).status == status


@pytest.mark.parametrize(
    ("ask", "key", "typed", "status"),
    [
        ("Write the remainder of a by b", "a mod b", "mod b", "pending"),
        ("Write the remainder of a by b", "a mod b", "A mod B", "passed"),
        ("Which?", "a or b", "or b", "pending"),
        ("Which?", "b", "a b", "pending"),
        ("Which?", "def", "the def keyword", "pending"),
        ("Which?", "def", "not `def`", "pending"),
        ("The area of a square of side $a$?", "a squared", "squared", "pending"),
        ("What undoes the matrix A here?", "A inverse", "inverse", "pending"),
        ("What is a turn about a point called?", "a rotation", "rotation", "passed"),
        ("What is a turn about a point called?", "rotation", "A rotation", "passed"),
        ("Which?", "the x axis", "x axis", "passed"),
        ("Which?", "half-split", "Half split", "passed"),
        ("Its length?", "end - start", "end-start", "passed"),
        ("Its length?", "end - start", "end start", "pending"),
        ("Its length?", "end - start", "end + start", "pending"),
    ],
)
def test_an_article_is_ignored_and_a_name_is_not(ask, key, typed, status):
    assert mark_answer(ShortQuestion(id="q", ask=ask, answer=(key,)), typed).status == status


@pytest.mark.parametrize("typed", ["O(logn)", "O(log(n))", "log n", "O(log₂ n)", "O(lgo n)", "it halves"])
def test_a_wording_in_neither_list_goes_to_a_person_unless_the_question_is_exact(typed):
    question = ShortQuestion(id="q", ask="Which?", answer=("O(log n)",), wrong=("O(n)",))
    assert mark_answer(question, typed).status == "pending"
    assert mark_answer(question, "o( N )").status == "failed"
    assert mark_answer(question, r"$O(\log n)$").status == "passed"
    assert mark_answer(ShortQuestion(id="q", ask="Which?", answer=("O(log n)",), exact=True), typed).status == "failed"


@pytest.mark.parametrize(
    ("key", "unsure", "wrong"),
    [
        ("radian", ["radain", "rad", "弧度", "degree"], ["idk", "???", "No idea!"]),
        ("dict", ["hashmap", "hash map", "dict()", "{}", "list"], []),
        ("minus", ["-"], []),
        ("2", ["two", "2.0", "02", "10 in binary"], ["3", "−2", "20"]),
        ("0.333", ["1/3", "0.33"], []),
        ("!=", ["≠", "<>"], []),
        ("m - n", ["-n + m", "n - m"], []),
    ],
)
def test_an_unlisted_answer_is_wrong_only_if_it_cannot_mean_the_key(key, unsure, wrong):
    question = ShortQuestion(id="q", ask="Which?", answer=(key,))
    found = {typed: mark_answer(question, typed).status for typed in (*unsure, *wrong)}
    assert found == dict.fromkeys(unsure, "pending") | dict.fromkeys(wrong, "failed")


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("1, log n, n, n^2", "pending"),
        ("1 < logn < n < n²", "pending"),
        ("O(1), O(log n), O(n), O(n^2)", "passed"),
        ("O(n), O(log n), O(1), O(n^2)", "failed"),
        ("?", "failed"),
    ],
)
def test_an_order_in_other_words_goes_to_a_person(typed, status):
    choices = tuple(Choice(text=text) for text in ("O(n)", "O(1)", "O(n^2)", "O(log n)"))
    question = OrderQuestion(id="q", ask="Slowest growth first.", choices=choices, answer=("b", "d", "a", "c"))
    assert mark_answer(question, typed).status == status


def test_a_handout_does_not_say_which_wordings_are_wrong():
    assert without_key(ShortQuestion(id="q", ask="Which?", answer=("dict",), wrong=("list",))).wrong == ()


@pytest.mark.parametrize(
    ("key", "typed", "status"),
    [("3600", "3.600", "pending"), ("3.6", "3.600", "passed"), ("3600", "3.500", "failed"), ("3600", "3.6", "failed")],
)
def test_a_point_may_separate_thousands(key, typed, status):
    assert mark_answer(NumberQuestion(id="q", ask="How many?", answer=key), typed).status == status


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        *[("АТТ", "pending"), ("ΑTT", "pending"), ("ATT (the last is left out)", "pending")],
        *[("ATG", "failed"), ("АТG", "failed"), ("ATT, ATG", "failed"), ("ATTG", "failed")],
    ],
)
def test_an_exact_answer_in_another_alphabet_or_with_a_remark_goes_to_a_person(typed, status):
    assert mark_answer(ShortQuestion(id="q", ask="Which?", answer=("ATT",), exact=True), typed).status == status


@pytest.mark.parametrize(("key", "encoding"), [("元组", "gbk"), ("タプル", "shift_jis"), ("кортеж", "cp1251")])
def test_an_exact_answer_in_a_misread_encoding_goes_to_a_person(key, encoding):
    question = ShortQuestion(id="q", ask="Which?", answer=(key,), exact=True)
    assert mark_answer(question, decode(key.encode(encoding))).status == "pending"
    assert mark_answer(question, key[:-1]).status == "failed"


@pytest.mark.parametrize(
    ("key", "wrong", "typed", "status"),
    [
        ("%Y", (), "%y", "pending"),
        ("%Y", ("%y",), "`%y`", "failed"),
        ("%Y", ("%y",), "'%Y'.", "passed"),
        (r"\d+", (), r"\D+", "pending"),
        (r"$\log n$", (), r"$\log N$", "passed"),
        ("None", ("none",), "none", "failed"),
        ("None", ("none",), "NONE", "pending"),
        ("None", ("null",), "none", "passed"),
    ],
)
def test_letter_case_counts_where_it_has_a_meaning(key, wrong, typed, status):
    assert mark_answer(ShortQuestion(id="q", ask="Which?", answer=(key,), wrong=wrong), typed).status == status


@pytest.mark.parametrize(
    ("typed", "status"),
    [("ΟΔΟΣ", "passed"), ("“οδος”", "passed"), ("οδοσ", "pending"), ("????", "pending"), ("???", "failed")],
)
def test_letters_that_folding_or_saving_has_changed(typed, status):
    assert mark_answer(ShortQuestion(id="q", ask="Which?", answer=("οδος",), exact=True), typed).status == status
