"""An exercise that is a script has no functions to be found by."""

import pytest

from grader.course.load import load_course
from tests.intake.support import TURN, notebook, read_all
from tests.support import write_files

MEAN = "import sys\nprint(sum(map(float, sys.stdin)))\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    settings = "title: T\nexercises: {turning: {points: 1}, mean: {points: 1}}\n"
    files = {"course.yaml": settings, "turning.py": "def turn(x): ...\n", "mean.py": "# your code here\n"}
    return load_course(write_files(tmp_path_factory.mktemp("course") / "exercises", files).parent)


@pytest.fixture
def hand_in(course, packed):
    return lambda files: read_all(course, packed("ada", files), layout="one")["ada"]


def test_a_script_that_a_notebook_writes_out_is_read(hand_in):
    cells = (
        TURN,
        "%%writefile mean.py\nold",
        "%%writefile mean.py\nimport sys",
        f"%%writefile -a mean.py\n{MEAN[11:]}",
    )
    work = hand_in({"hw.ipynb": notebook(*cells)})
    assert (work.code["mean"], work.held, work.doubts) == (MEAN, {}, {})


@pytest.mark.parametrize(
    "files", [{"turning.py": TURN, "question2.txt": MEAN}, {"hw.py": TURN + MEAN}, {"hw.ipynb": notebook(TURN, MEAN)}]
)
def test_what_could_be_the_script_holds_it(hand_in, files):
    assert list(hand_in(files).held) == ["mean"]


def test_a_script_that_is_plainly_missing_is_not_held(hand_in):
    assert hand_in({"turning.py": f"{TURN}print(turn(1))", "README.md": "I ran out of time."}).held == {}


@pytest.mark.parametrize("name", ["mean_final.py", "v2.py"])
def test_another_version_puts_lost_points_in_doubt(hand_in, name):
    assert list(hand_in({"turning.py": TURN, "mean.py": "print(0)\n", name: MEAN}).doubts) == ["mean"]
    assert not hand_in({"turning.py": TURN, "mean.py": MEAN, name: MEAN, "older.py": TURN}).doubts


def test_a_script_inside_another_exercise_is_held(hand_in):
    assert list(hand_in({"turning.py": TURN + MEAN}).held) == ["mean"]


@pytest.mark.parametrize("extra", [{"notes.txt": f"the fixed version:\n{TURN}# fixed\n"}, {"final.rar": "Rar!"}])
def test_a_later_version_may_be_in_a_note_or_an_archive(hand_in, extra):
    assert hand_in({"turning.py": TURN, "mean.py": MEAN} | extra).doubts["turning"].is_rival


def test_a_function_in_another_file_is_not_hidden_by_its_stub(tmp_path, packed):
    stub = "def low(x):\n    raise NotImplementedError\n\ndef high(x):\n    raise NotImplementedError\n"
    files = {"course.yaml": "title: T\nexercises: {ends: {points: 1}, turning: {points: 1}}\n", "ends.py": stub}
    course = load_course(write_files(tmp_path / "c/exercises", files | {"turning.py": "def turn(x): ...\n"}).parent)
    work = {"ends.py": stub.replace("raise NotImplementedError", "return 0", 1), "turning.py": f"{TURN}def high(x): 1"}
    assert "Move that part" in read_all(course, packed("ada", work), layout="one")["ada"].doubts["ends"].reason


@pytest.mark.parametrize(
    "files", [{"test_turning.py": TURN}, {"turning.py": "from turning import turn\n", "mean.py": TURN}]
)
def test_work_in_a_test_or_a_swapped_file_is_not_a_final_zero(hand_in, files):
    work = hand_in({"mean.py": MEAN} | files)
    assert "turning" in work.held | work.doubts


@pytest.mark.parametrize(
    ("code", "own", "read_as"),
    [
        ("open('./t.csv')  # or 'C:/t.csv'", {"t.csv": "1\r\n"}, "open('./t.csv')  # or 'C:/t.csv'"),
        ("open('exercises/t.csv')", {}, "open('t.csv')"),
        ('open(r"C:\\Users\\T.csv")', {}, 'open(r"t.csv")'),
        ("open('t (1).csv')", {"t (1).csv": "1\n"}, "open('t.csv')"),
        ("open('t (1).csv')", {"t (1).csv": "2\n"}, None),
        ("open('t.csv')", {"t.csv": "1;\n"}, None),
        ("open('t.csv'), open('clean/t.csv', 'w')", {}, None),
    ],
)
def test_the_courses_data_by_another_path_is_read_or_is_in_doubt(tmp_path, packed, code, own, read_as):
    files = {"course.yaml": "title: T\ndata: [t.csv]\nexercises: {turning: {points: 1}}\n", "t.csv": "1\n"}
    course = load_course(write_files(tmp_path / "c/exercises", files | {"turning.py": "def turn(x): ...\n"}).parent)
    work = read_all(course, packed("ada", {"turning.py": TURN + code} | own), layout="one")["ada"]
    assert (work.code["turning"], bool(work.doubts)) == (TURN + (read_as or code), read_as is None)
