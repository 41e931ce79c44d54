import random
from itertools import combinations

import pytest

from grader.gradebook.students import Assignment, Grade, TermStudent
from grader.gradebook.totals import WeightedGroup, total_of
from tests.classroom.quiz_class import course, rows, run, sheet
from tests.support import write_files


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def graded(site, name, points, work, roster="", out=""):
    out = out or name
    write_files(site / "courses" / name, course(name.title(), points))
    write_files(site / "in" / out, {f"{student}/quiz.answers.yaml": text for student, text in work.items()})
    write_files(site, {f"{out}.csv": roster})
    run(f"grade in/{out} --class --course courses/{name} --out {out} {f'--roster {out}.csv' * bool(roster)}")


@pytest.fixture
def term(site):
    graded(site, "lab", 10, {"1": sheet(2), "2": sheet(2), "3": sheet(1)}, "id,name\n1,=Ada\n2,Bo\n3,Cy\n4,Di\n")
    graded(site, "exam", 30, {"1": sheet(1), "2": "a: 1 or 2"})


def totals(site, options=""):
    run(f"gradebook lab exam {options}")
    return [row[3] for row in rows(site / "gradebook.csv")[1:]]


def test_pending_and_missing_work_is_never_a_silent_zero(site, term):
    said = run("gradebook lab exam")
    assert rows(site / "gradebook.csv") == [
        ["student", "Lab", "Exam", "total", "out_of", "status", "name", "email", "notes"],
        ["1", "10", "15", "25", "40", "final", "'=Ada", "", ""],
        ["2", "10", "", "", "40", "pending", "Bo", "", "Exam: pending"],
        ["3", "5", "", "", "40", "missing", "Cy", "", "Exam: missing"],
        ["4", "", "", "", "40", "missing", "Di", "", "Lab: missing; Exam: missing"],
    ]
    assert [row[1:] for row in rows(site / "gradebook-canvas.csv")[1:]] == [
        ["", "", "", "", "10", "30"],
        ["1", "", "", "", "10", "15"],
    ]
    assert "with work missing: 3 and 4" in said and "Left out of the Canvas import (3)" in said
    assert totals(site, "--drop-lowest 1") == ["40", "", "", ""]
    assert totals(site, "--missing zero --weight lab=60 --weight Exam=40") == ["80", "", "30", "0"]
    write_files(site, {"exam/marks.yaml": "overrides: {2: {quiz: {score: 3, reason: Seen}}}"})
    assert totals(site) == ["25", "13", "", ""]


def test_a_plan_has_groups_and_excuses_and_a_sheet_keeps_what_canvas_has(site, term, page):
    plan = "groups:\n  labs: {of: [lab], weight: 25}\n  exams: {of: [exam], weight: 75}\n"
    plan += "excused: {3: [exam]}\ncanvas_titles: {exam: Test}"
    book = "Student,ID,SIS Login ID,Section,Lab (7),Test (8)\nPoints Possible,,,,100,30\n"
    book += "Ada,1,a,A,,\nBo,2,b,A,,12.50\nCy,3,c,A,,\n"
    write_files(site, {"term.yaml": plan, "book.csv": book})
    assert totals(site, "--plan term.yaml --sheet book.csv") == ["62.5", "", "50", ""]
    assert [row[5:] for row in rows(site / "gradebook-canvas.csv")] == [
        ["Lab (7)", "Test (8)"],
        ["100", "30"],
        ["100", "15"],
        ["100", "12.50"],
        ["50", "EX"],
    ]
    page.goto((site / "gradebook.html").as_uri())
    page.locator("#group").select_option(label="Work pending")
    page.get_by_role("link", name="pending").click()
    assert page.title() == "2 · Exam"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("lab exam --weight lab=1", "Exam has no weight"),
        ("lab exam --weight lab=1 --weight exm=1", "Did you mean 'exam'?"),
        ("lab exam --weight lab=-1", "NAME=NUMBER"),
        ("lab exam --drop-lowest 2", "leaves nothing"),
        ("lab lab", "given twice"),
        ("lab in", "holds no results"),
        ("lab exam --output lab.csv", "is not a gradebook that this command wrote"),
    ],
)
def test_a_doubtful_call_is_refused(site, term, options, said):
    assert said in run(f"gradebook {options}", code=2)
    assert not (site / "gradebook.csv").exists()


