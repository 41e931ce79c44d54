"""The lesson's code, figures and claims, held against the reference."""

import doctest
import re

import numpy as np

from tests.support import ROOT

LESSON = (ROOT / "exercises" / "lesson.md").read_text(encoding="utf-8")


def test_every_example_prints_what_the_lesson_shows(rope):
    examples = doctest.DocTestParser().get_doctest(re.sub(r"(?m)^```.*$", "", LESSON), {}, "lesson.md", "lesson.md", 0)
    with np.printoptions():
        outcome = doctest.DocTestRunner().run(examples)
    assert (outcome.failed, outcome.attempted) == (0, LESSON.count(">>> "))


def test_all_code_is_an_example_and_none_is_a_solution():
    assert set(re.findall(r"(?m)^```(\w+)", LESSON)) == {"pycon"}
    assert not re.search(r"\bdef |\blambda |np\.(sin|cos|exp)\b", LESSON)


def test_it_leads_to_every_exercise_and_names_only_real_files():
    named = set(re.findall(r"`exercises/(\w+\.\w+)`", LESSON))
    assert named == {path.name for path in (ROOT / "exercises").glob("*.py")} | {"challenge.md"}


def test_the_ladder_table(rope):
    rows = np.array(re.findall(r"(?m)^\| \d \| ([\d.]+) \| ([\d.]+) \|", LESSON), dtype=float)
    freq = rope.rope_freqs(8)
    np.testing.assert_allclose(rows, np.column_stack([freq, rope.wavelengths(freq)]), rtol=1e-3)


def test_shifting_every_position_leaves_a_whole_transformer_unchanged(rope):
    rng = np.random.default_rng(0)
    tokens, layers = rng.normal(size=(6, 8)), rng.normal(size=(3, 4, 8, 8)) / 3

    def transformer(positions):
        x = tokens
        for to_q, to_k, to_v, feed_forward in layers:
            x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
            q, k = (np.array([*map(rope.rope, x @ weights, positions)]) for weights in (to_q, to_k))
            weights = np.tril(np.exp(q @ k.T / np.sqrt(8)))
            x = x + weights / weights.sum(1, keepdims=True) @ x @ to_v
            x = x + np.maximum(x @ feed_forward, 0)
        return x

    assert np.abs(transformer(np.arange(6) + 1000) - transformer(np.arange(6))).max() < 1e-9
    assert np.abs(transformer(np.arange(6) * 2) - transformer(np.arange(6))).max() > 1e-2


def test_the_first_five_mistakes_keep_the_offset_rule(rope):
    freq = rope.rope_freqs(4)

    def by_halves(vec, pos):
        return rope.rope_half(vec[None], np.array([pos]), freq)[0]

    def turning_at(rates):
        return lambda vec, pos: rope.rope_apply(vec, pos, rates)

    for encode in (turning_at(-freq), by_halves, turning_at(0 * freq), turning_at(freq**0.5), turning_at(np.ones(2))):
        assert rope.is_offset_invariant(encode, 4)
    assert np.flatnonzero(by_halves(np.array([1.0, 0, 0, 0]), 1)).tolist() == [0, 2]
    assert f"ends at {np.sqrt(rope.rope_freqs(8)[-1]):.2f} instead" in LESSON
