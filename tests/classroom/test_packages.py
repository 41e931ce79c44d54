"""A course in a package, with a provided module and classes that build on each other."""

import pytest

from tests.classroom.commands import FULL, assert_rows, write

ERRORS = "class Empty(Exception):\n    pass\n"
IMPORT = "from shop.errors import Empty\n"
QUEUE = """class Queue:
    def __init__(self): self.items = []
    def size(self): return len(self.items)
    def add(self, item): self.items.append(item)
    def take(self):
        if not self.items: raise Empty
        return self.items.pop(0)
"""
MISCOUNTS = QUEUE.replace("len(self.items)", "len(self.items) + 1")
USES = "from shop.queue import Queue\n"
TILL = "def waiting():\n    return Queue().size()\ndef first(item):\n    q = Queue(); q.add(item); return q.take()\n"
COURSE = {
    "exercises/course.yaml": "title: Shop\nexercises: {shop.queue: {points: 4}, shop.till: {points: 6}}\n"
    "provided: [shop/__init__.py, shop/errors.py]\n",
    "exercises/shop/__init__.py": "",
    "exercises/shop/errors.py": ERRORS,
    "exercises/shop/queue.py": "class Queue: ...\n",
    "exercises/shop/till.py": "def waiting(): ...\ndef first(item): ...\n",
    "solutions/shop/queue.py": IMPORT + QUEUE,
    "solutions/shop/till.py": USES + TILL,
    "solutions/checks/test_queue.py": f"import pytest\n{IMPORT}{USES}def test_size(): assert Queue().size() == 0\n"
    "def test_empty():\n    with pytest.raises(Empty): Queue().take()\n",
    "solutions/checks/test_till.py": "def test_waiting(student): assert student.waiting() == 0\n"
    "def test_first(student): assert student.first(3) == 3\n",
}
RIGHT = {"shop/queue.py": IMPORT + QUEUE, "shop/till.py": USES + TILL}


@pytest.fixture(autouse=True)
def course(in_empty_folder):
    write(COURSE, "course")


def test_a_provided_module_is_the_courses_by_any_name():
    beside = f"from errors import Empty\n{QUEUE}"
    moved = {"src/errors.py": ERRORS, "src/till.py": f"from src.queue import Queue\n{TILL}"}
    added = {"shop/errors.py": f"{ERRORS}class Full(Exception): ...\n"}
    remark = {"shop/errors.py": f"# size\n{ERRORS}"}
    exported = {"shop/__init__.py": USES, "shop/till.py": f"from shop import Queue\n{TILL}"}
    namesake = {"mine/errors.py": "def zero(): return 0\n"}
    namesake["shop/till.py"] = f"from mine.errors import zero\n{USES}{TILL}waiting = zero\n"
    work = {
        "namesake": (RIGHT | namesake, FULL),
        "beside": (RIGHT | {"shop/queue.py": beside}, FULL),
        "flat": ({"queue.py": beside, "errors.py": ERRORS, "till.py": USES + TILL}, FULL),
        "moved": (moved | {"src/queue.py": f"from src import errors\nEmpty = errors.Empty\n{QUEUE}"}, FULL),
        "pasted": (RIGHT | {"shop/queue.py": ERRORS + QUEUE}, (8.0, "pending")),
        "remark": (RIGHT | remark | {"shop/queue.py": IMPORT + MISCOUNTS}, (8.0, "final")),
        "unused": (RIGHT | added | {"shop/queue.py": IMPORT + MISCOUNTS}, (8.0, "final")),
        "exported": (RIGHT | exported, (4.0, "pending")),
        "pythons": (RIGHT | {"shop/till.py": f"from queue import Queue\n{TILL}"}, (4.0, "pending")),
        "conflict": (RIGHT | {"shop/till.py": f"<<<<<<< HEAD\n{USES}=======\n>>>>>>> b\n{TILL}"}, (4.0, "pending")),
    }
    assert_rows(work)


def test_a_fault_in_a_class_costs_once():
    extended = {"shop/queue.py": f"{IMPORT}{MISCOUNTS}    def count(self): return self.size()\n"}
    counts_first = TILL.replace("q.add(item);", "q.count(); q.add(item);")
    work = {
        "one_file": ({"all.py": IMPORT + MISCOUNTS + TILL}, (8.0, "final")),
        "own_method": (extended | {"shop/till.py": USES + counts_first}, (8.0, "final")),
        "needs_it": (extended | {"shop/till.py": USES + TILL.replace("size", "count")}, (5.0, "pending")),
        "misspelt": (extended | {"shop/till.py": USES + TILL.replace("size", "sise")}, (5.0, "final")),
    }
    assert_rows(work)


def test_an_exception_that_is_another_class_costs_nothing():
    spare = "def spare(q):\n    try: return q.take()\n    except Late: return 0\n"
    queue, uses = QUEUE.replace("Empty", "Late"), "from shop.queue import Queue, Late\n"
    late = "class Late(Exception): pass\n"
    files = {"exercises/shop/queue.py": f"{late}class Queue: ...\n", "solutions/shop/queue.py": late + queue}
    files |= {"solutions/shop/till.py": uses + TILL + spare}
    files |= {"solutions/checks/test_queue.py": f"{USES}def test_size(): assert Queue().size() == 0\n"}
    checks = "def test_waiting(student): assert student.waiting() == 0\n"
    checks += "def test_spare(student): assert student.spare(Queue()) == 0\n"
    write(files | {"solutions/checks/test_till.py": USES + checks}, "course")
    counting = spare.replace("Late: return 0", "IndexError: return q.size()")
    based = late.replace("Exception", "IndexError") + MISCOUNTS.replace("Empty", "Late")
    work = {
        "one_file": ({"all.py": late + queue + TILL + spare}, FULL),
        "own_base": ({"queue.py": based, "till.py": USES + TILL + spare.replace("Late", "IndexError")}, (6.0, "final")),
        "both": ({"queue.py": based, "till.py": USES + TILL + counting}, (3.0, "pending")),
        "renamed": ({"line.py": late + queue, "till.py": f"from line import *\n{TILL}spare = str"}, (3.0, "pending")),
    }
    assert_rows(work)
