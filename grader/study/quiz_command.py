"""`grader quiz`: go through one quiz in the terminal."""

from contextlib import suppress

from grader.course.quizzes import answers_in_markdown, quiz_ids
from grader.course.variants import draw, sheet_seed
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.quiz import Quiz, WrittenQuestion
from grader.study.ask import give_verdict, say, show, take_answer
from grader.study.folder import load_for_study


def take_quiz(course: Course, name: str | None, save: bool) -> None:
    quiz = load_for_study(course, name) if name else _usual_quiz(course)
    say(quiz.title, bold=True)
    say("Enter skips a question, and Ctrl-C stops.")
    seed = sheet_seed(course)
    credits: dict[str, float] = {}
    sheet = None
    with suppress(EOFError, KeyboardInterrupt):
        for number, source in enumerate(quiz.questions, 1):
            question = draw(quiz, source, seed)
            show(question, f"{number} of {len(quiz.questions)}")
            from grader.study import answer_files  # slow to import, so the first question does not wait for it

            sheet = answer_files.sheet_path(course, quiz) if save else None
            if earlier := sheet and answer_files.saved_answers(course, quiz).get(source.id):
                say(earlier, "Enter keeps what is on your sheet: ", dim=True)
            if not (typed := take_answer(question)):
                continue
            if sheet:
                answer_files.save_answer(course, quiz, source.id, typed)
            credits[source.id] = 0.0  # answered, even if the learner stops while marking it
            if quiz.has_keys:
                credits[source.id] = give_verdict(question, typed)
                if save and isinstance(question, WrittenQuestion):
                    from grader.study.practice.self_marks import record_self_mark

                    record_self_mark(course, quiz, source.id, credits[source.id])
    say()
    say(_summary(quiz, credits), bold=True)
    if credits and sheet:
        say(f"Your answers are saved in {sheet}")
    elif credits and save:
        say(answer_files.NOT_SAVED)


def _usual_quiz(course: Course) -> Quiz:
    if not (ids := quiz_ids(course)):
        raise UserError("This course has no quizzes. Add one as quizzes/NAME.yaml.")
    quiz = load_for_study(course, min(ids, key=lambda quiz_id: answers_in_markdown(course, quiz_id)))
    if others := [quiz_id for quiz_id in ids if quiz_id != quiz.id]:
        say(f"Other quizzes, for `grader quiz NAME`: {', '.join(others)}", dim=True)
    return quiz


def _summary(quiz: Quiz, credits: dict[str, float]) -> str:
    answered = f"You answered {len(credits)} of {len(quiz.questions)} this time"
    if not credits:
        return f"{answered}."
    if not quiz.has_keys:
        return f"{answered}. This copy has no keys, so they are marked when you hand them in."
    return f"{answered}, and had {sum(credit == 1 for credit in credits.values())} wholly right."
