import numpy as np
from symptoms import (
    has_integers,
    is_single_precision,
    matches,
    mistake_except_where,
    numbers,
    only_wrong_in,
    overflowed,
    single,
    softmax,
    symptom,
    within,
)

from grader import mistake


@symptom("rope", lambda ref, got, vec, pos, base=None: isinstance(got, IndexError) and pos not in range(512))
def position_table(reference, vec, pos, base=10000.0):
    """{function} uses the position as an index, as into a table of angles. A position may be negative, fractional or
    as large as 100,000, so work out its angles when it is given."""
    return reference.rope(vec, np.arange(2048)[pos], base)


def _is_single(reference, result, vec, pos, base=10000.0):
    """Code that was written for float32 often has a table of positions too."""
    if isinstance(result, IndexError):
        return pos not in range(512)
    return is_single_precision(result, reference.rope(vec, pos, base), pos, vec)


@symptom("rope", _is_single)
def float32_angles(reference, vec, pos, base=10000.0):
    """{function} is only as precise as float32. Keep frequencies, angles and results in float64."""
    return reference.rope_apply(vec, pos, single(reference.rope_freqs(len(vec), base)).astype(float))


def _turned(reference, rows, base):
    return np.array([reference.rope(row, pos, base) for pos, row in enumerate(rows)])


def _scores(reference, Q, K, base):
    return _turned(reference, Q, base) @ _turned(reference, K, base).T / np.sqrt(Q.shape[1])


def _masked(scores, diagonal=0):
    return np.where(np.tri(len(scores), k=diagonal, dtype=bool), scores, -np.inf)


def _exponentials(reference, Q, K, base):
    scores = _masked(_scores(reference, Q, K, base))
    return np.exp(scores - scores.max(axis=1, keepdims=True))


def _mixed(weights, V):
    return weights @ V, weights


def _attend(scores, V):
    return _mixed(softmax(_masked(scores)), V)


def _weights(result, n):
    return numbers(result[1], (n, n)) if isinstance(result, tuple | list) and len(result) == 2 else None


def _is_loud(reference, Q, K, V, base=10000.0):
    return np.abs(_scores(reference, Q, K, base)).max() > 700


def _leaks_when_loud(reference, result, Q, K, V, base=10000.0):
    weights = _weights(result, len(Q))
    return weights is not None and np.triu(weights, 1).max() > 0 and _is_loud(reference, Q, K, V, base)


@symptom("rope_attention", _leaks_when_loud)
def mask_too_small(reference, Q, K, V, base=10000.0):
    """{function} masks with a number that scores in the thousands can outweigh, so later tokens leak through."""
    return _mixed(softmax(_scores(reference, Q, K, base) - 1000 * (1 - np.tri(len(Q)))), V)


def _fails_when_uneven(reference, result, Q, K, V, base=10000.0):
    return np.ptp(_scores(reference, Q, K, base)) > 700


@symptom("rope_attention", _fails_when_uneven)
def wrong_maximum(reference, Q, K, V, base=10000.0):
    """{function} goes wrong when a later token, or another row, scores thousands higher: the visible exponentials
    all become 0. Subtract each row's own maximum, taken after masking."""
    scores = _scores(reference, Q, K, base)
    weights = np.tril(np.exp(scores - scores.max(axis=1, keepdims=True)))
    return _mixed(weights / weights.sum(axis=1, keepdims=True), V)


@symptom("rope_attention", lambda ref, got, Q, K, V, base=10000.0: overflowed(got) and _is_loud(ref, Q, K, V, base))
def unstable_softmax(reference, Q, K, V, base=10000.0):
    """{function} lets exp overflow, or fall to 0, when the scores are in the thousands, of either sign. A softmax
    is unchanged when its largest score is subtracted from all of them."""
    weights = np.exp(_masked(_scores(reference, Q, K, base)))
    return _mixed(weights / weights.sum(axis=1, keepdims=True), V)


