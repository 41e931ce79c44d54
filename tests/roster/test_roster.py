from datetime import datetime, timedelta, timezone

import pytest

from grader.intake.files import FileNode
from grader.intake.source import Discovered, Source
from grader.model.classroom import Person
from grader.model.errors import FileError
from grader.roster.read import apply_roster, read_roster

PLAIN = "id,name\n4101,Zoë Quill\n4102,Bo Reed\n"
MOODLE = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (submission)\n"
    'Participant 1,Ada Quill,a@example.edu,Submitted,Blue,,100.00,"Thursday, 31 January 2030, 9:05 PM"\n'
    "Participant 2,Bo Reed,b@example.edu,No submission,Red,,100.00,-\n"
    "Participant 3,Cy Marsh,c@example.edu,Submitted,Blue,,100.00,-\n"
)


@pytest.fixture
def apply(tmp_path):
    def apply(content, *students, name=""):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        sources = [Source(student=student, name=name, root=FileNode(student, [])) for student in students]
        return apply_roster(read_roster(path), Discovered(sources=sources, notes=[]))

    return apply


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.encode("windows-1252"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", ";"),
        f"```\n{PLAIN}```\n",
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Class list, autumn\nPrinted by the registry\n\n" + PLAIN + ",\n\n",
        " Student ID , Full_Name ,,\n4101 , Zoë  Quill,,\n4102,Bo Reed\n4102,Bo Reed\n",
        '"Last Name","First Name","Username"\n"Quill","Zoë","04101"\n"Reed","Bo","4102"\n',
        "Student,ID,SIS User ID,Section,Lab (5)\n    Points Possible,,,,100\n"
        "Zoë Quill,4101,4102,A,\nBo Reed,4102,x9,A,\n"
        '"Student, Test",9,,A,\n',
    ],
)
def test_rosters_as_they_are_saved(apply, content):
    found, missing = apply(content, "4101")
    assert (found.sources[0].name, found.notes) == ("Zoë Quill", [])
    assert missing == (Person(id="4102", name="Bo Reed"),)


@pytest.mark.parametrize(
    "students",
    [["AQuill", "breed"], ["lab-2-ada-q", "lab-2-bo"], ["aquill@example.edu", "2"]],
)
def test_any_of_a_students_identities_will_do(apply, students):
    roster = "id,name,email,github\n1,Ada Quill,aquill@example.edu,ada-q\n2,Bo Reed,breed@example.edu,bo\n"
    found, missing = apply(roster, *students)
    assert ([source.name for source in found.sources], missing) == (["Ada Quill", "Bo Reed"], ())


def test_the_column_that_fits_the_class_decides_between_two_numberings(apply):
    found, missing = apply("ID,SIS User ID,name\n1,2,Ada\n2,7,Bo\n3,8,Cy\n", "2", "7")
    assert ([source.name for source in found.sources], missing) == (["Ada", "Bo"], (Person(id="8", name="Cy"),))


def test_a_number_from_another_numbering_is_not_a_match(apply):
    found, missing = apply("ID,SIS User ID,name\n1,70,Ada\n2,71,Bo\n3,9,Cy\n", "1", "2", "9")
    assert ([source.name for source in found.sources], missing) == (["Ada", "Bo", ""], (Person(id="3", name="Cy"),))


@pytest.mark.parametrize(("student", "name"), [("7301", "Ada Quill"), ("7301", "quillada"), ("Quill, Ada", "")])
def test_a_name_alone_is_only_a_suggestion(apply, student, name):
    found, missing = apply("id,name,submitted\n1,Ada Quill,2030-02-03 10:00\n2,Bo Reed,\n", student, name=name)
    assert [person.id for person in missing] == ["1", "2"]
    assert f"{student} may be line 2 (Ada Quill)" in found.notes[1]
    assert (found.sources[0].submitted_at, found.sources[0].flagged_late) == (None, True)


@pytest.mark.parametrize(
    ("roster", "student"), [("id,sid\n1,2\n2,1\n", "1"), ("login,email\nlee,kim@a.edu\nbo,lee@a.edu\n", "lee")]
)
def test_an_id_that_fits_two_people_equally_fits_neither(apply, roster, student):
    assert len(apply(roster, student)[1]) == 2


