"""`grader new --from`, as an instructor with an existing assignment uses it."""

import pytest
import yaml

from grader.authoring.moving_in.course import course_from
from grader.authoring.moving_in.stubs import stub_of
from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.grading.samples import reference_submission
from tests.support import result_of, run_grader, write_files

CART = '''
    """A shopping cart."""
    import json
    from dataclasses import dataclass
    from shop.money import Money
    from shop._rounding import to_cents

    TAX = 20
    LIMIT = 3

    @dataclass
    class Cart:
        """Holds prices."""
        owner: str = ""

        def total(self, prices, limit=LIMIT) -> Money:
            """The sum of at most `limit` prices."""
            return Money(self._sum(prices[:limit]))

        def _sum(self, prices):
            return to_cents(sum(prices))  # SECRET

    def load(path):
        with open(path) as file:
            return json.load(file)
'''

FOLDER = {
    "src/shop/__init__.py": "from shop.cart import Cart\n",
    "src/shop/cart.py": CART,
    "src/shop/money.py": "class Money:\n    def __init__(self, cents):\n        self.cents = cents\n",
    "src/shop/_rounding.py": "def to_cents(x):\n    return round(100 * x)  # SECRET\n",
    "src/receipt.py": "from shop.cart import Cart\ndef line(prices):\n    return f'{Cart().total(prices).cents}c'\n",
    "tests/conftest.py": "import pytest\nfrom shop import Cart\n@pytest.fixture\ndef cart():\n    return Cart()\n",
    "tests/test_cart.py": """
        import json
        from pathlib import Path
        from shop import cart as module
        from shop.money import Money

        HERE = Path(__file__).parent

        def test_total(cart):
            total = cart.total([1.5, 2])
            assert isinstance(total, Money) and total.cents == json.loads((HERE / "expected.json").read_text())
        def test_owner(cart):
            assert cart.owner == ""
        def test_tax():
            assert module.TAX == 20
        def test_load():
            assert module.load(HERE / "prices.json") == [1, 2]
    """,
    "tests/expected.json": "350",
    "tests/prices.json": "[1, 2]",
    "tests/receipt_test.py": "from receipt import line\ndef test_line():\n    assert line([1]) == '100c'\n",
    "tests/test_more.py": "import receipt\ndef test_line():\n    assert receipt.line([]) == '0c'\n",
    "README.md": "SECRET",
}


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moving")
    write_files(folder / "lab", FOLDER)
    done = run_grader("new", "course", "--from", "lab", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_course_verifies_with_the_tests_unchanged(moved):
    done = run_grader("verify", cwd=moved / "course")
    assert done.returncode == 0, done.stdout
    checks = moved / "course/solutions/checks/test_shop_cart.py"
    assert checks.read_bytes() == (moved / "lab/tests/test_cart.py").read_bytes()
    settings = yaml.safe_load((moved / "course/exercises/course.yaml").read_text())
    assert settings["exercises"] == {
        "shop.cart": {"points": 10, "weights": {"test_owner": 0}},
        "receipt": {"points": 10},
    }
    assert (sorted(settings["provided"]), settings["data"]) == (["shop/__init__.py", "shop/money.py"], ["prices.json"])


def test_the_handout_has_no_secret_and_its_work_is_graded(moved):
    assert run_grader("release", "../ada", cwd=moved / "course").returncode == 0
    handed = [path for path in (moved / "ada").rglob("*") if path.is_file()]
    assert not [path for path in handed if b"SECRET" in path.read_bytes() or b"350" in path.read_bytes()]
    work = {
        "shop/cart.py": "from .money import Money\nTAX = 19\nclass Cart:\n total = lambda s, p: Money(100 * sum(p))",
        "shop/money.py": "raise SystemExit('the copy of a student is not used')",
        "receipt.py": "import shop\ndef line(prices):\n    return '%dc' % shop.Cart().total(prices).cents",
    }
    write_files(moved / "ada/exercises", work)
    assert run_grader("grade", "ada", "--course", "course", cwd=moved).returncode == 0
    cart, receipt = result_of(moved / "grades", "ada")["items"]
    assert [check["status"] for check in cart["checks"]] == ["passed", "failed", "failed", "not_attempted"]
    assert (receipt["score"], len(receipt["checks"])) == (10, 2)


def test_a_stub_keeps_what_its_signatures_need_and_no_more():
    source = "\n".join(line.removeprefix("    ") for line in CART.splitlines())
    assert stub_of(source, {"TAX"}) == (
        '"""A shopping cart."""\n\nfrom dataclasses import dataclass\nfrom shop.money import Money\n\n'
        'TAX = ...\nLIMIT = 3\n\n\n@dataclass\nclass Cart:\n    """Holds prices."""\n    owner: str = \'\'\n\n'
        '    def total(self, prices, limit=LIMIT) -> Money:\n        """The sum of at most `limit` prices."""\n'
        "        raise NotImplementedError\n\n\ndef load(path):\n    raise NotImplementedError\n"
    )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.py": ""}, "has no tests"),
        ({"a.py": "", "b.py": "", "test_all.py": "import a, b\ndef test_it(): ..."}, "Rename it test_MODULE.py"),
        ({"a.py": "def (", "test_a.py": "def test_it(): ..."}, "a.py:1: is not valid Python"),
        ({"random.py": "", "test_random.py": "def test_it(): ..."}, "Rename the exercise"),
        ({"a.py": "", "a_test.py": "def test_it(): ...", "test_a.py": "if 1:\n def test_it(): ..."}, "this block"),
    ],
)
def test_a_folder_that_cannot_be_read_as_a_course_is_refused(tmp_path, files, cause):
    write_files(tmp_path / "lab", files)
    done = run_grader("new", "course", "--from", "lab", cwd=tmp_path)
    assert (done.returncode, cause in done.stderr, (tmp_path / "course").exists()) == (2, True, False)