@symptom("rope_attention", lambda ref, got, Q, K, V, base=10000.0: _is_loud(ref, Q, K, V, base))
def clipped_scores(reference, Q, K, V, base=10000.0):
    """{function} is right for small scores but not for scores in the thousands. Clipping them, or padding the sum,
    changes the weights; subtracting each row's maximum does not."""
    return _attend(np.clip(_scores(reference, Q, K, base), -50, 50), V)


# Many who make one of the following have not yet thought about large scores either.
attention_mistake = mistake_except_where("rope_attention", _is_loud)


@attention_mistake
def missing_scale(reference, Q, K, V, base=10000.0):
    """{function} does not divide the scores by sqrt(d), so its weights are too sharp."""
    return reference.rope_attention(Q * np.sqrt(Q.shape[1]), K, V, base)


@attention_mistake
def scaled_by_d(reference, Q, K, V, base=10000.0):
    """{function} divides the scores by d. They are divided by sqrt(d), once."""
    return reference.rope_attention(Q / np.sqrt(Q.shape[1]), K, V, base)


@attention_mistake
def multiplied_by_scale(reference, Q, K, V, base=10000.0):
    """{function} multiplies the scores by sqrt(d). They are divided by it."""
    return reference.rope_attention(Q * Q.shape[1], K, V, base)


@attention_mistake
def scaled_by_length(reference, Q, K, V, base=10000.0):
    """{function} divides the scores by the root of the number of tokens. d is the width of Q, its second axis."""
    return reference.rope_attention(Q * np.sqrt(Q.shape[1] / len(Q)), K, V, base)


@attention_mistake
def scaled_by_value_width(reference, Q, K, V, base=10000.0):
    """{function} divides the scores by the root of V's width. d is the width of Q and K."""
    return reference.rope_attention(Q * np.sqrt(Q.shape[1] / V.shape[1]), K, V, base)


@attention_mistake
def no_mask(reference, Q, K, V, base=10000.0):
    """{function} lets every token see the later ones. Attention here is causal: token m sees tokens 0 to m."""
    return _mixed(softmax(_scores(reference, Q, K, base)), V)


@attention_mistake
def mask_off_by_one(reference, Q, K, V, base=10000.0):
    """{function} lets each token see the next one. The mask starts just above the diagonal."""
    return _mixed(softmax(_masked(_scores(reference, Q, K, base), 1)), V)


def _hides_diagonal(reference, result, Q, K, V, base=10000.0):
    """Row 0 then sees nothing, and what it holds depends on how the mask was written."""
    weights = _weights(result, len(Q))
    want = softmax(_masked(_scores(reference, Q, K, base), -1)[1:])
    return weights is not None and within(weights[1:], want, 1e-6)


@symptom("rope_attention", _hides_diagonal)
def mask_hides_self(reference, Q, K, V, base=10000.0):
    """{function} hides each token from itself, so the first sees nothing. The diagonal stays visible."""
    return _mixed(softmax(_masked(_scores(reference, Q, K, base), -1)), V)


@attention_mistake
def mask_reversed(reference, Q, K, V, base=10000.0):
    """{function} lets each token see the later tokens and hides the earlier ones. It is the other way round."""
    return _mixed(softmax(_masked(_scores(reference, Q, K, base).T).T), V)


def _sees_only_later(reference, result, Q, K, V, base=10000.0):
    weights = _weights(result, len(Q))
    want = softmax(_masked(_scores(reference, Q, K, base).T, -1).T[:-1])
    return weights is not None and within(weights[:-1], want, 1e-6)


@symptom("rope_attention", _sees_only_later)
def mask_inverted(reference, Q, K, V, base=10000.0):
    """{function} hides exactly the tokens that should be seen. Does True in your mask mean keep, or hide?"""
    return _mixed(softmax(_masked(_scores(reference, Q, K, base).T, -1).T), V)


@attention_mistake
def mask_after_softmax(reference, Q, K, V, base=10000.0):
    """{function} masks after the softmax, so its rows no longer add up to 1. Later tokens must be out before it."""
    return _mixed(np.tril(softmax(_scores(reference, Q, K, base))), V)


@attention_mistake
def mask_with_zeros(reference, Q, K, V, base=10000.0):
    """{function} masks by setting scores to 0, but exp(0) is 1, so later tokens still get weight."""
    return _mixed(softmax(np.tril(_scores(reference, Q, K, base))), V)


