"""An order for texts in which those with like wording are neighbours. It never affects a mark."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 1024
CHAIN_LIMIT = 400  # a chain compares every pair, so larger groups are halved first


def similarity_order(texts: Sequence[str]) -> list[int]:
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for row, text in zip(vectors, texts, strict=True):
        # Runs of three letters survive typos and word endings, and need no knowledge of the language.
        words = " " + " ".join(re.findall(r"\w+", text.casefold())) + " "
        row[[crc32(words[at : at + 3].encode()) % DIMENSIONS for at in range(len(words) - 2)]] = 1
    vectors *= np.log((2 + len(texts)) / (1 + vectors.sum(axis=0)))  # what every answer says tells little
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return _order(vectors, np.arange(len(texts)))


def _order(vectors: NDArray[np.float32], rows: NDArray[np.intp]) -> list[int]:
    group = vectors[rows]
    if len(rows) > CHAIN_LIMIT:
        group -= group.mean(axis=0)
        direction = group[np.abs(group).sum(axis=1).argmax()]
        for _ in range(8):  # towards the direction in which the texts differ most
            direction = group.T @ (group @ direction)
            direction /= max(np.linalg.norm(direction), 1e-9)
        halves = np.array_split(rows[np.argsort(group @ direction, kind="stable")], 2)
        return [row for half in halves for row in _order(vectors, half)]
    likeness = group @ group.T
    nearest = likeness.sum(axis=1)  # start from the most typical
    left = np.ones(len(rows), bool)
    chain = []
    for _ in rows:
        current = np.where(left, nearest, -1).argmax()
        chain.append(int(rows[current]))
        left[current], nearest = False, likeness[current]
    return chain
