import numpy as np
from symptoms import symptom

from grader import mistake


@mistake("wavelengths")
def missing_two_pi(reference, freq):
    """{function} counts the positions for one radian. A whole turn is 2 pi radians."""
    return 1 / freq


def _has_rough_pi(reference, result, freq):
    want = reference.wavelengths(freq)
    return np.shape(result) == want.shape and np.allclose(result, want, rtol=5e-3)


@symptom("wavelengths", _has_rough_pi)
def rough_pi(reference, freq):
    """{function} is right to only a few digits. Use pi at full precision, and do not round."""
    return 6.28 / freq


@mistake("interpolated_freqs")
def multiplies_by_scale(reference, d, scale, base=10000.0):
    """{function} speeds the pairs up. To fit more positions into the same angles, they must slow down."""
    return reference.interpolated_freqs(d, 1 / scale, base)


@mistake("interpolated_freqs")
def scales_the_base(reference, d, scale, base=10000.0):
    """{function} scales the base, which leaves the first pair as fast as ever. Interpolation slows all pairs alike."""
    return reference.rope_freqs(d, base * scale)


@mistake("interpolated_freqs")
def divides_the_base(reference, d, scale, base=10000.0):
    """{function} divides the base by the scale. It is the frequencies that are divided, all alike."""
    return reference.rope_freqs(d, base / scale)


@mistake("ntk_freqs")
def ntk_exponent_missing(reference, d, scale, base=10000.0):
    """{function} multiplies the base by the bare scale, so the slowest pair is not slowed enough. The scale is
    first raised to the power d / (d - 2)."""
    return reference.rope_freqs(d, base * scale)


@mistake("ntk_freqs")
def ntk_power_on_base(reference, d, scale, base=10000.0):
    """{function} raises the base to the power d / (d - 2) along with the scale. The power is on the scale alone."""
    return reference.rope_freqs(d, (base * scale) ** (d / (d - 2)))


@mistake("ntk_freqs")
def ntk_exponent_not_bracketed(reference, d, scale, base=10000.0):
    """{function} raises the scale to d, then divides by d - 2. The whole of d / (d - 2) is the power."""
    return reference.rope_freqs(d, base * scale**d / (d - 2))


@mistake("ntk_freqs")
def ntk_is_interpolation(reference, d, scale, base=10000.0):
    """{function} slows every pair alike, which is interpolation. NTK-aware scaling changes the base, and so keeps
    the fastest pair."""
    return reference.interpolated_freqs(d, scale, base)