@attention_mistake
def zero_scores_masked(reference, Q, K, V, base=10000.0):
    """{function} hides every score that equals 0, visible ones too. Mask by position, not by value."""
    scores = np.tril(_scores(reference, Q, K, base))
    return _mixed(softmax(np.where(scores == 0, -np.inf, scores)), V)


@attention_mistake
def mask_times_infinity(reference, Q, K, V, base=10000.0):
    """{function} returns nothing but nan, as a mask of zeros and ones times -inf does: 0 * inf is nan. Put -inf in
    the hidden places only, by indexing or with np.where."""
    return _mixed(softmax(_scores(reference, Q, K, base) + (1 - np.tri(len(Q))) * -np.inf), V)


@attention_mistake
def softmax_wrong_axis(reference, Q, K, V, base=10000.0):
    """{function} takes the softmax down the columns. Each query's row must add up to 1."""
    return _mixed(softmax(_masked(_scores(reference, Q, K, base)), axis=0), V)


@attention_mistake
def maximum_down_columns(reference, Q, K, V, base=10000.0):
    """{function} subtracts a different number from each score in a row, which changes its softmax. Take the maximum
    along the row, and keep that axis."""
    scores = _masked(_scores(reference, Q, K, base))
    return _mixed(softmax(scores - scores.max(axis=0)), V)


@attention_mistake
def maximum_misaligned(reference, Q, K, V, base=10000.0):
    """{function} subtracts the maximum of row n from column n. A maximum over an axis loses that axis, and then
    broadcasts the wrong way."""
    scores = _masked(_scores(reference, Q, K, base))
    return _mixed(softmax(scores - scores.max(axis=1)), V)


@attention_mistake
def no_rotation(reference, Q, K, V, base=10000.0):
    """{function} scores Q and K as if unturned. Row p of each must turn to its own position p."""
    return _attend(Q @ K.T / np.sqrt(Q.shape[1]), V)


@attention_mistake
def keys_not_rotated(reference, Q, K, V, base=10000.0):
    """{function} rotates the queries but not the keys. Both turn."""
    return _attend(_turned(reference, Q, base) @ K.T / np.sqrt(Q.shape[1]), V)


@attention_mistake
def queries_not_rotated(reference, Q, K, V, base=10000.0):
    """{function} rotates the keys but not the queries. Both turn."""
    return _attend(Q @ _turned(reference, K, base).T / np.sqrt(Q.shape[1]), V)


@attention_mistake
def keys_turned_back(reference, Q, K, V, base=10000.0):
    """{function} turns the keys the opposite way to the queries, so its scores depend on m + n. Both turn alike."""
    keys = np.array([reference.rope(row, -pos, base) for pos, row in enumerate(K)])
    return _attend(_turned(reference, Q, base) @ keys.T / np.sqrt(Q.shape[1]), V)


@attention_mistake
def keys_ignore_base(reference, Q, K, V, base=10000.0):
    """{function} turns the queries with the given base, but the keys with 10000. Both need the same frequencies."""
    return _attend(_turned(reference, Q, base) @ _turned(reference, K, 10000.0).T / np.sqrt(Q.shape[1]), V)


@attention_mistake
def scores_transposed(reference, Q, K, V, base=10000.0):
    """{function} has the keys in the rows of its scores and the queries in the columns. Rows are queries."""
    return reference.rope_attention(K, Q, V, base)


@attention_mistake
def same_rows_twice(reference, Q, K, V, base=10000.0):
    """{function} uses Q for the keys as well as the queries."""
    return reference.rope_attention(Q, Q, V, base)


@attention_mistake
def results_swapped(reference, Q, K, V, base=10000.0):
    """{function} returns the weights first. The order is (output, weights)."""
    return reference.rope_attention(Q, K, V, base)[::-1]


@attention_mistake
def output_only(reference, Q, K, V, base=10000.0):
    """{function} returns only the output. It must return (output, weights)."""
    return reference.rope_attention(Q, K, V, base)[0]


