import zipfile
from datetime import datetime, timedelta, timezone

import pytest

from grader.files.results import write_classroom
from grader.model.classroom import Classroom, Whence
from grader.model.errors import UserError
from tests.export.results import HOSTILE, export, mixed_class, result, rows
from tests.support import run_grader, write_files

GRADEBOOK = """
    Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Lab 2 (8),Current Score
    ,,,,,,Manual Posting,
        Points Possible,,,,,5.00,30.00,(read only)
    "Quill, Ada",4101,900,aquill,A,4.00,,80
    "Reed, Bo",4102,4101,breed,A,3.00,12.00,60
"""
TITLES = {
    "en": "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),"
    "Feedback comments",
    "de": "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Bewertung),Kommentar",
}


def worksheet(folder, language="en", word="Participant ", maximum="15.00"):
    people = ["Zoë Quill", "Bo Reed", "Cy Marsh", "Dee Fern", "=Eve"]
    lines = [f'{word}{at},{name},Submitted,,"{maximum}",Yes,-,' for at, name in enumerate(people, 1)]
    return write_files(folder, {"sheet.csv": "\n".join([TITLES[language], *lines])}) / "sheet.csv"


def test_canvas_gets_final_marks_and_no_row_for_the_rest(tmp_path):
    run = export(tmp_path, [*mixed_class(), result("3b"), result("5", public_only=True)], "canvas")
    assert rows(tmp_path, "canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Turning"],
        ["Points Possible", "", "", "", "", "15"],
        ["Zoë Quill", "1", "", "", "", "11.67"],
        ["3b", "", "", "3b", "", "11.67"],
        ["Dee Fern", "4", "", "", "", "0"],
    ]
    assert "Left out (3):\n- 2 (Bo Reed): 5 points awaiting review.\n- 3 (Cy Marsh): the grader failed" in run.output


def test_names_are_neither_formulas_nor_canvas_keywords(tmp_path):
    export(tmp_path, [result("1", name=HOSTILE), result("2", name="Points Possible")], "canvas")
    first, second = rows(tmp_path, "canvas.csv")[2:]
    assert first[0].startswith("'=1+1") and "\x1b" not in first[0]
    assert "Points Possible" not in second[0]


def test_canvas_gradebook_supplies_ids_and_the_scale(tmp_path):
    sheet = write_files(tmp_path, {"book.csv": GRADEBOOK}) / "book.csv"
    results = [result("aquill"), result("breed", essay="pending"), result("visitor")]
    run = export(tmp_path, results, "canvas", "--sheet", sheet, "--assignment", "lab 2")
    header, *marks = rows(tmp_path, "canvas.csv")
    assert (header[-1], marks) == ("Lab 2 (8)", [["Quill, Ada", "4101", "", "", "", "23.33"]])
    assert "scaled from 15 points to the sheet's 30" in run.output
    assert "visitor: matches no one row" in run.output
    with pytest.raises(UserError, match=r"It has: 'Quiz \(7\)', 'Lab 2 \(8\)'"):
        export(tmp_path, [], "canvas", "--sheet", sheet)


def test_two_submissions_for_one_row_get_no_mark(tmp_path):
    sheet = write_files(tmp_path, {"book.csv": GRADEBOOK}) / "book.csv"
    run = export(tmp_path, [result("aquill"), result("900")], "canvas", "--sheet", sheet, "--assignment", "8")
    assert len(rows(tmp_path, "canvas.csv")) == 1
    assert run.output.count("another submission also matches line 4") == 2


@pytest.mark.parametrize("how", [("en", "Participant ", "15.00"), ("de", "Teilnehmer/in", "15,00")])
def test_moodle_worksheet_is_filled_in_and_otherwise_kept(tmp_path, how):
    export(tmp_path, mixed_class(), "moodle", "--sheet", worksheet(tmp_path, *how))
    header, *filled = rows(tmp_path, "moodle.csv")
    assert ",".join(header) == TITLES[how[0]]
    assert [row[3] for row in filled] == ["11.67", "", "", "0", ""]
    assert filled[1] == [f"{how[1]}2", "Bo Reed", "Submitted", "", how[2], "Yes", "-", ""]
    assert filled[4][1] == "'=Eve"
    with zipfile.ZipFile(tmp_path / "exports/moodle-feedback.zip") as feedback:
        assert [name.split("_")[:4] for name in feedback.namelist()] == [
            [name, number, "assignsubmission", "file"] for name, number in (("Zoë Quill", "1"), ("Dee Fern", "4"))
        ]
        assert feedback.read(feedback.namelist()[0]) == (tmp_path / "students/1/report.html").read_bytes()


def test_a_markers_comment_is_kept_and_our_own_is_renewed(tmp_path):
    text = f"{TITLES['en']}\nParticipant 1,A,,,15,Yes,-,Well done\nParticipant 2,B,,3,15,Yes,-,Autograder: 3 / 15.\n"
    write_files(tmp_path, {"sheet.csv": text})
    export(tmp_path, [result("1"), result("2", notes=("<b>.py",))], "moodle", "--sheet", tmp_path / "sheet.csv")
    assert [row[-1] for row in rows(tmp_path, "moodle.csv")[1:]] == [
        "Well done",
        "Autograder: 11.67 / 15. &lt;b&gt;.py",
    ]


