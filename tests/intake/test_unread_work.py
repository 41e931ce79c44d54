"""Any file that could be a missing item holds it, and what is known to be something else does not."""

import pytest

from grader.course.load import load_course
from tests.intake.support import FLAT, HANDOUT, ITEMS, SCALE, TURN, notebook, read_all, under
from tests.support import run_grader, write_files

REST = {name: text for name, text in FLAT.items() if name != "ex1_turn.py"}
STUB = {"ex1_turn.py": HANDOUT["exercises/ex1_turn.py"]}


@pytest.mark.parametrize("stub", [{}, STUB], ids=["absent", "stub"])
@pytest.mark.parametrize(
    "files",
    [
        {"homework.pdf": "%PDF"},
        {"Hausaufgabe.docx": b"PK\3\4"},
        {"ex1_turn.png": b"\x89PNG"},
        {"ex1_turn.py.bak": TURN},
        {"ex1_turn.cpython-312.pyc": b"\0"},
        {"Turn.java": "class Turn {}"},
        {"my work.url": "[InternetShortcut]"},
        {"mine.py": "def trun(x):\n    return -x\n"},
        {"Untitled.ipynb": notebook("def turn(x)\n    return -x")},
        {"notes.txt": TURN},
        {"Screenshot 3.png": b"\x89PNG"},
        {"link.txt": "It is at https://example.edu/1abc"},
        {"ex2_scale.py": "", "ex2_scale.ipynb": notebook(SCALE).replace("# Notes", "```\\ndef turn(x): ...```")},
        {"ex2_scale.py": SCALE + TURN},
        {"ex2_scale.py": f"import utils\n{SCALE}", "utils.py": TURN},
        {"env/pyvenv.cfg": "", "env/Scripts/ex1_turn.py": TURN},
        {"checks/ex1_turn.py": TURN},
    ],
    ids=" ".join,
)
def test_a_file_that_could_be_the_missing_exercise_holds_it(hand_in, stub, files):
    assert list(hand_in(REST | stub | files).held) == ["ex1_turn"]


@pytest.mark.parametrize("name", ["IMG_0042.HEIC", "scan.jpg", "text.txt", "work.odt"])
def test_where_nothing_else_is_there_it_could_be_anything(hand_in, name):
    assert set(hand_in({name: "words"}).held) == ITEMS


@pytest.mark.parametrize(
    "content", ["{\\rtf1\\ansi def turn(x):}", "<!DOCTYPE html><p>", b"PK\3\4\0\0", TURN.encode("utf-16-le")]
)
def test_a_document_under_the_right_name_is_held(hand_in, content):
    assert "not plain text" in hand_in(REST | {"ex1_turn.py": content}).held["ex1_turn"]


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "My homework", "requirements.txt": "numpy", "data.csv": "1", "notes.txt": "hi"},
        {"ex2_scale.py": f"{SCALE}savefig('plot.png')", "plot.png": b"\x89PNG"},
        {
            "test_mine.py": "def test_turn():\n    assert turn(1) == -1\n",
            "empty.py": "",
            "ex2_scale.pdf": "%PDF",
            "older.py": "def scale(x): ...\n",
        },
        {"ex2_scale.py": f"import utils\n{SCALE}", "utils.py": "import more\n", "more.py": "k = 2\n"},
        under("handout/", HANDOUT),
    ],
    ids=len,
)
def test_what_is_known_to_be_something_else_holds_nothing(hand_in, files):
    assert hand_in(REST | files).held == {}


def test_a_document_in_place_of_one_item_may_hold_the_others(hand_in):
    assert set(hand_in({"ex1_turn.docx": b"PK"}).held) == ITEMS


@pytest.mark.parametrize(
    ("files", "is_held"),
    [
        ({"README.md": "# Quiz\n1. b\n"}, True),
        ({"answers.py": "kept = 'b'\n"}, True),
        ({"ex1_turn.py": "", "hw.py": f"{TURN}# 1. b\n"}, True),
        ({"ex1_turn.py": "", "hw.py": TURN}, False),
        ({"answers.py": "# 1. b\n"}, True),
        ({"ex1_turn.py": f"{TURN}# see 'mine.pdf'", "mine.pdf": "%PDF"}, True),
        ({"mine.csv": "kept,b\n"}, True),
        ({"ex1_turn.py": "", "ex1_turn.ipynb": notebook(TURN).replace("# Notes", "kept: b")}, True),
        ({"ex1_turn.py": "", "ex1_turn.ipynb": notebook(TURN)}, False),
        ({"README.md": "# Turning\nRun `grader check`.\n"}, False),
    ],
)
def test_answers_may_be_in_any_text(hand_in, files, is_held):
    rest = {name: text for name, text in FLAT.items() if "basics" not in name}
    assert list(hand_in(rest | files).held) == ["basics"] * is_held


