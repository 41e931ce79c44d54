"""A quiz file for the students' handout."""

import msgspec
import yaml

from grader.course.variants import sheet_questions
from grader.model.course import Course
from grader.model.quiz import Quiz, QuizFile, without_key


def handout_quiz(course: Course, quiz: Quiz) -> str:
    """Without keys, rubrics or explanations. Its numbers are already drawn, so it needs no formula and no seed."""
    content = QuizFile(title=quiz.title, questions=tuple(map(without_key, sheet_questions(course, quiz))))
    data = msgspec.json.decode(msgspec.json.encode(content))
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=120)
