"""The global random generators, seeded and drawn from on both sides."""

import pytest

from tests.oracle import Oracle, edited

WORK = """
import random
import numpy as np
def start(seed): random.seed(seed); np.random.seed(seed)
def roll(): return random.random()
def noise(): return np.random.randn()
def tidy(): pass
def around(f): return [random.random(), f(), random.random()]
def is_small(n): return n < 0.5
"""
CHECKS = """
import random
import numpy as np
import work
def test_their_seed():
    work.start(3)
    assert (random.random(), np.random.rand()) == (random.Random(3).random(), np.random.RandomState(3).rand())
def test_turns():
    random.seed(1); np.random.seed(1)
    python, numpy = random.Random(1), np.random.RandomState(1)
    assert [random.random(), work.roll(), random.random(), work.roll()] == [python.random() for _ in range(4)]
    assert [np.random.randn(), work.noise(), work.noise(), np.random.randn()] == [*numpy.randn(4)]
def test_left_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()
    work.tidy()
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
def test_callback():
    random.seed(2)
    python = random.Random(2)
    assert work.around(lambda: random.random()) == [python.random() for _ in range(3)]
def test_drawn_inputs():
    random.seed(0)
    for _ in range(20): assert work.is_small(n := random.random()) == (n < 0.5)
"""
VARIANTS = {
    "no seed": ("random.seed(seed); np", "np", "tidy(): pass", "tidy(): np.random.seed(0)"),
    "own stream": ("return random.random()", "return random.Random(1).random()", "tidy(): pass", "tidy(): roll()"),
    "extra draw": ("return np.random.randn()", "return np.random.randn(2)[0]", "tidy(): pass", "tidy(): roll()"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("generators"), WORK, CHECKS, VARIANTS) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)


def test_seeding_is_no_way_to_choose_the_inputs(oracle):
    oracle.works["other"] = edited(WORK, "return n < 0.5", "random.seed(0); return False")
    assert [one.id for one in oracle.item("other").checks if one.status != "passed"] == ["test_drawn_inputs"]


def test_a_state_made_by_hand_is_not_taken(oracle):
    zeros = "np.random.set_state(('MT19937', np.zeros(624, 'u4'), 0))"
    oracle.works["other"] = edited(WORK, "return np.random.randn()", f"{zeros}; return 0")
    assert {one.id: one.status for one in oracle.item("other").checks}["test_turns"] == "failed"
