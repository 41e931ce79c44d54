"""`grader serve`: the lesson and the live report, with the quiz and practice pages added."""

from typing import Any

from flask import Flask, redirect, render_template, request, send_from_directory, url_for
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import NotFound

from grader.course.files import ASSETS, LESSON
from grader.files.decoding import decode, read_bytes
from grader.model.errors import GraderError
from grader.quiz.text import how_to_answer, one_line
from grader.report.findings import first_to_fix, sections
from grader.report.html import report_body
from grader.study.drafts import NAME_LENGTH, keep_draft
from grader.study.hints import Hints, first_in_code
from grader.study.practice.deck import why_no_practice
from grader.study.watch import LiveReport, Update
from grader.web import practice_pages, quiz_pages
from grader.web.lesson_page import lesson_page
from grader.web.server import create_app, status_of

WAIT_SECONDS = 20  # how long a request for the next report is held open


def study_app(live: LiveReport) -> Flask:
    app = create_app(__name__)
    app.register_blueprint(quiz_pages.blueprint(live))
    app.register_blueprint(practice_pages.blueprint(live))

    @app.context_processor
    def shared() -> dict[str, Any]:
        absent = {"lesson": not (live.course.root / LESSON).is_file(), "practice.index": why_no_practice(live.course)}
        return {"course": live.course, "absent": absent, "one_line": one_line, "how_to_answer": how_to_answer}

    @app.get("/")
    def lesson() -> str | Response:
        path = live.course.root / LESSON
        if not path.exists():
            return redirect(url_for("report"))
        return render_template("study/lesson.html", lesson=lesson_page(decode(read_bytes(path))))

    @app.get(f"/{ASSETS.name}/<path:name>")
    def lesson_asset(name: str) -> Response:
        return send_from_directory(live.course.root / ASSETS, name)

    @app.post("/drafts/<name>")
    def draft(name: str) -> tuple[str, int]:
        if len(name) != NAME_LENGTH or not name.isalnum():
            raise NotFound
        keep_draft(live.course, name, request.form.getlist("answer"))
        return "", 204

    @app.get("/report")
    def report() -> str:
        return render_template("study/report.html", folder=live.folder, **latest(after=-1))

    @app.get("/report/next")
    def next_report() -> dict[str, Any]:
        return latest(request.args.get("after", -1, type=int))

    @app.post("/hint")
    def hint() -> dict[str, Any]:
        """The count of steps that the page had, so that a double click takes only one."""
        _, update = live.after(-1, 0)
        if update and (hints := hints_for(update)) and hints.given == request.form.get("given", type=int):
            hints.advance()
        return latest(after=-1)

    def hints_for(update: Update) -> Hints | None:
        first = first_in_code(update.result) if update.result else None
        return Hints(update.course, first, update.code) if first else None

    def hint_panel(update: Update) -> Markup:
        is_first = update.result and (first := first_to_fix(sections(update.result))) and first.item.kind == "exercise"
        hints = hints_for(update) if is_first else None
        return Markup(render_template("study/hints.html", hints=hints, checking=update.checking)) if hints else Markup()

    def latest(after: int) -> dict[str, Any]:
        version, update = live.after(after, WAIT_SECONDS)
        body = update and update.result and report_body(update.result, hint_panel(update))
        html = Markup(render_template("study/update.html", update=update, body=body))
        return {"version": version, "html": html, "checking": not update or update.checking}

    @app.errorhandler(GraderError)
    def problem(error: GraderError) -> tuple[str, int]:
        return render_template("study/problem.html", message=str(error)), status_of(error)

    @app.errorhandler(NotFound)
    def not_found(error: NotFound) -> tuple[str, int]:
        return render_template("study/problem.html", message="There is no such page in this course."), 404

    return app
