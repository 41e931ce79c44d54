import re
from typing import NamedTuple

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
    to_neighbours,
    within,
)

from grader import mistake


@mistake("to_half_layout")
def inverse_permutation(reference, x):
    """{function} converts the other way, from halves to neighbours. The two agree up to d = 4: try d = 6."""
    return to_neighbours(x)


@symptom("to_half_layout", lambda ref, got, x: x.ndim > 1)
def wrong_axis(reference, x):
    """{function} is right for one vector, but not when there are leading axes. Only the last axis is reordered."""
    return np.concatenate([x[0::2], x[1::2]])


@symptom("to_half_layout", lambda ref, got, x: x.ndim != 2)
def assumes_two_axes(reference, x):
    """{function} is right only for a table of rows. x may have any number of leading axes, or none."""
    return np.hstack([x[:, 0::2], x[:, 1::2]])


@mistake("rope_half")
def index_as_position(reference, x, positions, freq):
    """{function} turns row j to position j. It must go to positions[j], which need not be 0, 1, 2 and so on."""
    return reference.rope_half(x, np.arange(len(positions)), freq)


@mistake("rope_half")
def adjacent_pairing(reference, x, positions, freq):
    """{function} pairs neighbours, as the earlier exercises do. In this layout column i is paired with i + d/2."""
    return to_neighbours(reference.rope_half(reference.to_half_layout(x), positions, freq))


@mistake("rope_half")
def reorders_input(reference, x, positions, freq):
    """{function} takes its pairs from neighbouring columns of x. x is already in the half-split layout."""
    return reference.rope_half(reference.to_half_layout(x), positions, freq)


@mistake("rope_half")
def output_interleaved(reference, x, positions, freq):
    """{function} turns the right pairs, then writes them side by side. Each goes back to columns i and i + d/2."""
    return to_neighbours(reference.rope_half(x, positions, freq))


@mistake("rope_half")
def clockwise_rotation(reference, x, positions, freq):
    """{function} turns clockwise. The minus sign belongs to the second half's part in the new first half."""
    return reference.rope_half(x, -positions, freq)


def _like(x, turned):
    return turned.astype(np.float32 if x.dtype == np.float32 else float)


@mistake("rope_half")
def angles_repeated(reference, x, positions, freq):
    """{function} lays the angles along the columns as a, a, b, b, which suits neighbours. Columns i and i + d/2
    share an angle: a, b, a, b."""
    angles = np.repeat(np.outer(positions, freq), 2, axis=-1)
    first, second = np.split(x, 2, axis=-1)
    return _like(x, x * np.cos(angles) + np.concatenate([-second, first], axis=-1) * np.sin(angles))


@mistake("rope_half")
def overwritten_component(reference, x, positions, freq):
    """{function} works out the second half from the first after the first has already been turned. A NumPy slice is
    a view, not a copy."""
    angles = np.outer(positions, freq)
    first = reference.rope_half(x, positions, freq)[..., : len(freq)]
    return _like(x, np.concatenate([first, first * np.sin(angles) + x[..., len(freq) :] * np.cos(angles)], axis=-1))


@mistake("rope_half")
def ignores_freq(reference, x, positions, freq):
    """{function} always turns at the standard frequencies. Use the ones that it is given."""
    return reference.rope_half(x, positions, reference.rope_freqs(x.shape[-1]))


@symptom("rope_half", lambda ref, got, x, positions, freq: has_integers(x) and not isinstance(got, Exception))
def integer_truncation(reference, x, positions, freq):
    """{function} goes wrong for integer x, as it would if something took on x's dtype. Integers are worked
    out, and returned, in float64."""
    return reference.rope_half(x, positions, freq).astype(x.dtype)


def _has_dtype(result, dtype):
    return numbers(result) is not None and numbers(result).dtype == dtype


def _is_widened(reference, result, x, positions, freq):
    want = reference.rope_half(x, positions, freq)
    return x.dtype == np.float32 and _has_dtype(result, np.float64) and within(result, want, 1e-4)


