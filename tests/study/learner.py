"""A very small course, and a learner's running `grader serve`."""

import subprocess
from contextlib import contextmanager

from tests.support import command, environment

DOUBLE = "def double(x):\n    return 2 * x\n"
WRONG_DOUBLE = "def double(x):\n    return 3 * x\n"
ENDLESS = "import time\ndef double(x):\n    while time.time():\n        pass\n"  # which cannot be proved so
HALVE = "def halve(x):\n    return x / 2\n"

TINY_COURSE = {
    "exercises/course.yaml": """
        title: Tiny
        exercises:
          ex1_double: {points: 4}
          ex2_halve: {points: 4}
        quizzes:
          essay: {points: 2, answer_file: essay.md}
    """,
    "exercises/ex1_double.py": "def double(x):\n    raise NotImplementedError\n",
    "exercises/ex2_halve.py": "def halve(x):\n    raise NotImplementedError\n",
    "exercises/essay.md": "# Why double?\n\n## Answer\n",
    "exercises/checks/test_ex1_double.py": "def test_zero(student):\n    assert student.double(0) == 0\n",
    "exercises/checks/test_ex2_halve.py": "def test_zero(student):\n    assert student.halve(0) == 0\n",
    "solutions/ex1_double.py": DOUBLE,
    "solutions/ex2_halve.py": HALVE,
    "solutions/checks/test_ex1_double.py": '''
        from grader import expect

        def test_doubles(student, reference):
            """Doubles five"""
            expect(student.double(5), reference.double(5))
    ''',
    "solutions/checks/test_ex2_halve.py": "def test_halves(student):\n    assert student.halve(5) == 2.5\n",
    "quizzes/essay.yaml": """
        title: Essay
        questions:
          - {id: why, type: written, ask: "Why double?", answer: To have more., rubric: [Says more, Is short]}
    """,
    "quizzes/kinds.yaml": """
        title: Every kind
        questions:
          - id: choice
            type: choice
            topic: Letters
            ask: Which is <b>even</b>?
            explain: It is $2 \\times 2$.
            choices: [{text: Three, why: One is left over.}, {text: Four, right: true}]
          - id: multi
            type: multi
            topic: Letters
            ask: Which are odd?
            choices: [{text: One, right: true}, Two, {text: Three, right: true}]
          - {id: truefalse, type: truefalse, ask: One is even., answer: false}
          - {id: number, type: number, vary: {n: {from: 2, to: 900}}, ask: "Halve <<2 * n>>.", answer: n}
          - {id: short, type: short, ask: "Not odd?", answer: even, wrong: [odd]}
          - {id: order, type: order, ask: Smallest first., choices: [Two, Three, One], answer: [c, a, b]}
          - {id: match, type: match, ask: Double., prompts: [One, Two], choices: [Four, Two, Six], answer: [b, a]}
          - {id: written, type: written, ask: "Why?", answer: It halves., rubric: [Says halves, Is short]}
    """,
}


@contextmanager
def running(*args, cwd):
    with subprocess.Popen(
        command(*args), cwd=cwd, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(folder):
    """Gives the address. The server must have logged nothing by the end."""
    with running("serve", "--no-browser", cwd=folder) as process:
        line = process.stdout.readline()
        assert line.startswith("Open http://127.0.0.1:"), process.stderr.read()
        yield line.split()[1]
        process.kill()
        assert process.stderr.read() == ""
