import numpy as np
from advice import BASE, FLOATS, PRECISION, call, check, check_new_array

LADDER = np.array([1, 0.1, 0.01, 0.001])
SCALE = "The scale may be fractional, or less than 1."


def test_wavelengths(student):
    """wavelengths runs from 6.28 to 6283 at d = 8"""
    rule = "A wavelength is a whole turn, 2 * pi radians, divided by the frequency."
    check(call(student.wavelengths, LADDER), [6.28, 62.83, 628.32, 6283.19], rule, rtol=1e-3)
    check(call(student.wavelengths, [3 * np.pi]), [2 / 3], f"Use np.pi. {PRECISION}")
    check(call(student.wavelengths, [4]), [np.pi / 2], FLOATS)
    check_new_array(student.wavelengths, LADDER)


def test_interpolated(student):
    """interpolated_freqs slows every pair"""
    rule = "Every one of the standard frequencies, the first included, is slowed by the scale. The base stays as it is."
    slips = [(LADDER * 4, "These are faster. To fit more positions into the same angles, the pairs must slow down.")]
    check(student.interpolated_freqs(8, 4), LADDER / 4, rule, slips=slips)
    check(student.interpolated_freqs(4, 0.5), [2, 0.02], SCALE)
    check(student.interpolated_freqs(4, 2, base=100), [0.5, 0.05], BASE)
    check(student.interpolated_freqs(4, 3), [1 / 3, 1 / 300], PRECISION, atol=0, rtol=1e-12)
    check_new_array(student.interpolated_freqs, 4, 2)


def test_ntk(student):
    """ntk_freqs slows the slow pairs most"""
    rule = (
        "The first frequency stays 1, and the last is slowed by exactly the scale. Only the base changes: it is "
        "multiplied by scale ** (d / (d - 2)). Check those brackets, and use / and not //."
    )
    check(student.ntk_freqs(8, 8), [1, 0.05, 0.0025, 0.000125], rule)
    check(student.ntk_freqs(4, 0.5), [1, 0.02], SCALE)
    check(student.ntk_freqs(4, 2, base=100), [1, 0.05], BASE)
    check(student.ntk_freqs(4, 3), [1, 1 / 300], PRECISION, atol=0, rtol=1e-12)
