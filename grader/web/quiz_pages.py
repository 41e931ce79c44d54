"""Quizzes in the browser, a question at a time. Answers go on the same sheet that `grader quiz` fills in."""

from pathlib import Path

from flask import Blueprint, abort, render_template, request

from grader.course.quizzes import quiz_ids
from grader.course.variants import draw, sheet_seed
from grader.files.decoding import decode
from grader.model.quiz import Quiz
from grader.quiz.marking import mark_quiz
from grader.study import answer_files
from grader.study.folder import load_for_study
from grader.study.watch import LiveReport
from grader.web import answering


def blueprint(live: LiveReport) -> Blueprint:
    pages = Blueprint("quizzes", __name__, url_prefix="/quizzes")

    def find(quiz_id: str) -> Quiz:
        return load_for_study(live.course, quiz_id) if quiz_id in quiz_ids(live.course) else abort(404)

    def sheet_of(quiz: Quiz) -> Path | None:
        """Relative to the learner's folder. Nothing is saved outside it."""
        path = answer_files.sheet_path(live.course, quiz)
        return path.relative_to(live.folder) if path and path.is_relative_to(live.folder) else None

    def saved(quiz: Quiz) -> dict[str, str]:
        return answer_files.saved_answers(live.course, quiz) if sheet_of(quiz) else {}

    @pages.get("/")
    def index() -> str:
        quizzes = [load_for_study(live.course, quiz_id) for quiz_id in quiz_ids(live.course)]
        return render_template("study/quizzes.html", quizzes=[(quiz, len(saved(quiz))) for quiz in quizzes])

    @pages.get("/<quiz_id>")
    def overview(quiz_id: str) -> str:
        quiz = find(quiz_id)
        sheet = sheet_of(quiz)
        text = decode((live.folder / sheet).read_bytes()) if sheet and (live.folder / sheet).is_file() else None
        item = mark_quiz(live.course, quiz, text)
        return render_template("study/quiz.html", quiz=quiz, checks=item.checks, notes=item.notes, sheet=sheet)

    @pages.route("/<quiz_id>/<question_id>", methods=["GET", "POST"])
    def question(quiz_id: str, question_id: str) -> str:
        quiz = find(quiz_id)
        ids = [one.id for one in quiz.questions]
        index = ids.index(question_id) if question_id in ids else abort(404)
        drawn = draw(quiz, quiz.questions[index], sheet_seed(live.course))
        sheet = sheet_of(quiz)
        if request.method == "POST":
            attempt = answering.submitted(drawn, request.form, quiz.has_keys)
            if sheet and attempt.typed and attempt.met is None:
                answer_files.save_answer(live.course, quiz, question_id, attempt.typed)
        else:
            attempt = answering.opened(drawn, saved(quiz).get(question_id, ""))
        return render_template("study/quiz_question.html", quiz=quiz, index=index, attempt=attempt, sheet=sheet)

    return pages
