"""Quizzes in the browser, a question at a time. Answers go on the same sheet that `grader quiz` fills in."""

from pathlib import Path

from flask import Blueprint, abort, render_template, request
from msgspec.structs import replace
from werkzeug import Response

from grader.course.quizzes import quiz_ids
from grader.course.variants import draw, sheet_seed
from grader.files.decoding import decode, read_bytes
from grader.grading.scoring import score_item
from grader.model.quiz import Quiz
from grader.quiz.marking import mark_quiz
from grader.study import answer_files
from grader.study.drafts import draft_name, keep_draft
from grader.study.folder import load_for_study
from grader.study.practice.self_marks import latest_self_marks, record_self_mark
from grader.study.watch import LiveReport
from grader.web import answering
from grader.web.sent_attempts import SentAttempts


def blueprint(live: LiveReport) -> Blueprint:
    pages = Blueprint("quizzes", __name__, url_prefix="/quizzes")
    sent = SentAttempts()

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
        text = decode(read_bytes(live.folder / sheet)) if sheet and (live.folder / sheet).is_file() else None
        item = score_item(replace(mark_quiz(live.course, quiz, text), max_score=live.course.points.get(quiz.id, 0)))
        own_marks = latest_self_marks(live.course, quiz)
        return render_template("study/quiz.html", quiz=quiz, item=item, own_marks=own_marks, sheet=sheet)

    @pages.route("/<quiz_id>/<question_id>", methods=["GET", "POST"])
    def question(quiz_id: str, question_id: str) -> str | Response:
        quiz = find(quiz_id)
        ids = [one.id for one in quiz.questions]
        index = ids.index(question_id) if question_id in ids else abort(404)
        drawn = draw(quiz, quiz.questions[index], sheet_seed(live.course))
        sheet = sheet_of(quiz)
        answer = saved(quiz).get(question_id, "")
        draft = draft_name(f"quizzes/{quiz_id}", drawn, answer)
        if request.method == "POST":
            attempt = answering.submitted(drawn, request.form, quiz.has_keys)
            if attempt.met is not None:
                record_self_mark(live.course, quiz, question_id, attempt.credit, request.args.get("sent"))
            elif sheet and attempt.typed:
                answer_files.save_answer(live.course, quiz, question_id, attempt.typed)
                keep_draft(live.course, draft, [])
            return sent.redirect_to(attempt, about=(drawn, saved(quiz).get(question_id, "")))
        attempt = sent.asked_for(about=(drawn, answer)) or answering.opened(drawn, answer)
        attempt = answering.with_draft(attempt, live.course, draft)
        return render_template(
            "study/quiz_question.html", quiz=quiz, index=index, attempt=attempt, sheet=sheet, draft=draft
        )

    return pages
