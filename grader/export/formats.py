"""Every format that `grader export` writes. `--help` reads this, so each module is imported only when it is used."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    module: str  # within grader.export
    file: str  # within OUT/exports, unless --output names another

    def load(self) -> ModuleType:
        return import_module(f"grader.export.{self.module}")


# Each module has `write(export: Export) -> None`.
RESULT_FORMATS = {
    "canvas": Format("gradebooks.canvas", "canvas.csv"),
    "moodle": Format("gradebooks.moodle", "moodle.csv"),
    "feedback": Format("feedback", "feedback.zip"),
    "junit": Format("ci.junit", "junit.xml"),
    "markdown": Format("ci.markdown", "summary.md"),
    "github": Format("ci.github", "github.md"),
    "gradescope": Format("ci.gradescope", "gradescope/results.json"),
    "classroom50": Format("ci.classroom50", "classroom50/result.json"),
}
# Each module has `why_unsupported(question) -> str` and `render(course_title, quizzes) -> bytes`.
QUIZ_FORMATS = {
    "qti": Format("quizzes.qti", "quizzes-qti.zip"),
    "moodle-xml": Format("quizzes.moodle_xml", "quizzes-moodle.xml"),
    "anki": Format("quizzes.anki", "quizzes-anki.txt"),
}
