"""`grader practice`: ask what is due, then show how well each topic is known."""

import time
from contextlib import suppress

from grader.course.variants import draw
from grader.model.quiz import without_key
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
            quiz, source = deck.source(turn)
            # The key's formula may need jinja2, which is slow to import, so it waits until there is an answer.
            shown = draw(quiz, without_key(source), turn.seed, shuffle=True)
            show(shown, f"{number}. {source.topic or quiz.title}")
            typed = take_answer(shown)
            deck.record(turn, give_verdict(deck.question(turn), typed))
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
