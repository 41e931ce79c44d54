"""Practice in the browser, on the same progress file as `grader practice`."""

import time

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from grader.study.practice.command import wait_text
from grader.study.practice.deck import Deck, Turn, open_deck
from grader.study.watch import LiveReport
from grader.web import answering


def blueprint(live: LiveReport) -> Blueprint:
    pages = Blueprint("practice", __name__, url_prefix="/practice")

    def chosen_deck() -> Deck:
        return open_deck(live.course, topic=request.args.get("topic", ""))

    def page(deck: Deck, turn: Turn, attempt: answering.Attempt) -> str:
        heading = attempt.question.topic or deck.source(turn)[0].title
        topic = request.args.get("topic")
        return render_template("study/practice_question.html", turn=turn, attempt=attempt, heading=heading, topic=topic)

    @pages.get("/")
    def index() -> str:
        deck = open_deck(live.course)
        wait = None if deck.next_turn() else wait_text((deck.next_due() or 0) - time.time())
        return render_template("study/practice.html", rows=deck.mastery(), wait=wait, done=request.args.get("done"))

    @pages.get("/question")
    def ask() -> str | Response:
        deck = chosen_deck()
        if turn := deck.next_turn():
            return page(deck, turn, answering.opened(deck.question(turn)))
        return redirect(url_for(".index", done=request.args.get("topic")))

    @pages.post("/question")
    def answer() -> str:
        deck = chosen_deck()
        turn = Turn(request.form["quiz"], request.form["question"], request.form["seed"])
        attempt = answering.submitted(deck.question(turn), request.form)
        if attempt.check and not attempt.awaits_self_mark:
            deck.record(turn, attempt.credit)
        return page(deck, turn, attempt)

    return pages