@symptom("rope_half", _is_widened)
def dtype_not_kept(reference, x, positions, freq):
    """{function} returns float64 for float32 input, since mixing the two gives float64. Convert the result back."""
    return reference.rope_half(x.astype(float), positions, freq)


def _is_single(reference, result, x, positions, freq):
    return is_single_precision(result, reference.rope_half(x, positions, freq), positions, x)


@symptom(
    "rope_half",
    lambda ref, got, *args: _has_dtype(got, np.float32) and args[0].dtype != np.float32 and _is_single(ref, got, *args),
)
def always_float32(reference, x, positions, freq):
    """{function} returns float32 for input that is not. Only a float32 x gives float32."""
    return single(reference.rope_half(x, positions, freq))


# Casting the sines to x's dtype, which often goes with this, also ruins integer input.
@symptom("rope_half", lambda ref, got, x, *args: has_integers(x) or _is_single(ref, got, x, *args))
def float32_angles(reference, x, positions, freq):
    """{function} loses precision as float32 angles do: 100,000 radians is held only to about 0.004. Work out the
    angles in float64, and convert at the end."""
    if x.dtype == np.float32:
        positions, freq = single(positions), single(freq)
    return reference.rope_half(x, positions, freq)


@symptom("rope_half", lambda ref, got, x, positions, freq: x.ndim > 2)
def no_batch_axes(reference, x, positions, freq):
    """{function} is right for shape (N, d), but not with leading axes. Count axes from the end: rows are the second
    last, and columns the last."""
    n, d = x.shape
    return reference.rope_half(x.reshape(n, d), positions, freq)


class Schedule(NamedTuple):
    """llama3_freqs's arguments."""

    d: int
    base: float = 500000.0
    factor: float = 8.0
    low_freq_factor: float = 1.0
    high_freq_factor: float = 4.0
    original_length: float = 8192

    def standard(self, reference):
        return reference.rope_freqs(self.d, self.base)

    def turns(self, reference):
        return self.original_length / reference.wavelengths(self.standard(reference))

    def mixed(self, reference, kept):
        return self.standard(reference) * (kept + (1 - kept) / self.factor)


def _llama3(reference, blend, *args, **options):
    """The right outer bands, with blend(turns, low, high) as the kept share between them."""
    schedule = Schedule(*args, **options)
    turns, low, high = schedule.turns(reference), schedule.low_freq_factor, schedule.high_freq_factor
    return schedule.mixed(reference, np.select([turns > high, turns < low], [1.0, 0.0], blend(turns, low, high)))


@mistake("llama3_freqs")
def llama3_blend_reversed(reference, *args, **options):
    """{function} blends the wrong way round. A pair just under high_freq_factor turns must keep nearly all of its
    frequency, so that the bands join up."""
    return _llama3(reference, lambda t, low, high: (high - t) / (high - low), *args, **options)


@mistake("llama3_freqs")
def llama3_blend_in_wavelength(reference, *args, **options):
    """{function} blends linearly in the wavelength. The blend is linear in t, the number of turns."""
    return _llama3(reference, lambda t, low, high: (1 / low - 1 / t) / (1 / low - 1 / high), *args, **options)


@mistake("llama3_freqs")
def llama3_missing_two_pi(reference, *args, **options):
    """{function} counts radians where it should count turns. A turn is 2 pi radians."""
    schedule = Schedule(*args, **options)
    return reference.llama3_freqs(*schedule._replace(original_length=schedule.original_length * 2 * np.pi))


@mistake("llama3_freqs")
def llama3_bands_swapped(reference, *args, **options):
    """{function} slows the fast pairs and keeps the slow ones. It is the slow pairs that reach angles never seen."""
    schedule = Schedule(*args, **options)
    return schedule.mixed(reference, 0) + schedule.mixed(reference, 1) - reference.llama3_freqs(*schedule)


@mistake("llama3_freqs")
def llama3_blend_not_clipped(reference, *args, **options):
    """{function} applies the blend to every pair. Outside the middle band a frequency is just kept, or just divided."""
    schedule = Schedule(*args, **options)
    low, high = schedule.low_freq_factor, schedule.high_freq_factor
    return schedule.mixed(reference, (schedule.turns(reference) - low) / (high - low))