@mistake("rope_attention")
def mutates_and_truncates(reference, Q, K, V, base=10000.0):
    """{function} rotates the caller's Q and K in place, which also truncates integer input. Put the rotated rows in
    new arrays of floats."""
    Q[:], K[:] = _turned(reference, Q, base), _turned(reference, K, base)
    return _attend(Q @ K.T / np.sqrt(Q.shape[1]), V)


@symptom("rope_attention", lambda ref, got, Q, K, V, base=None: V.shape != Q.shape)
def assumes_value_width(reference, Q, K, V, base=10000.0):
    """{function} is right only when V is as wide as Q. The output has V's width, and everything else uses Q's."""
    output, weights = reference.rope_attention(Q, K, V, base)
    return output.reshape(Q.shape), weights


def _turns_values(reference, result, Q, K, V, base=10000.0):
    """What becomes of a V of another width depends on how it is turned."""
    if V.shape != Q.shape:
        return True
    output, _ = reference.rope_attention(Q, K, _turned(reference, V, base), base)
    return _weights(result, len(Q)) is not None and within(result[0], output, 1e-6)


@symptom("rope_attention", _turns_values)
def rotates_values(reference, Q, K, V, base=10000.0):
    """{function} rotates V as well. RoPE turns only Q and K: position decides the weights, not what they mix."""
    return reference.rope_attention(Q, K, _turned(reference, V, base), base)


@symptom(
    "rope_attention", lambda ref, got, Q, K, V, base=None: has_integers(Q, K, V) and not isinstance(got, Exception)
)
def integer_truncation(reference, Q, K, V, base=10000.0):
    """{function} is right for floats but loses the fractions for integer input. An array made like Q, K or V has
    its dtype."""
    output, weights = reference.rope_attention(Q, K, V, base)
    return output.astype(V.dtype), weights


@symptom("rope_attention", lambda ref, got, Q, K, V, base=None: len(Q) > 20)
def long_sequences(reference, Q, K, V, base=10000.0):
    """{function} is right for short sequences only. Every token sees all the earlier ones, however far back: look
    for a window, a table of fixed size, or positions held in a small dtype."""
    scores = _scores(reference, Q, K, base)
    return _attend(np.where(np.tri(len(Q), k=-32, dtype=bool), -np.inf, scores), V)


def _is_nearly_right(reference, result, Q, K, V, base=10000.0):
    return _is_loud(reference, Q, K, V, base) or matches(result, reference.rope_attention(Q, K, V, base), 1e-3)


@symptom("rope_attention", _is_nearly_right)
def precision_lost(reference, Q, K, V, base=10000.0):
    """{function} is right to only a few digits. Look for float32, rounding, or a small number added to the softmax's
    sum, which needs none."""
    weights = _exponentials(reference, Q, K, base)
    return _mixed(weights / (weights.sum(axis=1, keepdims=True) + 1e-5), V)


@symptom("rope_attention", only_wrong_in("rope_attention", 0))
def output_wrong(reference, Q, K, V, base=10000.0):
    """{function} has the right weights, but not the right output. Row m of the output mixes the rows of V, as given,
    by row m of the weights."""
    return V, reference.rope_attention(Q, K, V, base)[1]


@symptom("rope_attention", only_wrong_in("rope_attention", 1))
def weights_wrong(reference, Q, K, V, base=10000.0):
    """{function} has the right output, but what it returns second is not the weights that made it. They come after
    the mask and the softmax, with shape (N, N)."""
    return reference.rope_attention(Q, K, V, base)[0], _masked(_scores(reference, Q, K, base))


def _has_uneven_rows(reference, result, Q, K, V, base=10000.0):
    return _is_loud(reference, Q, K, V, base) or not np.allclose(_weights(result, len(Q)).sum(axis=1), 1)


@symptom("rope_attention", _has_uneven_rows)
def rows_not_normalised(reference, Q, K, V, base=10000.0):
    """{function} gives rows of weights that do not add up to 1. Put that right first: each row is divided by its own
    sum, and a sum over an axis needs keepdims=True to line up with its row."""
    weights = _exponentials(reference, 2 * Q, K, base)
    return _mixed(weights / weights.sum(axis=1), V)
