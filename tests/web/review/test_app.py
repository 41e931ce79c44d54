"""`grader review`: its requests and its command."""

import pytest
from msgspec.structs import replace

from grader.classroom.background_refresh import BackgroundRefresh
from grader.files.results import locked
from grader.marks.file import load_marks
from grader.review.board import Board
from grader.web.review.app import review_app
from tests.marks.results import MARK, MARKUP, check, essay_class, item, publish, result
from tests.support import result_of, run_grader, write_files


@pytest.fixture
def out(tmp_path):
    return essay_class(tmp_path / "out")


@pytest.fixture
def client(out):
    refresher = BackgroundRefresh(out)
    yield review_app(Board(out), refresher, "Al").test_client()
    refresher.close()


def sync(client, tab="1", **fields):
    return client.post("/sync", json={"tab": tab, **fields})


def test_identical_answers_come_once_and_no_name_reaches_the_page(client):
    reply = sync(client)
    first, second = ({piece["text"]: piece["students"] for piece in group["pieces"]} for group in reply.json["groups"])
    assert (first, second) == ({"queries": 2, MARKUP: 1, "queries and keys": 1}, {"same": 4})
    told = (reply.text + client.get("/").text).lower()
    assert not any(name in told for name in ("quill", "marsh", "thorn", "di-vale"))
    assert "groups" not in sync(client, since=reply.json["serial"]).json


def test_a_mark_is_saved_even_while_a_regrade_holds_the_folder(out, client):
    with locked(out):
        (piece,) = [piece for piece in sync(client).json["groups"][0]["pieces"] if piece["text"] == "queries"]
        assert sync(client, change={"id": piece["id"], "seen": [], "wanted": [MARK]}).json["outcome"] == "saved"
        assert result_of(out, "ada-quill")["score"] == 0
    assert [mark.answer for mark in load_marks(out / "marks.yaml").marks] == ["queries"]


def test_the_first_page_on_an_answer_keeps_it_until_it_leaves(client):
    sync(client, "a", marker="Al", at="one", following="two")
    assert sync(client, "b", marker="Bo", at="one").json["others"].keys() == {"one", "two"}
    assert sync(client, "b", marker="Bo", at="two").json["others"].keys() == {"one"}
    assert sync(client, "a", marker="Al", at="one", following="two").json["others"]["two"]["marker"] == "Bo"
    sync(client, "b")
    assert sync(client, "a").json["others"] == {}


BAD_POINTS = b'{"tab": "1", "change": {"id": "reason:x", "seen": [], "wanted": [{"points": "many"}]}}'


@pytest.mark.parametrize("body", [b"", b"[]", b'{"tab": "../x"}', b'{"tab": "\xff"}', BAD_POINTS])
def test_what_is_not_a_mark_is_refused(out, client, body):
    assert client.post("/sync", data=body).status_code == 400
    assert not (out / "marks.yaml").exists()


def test_with_nothing_to_mark_review_applies_the_marks_file_and_ends(tmp_path):
    publish(tmp_path, replace(result(item("code", 2, check("files", "pending"))), student="bo"))
    write_files(tmp_path, {"marks.yaml": "overrides: {bo: {code: {score: 1.5, reason: Seen}}}"})
    done = run_grader("review", tmp_path, "--no-browser")
    assert (done.returncode, result_of(tmp_path, "bo")["score"]) == (0, 1.5)
    assert "no written answers" in done.stdout


def test_review_of_a_folder_with_no_class_says_what_to_do(tmp_path):
    done = run_grader("review", tmp_path, "--no-browser")
    assert (done.returncode, "Run `grader grade" in done.stderr) == (2, True)
