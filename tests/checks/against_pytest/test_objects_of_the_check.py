"""A check's own objects and files, as the student's code meets them."""

import pytest

from tests.oracle import Oracle

WORK = """
import collections.abc, logging, os, shelve, sys
def resolve(value): return value() if callable(value) else value
def flat(xs): return [part for one in xs for part in (one if isinstance(one, collections.abc.Iterable) else [one])]
def read(path): return open(path).read()
def label(key): return f"id {key}"
def store(path):
    with shelve.open(str(path)) as shelf: shelf["a"] = 1
    return "../beside"
def first(): return sys.argv[1]
def note(): logging.getLogger("work").warning("in", extra={"who": ["ada"]})
"""
CHECKS = """
import pathlib, sys, uuid
from unittest import mock
import work
class Point: pass
def test_callable(): assert work.resolve(point := Point()) is point and work.resolve(lambda: 2) == 2
def test_iterable(): assert work.flat([[1], point := Point(), test_iterable]) == [1, point, test_iterable]
def test_path_like(tmpdir):
    (path := tmpdir.join("a")).write("q")
    assert work.read(path) == "q"
def test_text(): assert work.label(uuid.UUID(int=0)) == f"id {uuid.UUID(int=0)}"
def test_expected_in_a_file(tmp_path):
    assert work.store(tmp_path / "db") == (pathlib.Path(__file__).parent / "expected.txt").read_text()
def test_arguments():
    with mock.patch("sys.argv", ["work.py", "a"]):
        assert work.first() == "a" and sys.argv == ["work.py", "a"]
def test_extra(caplog):
    work.note()
    assert caplog.records[0].who == ["ada"]
"""
VARIANTS = {
    "kinds": ("if callable(value)", "if value", "collections.abc.Iterable", "tuple", "id {key}", "id {key!r}"),
    "effects": ("sys.argv[1]", "sys.argv.pop()", '["ada"]', '["bo"]', "../beside", "../apart"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("own"), WORK, CHECKS, VARIANTS, beside={"expected.txt": "../beside"}) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)
