"""A fault or a demo in one exercise is never a final loss in a later one."""

from pathlib import Path

import pytest

from tests.classroom.commands import FULL, assert_rows, grade, write

PILE = "class Pile:\n    def __init__(self): self.cards = [1]\n    def size(self): return len(self.cards)\n"
COIN = "def toss(): return 1\n"
BAD_PILE, BAD_COIN = PILE.replace("[1]", "[]"), COIN.replace("1", "0")
HAND = "from cards import Pile\nclass Hand(Pile):\n    def total(self): return sum(self.cards)\n"
NAME = "def name(): return 'Ada'\n"
BAD_HAND, BAD_NAME = HAND.replace("sum(", "1 + sum("), NAME.replace("Ada", "")
PILE_STUB = "class Pile:\n    def __init__(self): raise NotImplementedError\ndef toss(): raise NotImplementedError\n"
HAND_STUB = HAND.replace("return sum(self.cards)", "raise NotImplementedError") + "def name(): ...\n"
PLAY = "from cards import toss\nprint(input(), toss())\n"
BY_FIXTURE = "def test_it(run): assert run(stdin='a').stdout == 'a 1\\n'\n"
BY_RUNPY = """import runpy
def test_it(monkeypatch, capsys):
    typed = iter("a")
    monkeypatch.setattr("builtins.input", lambda *_: next(typed))
    runpy.run_module("later", run_name="__main__")
    assert capsys.readouterr().out == "a 1\\n"
"""

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def course(stub, reference, checks):
    files = {
        "exercises/course.yaml": "title: T\nexercises: {cards: {points: 4}, later: {points: 6}}\n",
        "exercises/cards.py": PILE_STUB,
        "exercises/later.py": stub,
        "solutions/cards.py": PILE + COIN,
        "solutions/later.py": reference,
        "solutions/checks/test_cards.py": "def test_pile(student): assert student.Pile().size() == 1\n"
        "def test_toss(student): assert student.toss() == 1\n",
        "solutions/checks/test_later.py": checks,
    }
    write(files, "course")


def work(cards, later):
    return {"later.py": later} | ({"cards.py": cards} if cards else {})


def test_what_fails_with_a_faulty_base_class_waits_for_a_person():
    checks = "def test_hand(student): assert student.Hand().total() == 1\n"
    course(HAND_STUB, HAND + NAME, f"{checks}def test_name(student): assert student.name() == 'Ada'\n")
    assert_rows(
        {
            "base": (work(BAD_PILE + COIN, HAND + NAME), (5.0, "pending")),
            "no_file": (work("", HAND + NAME), (3.0, "pending")),
            "no_python": (work("class Pile\n", HAND + NAME), (3.0, "pending")),
            "base_is_sound": (work(PILE + BAD_COIN, BAD_HAND + NAME), (5.0, "final")),
            "not_built_on": (work(PILE.replace("len(", "1 + len(") + COIN, HAND + BAD_NAME), (5.0, "final")),
            "unwritten": (work(BAD_PILE + COIN, HAND_STUB + NAME), (5.0, "final")),
            "untouched": (work(PILE_STUB, HAND_STUB), (0.0, "final")),
        }
    )


@pytest.mark.parametrize("check", [BY_FIXTURE, BY_RUNPY])
def test_a_demo_in_what_a_script_imports_costs_nothing(check):
    course("raise NotImplementedError\n", PLAY, check)
    demos = {"asks": "input()", "prints": "print(toss())", "exits": "exit()", "spins": "print(1)\nwhile True: pass"}
    rows = {name: (work(f"{PILE}{COIN}{demo}\n", PLAY), FULL) for name, demo in demos.items()}
    rows["faulty_too"] = work(f"{PILE}{BAD_COIN}print(1 / toss())\n", PLAY), (8.0, "final")
    rows["own_fault"] = work(f"{PILE}{COIN}print(toss())\n", f"{PLAY}print()\n"), (4.0, "final")
    rows["plays_there"] = work(f"{PILE}{COIN}print(input(), 1)\n", "import cards\n"), FULL
    assert_rows(rows)