def test_a_file_beside_the_tests_is_data_even_if_the_solution_hides_its_absence(tmp_path, confined_toy):
    files = {
        "poem.txt": "roses",
        "work.py": "def read(path):\n    try: return open(path).read()\n    except OSError: return None\n",
        "test_work.py": "import pathlib, work\n"
        "def test_it(): assert work.read(pathlib.Path(__file__).parent / 'poem.txt') == 'roses'\n",
    }
    course_from(write_files(tmp_path / "source", files), tmp_path / "course")
    assert yaml.safe_load((tmp_path / "course/exercises/course.yaml").read_text())["data"] == ["poem.txt"]


def test_joining_a_modules_test_files_keeps_each_test_once(tmp_path):
    files = {
        "work.py": "def one():\n    return 1\n",
        "shared.py": "import work\ndef test_shared(): assert work.one()\n",
        "test_work.py": "import work\n" + "def test_twice(): assert work.one()\n" * 2,
        "work_test.py": "from unittest import TestCase\nimport work\nfrom shared import test_shared\n"
        "def test_own(): assert work.one()\n",
    }
    course_from(write_files(tmp_path / "source", files), tmp_path / "course")
    with Grader(load_course(tmp_path / "course"), unconfined_ok=True) as grader:
        (item,) = grader.grade(reference_submission(grader.course)).items
    assert [(check.id, check.status) for check in item.checks] == [
        (name, "passed") for name in ("test_twice", "test_shared", "test_own")
    ]


@pytest.mark.parametrize(
    ("start", "kept"),
    [("main()", True), ("sys.exit(main(sys.argv[1:]))", True), ("print(main() + 1)", False), ("_run()", False)],
)
def test_a_scripts_stub_still_calls_its_main_function(start, kept):
    source = f"import sys\ndef main(): ...\ndef _run(): ...\nif __name__ == '__main__':\n    {start}\n"
    stub = stub_of(source, ())
    assert stub.endswith(f'NotImplementedError\n\n\nif __name__ == "__main__":\n    {start}\n') == kept
    assert ("__main__" in stub, "import sys" in stub) == (kept, "sys" in start)


def test_a_stub_imports_what_the_tests_use_of_the_other_modules_that_students_get():
    assert '"""\n\nimport numpy as np\n\n\ndef' in stub_of(
        "import heapq\nimport numpy as np\ndef f(): ...", (), ["numpy"]
    )
    source = "from .nodes import Node, spare\nfrom secret import Trick\ndef first(): return Node(spare, Trick)\n"
    assert "\nfrom .nodes import Node\n\n\ndef first" in stub_of(source, {"Node", "Trick"}, ["ds.nodes"])
