import io
import os
import shutil
import zipfile

import pytest
import yaml
from msgspec.structs import replace

from grader.authoring.release import handout, release_course
from grader.authoring.release_wheel import WHEEL_NAME
from grader.course.load import load_course
from grader.course.quizzes import load_quizzes
from grader.model.errors import UserError
from grader.study.workspace import start_workspace
from tests.authoring.courses import STOCKROOM, files_in, stockroom
from tests.support import ROOT, run_grader, write_files

SETTINGS = """\
data: [prices/list.csv]  # CANARY
limits: {cpu_seconds: 2}
late: {deadline: 2030-01-31 23:59, timezone: UTC, percent_per_day: 5}
"""


def test_only_the_allow_list_is_released_and_no_secret_is_in_it(tmp_path):
    root = stockroom(
        tmp_path,
        ("exercises/course.yaml", "third shelf", "CANARY"),
        ("exercises/course.yaml", "", SETTINGS),
        *[("quizzes/errors.yaml", secret, "CANARY") for secret in ("Look at", "A clause", "So that", "Says that")],
        ("quizzes/errors.yaml", "", "# CANARY\n"),
    )
    public = ["exercises/lesson.md", "exercises/lesson/figures/shelf.svg", "exercises/prices/list.csv"]
    private = ["README.md", ".git/config", "quizzes/exam.yaml", "quizzes/errors.answers.yaml", "grades/marks.yaml"]
    private += [f"exercises/{name}" for name in ("notes.md", "stock_solved.py", "prices/real.csv", "checks/.env")]
    private += ["exercises/checks/__pycache__/test_stock.pyc"]
    write_files(root, dict.fromkeys(public, "public") | dict.fromkeys(private, "CANARY"))
    course = load_course(root)
    release_course(course, tmp_path / "handout", None)

    files = files_in(tmp_path / "handout")
    assert sorted(files) == sorted(
        [
            *public,
            *(f"exercises/{name}.py" for name in ("stock", "retry", "checks/test_stock", "checks/test_retry")),
            *("exercises/course.yaml", "quizzes/errors.yaml", "quizzes/errors.answers.yaml"),
            *("README.md", ".github/workflows/check.yml", ".grader/stubs/stock.py", ".grader/stubs/retry.py"),
            *(".gitignore", WHEEL_NAME),
        ]
    )
    assert [name for name, content in files.items() if b"CANARY" in content] == []
    assert load_course(tmp_path / "handout").settings == replace(course.settings, seed="", handout=True)
    assert not load_quizzes(load_course(tmp_path / "handout"))["errors"].has_keys


def test_the_bundled_handout_has_no_key_and_no_reference_function():
    course = load_course(ROOT)
    files = handout(course)
    with zipfile.ZipFile(io.BytesIO(files.pop(WHEEL_NAME))) as wheel:
        assert "grader/web/static/review/main.js" in wheel.namelist()
        assert not [name for name in wheel.namelist() if "solutions/" in name or "bundled" in name]
        everything = b"\n".join([*files.values(), *map(wheel.read, wheel.namelist())]).decode()
    for exercise in course.settings.exercises:
        for function in course.reference(exercise).read_text(encoding="utf-8").split("\ndef ")[1:]:
            assert function.strip() not in everything
    for quiz in course.settings.quizzes:
        for question in yaml.safe_load(files[f"quizzes/{quiz}.yaml"])["questions"]:
            assert not question.keys() & {"answer", "explain", "rubric", "tolerance", "vary"}
            assert all(choice.keys() == {"text"} for choice in question.get("choices", ()))


def test_check_works_in_the_handout_and_the_autograder_is_built_beside_it(tmp_path):
    folder = tmp_path / "handout"
    assert run_grader("release", folder, "--gradescope", tmp_path / "a.zip", "--course", STOCKROOM).returncode == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert {"run_autograder", "course/solutions/stock.py"} <= set(archive.namelist())
    assert run_grader("check", cwd=folder).returncode == 1

    for name in ("stock.py", "retry.py"):
        shutil.copy(STOCKROOM / "solutions" / name, folder / "exercises")
    write_files(folder, {"quizzes/errors.answers.yaml": "caught: a\nwhy: To be safe"})
    done = run_grader("check", cwd=folder)
    assert (done.returncode, "public checks" in done.stdout) == (0, True), done.stdout + done.stderr


@pytest.mark.parametrize(
    ("link", "name", "target"),
    [
        (os.symlink, "stock.py", "solutions/stock.py"),
        (os.symlink, "lesson", "solutions"),
        (os.symlink, "lesson.md", "quizzes/errors.yaml"),
        (os.symlink, "checks/more", "solutions/checks"),
        (os.symlink, "checks/settings.yaml", "exercises/course.yaml"),
        (os.link, "checks/test_more.py", "solutions/checks/test_stock.py"),
        (shutil.copy, "stock.py", "solutions/stock.py"),
    ],
)
def test_a_secret_under_a_public_name_stops_the_release(tmp_path, link, name, target):
    root = stockroom(tmp_path)
    (root / "exercises" / name).unlink(missing_ok=True)
    link(root / target, root / "exercises" / name)
    with pytest.raises(UserError, match=r"is a secret file|same as its solution"):
        release_course(load_course(root), tmp_path / "handout", None)
    assert not (tmp_path / "handout").exists()


def test_hidden_checks_may_link_to_a_public_helper(tmp_path):
    root = stockroom(tmp_path, ("exercises/checks/shared.py", "", "SIZE = 3\n"))
    (root / "solutions/checks/shared.py").symlink_to(root / "exercises/checks/shared.py")
    assert "exercises/checks/shared.py" in handout(load_course(root))


def test_releasing_again_restores_files_but_never_overwrites_work(tmp_path):
    course = load_course(STOCKROOM)
    release_course(course, tmp_path, None)
    whole = files_in(tmp_path)
    (tmp_path / "README.md").unlink()
    release_course(course, tmp_path, None)
    assert files_in(tmp_path) == whole

    (tmp_path / "README.md").unlink()
    worked = files_in(write_files(tmp_path, {"exercises/stock.py": "my work"}))
    with pytest.raises(UserError, match=r"different exercises/stock\.py"):
        release_course(course, tmp_path, None)
    assert files_in(tmp_path) == worked


@pytest.mark.parametrize(
    ("dest", "autograder", "said"),
    [
        ("course", None, "holds a solutions/ folder"),
        ("course/exercises/out", None, "inside the course's own files"),
        ("handout", "handout/a.zip", "would hold the solutions"),
        ("handout", "course/exercises/lesson/a.zip", "would hold the solutions"),
        ("handout", "submissions.zip", "is not an earlier autograder"),
    ],
)
def test_an_unsafe_destination_is_refused(tmp_path, dest, autograder, said):
    course = load_course(stockroom(tmp_path))
    before = files_in(write_files(tmp_path, {"submissions.zip": "precious"}))
    with pytest.raises(UserError, match=said):
        release_course(course, tmp_path / dest, autograder and tmp_path / autograder)
    assert files_in(tmp_path) == before


def test_a_learners_workspace_is_not_released_as_if_it_held_stubs(tmp_path):
    start_workspace(tmp_path / "mine", STOCKROOM)
    with pytest.raises(UserError, match="learner's workspace"):
        release_course(load_course(tmp_path / "mine"), tmp_path / "handout", None)
