"""The written answers that a person must mark: by question, without names, each different answer once."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from grader.files.results import marks_path, read_classroom, read_results
from grader.marks.apply import apply_marks, for_a_person
from grader.marks.file import load_marks
from grader.marks.similarity_order import similarity_order
from grader.model.classroom import QuestionKey
from grader.model.errors import FileError
from grader.model.marks import answer_key, rubric_of
from grader.model.result import Criterion
from grader.model.text import visible


class ReviewAnswer(Struct, kw_only=True):
    key: str
    text: str
    students: int = 0
    met: tuple[int, ...] | None  # None until it is marked
    comment: str
    outdated: bool  # it has a mark, made under another rubric


class ReviewQuestion(Struct, kw_only=True):
    quiz: str
    id: str
    ask: str  # Markdown
    key: QuestionKey
    rubric: tuple[Criterion, ...]
    answers: list[ReviewAnswer] = []


class Review(Struct, kw_only=True):
    course: str
    marks_file: str
    questions: list[ReviewQuestion]
    held: dict[str, int]  # by item: how many students need an override, which no rubric can give


def gather(out: Path) -> Review:
    classroom = read_classroom(out)
    path = marks_path(out, classroom)
    marks = load_marks(path, classroom.late)
    groups: dict[tuple[str, str, tuple[Criterion, ...]], tuple[ReviewQuestion, dict[str, ReviewAnswer]]] = {}
    places: dict[tuple[str, str], tuple[int, int]] = {}
    held: Counter[str] = Counter()
    for stored in read_results(out):
        result = apply_marks(stored, marks, classroom.late)
        if result != stored and not path.exists():
            cause = "is missing, but these results carry its marks. Put it back."
            raise FileError(path, None, cause)
        for item_place, item in enumerate(result.items):
            if item.override:
                continue
            held[item.id] += any(c.status == "pending" and not c.dropped and not for_a_person(c) for c in item.checks)
            for place, check in enumerate(item.checks):
                if check.dropped or not (response := for_a_person(check)):
                    continue
                rubric = rubric_of(response)
                if (item.id, check.id, rubric) not in groups:
                    key_to_it = classroom.keys.get(item.id, {}).get(check.id, QuestionKey())
                    question = ReviewQuestion(quiz=item.id, id=check.id, ask=check.title, key=key_to_it, rubric=rubric)
                    groups[item.id, check.id, rubric] = question, {}
                    places[item.id, check.id] = item_place, place
                answers, key = groups[item.id, check.id, rubric][1], answer_key(response.text)
                if key not in answers:
                    mark = marks.by_answer.get((item.id, check.id, key))
                    met = mark.ticks(rubric) if mark else None
                    answers[key] = ReviewAnswer(
                        key=key,
                        text=visible(response.text.strip()),
                        met=met,
                        comment=mark.comment if mark else "",
                        outdated=mark is not None and met is None,
                    )
                answers[key].students += 1
    for question, answers in groups.values():
        keys = sorted(answers)  # so that the order owes nothing to the students' names
        question.answers = [answers[keys[index]] for index in similarity_order(keys)]
    questions = sorted((question for question, _ in groups.values()), key=lambda q: places[q.quiz, q.id])
    return Review(course=classroom.course, marks_file=str(path), questions=questions, held=dict(+held))
