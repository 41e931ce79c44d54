"""When a question comes back, by the fsrs library. It is imported only once there is an answer to schedule."""

from datetime import datetime, timedelta, timezone
from functools import cache
from typing import TYPE_CHECKING

from grader.study.practice.store import Card

if TYPE_CHECKING:
    import fsrs

RETRY = timedelta(minutes=2)  # a missed question comes back before the learner has finished
MATURE_DAYS = 21


def reviewed(card: Card, credit: float, now: float) -> Card:
    """Only a wholly right answer counts as remembered."""
    import fsrs

    now = max(now, card.reviewed)  # the clock may have been set back
    moment = datetime.fromtimestamp(now, timezone.utc)
    before = fsrs.Card.from_json(card.schedule) if card.schedule else fsrs.Card(card_id=0)
    after, _ = _scheduler().review_card(before, fsrs.Rating.Good if credit >= 1 else fsrs.Rating.Again, moment)
    return card._replace(
        due=after.due.timestamp(), reviewed=now, stability=after.stability or 0, credit=credit, schedule=after.to_json()
    )


def mastery(card: Card, now: float) -> float:
    """From 0 to 1: the chance of recall now, discounted until the memory would last for three weeks."""
    import fsrs

    if card.credit < 1:
        return 0.0
    moment = datetime.fromtimestamp(now, timezone.utc)
    recall = _scheduler().get_card_retrievability(fsrs.Card.from_json(card.schedule), moment)
    return recall * min(1.0, card.stability / MATURE_DAYS)


@cache
def _scheduler() -> "fsrs.Scheduler":
    import fsrs

    return fsrs.Scheduler(learning_steps=[RETRY], relearning_steps=[RETRY])