def test_a_wrong_constant_costs_once():
    values, total = "ACE = 11\nFACES = {'K': 10}\n", "def total(): return ACE + FACES['K']\n"
    later = f"from cards import ACE, FACES\n{total}"
    course("def total(): ...\n", later, "def test_it(student): assert student.total() == 21\n")
    files = {"exercises/cards.py": "ACE = None\nFACES: dict = {}\n", "solutions/cards.py": values}
    checks = "from cards import *\ndef test_ace(): assert ACE == 11\ndef test_faces(): assert FACES == {'K': 10}\n"
    write(files | {"solutions/checks/test_cards.py": checks}, "course")
    wrong = values.replace("11", "1")
    assert_rows(
        {
            "number": (work(wrong, later), (8.0, "final")),
            "table": (work(values.replace("10", "13"), later), (8.0, "final")),
            "copied": (work(wrong, wrong + total), (8.0, "final")),
            "its_own": (work(wrong, values.replace("11", "2") + total), (2.0, "final")),
        }
    )


def test_what_fails_only_with_a_stand_in_waits_for_a_person():
    later = "from cards import Pile, toss\ndef kind():\n    return toss() if isinstance(Pile(), Pile) else -1\n"
    course("def kind(): ...\n", later, "def test_it(student): assert student.kind() == 1\n")
    by_match = "from cards import *\ndef kind():\n    match Pile():\n        case Pile(): return toss()\n"
    by_type = later.replace("isinstance(Pile(), Pile)", "type(Pile()) is Pile")
    loud = work(PILE + BAD_COIN.replace("()", "(loud=0)"), "from cards import toss\ndef kind(): return toss(loud=1)\n")
    assert_rows(
        {
            "plain": (work(PILE + BAD_COIN, later), (8.0, "final")),
            "match": (work(PILE + BAD_COIN, by_match), (2.0, "pending")),
            "type": (work(PILE + BAD_COIN, by_type), (2.0, "pending")),
            "parameter": (loud, (2.0, "pending")),
            "fails_alike": (work(BAD_PILE + COIN, later.replace("toss() if", "7 if")), (2.0, "final")),
            "no_class": (
                work(PILE + BAD_COIN, "from cards import toss\ndef kind(): return toss() + 2\n"),
                (2.0, "final"),
            ),
        }
    )


def test_a_copied_class_is_the_earlier_exercises():
    checks = "from cards import Pile\ndef test_it(student): assert issubclass(student.Hand, Pile)\n"
    course(HAND_STUB, HAND, f"{checks}def test_total(student): assert student.Hand().total() == 1\n")
    hand, bad_hand = (text.partition("\n")[2] for text in (HAND, BAD_HAND))
    assert_rows(
        {
            "one_file": ({"all.py": PILE + COIN + hand}, FULL),
            "with_a_bug": ({"all.py": PILE + COIN + bad_hand}, (7.0, "final")),
            "pasted": (work(PILE + COIN, PILE + hand), FULL),
            "changed": (work(PILE + COIN, f"{PILE}    size = 1\n{hand}"), (7.0, "pending")),
        }
    )


def test_a_version_that_a_later_exercise_imports_is_no_helper():
    course("raise NotImplementedError\n", PLAY, BY_FIXTURE)
    second = work(PILE + BAD_COIN, PLAY.replace("cards", "cards_v2")) | {"cards_v2.py": PILE + COIN}
    helped = work(f"import coins\n{BAD_PILE}def toss(): return coins.toss()\n", PLAY) | {"coins.py": COIN}
    assert_rows({"second": (second, (8.0, "pending")), "helped": (helped, (8.0, "final"))})


