"""Exercise 7: RoPE as real models use it."""

import numpy as np
from ex1_relative_distance import rope_freqs
from ex4_attention import rope
from ex5_long_context import wavelengths


def to_half_layout(x: np.ndarray) -> np.ndarray:
    return np.concatenate([x[..., 0::2], x[..., 1::2]], axis=-1)


def rope_half(x: np.ndarray, positions: np.ndarray, freq: np.ndarray) -> np.ndarray:
    # The angles stay in float64 whatever x is: float32 cannot hold 100,000 radians to 1e-4.
    angles = np.outer(np.asarray(positions, dtype=np.float64), freq)
    cos, sin = np.cos(angles), np.sin(angles)
    a, b = np.split(x, 2, axis=-1)
    turned = np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=-1)
    return turned.astype(np.float32) if x.dtype == np.float32 else turned


def llama3_freqs(
    d: int,
    base: float = 500000.0,
    factor: float = 8.0,
    low_freq_factor: float = 1.0,
    high_freq_factor: float = 4.0,
    original_length: int = 8192,
) -> np.ndarray:
    freq = rope_freqs(d, base)
    turns = original_length / wavelengths(freq)
    kept = np.clip((turns - low_freq_factor) / (high_freq_factor - low_freq_factor), 0, 1)
    return kept * freq + (1 - kept) * freq / factor


def decode_step(
    q: np.ndarray, k: np.ndarray, v: np.ndarray, keys: np.ndarray, values: np.ndarray, base: float = 10000.0
) -> tuple:
    pos = len(keys)
    keys = np.vstack([keys, rope(k, pos, base)])
    values = np.vstack([values, v])
    scores = keys @ rope(q, pos, base) / np.sqrt(len(q))
    weights = np.exp(scores - scores.max())
    return weights @ values / weights.sum(), keys, values
