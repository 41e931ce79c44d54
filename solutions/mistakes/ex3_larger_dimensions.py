import numpy as np
from symptoms import is_single_precision, single, symptom, to_neighbours

from grader import mistake


def _products(reference, q, k, m, n, freq):
    return reference.rope_apply(q, m, freq) * reference.rope_apply(k, n, freq)


@mistake("pair_scores")
def half_split_pairing(reference, q, k, m, n, freq):
    """{function} adds the product in column i to the one in column i + d/2. A pair is two neighbours: 2i and 2i + 1."""
    return _products(reference, q, k, m, n, freq).reshape(2, -1).sum(axis=0)


@mistake("pair_scores")
def half_split_throughout(reference, q, k, m, n, freq):
    """{function} pairs column i with i + d/2. This course pairs neighbours: 2i with 2i + 1."""
    return reference.pair_scores(to_neighbours(q), to_neighbours(k), m, n, freq)


@mistake("pair_scores")
def second_column_dropped(reference, q, k, m, n, freq):
    """{function} counts only the first column of each pair. A pair's share is the sum of both products."""
    return _products(reference, q, k, m, n, freq)[0::2]


@mistake("pair_scores")
def positions_swapped(reference, q, k, m, n, freq):
    """{function} gives the shares for the opposite offset. q goes to position m and k to position n, and both turn
    counter-clockwise. In a closed form, check the sign of the sine term."""
    return reference.pair_scores(q, k, n, m, freq)


@mistake("pair_scores", name="absolute_offset")
def shares_by_distance(reference, q, k, m, n, freq):
    """{function} treats offsets 2 and -2 alike. The offset m - n has a sign."""
    return reference.pair_scores(q, k, abs(m - n), 0, freq)


@mistake("pair_scores")
def sine_term_missing(reference, q, k, m, n, freq):
    """{function} keeps only the cosine term of each share. A sine term carries the offset's sign."""
    return (reference.pair_scores(q, k, m, n, freq) + reference.pair_scores(q, k, n, m, freq)) / 2


@mistake("pair_scores")
def key_not_rotated(reference, q, k, m, n, freq):
    """{function} rotates only the query. The key turns too, to its own position."""
    return reference.pair_scores(q, k, m, 0, freq)


@mistake("pair_scores")
def query_not_rotated(reference, q, k, m, n, freq):
    """{function} rotates only the key. The query turns too, to its own position."""
    return reference.pair_scores(q, k, 0, n, freq)


@mistake("pair_scores")
def conjugate_missing(reference, q, k, m, n, freq):
    """{function} subtracts a pair's second product from its first. With complex numbers, a dot product needs the
    conjugate of one of the two."""
    return reference.pair_scores(q, k * np.resize([1, -1], len(k)), m, n, freq)


@mistake("pair_scores")
def products_subtracted(reference, q, k, m, n, freq):
    """{function} subtracts the second product of each turned pair from the first. With complex numbers, a dot
    product needs the conjugate of one of the two."""
    return _products(reference, q, k, m, n, freq).reshape(-1, 2) @ [1, -1]


def _is_single(reference, result, q, k, m, n, freq):
    return is_single_precision(result, reference.pair_scores(q, k, m, n, freq), (m, n), q, k)


@symptom("pair_scores", _is_single)
def float32_angles(reference, q, k, m, n, freq):
    """{function} is only as precise as float32. Keep frequencies, angles and results in float64."""
    return reference.pair_scores(q, k, m, n, single(freq).astype(float))


@mistake("score_grid")
def transposed_grid(reference, q, k, n_positions, freq):
    """{function} gives the transpose of the grid, as if every offset had the opposite sign. Row m is the query's
    position and column n the key's."""
    return reference.score_grid(q, k, n_positions, freq).T


def _mirrored(lower):
    return np.tril(lower) + np.tril(lower, -1).T


@mistake("score_grid")
def absolute_offset(reference, q, k, n_positions, freq):
    """{function} is symmetric, as if only the distance mattered. Offsets 2 and -2 score differently."""
    return _mirrored(reference.score_grid(q, k, n_positions, freq))


@mistake("score_grid")
def upper_half_mirrored(reference, q, k, n_positions, freq):
    """{function} copies the entries above the diagonal to those below. Offsets 2 and -2 score differently."""
    return _mirrored(reference.score_grid(q, k, n_positions, freq).T)


@mistake("score_grid")
def grid_masked(reference, q, k, n_positions, freq):
    """{function} leaves zeros above the diagonal. There is no causal mask here: fill in every entry."""
    return np.tril(reference.score_grid(q, k, n_positions, freq))


@mistake("score_grid", name="sine_term_missing")
def grid_sine_term_missing(reference, q, k, n_positions, freq):
    """{function} keeps only the cosine term of each pair's share. A sine term carries the offset's sign."""
    grid = reference.score_grid(q, k, n_positions, freq)
    return (grid + grid.T) / 2


@mistake("score_grid")
def one_row_shared(reference, q, k, n_positions, freq):
    """{function} gives the last row in every row. Multiplying a list repeats one row, without copying it."""
    return np.tile(reference.score_grid(q, k, n_positions, freq)[-1], (n_positions, 1))