def test_a_file_written_in_another_letter_case_is_held():
    script = "open('out.csv', 'w').write('1')\n"
    course("raise NotImplementedError\n", script, "def test_it(run): assert run().files['out.csv'] == '1'\n")
    rows = {"case": (work(PILE + COIN, script.replace("out", "Out")), (4.0, "pending"))}
    rows["wrong"] = work(PILE + COIN, script.replace("'1'", "'2'")) | {"out.csv": "2"}, (4.0, "final")
    assert_rows(rows)


def test_a_copy_is_replaced_before_the_lines_below_it_run():
    course(
        "side = ...\n", "from cards import toss\nside = toss()\n", "def test_it(student): assert student.side == 1\n"
    )
    assert_rows({"pasted": (work(PILE + BAD_COIN, f"{BAD_COIN}side = toss()\n"), (8.0, "final"))})


def test_looking_into_a_stand_in_is_no_error():
    later = "from cards import Pile\ndef saved(): return Pile().__dict__\n"
    course("def saved(): ...\n", later, "def test_it(student): assert student.saved() == {'cards': [1]}\n")
    assert_rows(
        {
            "both": (work(BAD_PILE + COIN, later), (2.0, "pending")),
            "own": (work(PILE + BAD_COIN, later), (8.0, "final")),
        }
    )


def with_earlier(stub, reference, check):
    files = {"exercises/cards.py": stub, "solutions/cards.py": reference}
    write(files | {"solutions/checks/test_cards.py": f"def test_it(student): assert {check}\n"}, "course")


BANK = "class Refused(Exception): pass\nclass Overdrawn(Refused): pass\n"
NOT_PLAIN = {
    "an exception": (f"{BANK}def f(): raise Overdrawn", "try: f()\n    except Refused: return 1"),
    "state": ("SEEN = []\ndef f(): SEEN.append(1)", "f()\n    return len(SEEN)"),
    "an object that stays": ("import re\nWORD = re.compile('a')\ndef f(): ...", "return len(WORD.findall('a'))"),
}


@pytest.mark.parametrize("kind", NOT_PLAIN)
def test_right_work_is_never_a_final_loss(kind):
    earlier, body = NOT_PLAIN[kind]
    later = f"from cards import *\ndef g():\n    {body}\n"
    course("def g(): ...\n", later, "def test_it(student): assert student.g() == 1\n")
    with_earlier(earlier.replace("'a'", "''"), f"{earlier}\ndef mark(): return 1", "student.mark()")
    faulty = earlier.replace("raise Overdrawn", "...").replace("SEEN.append(1)", "...").replace("'a'", "'b'")
    assert_rows({"ada": (work(faulty, later), (0.0, "pending"))})


def test_a_stand_in_remembers_nothing_of_an_earlier_attempt():
    counter = "last = 0\ndef fresh():\n    global last\n    last += 1\n    return last\n"
    later = "from cards import fresh\ndef first(): return fresh()\n"
    course("def first(): ...\n", later, "def test_it(student): assert student.first() == 1\n")
    with_earlier("def fresh(): ...\n", counter, "student.fresh() == 1")
    third = {"exercises/third.py": "def first(): ...\n", "solutions/third.py": later}
    third["solutions/checks/test_third.py"] = "def test_it(student): assert student.first() == 1\n"
    third["exercises/course.yaml"] = "title: T\nexercises: {cards: {points: 4}, later: {points: 3}, third: {points: 3}}"
    write(third, "course")
    assert_rows({"ada": (work(counter.replace("+= 1", "+= 2"), later) | {"third.py": later}, (6.0, "final"))})