@pytest.mark.parametrize(
    ("code", "is_doubted"), [("# 统计\n", False), ("x = 'é'\n", True), ("# coding: gbk\nx = 'é'\n", False)]
)
def test_a_guessed_character_outside_a_comment_puts_lost_points_in_doubt(hand_in, code, is_doubted):
    files = {"ex1_turn.py": f"import util\n{TURN}", "util.py": code.encode("gbk")}
    assert list(hand_in(FLAT | files).doubts) == ["ex1_turn"] * is_doubted
    files = {"ex2_scale.py": (code + SCALE).encode("gbk")}
    assert list(hand_in(FLAT | files).doubts) == ["ex2_scale"] * is_doubted


def test_answers_typed_into_the_quiz_itself_are_held(hand_in):
    files = {"ex1_turn.py": TURN, "basics.yaml": "questions:\n- id: kept\n  answer: b\n"}
    assert list(hand_in(files).held) == ["basics"]


@pytest.mark.parametrize(
    ("item", "files"),
    [
        ("ex1_turn", {"ex1_turn_final.py": "def turn(x): ...\n"}),
        ("ex1_turn", {"Untitled.ipynb": notebook("def turn(x): ...")}),
        ("ex1_turn", {"ex1_turn.py": SCALE, "ex2_scale.py": SCALE + TURN}),
        ("basics", {"basics_v2.answers.yaml": "kept: a\n"}),
        ("ex2_scale", {"ex1_turn (1).py": "x = 1\n", "ex2_scale.py": f"import ex1_turn\n{SCALE}"}),
    ],
)
def test_another_version_puts_lost_points_in_doubt(hand_in, item, files):
    assert list(hand_in(FLAT | files).doubts) == [item]


CART, DICE = "def total(items):\n    return sum(items)\n", "def roll():\n    return 4\n"


@pytest.fixture
def shop(tmp_path, packed):
    settings = "title: Shop\nexercises: {shop.cart: {points: 1}, bank.cart: {points: 1}, shop.tax: {points: 1}}\n"
    files = {"course.yaml": f"{settings}provided: [dice.py, shop/rates.py]", "dice.py": DICE, "shop/rates.py": ""}
    files |= {"shop/cart.py": "def total(items): ...\n", "bank/cart.py": "def push(): ...\n"}
    course = load_course(
        write_files(tmp_path / "course", under("exercises/", files | {"shop/tax.py": "def vat(): ..."}))
    )
    return lambda files: read_all(course, packed("ada", files))["ada"]


@pytest.mark.parametrize("folder", ["", "exercises/", "hw/src/"])
def test_a_module_in_a_package_goes_by_its_dotted_name(shop, folder):
    files = {"shop/cart.py": CART, "shop/__init__.py": "a = 1\n", "shop/money.py": "b = 2\n", "bank/cart.py": "c = 3\n"}
    work = shop(under(folder, files | {"shop/tax.py": "d = 4\n"}))
    assert work.held == {}
    assert work.code == {
        "shop.cart": CART,
        "shop.__init__": "a = 1\n",
        "shop.money": "b = 2\n",
        "shop.tax": "d = 4\n",
        "bank.cart": "c = 3\n",
        "bank.__init__": "",
    }


def test_a_lone_module_brings_its_siblings_into_the_package(shop):
    tax = "from .money import b\ndef vat(): ...\n"
    code = shop({"tax-1.py": tax, "cart.py": CART, "money.py": "b = 2\n", "__init__.py": "a = 1\n"}).code
    assert code == {"shop.tax": tax, "shop.cart": CART, "shop.__init__": "a = 1\n"} | dict.fromkeys(
        ("shop.money", "money"), "b = 2\n"
    )


@pytest.mark.parametrize(
    "copies", [{"dice.py": "a = 1"}, {"dice (1).py": "a = 1", "dice (2).py": "a = 2"}, {"dice.py": "\0"}]
)
def test_a_copy_of_a_provided_module_is_ignored(shop, copies):
    tax = "import dice\nfrom . import rates\n"
    work = shop({"shop/tax.py": tax, "shop/rates.py": "RATE = 2\n"} | copies)
    assert (work.code, work.held, work.notes) == ({"shop.tax": tax, "shop.__init__": ""}, {}, ())


def test_a_function_that_was_added_to_a_provided_module_puts_its_users_in_doubt(shop):
    files = {"shop/tax.py": "from dice import roll, total\n", "bank/cart.py": "from dice import roll\n"}
    assert not shop(files | {"dice.py": DICE}).doubts
    assert "dice.py" in shop(files | {"dice.py": DICE + "def total(): ...\n"}).doubts["shop.tax"].reason


def test_an_untouched_workspace_with_a_saved_report_holds_nothing(tiny_course, workspace):
    run_grader("check", "--html", "report.html", cwd=workspace)
    assert (workspace / "report.html").is_file()
    assert read_all(load_course(tiny_course), workspace)["mine"].held == {}


def test_code_that_names_a_data_file_of_its_own_is_in_doubt(hand_in):
    reading = {"ex1_turn.py": f"{TURN}\nWORDS = open('lists/stop.txt').read()"}
    assert not hand_in(FLAT | reading).doubts
    assert not hand_in(FLAT | {"lists/stop.txt": "a"}).doubts
    assert "stop.txt" in hand_in(FLAT | reading | {"lists/stop.txt": "a"}).doubts["ex1_turn"].reason
