"""What studying keeps on disk besides answers: its folder, and large quizzes in a form that is quick to load."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import click
import msgspec

from grader import __version__
from grader.course.load import bundled_root
from grader.course.quizzes import load_quiz
from grader.files import atomic
from grader.model.course import Course
from grader.model.errors import GraderError
from grader.model.quiz import Quiz

_WORTH_CACHING = 100_000  # bytes of YAML


def study_folder(course: Course) -> Path:
    """In the learner's own folder, and never inside the bundled course."""
    return Path(click.get_app_dir("rope-grader")) if course.root == bundled_root() else course.root / ".grader"


def load_for_study(course: Course, quiz_id: str) -> Quiz:
    """`load_quiz`, through a cache that any change to the quiz, the course or the grader sets aside."""
    try:
        source = course.quiz(quiz_id).read_bytes()
    except OSError:
        source = b""
    if len(source) < _WORTH_CACHING:
        return load_quiz(course, quiz_id)
    stamp = sha256(repr((__version__, course, course.has_hidden_checks)).encode() + source).digest()
    cache = study_folder(course) / "quizzes" / f"{quiz_id}.cache"
    with suppress(OSError, msgspec.DecodeError):
        if (stored := cache.read_bytes()).startswith(stamp):
            return msgspec.msgpack.decode(stored[len(stamp) :], type=Quiz)
    quiz = load_quiz(course, quiz_id)
    with suppress(GraderError):  # a folder that cannot be written to only costs time
        atomic.write(cache, stamp + msgspec.msgpack.encode(quiz))
    return quiz