def test_a_value_that_is_an_answer_is_neither_lent_nor_shown():
    course("LIMIT = ...\n", "LIMIT = 73519\n", "def test_it(student): assert student.LIMIT == 73519\n")
    with_earlier("LIMIT = ...\n", "LIMIT = 73519\n", "student.LIMIT == 73519")
    assert_rows({"ada": (work("LIMIT = 1\n", "from cards import LIMIT\n"), (0.0, "pending"))})
    course(
        "def f(): ...\n",
        "from cards import LIMIT\ndef f(): return LIMIT % 2\n",
        "def test_it(student): assert student.f() == 1\n",
    )
    with_earlier("LIMIT = ...\n", "LIMIT = 73519\n", "student.LIMIT % 7 == 5")
    assert_rows({"ada": (work("LIMIT = 2\n", "from cards import LIMIT\ndef f(): return LIMIT\n"), (0.0, "final"))})
    grade("submissions --early")
    assert "73519" not in Path("out/students/ada/result.json").read_text()


def test_an_accumulator_is_no_copy_of_a_placeholder():
    later = "import cards\ntotal = 0\ndef add():\n    global total\n    total += cards.toss()\n    return total\n"
    course("def add(): ...\n", later, "def test_it(student): assert student.add() == 1\n")
    with_earlier("total = 0\ndef toss(): ...\n", f"total = 7\n{COIN}", "student.total == 7")
    assert_rows({"ada": (work(f"total = 0\n{BAD_COIN}", later), (6.0, "final"))})


def test_a_muted_module_may_keep_the_stream():
    later = "from cards import show\nshow(input())\n"
    course("raise NotImplementedError\n", later, BY_FIXTURE)
    show = "import sys\ndef show(x, out=sys.stdout): print(x, 1, file=out)\n"
    with_earlier("def show(x): ...\n", show, "student.show")
    assert_rows({"ada": (work(f"{show}show(0)\n", later), FULL)})


def test_a_fault_costs_once_wherever_the_function_is_written():
    twice = "def twice(): return 2 * toss()\n"
    course(
        "def twice(): ...\n", f"from cards import toss\n{twice}", "def test_it(student): assert student.twice() == 2\n"
    )
    documented = 'from numbers import Real\ndef toss() -> Real:\n    """Heads."""\n    return 0\n'
    own = work(f"{PILE}from mine import toss\n", f"from mine import *\n{twice}") | {"mine.py": BAD_COIN}
    assert_rows(
        {
            "in_a_module": (own, (8.0, "final")),
            "bare_copy": (work(PILE + documented, BAD_COIN + twice), (8.0, "final")),
            "namesake": (own | {"cards.py": BAD_PILE + COIN}, (2.0, "pending")),
            "draft_beside": (work(PILE + COIN, "def twice(): return 3\n") | {"cards_old.py": BAD_COIN}, (4.0, "final")),
        }
    )


def test_a_name_from_a_file_that_does_not_load_waits_for_a_person():
    later = "from cards import *\ndef twice(): return math.floor(2 * toss())\n"
    course("def twice(): ...\n", f"import math\n{later}", "def test_it(student): assert student.twice() == 2\n")
    own_fault = f"import math\n{later.replace('2 *', '3 *')}"
    rows = {"star": (work("import math\nclass Pile\n", later), (0.0, "pending"))}
    assert_rows(rows | {"own_fault": (work("class Pile\n", own_fault), (0.0, "final"))})


def test_an_import_that_is_circular_or_by_an_old_name_is_held():
    later = "from cards import toss\ndef twice(): return 2 * toss()\n"
    course("def twice(): ...\n", later, "import cards, later\ndef test_it(): assert later.twice() == 2\n")
    assert_rows(
        {
            "circular": (work(f"import later\n{PILE}{COIN}", later), (4.0, "pending")),
            "old_name": (work(PILE + COIN, later.replace("cards", "part1")), (4.0, "pending")),
            "helper": (work(PILE + COIN, "from tools import flip\ndef twice(): return flip()\n"), (4.0, "final")),
            "stub_below": (work(PILE + COIN, f"{later}def twice():\n    '''Later.'''\n    pass\n"), (4.0, "pending")),
        }
    )