def test_a_teams_mark_goes_to_its_members_and_not_to_whoever_has_its_number(tmp_path):
    lines = ["Identifier,Full name,Group,Grade,Maximum grade", "Participant 1,Ada,Red,,15"]
    write_files(tmp_path, {"sheet.csv": "\n".join([*lines, "Participant 2,Bo,Blue,,15", "Participant 3,Cy,Blue,,15"])})
    export(tmp_path, [result("1", name="Blue")], "moodle", "--sheet", tmp_path / "sheet.csv")
    assert [row[3] for row in rows(tmp_path, "moodle.csv")[1:]] == ["", "11.67", "11.67"]


def test_moodle_needs_its_own_sheet_and_never_overwrites_it(tmp_path):
    sheet = worksheet(tmp_path)
    other = write_files(tmp_path, {"book.csv": GRADEBOOK}) / "book.csv"
    for args, cause in [
        ((), "give --sheet"),
        (("--sheet", other), "not a grading"),
        (("--sheet", sheet, "-o", sheet), "original"),
    ]:
        with pytest.raises(UserError, match=cause):
            export(tmp_path, mixed_class(), "moodle", *args)


def test_the_marks_file_is_applied_first(tmp_path):
    write_classroom(tmp_path / "out", Classroom(format=1, course="Turning", marks_file="../marks.yaml"))
    write_files(tmp_path, {"marks.yaml": "overrides: {'2': {essay: {score: 4, reason: Good}}}"})
    export(tmp_path / "out", mixed_class()[1:2], "canvas")
    assert rows(tmp_path / "out", "canvas.csv")[2][-1] == "10.67"


@pytest.mark.parametrize(("args", "cause"), [(("--to", "junit"), "needs OUT"), ((".", "--to", "junit"), "no results")])
def test_a_wrong_call_exits_2(tmp_path, args, cause):
    run = run_grader("export", *args, cwd=tmp_path)
    assert (run.returncode, cause in run.stderr) == (2, True)


@pytest.mark.parametrize("format", ["qti", "moodle-xml", "anki"])
def test_quizzes_need_no_results(tmp_path, format):
    quiz = "title: Basics\nquestions: [{id: pairs, type: number, ask: 'How many?', answer: 32}]"
    write_files(
        tmp_path, {"exercises/course.yaml": "title: T\nquizzes: {basics: {points: 1}}", "quizzes/basics.yaml": quiz}
    )
    run = run_grader("export", "--to", format, cwd=tmp_path)
    assert (tmp_path / run.stdout.removeprefix("Wrote ").strip()).stat().st_size > 50
    assert "It has: basics" in run_grader("export", "--to", format, "--quiz", "other", cwd=tmp_path).stderr


@pytest.mark.parametrize("maximum", ["1,500.00", "1.500,00", "1 500,00", "1\u202f500,00", "1'500.00", "1500"])
def test_a_maximum_is_read_in_any_language(tmp_path, maximum):
    write_files(tmp_path, {"book.csv": GRADEBOOK.replace("30.00", f'"{maximum}"')})
    export(tmp_path, [result("aquill")], "canvas", "--sheet", tmp_path / "book.csv", "--assignment", "8")
    export(tmp_path, [result("1")], "moodle", "--sheet", worksheet(tmp_path, "de", maximum=maximum))
    assert rows(tmp_path, "canvas.csv")[1][-1] == rows(tmp_path, "moodle.csv")[1][3] == "1166.67"


@pytest.mark.parametrize("maximum", ["1,500", "(read only)"])
def test_a_maximum_that_is_not_clear_is_refused(tmp_path, maximum):
    write_files(tmp_path, {"book.csv": GRADEBOOK.replace("30.00", f'"{maximum}"')})
    with pytest.raises(UserError, match=r"book\.csv:3: .* not one clear number"):
        export(tmp_path, [result("aquill")], "canvas", "--sheet", tmp_path / "book.csv", "--assignment", "8")


def test_anonymous_ids_are_not_offered_to_canvas(tmp_path):
    whence = {"12345": Whence("x.zip", "canvas-anonymous")}
    write_classroom(tmp_path, Classroom(format=2, course="Turning", marks_file="marks.yaml", whence=whence))
    with pytest.raises(UserError, match="anonymous"):
        export(tmp_path, [result("12345")], "canvas")


@pytest.mark.parametrize("language", TITLES)
def test_moodle_takes_a_mark_although_its_record_is_newer_than_the_worksheet(tmp_path, language):
    export(tmp_path, mixed_class(), "moodle", "--sheet", worksheet(tmp_path, language))
    marked, pending = rows(tmp_path, "moodle.csv")[1:3]
    feedback_uploaded = datetime.now(timezone.utc) + timedelta(hours=1)
    assert (datetime.fromisoformat(marked[6]) > feedback_uploaded, pending[6]) == (True, "-")