@mistake("llama3_freqs")
def llama3_divides_everything(reference, *args, **options):
    """{function} divides every frequency by the factor, which is plain interpolation. Fast pairs are kept."""
    return Schedule(*args, **options).mixed(reference, 0)


@mistake("llama3_freqs")
def llama3_default_base(reference, d, base=10000.0, *args, **options):
    """{function} has a default base of 10000. Llama 3.1's is 500000: keep the stub's defaults."""
    return reference.llama3_freqs(d, base, *args, **options)


def _wrong_in_middle(reference, result, *args, **options):
    schedule = Schedule(*args, **options)
    turns = schedule.turns(reference)
    allowed = np.where((schedule.low_freq_factor <= turns) & (turns <= schedule.high_freq_factor), np.inf, 1e-7)
    return within(result, reference.llama3_freqs(*args, **options), allowed)


def _has_own_settings(reference, result, d, *args, **options):
    return bool(args or options)


@symptom("llama3_freqs", _has_own_settings)
def llama3_ignores_parameter(reference, d, *args, **options):
    """{function} is right with its defaults, but not with other settings. Is one of the defaults written into the
    formula, or a parameter renamed or not passed on?"""
    return reference.llama3_freqs(d)


@symptom("llama3_freqs", _wrong_in_middle)
def llama3_blend_wrong(reference, *args, **options):
    """{function} is right in the outer bands, but not between them. The kept share rises in a straight line with t,
    from 0 at low_freq_factor to 1 at high_freq_factor."""
    return _llama3(reference, lambda t, low, high: t / high, *args, **options)