def test_moodles_numbers_change_so_its_students_are_joined_by_email(site):
    def moodle(name, numbers, has_roster=True):
        people = [*zip(numbers, ("Ada", "Bo"), (2, 1), strict=True)]
        roster = "Identifier,Full name,Email address\n" + "".join(
            f"Participant {n},{who},{who}@example.edu\n" for n, who, _ in people
        )
        work = {f"{who}_{n}_assignsubmission_file": sheet(right) for n, who, right in people}
        graded(site, name, 10, work, roster * has_roster)

    moodle("lab", (1, 2))
    moodle("exam", (2, 1), has_roster=False)
    assert "only by email address" in run("gradebook lab exam", code=2)
    moodle("exam", (2, 1))
    assert totals(site) == ["20", "10"]


def test_sections_make_one_column_and_two_people_with_one_id_are_refused(site):
    graded(site, "lab", 10, {"ada": sheet(2)}, "id,email\nada,a@example.edu\nbo,b@example.edu")
    graded(site, "lab", 10, {"bo": sheet(1)}, out="lab-b")
    run("gradebook lab lab-b")
    assert [row[:3] for row in rows(site / "gradebook.csv")] == [
        ["student", "Lab", "total"],
        ["ada", "10", "10"],
        ["bo", "5", "5"],
    ]
    graded(site, "exam", 10, {"ada": sheet(1)}, "id,email\nada,other@example.edu")
    assert "may be two people" in run("gradebook lab exam", code=2)


def test_what_is_dropped_leaves_the_best_total():
    rng = random.Random(0)
    for _ in range(200):
        parts = {Assignment([], "", points, "", set()): points for points in rng.choices([1, 10, 100], k=5)}
        student = TermStudent([], grades={one: Grade("final", rng.uniform(0, one.points)) for one in parts})
        drop = rng.randrange(4)
        best = max(
            sum(student.grades[one].score for one in kept) / sum(map(parts.get, kept))
            for kept in combinations(parts, 5 - drop)
        )
        assert total_of(student, [WeightedGroup(100, parts, drop)], False).points == pytest.approx(100 * best)


@pytest.mark.parametrize("names", [("team1", "team2"), ("team_1", "team_2"), ("quillada", "valedi")])
def test_a_canvas_groups_mark_reaches_each_member_unless_they_handed_in_alone(site, names):
    roster = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    people = [
        ("Quill, Ada", "Team 1"),
        ("Marsh, Bo", "Team 1"),
        ("Fenn, Cy", "Team 2"),
        ("Vale, Di", "Team 2"),
        ("Oak, Ed", ""),
    ]
    roster += "".join(f'"{name}",{41 + n},u{n},l{n},A,{group},,\n' for n, (name, group) in enumerate(people))
    work = {f"in/{names[0]}_41_900_quiz.answers.yaml": sheet(2), f"in/{names[1]}_44_901_quiz.answers.yaml": sheet(1)}
    book = "Student,ID,Section,Lab (7)\n" + "".join(f'"{name}",{41 + n},A,\n' for n, (name, _) in enumerate(people))
    write_files(site, {**course("Lab"), **work, "groups.csv": roster, "book.csv": book})
    is_group = names[0].startswith("team")
    assert ("If they are groups" in run("grade in --out lab --roster book.csv")) == is_group
    run("grade in --out lab --roster groups.csv")
    marks = {"41": "10", "44": "5"} | ({"42": "10", "43": "5"} if is_group else {})
    run("gradebook lab")
    assert {row[0]: row[1] for row in rows(site / "gradebook.csv")[1:]} == dict.fromkeys(["42", "43", "45"], "") | marks
    for options in ("", "--sheet book.csv"):
        run(f"export lab --to canvas {options}")
        assert {row[1]: row[5] for row in rows(site / "lab/exports/canvas.csv")[2:]} == marks
