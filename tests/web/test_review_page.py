"""`grader review`: its page and its command."""

import pytest
from msgspec.structs import replace

from grader.classroom.background_refresh import BackgroundRefresh
from grader.files.results import locked
from grader.marks.file import load_marks
from grader.marks.review import gather
from grader.web.review import review_app
from tests.marks.results import MARK, MARKUP, check, essay_class, item, publish, result, reviewing
from tests.support import result_of, run_grader, write_files


@pytest.fixture
def out(tmp_path):
    return essay_class(tmp_path / "out")


@pytest.fixture
def client(out):
    refresher = BackgroundRefresh(out)
    yield review_app(out, refresher).test_client()
    refresher.close()


def test_identical_answers_come_once_and_no_name_reaches_the_page(out, client):
    first, second = gather(out).questions
    assert {answer.text: answer.students for answer in first.answers} == {
        "queries": 2,
        MARKUP: 1,
        "queries and keys": 1,
    }
    assert [answer.students for answer in second.answers] == [4]
    page = client.get("/").text.lower()
    assert "queries and keys" in page
    assert not any(name in page for name in ("quill", "marsh", "thorn", "di-vale"))


def test_a_mark_is_saved_even_while_a_regrade_holds_the_folder(out, client):
    with locked(out):
        assert client.post("/marks", json=MARK).status_code == 200
        assert result_of(out, "ada-quill")["score"] == 0
    assert [mark.answer for mark in load_marks(out / "marks.yaml").marks] == ["queries"]


@pytest.mark.parametrize("body", [b"", b"[]", b'{"quiz": 1}', b'{"quiz": "\xff"}'])
def test_what_is_not_a_mark_is_refused(out, client, body):
    assert client.post("/marks", data=body).status_code == 400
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


def test_marking_by_keyboard_with_a_correction_and_a_broken_file(out, page):
    from playwright.sync_api import expect

    keys = {"queries": ["1", "c", *"Keys?", "Enter"], "queries and keys": ["f"], MARKUP: ["0"]}
    with reviewing(out) as address:
        page.goto(address)
        for _ in range(3):
            for key in keys.pop(page.inner_text("#answer")):
                page.keyboard.press(key)
        expect(page.locator("#saving")).to_have_text("Saved")
        assert page.title() == "Review · Turning"

        page.reload()
        expect(page.locator("#count")).to_have_text("3 of 4 marked")
        assert page.inner_text("#answer") == "same"
        good = (out / "marks.yaml").read_text(encoding="utf-8")
        (out / "marks.yaml").write_text(good + "dropped: [\n", encoding="utf-8")
        page.keyboard.press("f")
        expect(page.locator("#trouble")).to_contain_text("1 mark not saved yet")
        for key in ("u", "1", "Enter"):
            page.keyboard.press(key)
        (out / "marks.yaml").write_text(good + "# corrected\n", encoding="utf-8")
        expect(page.locator("#saving")).to_have_text("Saved", timeout=20_000)
        expect(page.locator("#left")).to_have_text("Every answer is marked.")
        page.set_viewport_size({"width": 360, "height": 700})
        page.keyboard.press("ArrowLeft")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    scores = [result_of(out, student)["score"] for student in ("ada-quill", "bo-marsh", "cy-thorn", "di-vale")]
    assert scores == [4, 4, 2, 6]
    assert "Keys?" in (out / "students/bo-marsh/report.html").read_text(encoding="utf-8")
    assert "# corrected" in (out / "marks.yaml").read_text(encoding="utf-8")
