"""Applying an edited marks file without grading again."""

import json

import pytest

from grader.classroom.output_folder import OutputFolder
from grader.model.errors import FileError
from grader.review.board import Board
from tests.marks.results import MARK, check, essay_class, item, publish, result
from tests.support import result_of, run_grader, write_files


def test_refresh_rewrites_only_what_changed_and_reports_typos(tmp_path):
    out = essay_class(tmp_path)
    untouched = (out / "students/cy-thorn/result.json").stat().st_ino
    write_files(out, {"marks.yaml": json.dumps({"marks": [MARK], "code": [{"student": "bo-marsh", "item": "esay"}]})})
    OutputFolder.refresh(out)
    assert [result_of(out, student)["score"] for student in ("ada-quill", "bo-marsh", "cy-thorn")] == [2, 2, 0]
    assert (out / "students/cy-thorn/result.json").stat().st_ino == untouched
    assert "&#39;esay&#39; under" in (out / "index.html").read_text(encoding="utf-8")

    (out / "marks.yaml").unlink()
    with pytest.raises(FileError, match="is missing, but these results carry its marks"):
        Board(out)
    with pytest.raises(FileError, match="is missing, but the results carry its marks"):
        OutputFolder.refresh(out)
    assert result_of(out, "ada-quill")["score"] == 2


def test_an_export_applies_hand_edits_and_stops_at_a_typo(tmp_path):
    publish(tmp_path, *(result(item("code", 2, check("a", "failed")), student=student) for student in ("41", "420")))
    write_files(tmp_path, {"marks.yaml": "overrides: {41: &o {code: {score: 1.5, reason: Seen}}, 42: *o}"})
    done = run_grader("export", tmp_path, "--to", "canvas")
    assert "Did you mean '420'?" in done.stderr and not (tmp_path / "exports/canvas.csv").exists()
    write_files(tmp_path, {"marks.yaml": "overrides: {41: &o {code: {score: 1.5, reason: Seen}}, 420: *o}"})
    run_grader("export", tmp_path, "--to", "canvas")
    assert "41,41,,,,1.5" in (tmp_path / "exports/canvas.csv").read_text(encoding="utf-8")
