"""Mocks that are awaited or have a spec, and the check's own records."""

import pytest

from tests.oracle import Oracle

WORK = """
import asyncio, dataclasses, inspect, pathlib, subprocess
async def fetch(client): return await client.get("/a")
async def within(client):
    async with client.session() as session: return [row async for row in session.rows()]
async def each(get, keys):
    gate = asyncio.Semaphore(2)
    async def one(key):
        async with gate: return await get(key)
    return await asyncio.gather(*map(one, keys))
async def patiently(get):
    try: return await asyncio.wait_for(asyncio.create_task(get()), 0.02)
    except asyncio.TimeoutError: return "late"
async def either(f): return await f() if inspect.iscoroutinefunction(f) else f()
class Account:
    def balance(self, currency="GBP"): return 0
    def net(self): return self.balance() - 1
def there(name): return pathlib.Path(name).exists()
def branch(): return subprocess.run(["git"], capture_output=True).stdout.strip()
def moved(point): return dataclasses.replace(point, x=point.x + 1)
def save(path): open(path, "w").write("a")
def short(key): return key.hex[-2:]
"""
CHECKS = """
import asyncio, dataclasses, pathlib, subprocess, uuid, pytest, work
from unittest.mock import AsyncMock, MagicMock, patch
def test_awaited():
    client = AsyncMock(**{"get.return_value": 1})
    assert asyncio.run(work.fetch(client)) == 1
    client.get.assert_awaited_once_with("/a")
def test_raises_inside_a_loop():
    async def main(): await work.fetch(AsyncMock(**{"get.side_effect": KeyError}))
    with pytest.raises(KeyError): asyncio.run(main())
def test_async_with_and_for():
    client, session = MagicMock(), MagicMock()
    client.session().__aenter__.return_value = session
    session.rows().__aiter__.return_value = [1, 2]
    assert asyncio.run(work.within(client)) == [1, 2]
def test_two_at_once():
    now, most = set(), []
    async def get(key):
        now.add(key); most.append(len(now))
        await asyncio.sleep(0.05)
        now.remove(key)
        return key
    assert asyncio.run(work.each(get, "abc")) == [*"abc"] and max(most) == 2
def test_timeout():
    async def slow(): await asyncio.sleep(0.5)
    assert asyncio.run(work.patiently(slow)) == "late"
def test_either():
    async def one(): return 1
    assert [asyncio.run(work.either(f)) for f in (one, lambda: 1)] == [1, 1]
def test_autospec():
    with patch.object(work.Account, "balance", autospec=True, return_value=9) as balance:
        assert (account := work.Account()).net() == 8
    balance.assert_called_once_with(account)
def test_autospec_of_a_library():
    with patch.object(pathlib.Path, "exists", autospec=True, side_effect=lambda path: path.name == "a"):
        assert work.there("a") and not work.there("b")
def test_completed_process():
    with patch("subprocess.run", return_value=subprocess.CompletedProcess([], 0, "main\\n")):
        assert work.branch() == "main"
@dataclasses.dataclass(frozen=True)
class Point: x: int
def test_replace(): assert work.moved(Point(1)) == Point(2)
def test_spy_on_open(tmp_path):
    with patch("builtins.open", wraps=open): work.save(tmp_path / "out")
    assert (tmp_path / "out").read_text() == "a"
def test_uuid(): assert work.short(uuid.UUID(int=1)) == "01"
"""
VARIANTS = {
    "awaiting": ("await client.get", "client.get", "Semaphore(2)", "Semaphore(3)", "0.02)", "2)", "[row a", "[0 a"),
    "one at a time": ("Semaphore(2)", "Semaphore(1)", "inspect.iscoroutinefunction(f)", "True"),
    "records": ("self.balance()", "self.balance(1, 2)", ".strip()", "", "x + 1", "x", "[-2:]", "[:2]"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("mocks"), WORK, CHECKS, VARIANTS) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)
