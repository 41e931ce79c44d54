import io
import json
import zipfile

import pytest

from tests.classroom.quiz_class import course, run, sheet
from tests.intake.support import zipped
from tests.support import write_files


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, course()))
    return tmp_path


def feedback(site):
    said = run("export grades --to feedback")
    with zipfile.ZipFile(site / "grades/exports/feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}, said


def as_canvas_reads(name):
    """The user, or the anonymous id, and the file."""
    parts = [part for part in name.split("_") if part != "LATE"]
    assert not parts[-1].startswith("link")
    return tuple(parts[1:3] if parts[0] == "anon" else [part for part in parts if part.isdigit()][:2])


def test_canvas_gets_each_report_in_the_form_of_the_file_that_it_is_attached_to(site):
    files = {
        "quillada_LATE_41_9001_link_2.zip": zipped({"quiz.answers.yaml": sheet(2)}),
        "quillada_LATE_41_9000_data.csv": "",
        "team_7_42_9002_quiz.answers.yaml": sheet(1),
        "anon_43_text.html": "",
        "vale_44_9004_quiz.answers.yaml": "a: 1 or 2",
    }
    write_files(site / "download", {name.replace("anon", "thorn"): content for name, content in files.items()})
    write_files(site, {"grades/marks.yaml": "overrides: {43: {quiz: {score: 1, reason: Typed}}}"})
    run("grade download")
    files, said = feedback(site)
    by_owner = {as_canvas_reads(name): content for name, content in files.items()}
    assert by_owner.keys() == {("41", "9001"), ("42", "9002")}
    assert (
        zipfile.ZipFile(io.BytesIO(by_owner["41", "9001"])).read("report.html")
        == (site / "grades/students/41/report.html").read_bytes()
    )
    assert b"# Score: 5 / 10" in by_owner["42", "9002"]
    assert "43 (thorn): Canvas attaches feedback only to a file" in said and "44 (vale): 5 points awaiting" in said


def test_an_anonymous_download_gets_early_feedback_at_its_latest_upload(site):
    for upload in (70, 80):
        write_files(
            site / f"d{upload}",
            {f"anon_{id}_{upload + n}_quiz.answers.yaml": sheet(2) for n, id in enumerate(["12345", "aB9x"])},
        )
        run(f"grade d{upload} --early")
    files, said = feedback(site)
    assert {*map(as_canvas_reads, files)} == {("12345", "80"), ("aB9x", "81")} and "Left out" not in said
    assert "right" not in json.dumps([content.decode() for content in files.values()])


def test_other_classes_get_named_reports_and_a_table(site):
    roster = "id,name,email,tutor\nada,=Zoë ../Quill,zq@example.edu,t@example.edu\nbo,Bo,,t@example.edu\n"
    write_files(
        site, {"roster.csv": roster, "class/ada/quiz.answers.yaml": sheet(2), "class/bo/quiz.answers.yaml": sheet(0)}
    )
    run("grade class --roster roster.csv")
    files, said = feedback(site)
    assert files.pop("mail-merge.csv").decode("utf-8-sig").splitlines()[1:] == [
        "zq@example.edu,'=Zoë ../Quill,ada,10,10,Zoë Quill (ada).html",
        ",Bo,bo,0,10,Bo (bo).html",
    ]
    assert [*files] == ["Zoë Quill (ada).html", "Bo (bo).html"] and "No email address is known for 1 student" in said
