"""`grader hint` and `grader debug`, as a learner runs them."""

from grader.authoring.release import release_course
from grader.course.load import load_course
from tests.study.learner import DOUBLE, HALVE, WRONG_DOUBLE
from tests.support import run_grader, write_files


def hints(folder, count):
    runs = [run_grader("hint", cwd=folder) for _ in range(count)]
    assert all((done.returncode, done.stderr) == (0, "") for done in runs)
    return [done.stdout for done in runs]


def test_each_hint_goes_one_step_further_and_a_new_fault_begins_again(workspace):
    write_files(workspace, {"exercises/ex1_double.py": WRONG_DOUBLE})
    example, line, kind, edit, solution = hints(workspace, 5)
    assert "print(double(5))\n# Yours:    15\n# Expected: 10" in example and "line 2" not in example
    assert "A small change at line 2 of ex1_double.py" in line and "constant" not in line
    assert "look for a wrong or missing constant" in kind and "2 * x" not in kind
    assert "-    return 3 * x\n    +    return 2 * x" in edit
    assert "solutions/ex1_double.py" in solution and "last hint" in solution
    write_files(workspace, {"exercises/ex1_double.py": "def double(x):\n    return -2 * x\n"})
    assert hints(workspace, 1)[0].startswith("Hint 1 of 5")
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE, "exercises/ex2_halve.py": HALVE})
    assert hints(workspace, 1) == ["No check fails.\n"]


def test_a_handouts_hints_stop_before_the_edit(tiny_course):
    release_course(load_course(tiny_course), handout := tiny_course.with_name("handout"), None)
    write_files(handout, {"exercises/ex1_double.py": "def double(x):\n    return 2 * x + 1\n"})
    example, line, kind, again = hints(handout, 4)
    assert "print(double(0))\n# Yours:    1\n" in example and "line 2" in line
    assert "last hint" in kind and "return 2 * x\n" not in again


def test_debug_stops_in_the_learners_function_with_the_example(workspace):
    annotated = "from __future__ import annotations\n" + WRONG_DOUBLE.replace("(x)", "(x: Number)")
    write_files(
        workspace, {"exercises/ex1_double.py": f"{annotated}\nprint(double(int(input())))\ndouble = double(1)\n"}
    )
    done = run_grader("debug", "ex1", cwd=workspace, input="p x + 100\nc\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert "ex1_double.py(3)double()\n-> return 3 * x\n(Pdb) 105\n(Pdb) 15\n" in done.stdout
