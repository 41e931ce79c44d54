"""Every source of chance follows from a seed, so that a regrade repeats."""

import random
import sys
from typing import Any

from numpy.random import seed as seed_numpy

_entropy = random.Random(0)  # in place of the system's
_shared = vars(random)["_inst"]  # behind the module's functions
_seed = random.Random.seed


def prepare() -> None:
    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    random.seed = _shared.seed
    sys.modules["os"].urandom = vars(random)["_urandom"] = _entropy.randbytes  # type: ignore[attr-defined]


def reseed(seed: int) -> None:
    _entropy.seed(seed + 1)
    _seed(_shared, seed)
    seed_numpy(seed & 0xFFFFFFFF)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed & 0xFFFFFFFF)
