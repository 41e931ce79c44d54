"""How the class did on each check and each quiz question."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from math import sqrt, tanh
from statistics import correlation, fmean

from msgspec import Struct

from grader.model.classroom import Option, QuestionKey
from grader.report.class_page.rows import ItemOutcome, ItemOutline, StudentRow

FEWEST_FOR_DISCRIMINATION = 5
MOST_WRONG_ANSWERS = 5
UNDECIDED = ("pending", "error")


class CheckStats(Struct):
    id: str
    title: str
    dropped: bool
    statuses: Counter[str]
    # The rest is for quiz questions, and counts only students who answered some of the quiz.
    difficulty: float | None = None  # the mean credit, so higher is easier
    discrimination: float | None = None
    is_key_suspect: bool = False
    choices: list[tuple[Option, int]] = []
    wrong_answers: list[tuple[str, int]] = []  # the commonest, where there are no choices

    @property
    def decided(self) -> int:
        return self.statuses.total() - sum(self.statuses[status] for status in UNDECIDED)

    @property
    def pass_rate(self) -> float | None:
        return self.statuses["passed"] / self.decided if self.decided else None


class ItemStats(Struct):
    outline: ItemOutline
    mean: float | None
    checks: list[CheckStats]
    attempted: int  # students who attempted any of it


def analyse(rows: Iterable[StudentRow], keys: Mapping[str, Mapping[str, QuestionKey]]) -> list[ItemStats]:
    by_item: dict[str, list[ItemOutcome]] = {}
    for row in rows:
        for outcome in row.outcomes:
            by_item.setdefault(outcome.outline.id, []).append(outcome)
    return [_item(outcomes, keys.get(item, {})) for item, outcomes in by_item.items()]


def _item(outcomes: list[ItemOutcome], keys: Mapping[str, QuestionKey]) -> ItemStats:
    checks: dict[str, CheckStats] = {}
    for outline, alike in _by_outline(outcomes).items():
        columns = zip(*(outcome.statuses for outcome in alike), strict=True)
        for (check, title, _, dropped), statuses in zip(outline.checks, columns, strict=True):
            if check not in checks:
                checks[check] = CheckStats(check, title, dropped, Counter())
            checks[check].statuses.update(statuses)
    attempted = [outcome for outcome in outcomes if outcome.statuses.count("not_attempted") < len(outcome.statuses)]
    if outcomes[0].outline.quiz:
        _questions(attempted, checks, keys)
    else:  # an exercise that could not be run has one placeholder check, which says nothing about the class
        checks = {check: stats for check, stats in checks.items() if stats.decided} or checks
    scores = [outcome.score for outcome in outcomes if outcome.score is not None and not outcome.pending]
    return ItemStats(outcomes[0].outline, fmean(scores) if scores else None, list(checks.values()), len(attempted))


def _by_outline(outcomes: list[ItemOutcome]) -> dict[ItemOutline, list[ItemOutcome]]:
    groups: dict[ItemOutline, list[ItemOutcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.outline, []).append(outcome)
    return groups


def _questions(outcomes: list[ItemOutcome], checks: dict[str, CheckStats], keys: Mapping[str, QuestionKey]) -> None:
    # For each question: every student's credit, their mean credit on the other questions, and what they gave.
    answers: dict[str, list[tuple[float, float | None, tuple[str, ...], str]]] = {question: [] for question in checks}
    for outcome in outcomes:
        decided = [
            (question, 0.0 if dropped else weight, credit, chosen, words)
            for (question, _, weight, dropped), status, (credit, chosen, words) in zip(
                outcome.outline.checks, outcome.statuses, outcome.answers, strict=True
            )
            if status not in UNDECIDED
        ]
        possible = sum([weight for _, weight, *_ in decided])
        earned = sum([weight * credit for _, weight, credit, *_ in decided])
        for question, weight, credit, chosen, words in decided:
            rest = (earned - weight * credit) / (possible - weight) if possible > weight else None
            answers[question].append((credit, rest, chosen, words))
    for question, given in answers.items():
        if not given:
            continue
        stats = checks[question]
        stats.difficulty = fmean([credit for credit, *_ in given])
        pairs = [(credit, rest) for credit, rest, *_ in given if rest is not None]
        stats.discrimination = found = _discrimination(pairs)
        # Chance alone gives a small negative value, so it must be outside the 99% interval around zero (Fisher's z).
        stats.is_key_suspect = found is not None and found < min(-0.1, -tanh(2.58 / sqrt(len(pairs) - 3)))
        picked = Counter([letter for _, _, chosen, _ in given for letter in chosen])
        stats.choices = [(option, picked[option.letter]) for option in keys.get(question, QuestionKey()).options]
        stats.wrong_answers = [] if stats.choices else _commonest([words for *_, words in given if words])


def _commonest(answers: list[str]) -> list[tuple[str, int]]:
    """Each under its commonest spelling: 0.5 and .50 are one answer, and so are Rope and rope."""
    spellings: dict[object, Counter[str]] = {}
    for text, students in sorted(Counter(answers).items()):
        meaning: object = text.casefold()
        with suppress(ValueError):
            meaning = float(text).hex()
        spellings.setdefault(meaning, Counter())[text] = students
    counts = [(own.most_common(1)[0][0], own.total()) for own in spellings.values()]
    return sorted(counts, key=lambda count: -count[1])[:MOST_WRONG_ANSWERS]


def _discrimination(pairs: list[tuple[float, float]]) -> float | None:
    """The corrected item-total correlation: of credit on a question with credit on the rest of its quiz."""
    if len(pairs) < FEWEST_FOR_DISCRIMINATION:
        return None
    credits, rests = zip(*pairs, strict=True)
    if any(max(values) - min(values) < 1e-9 for values in (credits, rests)):  # only rounding would be measured
        return None
    return correlation(credits, rests)