@pytest.mark.parametrize(
    "typed", ["\nid;name;email;uid;sid;login;user;github\n", "x" * 200_000], ids=["titles", "long"]
)
def test_what_a_student_typed_into_a_worksheet_changes_nothing(apply, typed):
    found, missing = apply(MOODLE.replace("No submission", f'"{typed}"'), "1", name="Ada Quill")
    assert (found.sources[0].submitted_at, len(missing)) == (datetime(2030, 1, 31, 21, 5), 2)


def test_a_shared_name_identifies_nobody(apply):
    found, missing = apply("id,name\n1,Ada Quill\n2,Ada Quill\n", "Ada Quill", "2")
    assert [person.id for person in missing] == ["1"]
    assert found.notes[0] == "Graded, but matching no one row of roster.csv: Ada Quill."


def test_a_bare_list(apply):
    assert apply("ada\nbob\n", "bob")[1] == (Person(id="ada"),)


def test_a_moodle_worksheet_gives_times(apply):
    found, missing = apply(MOODLE, "1", name="Ada Quill")
    assert found.sources[0].submitted_at == datetime(2030, 1, 31, 21, 5)
    assert [person.id for person in missing] == ["2", "3"]


def test_a_teams_number_is_not_taken_for_a_students(apply):
    found, missing = apply(MOODLE, "2", name="Blue")
    assert (found.sources[0].name, missing) == ("Blue", (Person(id="2", name="Bo Reed", email="b@example.edu"),))


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("2030-01-31 00:05", None),
        ("2030-01-31T00:05:00.000Z", 0),
        ("2030-01-31 00:05:00 -0800", -8),
        ("2030/01/31 12:05:00 AM GMT+1", 1),
        ("Thursday, January 31, 2030, 12:05\u202fAM", None),
        ("31-Jan-30 0:05", None),
        ("31.01.2030 00:05", None),
        ("1/31/30 12:05 a.m.", None),
        ("31/01/2030 00:05", None),
    ],
)
def test_times(apply, text, hours):
    time = apply(f'id,submitted\nada,"{text}"\n', "ada")[0].sources[0].submitted_at
    assert time == datetime(2030, 1, 31, 0, 5, tzinfo=None if hours is None else timezone(timedelta(hours=hours)))


def test_the_rest_of_the_column_says_which_is_the_day(apply):
    found, _ = apply("id,submitted\nada,01/02/2030 9:00\nbo,31/01/2030 9:00\n", "ada")
    assert found.sources[0].submitted_at == datetime(2030, 2, 1, 9)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,name\n", "lists nobody"),
        ("colour,size\nred,2\n", "no column titled id"),
        (b"PK\x03\x04", "Save it as CSV"),
        ("id,name\n1,Quill, Ada\n", ":2: has more cells"),
        ('id,name\n1,"Ada\n2,Bo\n', ":2: is not valid CSV"),
        ("id,name\n1,Ada\n1,Bo\n", ":3: '1' is on line 2 too"),
        ("id,submitted\n1,01/02/2030 9:00\n", ":2: '01/02/2030 9:00' could be day or month first"),
        ("id,submitted\n1,1/31/2030 9:00\n2,2030-01-31\n", ":3: '2030-01-31' is not a date with a time"),
        ("id,submitted\n1,2030-01-31 09:00 EST\n", "is not a date with a time"),
    ],
)
def test_a_bad_roster_names_its_line_and_cause(apply, content, message):
    with pytest.raises(FileError, match=message):
        apply(content)


@pytest.mark.parametrize(("prefix", "is_matched"), [("lab2-", True), ("maria-", False)])
def test_a_prefix_that_few_share_is_dropped_only_if_it_has_a_number(apply, prefix, is_matched):
    roster = "id,name\n" + "".join(f"{id},Student {id}\n" for id in "abcdefg")
    _, missing = apply(roster, *(prefix + id for id in "abc"), *"defg")
    assert [person.id for person in missing] == ([] if is_matched else [*"abc"])


def test_a_number_in_a_folders_name_matches_only_with_that_persons_name(apply):
    _, missing = apply("id,name\n4101,Ada Quill\n2030,Bo Reed\n", "Ada_Quill_4101", "cy_hw_2030")
    assert [person.id for person in missing] == ["2030"]
