"""The global random generators. Where a seed is in play, the check and the student's code draw from one stream."""

import random
import re
import struct
import sys
from typing import Any, ClassVar

import numpy as np
from numpy.random import get_state, set_state

from grader.sandbox.surroundings.setting import Setting, Tell

_SEEDING = re.compile(r"seed|[gs]et_?state|rng_state|fork_rng")
_WORDS = 624  # in a Mersenne Twister's state
_python = vars(random)["_inst"]


class GlobalGenerator(Setting):
    steers_code, is_two_way = False, True
    checks_source: ClassVar[str] = ""

    def __init__(self, scratch: str, tell: Tell) -> None:
        super().__init__(scratch, tell)
        self._checks_seed = bool(_SEEDING.search(self.checks_source))

    def move_on(self) -> None:
        """To a state that follows from this one alone, so that no number is drawn on both sides."""
        raise NotImplementedError

    def matters_for(self, code: str, *, has_packages: bool) -> bool:
        """Without a seed, nobody can tell two streams from one."""
        return (has_packages or "rand" in code) and (self._checks_seed or bool(_SEEDING.search(code)))


class PythonGenerator(GlobalGenerator):
    name, words = "random", r"(?m)^\s*(from|import)\s+([\w.]+(\s+as\s+\w+)?\s*,\s*)*random\b"
    _LAYOUT = struct.Struct(f"{_WORDS + 1}I")

    def move_on(self) -> None:
        _python.seed(_python.getrandbits(64))

    def read(self) -> Any:
        _, words, spare = _python.getstate()
        return self._LAYOUT.pack(*words), spare

    def write(self, value: Any) -> None:
        _python.setstate((3, self._LAYOUT.unpack(value[0]), value[1]))

    def accept(self, value: Any) -> None:
        if _is_mixed(value[0]) and (value[1] is None or type(value[1]) is float):
            self.write(value)


class NumpyGenerator(GlobalGenerator):
    name = "numpy.random"
    words = r"\w\.random\b(?!\(|\.(default_rng|Generator|RandomState|SeedSequence|PCG64))|from numpy import .*random"

    def move_on(self) -> None:
        set_state(np.random.RandomState(np.random.randint(1 << 30)).get_state())

    def read(self) -> Any:
        state: Any = get_state()
        return state[1].tobytes(), *state[2:]

    def write(self, value: Any) -> None:
        words, position, has_spare, spare = value
        set_state(("MT19937", np.frombuffer(words, np.uint32), position, has_spare, spare))

    def accept(self, value: Any) -> None:
        """NumPy would read from wherever the position points."""
        if [*map(type, value)] == [bytes, int, int, float] and _is_mixed(value[0]) and 0 <= value[1] <= _WORDS:
            self.write(value)


class TorchGenerator(GlobalGenerator):
    name, words = "torch.random", r"\btorch\b"

    def move_on(self) -> None:
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(int(torch.randint(1 << 30, ())))

    def read(self) -> Any:
        torch = sys.modules.get("torch")
        return torch and torch.default_generator.get_state().numpy().tobytes()

    def write(self, value: Any) -> None:
        if value and (torch := sys.modules.get("torch")):
            torch.default_generator.set_state(torch.frombuffer(bytearray(value), dtype=torch.uint8))

    def accept(self, value: Any) -> None:
        if value and _is_mixed(value[24 : 24 + 8 * _WORDS]):
            _, left, _, position = struct.unpack_from("QiiQ", value)
            if left + position <= _WORDS + 1:
                self.write(value)


def _is_mixed(words: Any) -> bool:
    """A state made by hand, such as all zeros, could keep compiled code drawing for ever."""
    return type(words) is bytes and len(set(words)) > 200


GENERATORS = (PythonGenerator, NumpyGenerator, TorchGenerator)
