"""Mistakes in rotate_pair, rope_freqs and rope_apply are also tried inside every function built on them."""

import numpy as np
from symptoms import (
    in_place,
    is_rounded,
    is_single_precision,
    numbers,
    single,
    symptom,
    to_halves,
    to_neighbours,
    within,
)

from grader import mistake


@mistake("rotate_pair")
def clockwise_rotation(reference, x, theta):
    """{function} turns clockwise. This course turns counter-clockwise: a quarter turn takes (1, 0) to (0, 1)."""
    return reference.rotate_pair(x, -theta)


@mistake("rotate_pair")
def overwritten_component(reference, x, theta):
    """{function} works out a pair's second entry from its first after the first has already been turned. Both new
    entries must come from the old ones. Remember that a NumPy slice is a view, not a copy."""
    first = reference.rotate_pair(x, theta)[0]
    return np.array([first, first * np.sin(theta) + x[1] * np.cos(theta)])


@mistake("rotate_pair")
def degrees(reference, x, theta):
    """{function} converts its angles as if they were in degrees. They are already in radians."""
    return reference.rotate_pair(x, np.radians(theta))


@mistake("rotate_pair")
def missing_minus(reference, x, theta):
    """{function} adds both sine terms, which stretches a pair. A rotation subtracts one of them and keeps lengths."""
    return x * np.cos(theta) + x[::-1] * np.sin(theta)


@mistake("rotate_pair")
def loses_quadrant(reference, x, theta):
    """{function} sends pairs with a negative first entry to the opposite side. The arctangent of a ratio cannot
    tell (a, b) from (-a, -b)."""
    angle = np.arctan(x[1] / x[0]) + theta
    return np.hypot(*x) * np.array([np.cos(angle), np.sin(angle)])


@symptom("rotate_pair", lambda ref, got, x, theta: is_rounded(got, ref.rotate_pair(x, theta)), name="rounded")
def pair_rounded(reference, x, theta):
    """{function} rounds its result. The examples round only for display: return every digit."""
    return reference.rotate_pair(x, theta).round(4)


@mistake("rope_freqs")
def exponent_missing_factor_two(reference, d, base=10000.0):
    """{function} uses frequencies that fall half as fast as they should. The exponent for pair i is -2i/d, not -i/d."""
    return reference.rope_freqs(d, base) ** 0.5


@mistake("rope_freqs")
def exponent_doubled(reference, d, base=10000.0):
    """{function} uses frequencies that fall twice as fast as they should. The factor 2 in -2i/d is there once: i
    counts pairs, not columns, and d is the whole length."""
    return reference.rope_freqs(d, base) ** 2


@mistake("rope_freqs")
def ignores_base(reference, d, base=10000.0):
    """{function} uses a base of 10000 whatever base it is given. Use the argument, and pass it on to any helper."""
    return reference.rope_freqs(d)


