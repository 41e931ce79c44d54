import pytest
from common import MAGNIFIED, SIZES, agree, far, grid, member


@pytest.mark.weight(2)
def test_encoding(student, reference):
    """sinusoidal_encoding has sines in the even columns and cosines in the odd ones"""
    agree(student, reference, "sinusoidal_encoding", 10, 8, picture=grid("The encoding", "column", "position"))
    for d in SIZES:
        agree(student, reference, "sinusoidal_encoding", 5, d)


def test_encoding_lengths(student, reference):
    """sinusoidal_encoding takes any number of positions, from one up"""
    for n_positions, d in [(1, 4), (6, 6), (3, 6), (300, 6), (5003, 2)]:
        agree(student, reference, "sinusoidal_encoding", n_positions, d)


def test_encoding_base(student, reference):
    """sinusoidal_encoding follows its base"""
    agree(student, reference, "sinusoidal_encoding", 5, 8, 100)
    agree(student, reference, "sinusoidal_encoding", 5, 8, base=500000.0)


@pytest.mark.weight(2)
def test_shift(student, reference):
    """sinusoidal_shift gives the matrix that moves PE[pos] to PE[pos + k]"""
    agree(student, reference, "sinusoidal_shift", 1, 6, picture=grid("The shift matrix", "column", "row"))
    for d in SIZES:
        agree(student, reference, "sinusoidal_shift", 3, d)


def test_shift_any_k(student, reference, rng):
    """sinusoidal_shift takes zero, negative, fractional and large shifts"""
    for k in (0, -4, 2.5):
        agree(student, reference, "sinusoidal_shift", k, 8)
    for k in (100_000, far(rng)):
        agree(student, reference, "sinusoidal_shift", k, 8, atol=MAGNIFIED)


def test_shift_base(student, reference):
    """sinusoidal_shift follows its base"""
    agree(student, reference, "sinusoidal_shift", 5, 8, 100)
    agree(student, reference, "sinusoidal_shift", 5, 8, base=500000.0)


def test_slopes_eight_heads(student, reference):
    """alibi_slopes gives the slopes for up to eight heads"""
    for n_heads in (8, 4, 2, 1):
        agree(student, reference, "alibi_slopes", n_heads)


def test_slopes_many_heads(student, reference):
    """alibi_slopes gives the slopes for more than eight heads"""
    for n_heads in (16, 32, 128):
        agree(student, reference, "alibi_slopes", n_heads)


@pytest.mark.weight(2)
def test_bias(student, reference):
    """alibi_bias falls with distance on both sides of the diagonal, at each head's slope"""
    agree(student, reference, "alibi_bias", 6, 8, picture=member(0, grid("The first head's bias")))
    agree(student, reference, "alibi_bias", 3, 8)


def test_bias_sizes(student, reference):
    """alibi_bias takes any number of positions and heads"""
    for n_positions, n_heads in [(4, 4), (5, 1), (1, 2), (3, 16), (20, 2), (135, 1)]:
        agree(student, reference, "alibi_bias", n_positions, n_heads)
