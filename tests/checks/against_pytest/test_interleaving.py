"""Work whose verdict depends on the order in which the check and the student's code take turns."""

import pytest

from tests.oracle import Oracle
from tests.toy import one_exercise, statuses

WORK = """
import asyncio, os, random
ROLLS = []
async def fetch_all(fetch, count):
    gate = asyncio.Semaphore(3)
    async def one():
        async with gate:
            return await fetch()
    return await asyncio.gather(*[one() for _ in range(count)])
class Account:
    def __init__(self): self.total, self.lock = 0, asyncio.Lock()
    async def add(self):
        async with self.lock:
            total = self.total
            await asyncio.sleep(0)
            self.total = total + 1
def roll(): return random.Random(len(ROLLS.append(0) or ROLLS)).randint(1, 6)
def paired(stream): return [(random.random(), x) for x in list(stream)]
def switch_on(noise):
    os.environ["MODE"] = "on"
    return random.random() + noise()
"""
CHECKS = """
import asyncio, os, random, work
def test_limit():
    flying = []
    async def fetch():
        flying.append(flying[-1] + 1 if flying else 1)
        await asyncio.sleep(0)
        flying.append(flying[-1] - 1)
    asyncio.run(work.fetch_all(fetch, 8))
    assert max(flying) == 3
def test_race():
    async def main():
        account = work.Account()
        await asyncio.gather(account.add(), account.add(), account.add())
        return account.total
    assert asyncio.run(main()) == 3
def test_two_dice():
    random.seed(0)
    assert 10 < sum(work.roll() == random.randint(1, 6) for _ in range(200)) < 70
def test_stream():
    random.seed(1)
    assert all(a != b for a, b in work.paired(random.random() for _ in range(5)))
def test_a_change_before_a_callback(monkeypatch):
    monkeypatch.setenv("MODE", "off")
    random.seed(1)
    work.switch_on(lambda: random.random())
    assert os.environ["MODE"] == "on"
"""
VARIANTS = {
    "no locks": ("async with gate:", "if True:", "async with self.lock:", "if True:"),
    "shared generator": (
        "random.Random(len(ROLLS.append(0) or ROLLS)).",
        "random.",
        "list(stream)",
        "stream",
        "Semaphore(3)",
        "Semaphore(2)",
    ),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("interleaving"), WORK, CHECKS, VARIANTS) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)


def test_a_refusal_in_a_shared_fixture_leaves_each_check_undecided(open_course, confined_toy):
    checks = "@pytest.fixture(scope='module')\ndef got():\n    import work\n    return work.size()\n"
    checks += "def test_a(got): assert got == 1\ndef test_b(got): assert got < 2\n"
    course = open_course(one_exercise("def size():\n    return 1\n", checks))
    work = "import subprocess\ndef size():\n    return int(subprocess.check_output(['echo', '1']))\n"
    assert statuses(course.grade(work=work).items[0]) == ["error", "error"]
