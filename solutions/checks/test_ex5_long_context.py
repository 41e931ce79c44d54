import numpy as np
import pytest
from building_on import can_be_built_on, for_later, strided
from common import SIZES, agree, agree_in_frequencies, agree_untouched, any_freq, ladder, ladder_picture


@pytest.mark.weight(2)
def test_wavelengths(student, reference, rng):
    """wavelengths gives the positions that each pair takes to make a whole turn"""
    for freq in (ladder(8), *map(ladder, SIZES), any_freq(rng, 10)):
        agree(student, reference, "wavelengths", freq)


def test_wavelengths_integers_untouched(student, reference, rng):
    """wavelengths takes integer arrays, and leaves its argument untouched"""
    agree_untouched(student, reference, "wavelengths", any_freq(rng, 8))
    agree_untouched(student, reference, "wavelengths", np.array([4, 1, 2]))


@pytest.mark.weight(2)
def test_interpolated(student, reference):
    """interpolated_freqs slows every pair by the scale"""
    for d in (16, *SIZES):
        agree_in_frequencies(student, reference, "interpolated_freqs", d, 4.0, picture=ladder_picture)


def test_interpolated_scales(student, reference, rng):
    """interpolated_freqs takes whole, fractional and small scales"""
    for scale in (8, 1, rng.uniform(1.1, 1.9), 0.5):
        agree_in_frequencies(student, reference, "interpolated_freqs", 8, scale)


def test_interpolated_base(student, reference):
    """interpolated_freqs follows its base"""
    agree_in_frequencies(student, reference, "interpolated_freqs", 8, 3.0, 100)
    agree_in_frequencies(student, reference, "interpolated_freqs", 8, 3.0, base=500000.0)


@pytest.mark.weight(2)
def test_ntk(student, reference):
    """ntk_freqs keeps the fastest pair, and slows the slowest by the scale"""
    for d in (16, 4, 6, 64):
        agree_in_frequencies(student, reference, "ntk_freqs", d, 8.0, picture=ladder_picture)


def test_ntk_scales(student, reference, rng):
    """ntk_freqs takes whole, fractional and small scales"""
    for scale in (4, 1, rng.uniform(1.1, 1.9), 0.5):
        agree_in_frequencies(student, reference, "ntk_freqs", 8, scale)


def test_ntk_base(student, reference):
    """ntk_freqs follows its base"""
    agree_in_frequencies(student, reference, "ntk_freqs", 4, 3.0, 100)
    agree_in_frequencies(student, reference, "ntk_freqs", 8, 3.0, base=500000.0)


@for_later
def test_wavelengths_for_later(student, reference, rng):
    """wavelengths can be built on: it takes slices, and gives a new float64 array"""
    can_be_built_on(student, reference, "wavelengths", (strided(any_freq(rng, 6)),))


@for_later
def test_interpolated_freqs_for_later(student, reference):
    """interpolated_freqs can be built on: it takes NumPy's numbers, and gives a new float64 array"""
    can_be_built_on(student, reference, "interpolated_freqs", (np.int64(6), np.float64(3), 50), (2, 1))
