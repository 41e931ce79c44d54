"""Practice in the browser, on the same progress file as `grader practice`."""

import time

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from grader.study.drafts import draft_name, keep_draft
from grader.study.practice.command import wait_text
from grader.study.practice.deck import Turn, open_deck, why_no_practice
from grader.study.watch import LiveReport
from grader.web import answering
from grader.web.sent_attempts import SentAttempts


def blueprint(live: LiveReport) -> Blueprint:
    pages = Blueprint("practice", __name__, url_prefix="/practice")
    sent = SentAttempts()

    @pages.before_request
    def explain_absence() -> str | None:
        reason = why_no_practice(live.course)
        return render_template("study/no_practice.html", reason=reason) if reason else None

    @pages.get("/")
    def index() -> str:
        deck = open_deck(live.course)
        wait = None if deck.next_turn() else wait_text((deck.next_due() or 0) - time.time())
        return render_template("study/practice.html", rows=deck.mastery(), wait=wait, done=request.args.get("done"))

    @pages.get("/question")
    def ask() -> Response:
        """Each draw has an address of its own, so that Back and Reload show the same one."""
        topic = request.args.get("topic")
        if turn := open_deck(live.course, topic=topic or "").next_turn():
            return redirect(url_for(".question", quiz=turn.quiz, question=turn.question, seed=turn.seed, topic=topic))
        return redirect(url_for(".index", done=topic))

    @pages.route("/<quiz>/<question>/<seed>", methods=["GET", "POST"])
    def question(quiz: str, question: str, seed: str) -> str | Response:
        deck, turn = open_deck(live.course), Turn(quiz, question, seed)
        drawn = deck.question(turn)
        draft = draft_name(f"practice/{quiz}", drawn)
        if request.method == "POST":
            attempt = answering.submitted(drawn, request.form)
            if attempt.check and not attempt.awaits_self_mark:
                deck.record(turn, attempt.credit)
                keep_draft(live.course, draft, [])
            return sent.redirect_to(attempt, about=(turn, drawn))
        attempt = sent.asked_for(about=(turn, drawn)) or answering.opened(drawn)
        return render_template(
            "study/practice_question.html",
            attempt=answering.with_draft(attempt, live.course, draft),
            draft=draft,
            heading=drawn.topic or deck.source(turn)[0].title,
            topic=request.args.get("topic"),
        )

    return pages
