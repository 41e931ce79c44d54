"""`grader practice`: ask what is due, then show how well each topic is known."""

import time
from contextlib import suppress

from grader.model.text import shorten
from grader.study.ask import give_verdict, say, show, take_answer
from grader.study.practice.deck import Deck

_BAR = 10


def practise(deck: Deck, count: int) -> None:
    with suppress(EOFError, KeyboardInterrupt):
        for number in range(1, count + 1):
            if not (turn := deck.next_turn()):
                break
            if number == 1:
                say("Enter alone shows the answer, and Ctrl-C stops. Progress is saved as you go.")
            question = deck.question(turn)
            show(question, f"{number}. {question.topic or deck.source(turn)[0].title}")
            deck.record(turn, give_verdict(question, take_answer(question)))
    _show_mastery(deck)


def _show_mastery(deck: Deck) -> None:
    rows = deck.mastery()
    width = min(30, max(len(row.topic) for row in rows))
    say()
    say("Mastery by topic", bold=True)
    for row in rows:
        filled = round(row.level * _BAR)
        bar = "█" * filled + "·" * (_BAR - filled)
        due = f", {row.due} due" if row.due else ""
        say(
            f"{bar} {row.level:4.0%}  {row.seen} of {row.questions} seen{due}",
            f"  {shorten(row.topic, width):{width}}  ",
        )
    if deck.next_turn():
        say("There is more to do: run `grader practice` again.")
    elif due_at := deck.next_due():
        say(f"Nothing is due. The next question comes back in {wait_text(due_at - time.time())}.")


def wait_text(seconds: float) -> str:
    size, unit = (86_400, "day") if seconds >= 86_400 else (3_600, "hour") if seconds >= 3_600 else (60, "minute")
    count = max(1, round(seconds / size))
    return f"{count} {unit}{'s' * (count > 1)}"
