"""A second version of some work holds the points that it lost, wherever it is. A mere copy holds nothing."""

import json

import pytest

from grader.course.load import load_course
from tests.intake.support import notebook, read_all, zipped
from tests.support import write_files

STUB = "def longest(s):\n    raise NotImplementedError\n"
WORDS, FIXED = (f"def longest(s):\n    return {pick}(s.split(), key=len)\n" for pick in ("min", "max"))
CART, TOTAL = "class Cart:\n    items = ()\n", "    def total(self):\n        return sum(self.items)\n"
LESSON = "Start from this:\n\n    def longest(s):\n        ...\n"
WORK = {"words.py": WORDS, "cart.py": CART + TOTAL, "mean.py": "print(0)\n", "quiz.answers.yaml": "size: 15\n"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {
        "exercises/course.yaml": "title: T\nquizzes: {quiz: {points: 1}}\n"
        "exercises: {words: {points: 1}, cart: {points: 1}, mean: {points: 1}}\n",
        "exercises/words.py": STUB,
        "exercises/cart.py": "class Cart:\n    def total(self): ...\n",
        "exercises/mean.py": "# your code here\n",
        "exercises/lesson.md": LESSON,
        "quizzes/quiz.yaml": "questions:\n- id: size\n",
    }
    return load_course(write_files(tmp_path_factory.mktemp("course"), files))


@pytest.fixture
def reasons(course, packed):
    def reasons(files):
        files = {name: text for name, text in (WORK | files).items() if text is not None}
        work = read_all(course, packed("ada", files), layout="one")["ada"]
        return work.held | {item: doubt.reason for item, doubt in work.doubts.items()}

    return reasons


def docx(text):
    paragraphs = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in text.split("\n"))
    return zipped({"word/document.xml": f"<w:body>{paragraphs}</w:body>"})


def run_in_order(text, *counts):
    content = json.loads(text)
    for cell, count in zip(content["cells"][1:], counts, strict=True):
        cell["execution_count"] = count
    return json.dumps(content)


@pytest.mark.parametrize(
    ("item", "files"),
    [
        ("words", {"README.md": f"Use this:\n```python\n{FIXED}```\n"}),
        ("words", {"words_fixed.docx": b"PK"}),
        ("words", {"words v2.pdf": "%PDF"}),
        ("words", {"Report.docx": docx(FIXED)}),
        (
            "words",
            {"words.odt": zipped({"content.xml": "def longest(s):<text:line-break/><text:tab/>x"})},
        ),
        ("words", {"cart.py": CART + TOTAL + FIXED}),
        ("words", {"test_mine.py": FIXED}),
        ("words", {"words.py": FIXED + STUB}),
        ("words", {"words.py": None, "words.ipynb": notebook(WORDS).replace("# Notes", json.dumps(FIXED)[1:-1])}),
        ("words", {"words.py": None, "words.ipynb": run_in_order(notebook(FIXED, WORDS), 7, 3)}),
        ("cart", {"README.md": TOTAL.replace("sum", "len")}),
        ("cart", {"cart.py": None, "cart.ipynb": notebook(CART, TOTAL)}),
        ("mean", {"README.md": "It should be\n\n    print(1)\n"}),
        ("quiz", {"README.md": "I mistyped.\n- size: 1500\n"}),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else value,
)
def test_another_version_holds_that_item_alone(reasons, item, files):
    assert list(reasons(files)) == [item]


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": f"My work, which uses `print(x)`:\n```python\n{WORDS}```\n{TOTAL}\nsize: 15\n"},
        {"lesson.md": LESSON, "my notes.md": LESSON + "\nMine", "quiz.yaml": "questions:\n- id: size\n"},
        {"words.pdf": "%PDF", "report.pdf": "%PDF", "words_plot.png": b"\x89PNG", "Report.docx": docx(WORDS)},
        {"Report.docx": b"PK", "~$Report.docx": b"\0", "Empty.odt": zipped({"x": ""})},
        {"README.md": 'def longest(s: str) -> str:\n\nand\n\n  def total(self):\n    """The sum."""\n'},
        {"cart.py": CART + TOTAL + WORDS},
        {"cart.py": f"{CART}{TOTAL}    def longest(self):\n        return 0\n"},
        {"words.py": "import tools\ndef longest(s):\n    return tools.longest(s)\n", "tools.py": FIXED},
        {"words.py": STUB + WORDS},
        {"words.py": None, "words.ipynb": run_in_order(notebook(FIXED, WORDS), 3, 7)},
        {"cart.py": None, "cart.ipynb": notebook(CART, TOTAL, "Cart.total = total")},
    ],
    ids=" ".join,
)
def test_a_copy_or_a_write_up_holds_nothing(reasons, files):
    assert reasons(files) == {}


def test_the_reason_names_the_cell_of_a_method_outside_its_class(reasons):
    assert "total in cell 3" in reasons({"cart.py": None, "cart.ipynb": notebook(CART, TOTAL)})["cart"]


@pytest.mark.parametrize("name", ["test_words.py", "words_fixed.docx", "notes.txt"])
def test_nobody_is_told_to_keep_one_copy_of_their_only_one(reasons, name):
    assert "Keep one" not in reasons({"words.py": None, name: WORDS})["words"]
