import json
import random
from itertools import pairwise

import pytest

from grader.review import similarity_order
from grader.review.board import Board
from tests.marks.results import check, item, publish, result, written
from tests.support import ROOT, write_files

PROSE = [json.loads(line) for line in (ROOT / "tests/data/review/prose.jsonl").read_text("utf-8").splitlines()]


def test_what_needs_no_mark_is_left_out_and_what_needs_an_override_is_counted(tmp_path):
    held = item("code", 2, check("files", "pending"))
    ada = result(item("essay", 8, written("q1", "one"), written("q2", "two")), held)
    bo = result(item("essay", 8, written("q1", "three"), written("q2", "four")), held, student="bo")
    write_files(tmp_path, {"marks.yaml": "dropped: {essay: [q2]}\noverrides: {bo: {essay: {score: 1, reason: x}}}"})
    work = Board(publish(tmp_path, ada, bo))
    assert [piece.text for group in work.groups for piece in group.pieces] == ["one"]
    assert work.held == {"code": 2}


def test_shards_share_the_answers_out(tmp_path):
    publish(tmp_path, *(result(item("essay", 8, written("q1", f"text {n}")), student=f"s{n}") for n in range(20)))
    whole, first, second = ({*Board(tmp_path, shard).pieces} for shard in (None, (1, 2), (2, 2)))
    assert (len(whole), first | second, first & second) == (20, whole, set())
    assert first and second


@pytest.mark.parametrize("limit", [400, 20])
def test_alike_answers_are_neighbours(monkeypatch, limit):
    monkeypatch.setattr(similarity_order, "CHAIN_LIMIT", limit)
    rows = random.Random(0).sample(PROSE, len(PROSE))
    order = similarity_order.similarity_order([row["answer"] for row in rows])
    assert sorted(order) == list(range(len(rows)))
    # Answers to six questions are mixed, so by chance one neighbour in six is on the same subject.
    assert sum(rows[a]["question"] == rows[b]["question"] for a, b in pairwise(order)) > len(rows) * 0.35
    assert sorted(similarity_order.similarity_order(["?", "!", "", "…"] * 8)) == list(range(32))
