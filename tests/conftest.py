import signal

import pytest
from hypothesis import settings

from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.study.workspace import start_workspace
from tests.quiz.samples import Sample
from tests.study.learner import TINY_COURSE
from tests.support import ROOT, tool, write_files
from tests.toy import TOY, OpenCourse

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would each command that a test stops with it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def browser():
    chromium = tool("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()


@pytest.fixture
def short_timers(page):
    """The pages' polls and pauses, which are paced for a person, last a tenth of a second at most."""
    page.context.add_init_script("{ const real = setTimeout; setTimeout = (f, ms) => real(f, Math.min(ms, 100)) }")


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture(scope="module")
def open_course(tmp_path_factory):
    """Writes a course and keeps one warm Grader for it until the module ends."""
    graders = []

    def open_(files):
        root = write_files(tmp_path_factory.mktemp("course"), files)
        graders.append(Grader(load_course(root), unconfined_ok=True))
        return OpenCourse(graders[-1])

    yield open_
    for grader in graders:
        grader.close()


@pytest.fixture(scope="module", params=["called directly", "through pytest"])
def open_both_ways(request, open_course):
    """Simple checks are called without pytest, unless the course has a hook. The verdicts must be the same."""

    def open_(files):
        name = "solutions/checks/conftest.py"
        hook = "\ndef pytest_runtest_setup(item):\n    pass\n" * (request.param == "through pytest")
        return open_course(files | ({name: files.get(name, "") + hook} if hook else {}))

    return open_


@pytest.fixture(scope="module")
def toy(open_course):
    return open_course(TOY)


@pytest.fixture(scope="module")
def confined_toy(toy):
    if toy.grader.confinement() == "none":
        pytest.skip("this host cannot confine student code")
    return toy


@pytest.fixture
def tiny_course(tmp_path):
    return write_files(tmp_path / "course", TINY_COURSE).resolve()


@pytest.fixture
def patient_course(tiny_course):
    """A check of it that hangs would outlast the test."""
    limits = "limits: {cpu_seconds: 600, exercise_seconds: 600}\n"
    manifest = tiny_course / "exercises/course.yaml"
    manifest.write_text(manifest.read_text(encoding="utf-8") + limits, encoding="utf-8")


@pytest.fixture
def workspace(tiny_course):
    start_workspace(tiny_course.with_name("mine"), tiny_course)
    return tiny_course.with_name("mine")


@pytest.fixture
def rope_workspace(tmp_path):
    start_workspace(tmp_path / "my-rope", ROOT)
    return (tmp_path / "my-rope").resolve()


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return Sample(tmp_path_factory.mktemp("course"))