def _grid(encode, d, stop=33):
    q, k = np.random.default_rng(1).normal(size=(2, d))
    return np.array([encode(q, pos) for pos in range(stop)]) @ np.array([encode(k, pos) for pos in range(stop)]).T


def _drift(grid):
    return np.abs(grid[1:, 1:] - grid[:-1, :-1]).max()


@mistake("is_offset_invariant")
def verifier_always_true(reference, encode, d):
    """{function} accepts every encoder, broken ones too. Does it ever compare scores from two different pairs of
    positions with one offset, and can that comparison fail?"""
    return True


@mistake("is_offset_invariant")
def verifier_always_false(reference, encode, d):
    """{function} rejects every encoder, even one that ignores position. Keep q and k fixed while the positions move,
    and allow for rounding."""
    return False


@mistake("is_offset_invariant")
def verifier_inverted(reference, encode, d):
    """{function} accepts the broken encoders and rejects the sound ones. True means that only the offset matters."""
    return not reference.is_offset_invariant(encode, d)


@mistake("is_offset_invariant")
def verifier_only_offset_zero(reference, encode, d):
    """{function} in effect tests only offset 0, which any rotation passes, whatever its angles. Try other offsets."""
    return np.ptp(_grid(encode, d).diagonal()) < 1e-6


@mistake("is_offset_invariant")
def verifier_one_offset(reference, encode, d):
    """{function} in effect tests one small offset. An encoder can be right there and wrong at the others: try them
    all."""
    return np.ptp(_grid(encode, d).diagonal(1)) < 1e-6


@mistake("is_offset_invariant")
def verifier_range_too_short(reference, encode, d):
    """{function} accepts an encoder that goes wrong only after position 20. Try positions all the way to 32."""
    return _drift(_grid(encode, d, stop=12)) < 1e-6


@mistake("is_offset_invariant")
def verifier_special_vectors(reference, encode, d):
    """{function} accepts an encoder that mixes up entries, which vectors of ones or mostly zeros cannot show. Try
    random vectors."""
    rows = np.array([encode(np.ones(d), pos) for pos in range(33)])
    return _drift(rows @ rows.T) < 1e-6


@mistake("is_offset_invariant")
def verifier_tolerance_too_loose(reference, encode, d):
    """{function} accepts an encoder that errs only slightly. Sound ones agree to 1e-9 and broken ones may be off by
    little more than 1e-3, in either direction, so draw the line between those."""
    return _drift(_grid(encode, d)) < 0.05


@mistake("is_offset_invariant")
def verifier_exact_equality(reference, encode, d):
    """{function} takes rounding error for a fault, and so rejects sound encoders. They agree only to 1e-9."""
    grid = _grid(encode, d)
    return np.ptp(grid) < 1e-12


@mistake("is_offset_invariant")
def verifier_ignores_sign(reference, encode, d):
    """{function} expects offsets 2 and -2 to score alike, and so rejects RoPE itself. The offset has a sign."""
    grid = _grid(encode, d)
    return _drift(grid) < 1e-6 and np.allclose(grid, grid.T)


@mistake("is_offset_invariant")
def verifier_expects_plain_product(reference, encode, d):
    """{function} expects the plain q @ k at every offset. A score may change with the offset: compare only scores
    that share one."""
    q, k = np.random.default_rng(1).normal(size=(2, d))
    return np.allclose(_grid(encode, d), q @ k)


@mistake("is_offset_invariant")
def verifier_checks_lengths(reference, encode, d):
    """{function} in effect tests whether lengths are kept. That is neither needed nor enough: compare the scores of
    pairs of positions that share an offset."""
    vec = np.arange(1.0, d + 1)
    return np.allclose([np.linalg.norm(encode(vec, pos)) for pos in range(33)], np.linalg.norm(vec))


@mistake("is_offset_invariant")
def verifier_expects_this_rope(reference, encode, d):
    """{function} accepts only this course's own RoPE. Other encoders are sound too: compare an encoder's scores with
    each other."""
    vec, freq = np.arange(1.0, d + 1), 10000.0 ** (-np.arange(0, d, 2) / d)
    return np.allclose([encode(vec, pos) for pos in range(33)], reference.rotate_at(vec, np.arange(33), freq))


@mistake("is_offset_invariant")
def verifier_tolerance_too_tight(reference, encode, d):
    """{function} rejects an encoder whose only errors are of rounding. Sound ones agree to 1e-9, and no closer."""
    return _drift(_grid(encode, d)) < 1e-12


def _says(verdict):
    return lambda reference, result, encode, d: isinstance(result, bool | np.bool_) and result == verdict


@symptom("is_offset_invariant", _says(True))
def verifier_too_lenient(reference, encode, d):
    """{function} accepts some broken encoders. Try random vectors, every offset and every position from 0 to 32,
    with a tolerance well below 1e-3, and say True only after all of them."""
    return _drift(_grid(encode, d, stop=12)) < 0.05


@symptom("is_offset_invariant", _says(False))
def verifier_too_strict(reference, encode, d):
    """{function} rejects some sound encoders. Ask only that scores at one signed offset agree, to within rounding:
    a sound encoder may change lengths, or not turn at all."""
    return reference.is_offset_invariant(encode, d) and np.ptp(_grid(encode, d)) > 1e-6