@mistake("rope_freqs")
def ladder_includes_endpoint(reference, d, base=10000.0):
    """{function} runs the frequencies all the way down to 1/base. The last exponent is -(d - 2)/d, one step short."""
    return base ** -np.linspace(0, 1, d // 2)


@symptom("rope_freqs", lambda ref, got, d, base=10000.0: within(got, float(base) ** (-np.arange(0, d, 2) // d), 1e-12))
def exponent_floor_division(reference, d, base=10000.0):
    """{function} rounds the frequencies' exponents down to whole numbers, as // does. -2i/d needs true division."""
    return base ** (-np.arange(0, d, 2) // d)  # for a whole base this raises, which the test above cannot match


def _is_nearly_the_ladder(reference, result, d, base=10000.0):
    want = reference.rope_freqs(d, base)
    return within(result, want, 1e-5 * want) or is_rounded(result, want)


@symptom("rope_freqs", _is_nearly_the_ladder)
def float32_freqs(reference, d, base=10000.0):
    """{function} gives frequencies that are right to only a few digits, as float32 or rounding leaves them. A
    position of 100,000 magnifies that error, so keep them in float64."""
    return single(reference.rope_freqs(d, base))


def _starts_elsewhere(reference, result, d, base=10000.0):
    ratios = numbers(result, (d // 2,)) / reference.rope_freqs(d, base)
    return np.allclose(ratios, ratios[0]) and not np.isclose(ratios[0], 1)


def _has_wrong_ratio(reference, result, d, base=10000.0):
    got = numbers(result, (d // 2,))
    return np.allclose(got, got[1] ** np.arange(d // 2), rtol=1e-9, atol=0)


@symptom("rope_freqs", _has_wrong_ratio)
def wrong_ratio(reference, d, base=10000.0):
    """{function} starts at 1, but takes steps of the wrong size. Each frequency is the one before it times
    base ** (-2/d): check the base, its default, and the exponent."""
    return reference.rope_freqs(d, base + 1)


@symptom("rope_freqs", _starts_elsewhere)
def wrong_start(reference, d, base=10000.0):
    """{function} takes steps of the right size, but does not start at 1. The exponents are 0, -2/d, -4/d and so on,
    with nothing added to 2i or taken from it."""
    return reference.rope_freqs(d, base) * base ** (-1 / d)


@mistake("rope_apply")
def half_split_pairing(reference, vec, pos, freq):
    """{function} pairs column i with i + d/2. This course pairs neighbours: 2i with 2i + 1."""
    return to_halves(reference.rope_apply(to_neighbours(vec), pos, freq))


@mistake("rope_apply")
def pairs_not_interleaved(reference, vec, pos, freq):
    """{function} turns the right pairs, then puts all the first entries before all the second ones. Each pair must
    go back into its own two columns."""
    return to_halves(reference.rope_apply(vec, pos, freq))


@mistake("rope_apply")
def halves_interleaved(reference, vec, pos, freq):
    """{function} takes its pairs from columns i and i + d/2, then writes them side by side. A pair is two
    neighbours, going in as well as coming out."""
    return reference.rope_apply(to_neighbours(vec), pos, freq)


@mistake("rope_apply")
def angles_tiled(reference, vec, pos, freq):
    """{function} lays the angles along the columns as a, b, a, b, so the two entries of a pair get different ones.
    Neighbours share an angle: a, a, b, b."""
    angles = np.tile(pos * freq, 2)
    return vec * np.cos(angles) + reference.rope_apply(vec, np.pi / 2, np.ones(len(freq))) * np.sin(angles)


@mistake("rope_apply")
def partners_from_halves(reference, vec, pos, freq):
    """{function} gives neighbours one angle, but takes each entry's partner from the other half of the vector. The
    partner is the neighbour too."""
    first, second = np.split(vec, 2)
    angles = np.repeat(pos * freq, 2)
    return vec * np.cos(angles) + np.concatenate([-second, first]) * np.sin(angles)


@mistake("rope_apply")
def identity_rotation(reference, vec, pos, freq):
    """{function} leaves vectors unturned, so position has no effect. Are the turned pairs the ones that get used?"""
    return vec.astype(float)


def _only(pairs, reference, vec, pos, freq, others):
    out = (vec * others).astype(float).reshape(-1, 2)
    out[pairs] = reference.rope_apply(vec, pos, freq).reshape(-1, 2)[pairs]
    return out.ravel()


@mistake("rope_apply")
def overlapping_pairs(reference, vec, pos, freq):
    """{function} takes pair i from columns i and i + 1, so pairs overlap. Pair i is columns 2i and 2i + 1."""
    return np.concatenate([reference.rotate_pair(vec[i : i + 2], pos * rate) for i, rate in enumerate(freq)])


@mistake("rope_apply")
def angle_is_position(reference, vec, pos, freq):
    """{function} turns every pair by the position itself. Pair i turns by the position times its own frequency."""
    return reference.rope_apply(vec, pos, np.ones(len(freq)))


@mistake("rope_apply")
def ignores_freq(reference, vec, pos, freq):
    """{function} always turns at the standard frequencies for base 10000. Use the ones that its arguments call for."""
    return reference.rope_apply(vec, pos, reference.rope_freqs(len(vec)))


@mistake("rope_apply")
def ignores_position(reference, vec, pos, freq):
    """{function} turns each pair by its frequency alone. The angle is the position times the frequency."""
    return reference.rope_apply(vec, 1, freq)


@mistake("rope_apply")
def extra_two_pi(reference, vec, pos, freq):
    """{function} multiplies its angles by 2 pi. The frequencies are already in radians per position."""
    return reference.rope_apply(vec, 2 * np.pi * pos, freq)


@mistake("rope_apply")
def truncated_positions(reference, vec, pos, freq):
    """{function} cuts positions to whole numbers. A position may be fractional."""
    return reference.rope_apply(vec, int(pos), freq)


@mistake("rope_apply")
def position_wrapped(reference, vec, pos, freq):
    """{function} wraps the position at 2 pi before multiplying by the frequency. Only an angle can be wrapped."""
    return reference.rope_apply(vec, pos % (2 * np.pi), freq)


@mistake("rope_apply")
def real_exponential(reference, vec, pos, freq):
    """{function} multiplies each pair by exp(angle), which stretches it. A turn is exp(1j * angle)."""
    return vec * np.repeat(np.exp(pos * freq), 2)


@mistake("rope_apply")
def integer_truncation(reference, vec, pos, freq):
    """{function} cuts turned vectors to whole numbers for integer input. A copy of the input, or an array made like
    it, has its dtype."""
    return reference.rope_apply(vec, pos, freq).astype(vec.dtype)


@mistake("rope_apply")
def mutates_input(reference, vec, pos, freq):
    """{function} turns the caller's array in place. Slices, reshapes and np.asarray share its memory: build the
    result in a new array."""
    return in_place(vec, reference.rope_apply(vec, pos, freq))


@mistake("rope_apply")
def mutates_and_truncates(reference, vec, pos, freq):
    """{function} turns the caller's array in place, which also truncates integer input. Build the result in a new
    array of floats."""
    vec[:] = reference.rope_apply(vec, pos, freq)
    return vec


@symptom("rope_apply", lambda ref, got, *args: is_rounded(got, ref.rope_apply(*args)), name="rounded")
def vector_rounded(reference, vec, pos, freq):
    """{function} rounds the turned vector. The examples round only for display: keep every digit."""
    return reference.rope_apply(vec, pos, freq).round(4)


def _apply_is_single(reference, result, vec, pos, freq):
    return is_single_precision(result, reference.rope_apply(vec, pos, freq), pos, vec)


@symptom("rope_apply", _apply_is_single)
def float32_angles(reference, vec, pos, freq):
    """{function} is only as precise as float32, which holds an angle of 100,000 radians to about 0.004. Keep
    frequencies, angles and results in float64."""
    return reference.rope_apply(vec, 1, (single(pos) * single(freq)).astype(float))


def _pairs(reference, result, vec, pos, freq):
    return (np.reshape(rows, (-1, 2)) for rows in (result, vec, reference.rope_apply(vec, pos, freq)))


def _skips_pairs(reference, result, vec, pos, freq):
    got, before, want = _pairs(reference, result, vec, pos, freq)
    return np.any([np.isclose(got, rows).all(axis=1) for rows in (want, before, 0)], axis=0).all()


@symptom("rope_apply", _skips_pairs)
def pairs_skipped(reference, vec, pos, freq):
    """{function} never turns some of the pairs. There are d columns and d/2 pairs: which does your loop count?"""
    return _only(slice(None, None, 2), reference, vec, pos, freq, others=1)


def _mixes_up_frequencies(reference, result, vec, pos, freq):
    got, before, want = _pairs(reference, result, vec, pos, freq)
    return np.allclose(got[0], want[0]) and np.allclose(np.hypot(*got.T), np.hypot(*before.T))


@symptom("rope_apply", _mixes_up_frequencies)
def wrong_frequency_index(reference, vec, pos, freq):
    """{function} gets the first pair right, but not the later angles. Columns 2i and 2i + 1 take freq[i]."""
    return reference.rope_apply(vec, pos, freq[np.arange(len(freq)) // 2])


@mistake("score")
def positions_swapped(reference, q, k, m, n, freq):
    """{function} gives the score for the opposite offset. q goes to position m and k to position n, and both turn
    counter-clockwise."""
    return reference.score(q, k, n, m, freq)


@mistake("score")
def key_not_rotated(reference, q, k, m, n, freq):
    """{function} rotates only the query. The key turns too, to its own position."""
    return reference.score(q, k, m, 0, freq)


@mistake("score")
def query_not_rotated(reference, q, k, m, n, freq):
    """{function} rotates only the key. The query turns too, to its own position."""
    return reference.score(q, k, 0, n, freq)


@mistake("score")
def no_rotation(reference, q, k, m, n, freq):
    """{function} gives the plain dot product at every offset. The query and key must each turn to its own position."""
    return float(q @ k)


@mistake("score")
def positions_added(reference, q, k, m, n, freq):
    """{function} depends on m + n. The query and key turn the same way, which leaves m - n."""
    return reference.score(q, k, m, -n, freq)


@mistake("score", name="absolute_offset")
def score_by_distance(reference, q, k, m, n, freq):
    """{function} gives offsets 2 and -2 the same score. The offset m - n has a sign."""
    return reference.score(q, k, abs(m - n), 0, freq)


@mistake("score")
def sine_term_missing(reference, q, k, m, n, freq):
    """{function} keeps only the cosine term of each pair's share. There is a sine term too, which carries the
    offset's sign."""
    return (reference.score(q, k, m, n, freq) + reference.score(q, k, n, m, freq)) / 2


@mistake("score")
def scaled_score(reference, q, k, m, n, freq):
    """{function} divides by sqrt(d). That belongs to attention: a score here is the plain dot product."""
    return reference.score(q, k, m, n, freq) / np.sqrt(len(q))


@mistake("score")
def cosine_similarity(reference, q, k, m, n, freq):
    """{function} divides by the vectors' lengths. A score is the plain dot product."""
    return reference.score(q, k, m, n, freq) / np.linalg.norm(q) / np.linalg.norm(k)


@symptom("score", lambda ref, got, *args: is_rounded(got, ref.score(*args)), name="rounded")
def score_rounded(reference, q, k, m, n, freq):
    """{function} rounds the score. The lesson rounds only for display: keep every digit."""
    return round(reference.score(q, k, m, n, freq), 4)


def _score_is_single(reference, result, q, k, m, n, freq):
    return is_single_precision(result, reference.score(q, k, m, n, freq), (m, n), q, k)


@symptom("score", _score_is_single, name="float32_angles")
def score_in_float32(reference, q, k, m, n, freq):
    """{function} is only as precise as float32. Keep frequencies, angles and results in float64."""
    return reference.score(q, k, m, n, single(freq).astype(float))


LESSON = {0: -2.5362, 2: -1.2283, -2: -2.4973}


def _is_from_lesson(reference, result, q, k, m, n, freq):
    if m - n in LESSON and numbers(result, ()) is not None and result == LESSON[m - n]:
        return True
    fallback = result is None or isinstance(result, KeyError)
    return m - n not in (0, 2) and (fallback or (numbers(result, ()) is not None and result in (0, *LESSON.values())))


@symptom("score", _is_from_lesson)
def hard_coded_answers(reference, q, k, m, n, freq):
    """{function} returns the lesson's figures, which hold only for the lesson's vectors. Work the score out from
    the arguments."""
    return LESSON.get(m - n, 0.0)


def _grouped(reference, q, k, pairs, freq, key):
    groups = {}
    for m, n in pairs:
        groups.setdefault(key(m, n), []).append(reference.score(q, k, m, n, freq))
    return groups


def _each_group(reference, q, k, pairs, freq, change):
    return {offset: change(scores) for offset, scores in reference.scores_by_offset(q, k, pairs, freq).items()}


@mistake("scores_by_offset")
def absolute_offset(reference, q, k, pairs, freq):
    """{function} groups by distance, so offsets 2 and -2 share a list. The key is the signed offset m - n."""
    return _grouped(reference, q, k, pairs, freq, lambda m, n: abs(m - n))


@mistake("scores_by_offset")
def offset_reversed(reference, q, k, pairs, freq):
    """{function} files each score under n - m. The offset is m - n: the query's position minus the key's."""
    return _grouped(reference, q, k, pairs, freq, lambda m, n: n - m)


@mistake("scores_by_offset")
def one_list_shared(reference, q, k, pairs, freq):
    """{function} gives every offset all the scores, because its keys share one list. Each needs a list of its own."""
    everything = [reference.score(q, k, m, n, freq) for m, n in pairs]
    return {m - n: everything for m, n in pairs}


def _has_leftovers(reference, result, q, k, pairs, freq):
    right = reference.scores_by_offset(q, k, pairs, freq)
    return all(within(result[offset][-len(scores) :], scores, 1e-7) for offset, scores in right.items())


@symptom("scores_by_offset", _has_leftovers)
def remembers_earlier_calls(reference, q, k, pairs, freq):
    """{function} gives the right scores with others before them. Does its dict live on between calls, as a global
    or a default argument does? Start a new one each time."""
    return _each_group(reference, q, k, pairs, freq, lambda scores: [0.0, *scores])
