"""The page on which written answers are marked."""

from pathlib import Path

import msgspec
from flask import Flask, request

from grader.classroom.background_refresh import BackgroundRefresh
from grader.files.results import marks_path, read_classroom
from grader.marks.editing import save_mark
from grader.marks.review import gather
from grader.model.errors import UserError
from grader.model.marks import Mark
from grader.report.class_page.summary import ClassSummary
from grader.report.terminal.console import echo
from grader.web.server import create_app, run


def serve_review(out: Path, port: int, open_browser: bool) -> ClassSummary:
    """Serve until Ctrl-C, unless there is nothing to mark. The output folder is up to date when this returns."""
    refresher = BackgroundRefresh(out)
    try:
        if gather(out).questions:
            refresher.soon()  # the marks file may have been edited since the last run
            run(review_app(out, refresher), port, open_browser)
        else:
            echo("There are no written answers to mark.")
    finally:
        refresher.close()
    return refresher.now()


def review_app(out: Path, refresher: BackgroundRefresh) -> Flask:
    app = create_app("review")

    @app.get("/")
    def page() -> str:
        work = gather(out)
        questions = [
            {
                "quiz": one.quiz,
                "id": one.id,
                "answers": one.answers,
                "rubric": [*map(msgspec.structs.asdict, one.rubric)],
            }
            for one in work.questions
        ]
        return app.jinja_env.get_template("review.html").render(work=work, data=msgspec.json.encode(questions).decode())

    @app.post("/marks")
    def save() -> dict[str, str]:
        try:
            mark = msgspec.json.decode(request.get_data(), type=Mark)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UserError(f"That is not a mark ({error}). Reload the page.") from error
        save_mark(marks_path(out, read_classroom(out)), mark)
        refresher.soon()
        return {"problem": refresher.problem}

    return app