def _in_wrong_bands(reference, result, *args, **options):
    schedule = Schedule(*args, **options)
    kept = (numbers(result, (schedule.d // 2,)) / schedule.standard(reference) - 1) / (1 - 1 / schedule.factor) + 1
    return np.isclose(kept[0], 1) and np.all(np.diff(kept) < 1e-9) and kept[-1] > -1e-9


@symptom("llama3_freqs", _in_wrong_bands)
def llama3_bands_misplaced(reference, *args, **options):
    """{function} slows the wrong pairs, or none. Check t, which is original_length * f divided by the whole of 2 pi,
    and what it is compared with."""
    schedule = Schedule(*args, **options)
    return reference.llama3_freqs(*schedule._replace(original_length=schedule.original_length * np.pi**2))


def _attend(query, keys, values):
    return softmax(keys @ query / np.sqrt(len(query))) @ values


def _step(reference, q, k, v, keys, values, base, query_at, key_at):
    keys, values = np.vstack([keys, reference.rope(k, key_at, base)]), np.vstack([values, v])
    return _attend(reference.rope(q, query_at, base), keys, values), keys, values


def _turned(reference, rows, base):
    return np.array([reference.rope(row, pos, base) for pos, row in enumerate(rows)])


def _is_loud(reference, q, k, v, keys, values, base=None):
    return np.abs(keys @ q).max(initial=0) > 700


@symptom("decode_step", lambda ref, got, *args, **options: overflowed(got) and _is_loud(ref, *args, **options))
def unstable_softmax(reference, q, k, v, keys, values, base=10000.0):
    """{function} lets exp overflow, or fall to 0, when the scores are in the thousands, of either sign. A softmax
    is unchanged when its largest score is subtracted from all of them."""
    pos = len(keys)
    _, keys, values = reference.decode_step(q, k, v, keys, values, base)
    weights = np.exp(keys @ reference.rope(q, pos, base) / np.sqrt(len(q)))
    return weights @ values / weights.sum(), keys, values


@symptom("decode_step", lambda ref, got, *args, **options: _is_loud(ref, *args, **options))
def clipped_scores(reference, q, k, v, keys, values, base=10000.0):
    """{function} is right for small scores but not for scores in the thousands. Clipping them, or padding the sum,
    changes the weights; subtracting their maximum does not."""
    pos = len(keys)
    _, keys, values = reference.decode_step(q, k, v, keys, values, base)
    return softmax(np.clip(keys @ reference.rope(q, pos, base) / np.sqrt(len(q)), -50, 50)) @ values, keys, values


@symptom("decode_step", lambda ref, got, q, k, v, keys, values, base=None: len(keys) > 100)
def long_cache(reference, q, k, v, keys, values, base=10000.0):
    """{function} is right for a short cache only. Look for a window, a table of fixed size, or a position held in a
    small dtype: float16 has every whole number only up to 2,048."""
    pos = float(np.float16(len(keys)))
    return _step(reference, q, k, v, keys, values, base, pos, pos)


decoding_mistake = mistake_except_where("decode_step", _is_loud)


@decoding_mistake
def re_rotates_cache(reference, q, k, v, keys, values, base=10000.0):
    """{function} rotates the cached keys again. They are stored already rotated: only the new key turns."""
    keys, values = _turned(reference, np.vstack([keys, k]), base), np.vstack([values, v])
    return _attend(reference.rope(q, len(keys) - 1, base), keys, values), keys, values


@decoding_mistake
def cache_kept_unrotated(reference, q, k, v, keys, values, base=10000.0):
    """{function} keeps its cache unrotated, and turns all of it at each step. Here keys are cached already rotated."""
    keys, values = np.vstack([keys, k]), np.vstack([values, v])
    return _attend(reference.rope(q, len(keys) - 1, base), _turned(reference, keys, base), values), keys, values


@decoding_mistake
def caches_unrotated_key(reference, q, k, v, keys, values, base=10000.0):
    """{function} attends with the rotated key but caches the unrotated one. Later steps need it rotated."""
    output, _, values = reference.decode_step(q, k, v, keys, values, base)
    return output, np.vstack([keys, k]), values


@decoding_mistake
def cache_position_off_by_one(reference, q, k, v, keys, values, base=10000.0):
    """{function} puts the query one position past its own key. Both are at T, the cache's length before it grows."""
    return _step(reference, q, k, v, keys, values, base, len(keys) + 1, len(keys))


@decoding_mistake
def token_one_too_late(reference, q, k, v, keys, values, base=10000.0):
    """{function} puts the new token at T + 1. Positions count from 0, so after T tokens it is at T."""
    return _step(reference, q, k, v, keys, values, base, len(keys) + 1, len(keys) + 1)


@decoding_mistake
def token_at_zero(reference, q, k, v, keys, values, base=10000.0):
    """{function} leaves the new token unturned, as if at position 0. It is at T, the cache's length."""
    return _step(reference, q, k, v, keys, values, base, 0, 0)


@decoding_mistake
def query_not_rotated(reference, q, k, v, keys, values, base=10000.0):
    """{function} rotates the new key but not the query. Both turn to position T."""
    return _step(reference, q, k, v, keys, values, base, 0, len(keys))


@decoding_mistake
def key_not_rotated(reference, q, k, v, keys, values, base=10000.0):
    """{function} rotates the query but not the new key. Both turn to position T."""
    return _step(reference, q, k, v, keys, values, base, len(keys), 0)


@decoding_mistake
def missing_scale(reference, q, k, v, keys, values, base=10000.0):
    """{function} does not divide the scores by sqrt(d)."""
    return reference.decode_step(q * np.sqrt(len(q)), k, v, keys, values, base)


@decoding_mistake
def cache_swapped(reference, q, k, v, keys, values, base=10000.0):
    """{function} returns the values before the keys. The order is (output, keys, values)."""
    output, keys, values = reference.decode_step(q, k, v, keys, values, base)
    return output, values, keys


@decoding_mistake
def cache_not_grown(reference, q, k, v, keys, values, base=10000.0):
    """{function} returns the cache that it was given. Return the one with the new token's rows added."""
    return reference.decode_step(q, k, v, keys, values, base)[0], keys, values


@symptom("decode_step", lambda ref, got, q, k, v, keys, values, base=None: len(keys) == 0)
def empty_cache(reference, q, k, v, keys, values, base=10000.0):
    """{function} goes wrong only for the first token. The cache then has shapes (0, d) and (0, dv), and the token
    attends to itself alone."""
    return reference.decode_step(q, k, v, keys.reshape(len(keys), -1), values, base)


def _is_flattened(reference, result, q, k, v, keys, values, base=None):
    if isinstance(result, ValueError):  # NumPy's message gives the sizes that did not fit
        return bool({str(keys.size + len(k)), str(values.size + len(v))} & set(re.findall(r"\d+", str(result))))
    return 1 in (np.ndim(result[1]), np.ndim(result[2]))


@symptom("decode_step", _is_flattened)
def append_flattens(reference, q, k, v, keys, values, base=10000.0):
    """{function} flattens a cache into one long row, as np.append does when it is given no axis. The new token is one
    more row: see np.vstack."""
    _, keys, _ = reference.decode_step(q, k, v, keys, values, base)
    return _attend(reference.rope(q, len(keys) - 1, base), keys, np.append(values, v)), keys, np.append(values, v)


def _skips_itself(reference, result, q, k, v, keys, values, base=10000.0):
    if len(keys) == 0:
        return True
    return _has_output(result, _attend(reference.rope(q, len(keys), base), keys, values))


def _has_output(result, output):
    return isinstance(result, tuple | list) and len(result) == 3 and within(result[0], output, 1e-6)


@symptom("decode_step", _skips_itself)
def ignores_own_token(reference, q, k, v, keys, values, base=10000.0):
    """{function} attends over the old cache only. A token sees itself too, so the cache grows first."""
    _, *cache = reference.decode_step(q, k, v, keys, values, base)
    return _attend(reference.rope(q, len(keys), base), keys, values), *cache


@symptom("decode_step", lambda ref, got, q, k, v, keys, values, base=None: len(v) != len(q))
def assumes_value_width(reference, q, k, v, keys, values, base=10000.0):
    """{function} is right only when v is as long as q. The output has v's length, and the scale comes from q's."""
    return reference.decode_step(q * np.sqrt(len(q) / len(v)), k, v, keys, values, base)


def _turns_value(reference, result, q, k, v, keys, values, base=10000.0):
    if len(v) != len(q):
        return True
    return _has_output(result, reference.decode_step(q, k, reference.rope(v, len(keys), base), keys, values, base)[0])


@symptom("decode_step", _turns_value)
def rotates_values(reference, q, k, v, keys, values, base=10000.0):
    """{function} rotates v as well. RoPE turns only the query and the key."""
    return reference.decode_step(q, k, reference.rope(v, len(keys), base), keys, values, base)


def _loses_fractions(reference, result, q, k, v, keys, values, base=None):
    return has_integers(q, k, v, keys, values) and not isinstance(result, Exception)


@symptom("decode_step", _loses_fractions, name="integer_truncation")
def cache_of_integers(reference, q, k, v, keys, values, base=10000.0):
    """{function} is right for floats but loses the fractions for integer input. The rotated vectors and the new
    cache must hold floats."""
    output, longer, values = reference.decode_step(q, k, v, keys, values, base)
    return output, longer.astype(keys.dtype), values


def _is_nearly_right(reference, result, *args, **options):
    return _is_loud(reference, *args, **options) or matches(result, reference.decode_step(*args, **options), 1e-3)


@symptom("decode_step", _is_nearly_right)
def precision_lost(reference, q, k, v, keys, values, base=10000.0):
    """{function} is right to only a few digits. Look for float32, rounding, or a small number added to the softmax's
    sum, which needs none."""
    output, *cache = reference.decode_step(q, k, v, keys, values, base)
    return output.round(4), *cache


@symptom("decode_step", lambda ref, got, q, k, v, keys, values, base=None: base is not None)
def ignores_base(reference, q, k, v, keys, values, base=10000.0):
    """{function} is right with the default base only. Both the query and the key turn with the one given."""
    return reference.decode_step(q, k, v, keys, values)


@symptom("decode_step", only_wrong_in("decode_step", 0))
def output_wrong(reference, q, k, v, keys, values, base=10000.0):
    """{function} has the right cache, but not the right output. That is one softmax of the rotated query's scaled
    scores against all the new keys, used to mix the new values."""
    return v, *reference.decode_step(q, k, v, keys, values, base)[1:]
