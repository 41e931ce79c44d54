"""What the class page says, worked out from the rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from statistics import fmean, median
from typing import TypeVar

from msgspec import Struct

from grader.model.classroom import SimilarPair
from grader.report.class_page.rows import DiagnosisOutline, StudentRow

T = TypeVar("T")

BINS = 10
PAIRS_ON_A_PAGE = 50


class Spread(Struct):
    top: float  # the score to be had
    figures: dict[str, float]
    bins: list[int]  # students in each tenth of `top`; the last includes full marks
    provisional: bool


class CommonMistake(Struct):
    item: str
    function: str
    name: str
    hint: str
    who: list[StudentRow]
    group: str  # the id to write a hint for, if they all have one
    example: str
    advice: str
    hints_differ: bool  # so that `hint` is only an example


class Concern(Struct):
    """Something for the instructor to look at."""

    title: str
    status: str
    advice: str
    cases: list[tuple[str, list[StudentRow]]]  # what was said, and of whom
    who: list[StudentRow]
    links: Sequence[str] = ()  # to each case's evidence, if it has any


class Overview(Struct):
    rows: list[StudentRow]  # those who handed in
    missing: list[StudentRow]
    spread: Spread | None
    mistakes: list[CommonMistake]
    concerns: list[Concern]


def overview(
    rows: list[StudentRow], missing: list[StudentRow], last_run: Container[str], similar: Sequence[SimilarPair]
) -> Overview:
    return Overview(rows, missing, _spread(rows), _mistakes(rows), _concerns(rows, missing, last_run, similar))


def pairs_page(pair: int) -> str:
    """Where a pair of alike programs is shown, by its index among them."""
    return f"similar/{pair // PAIRS_ON_A_PAGE + 1}.html"


def _spread(rows: list[StudentRow]) -> Spread | None:
    scores = [row.score for row in rows if row.score is not None]
    if not scores:
        return None
    top = max(row.max_score or 0.0 for row in rows)
    tenths = Counter(min(int(round(score / top * BINS, 9)), BINS - 1) if top else 0 for score in scores)
    figures = {"mean": fmean(scores), "median": median(scores), "lowest": min(scores), "highest": max(scores)}
    return Spread(top, figures, [tenths[tenth] for tenth in range(BINS)], any(row.status != "final" for row in rows))


def _mistakes(rows: list[StudentRow]) -> list[CommonMistake]:
    """Those whose code misbehaves in one way go together. Anyone alone in that goes by the name of their fault."""
    sizes = Counter(found.group for row in rows for outcome in row.outcomes for found in outcome.mistakes)
    members: dict[tuple[str, ...], list[DiagnosisOutline]] = defaultdict(list)

    def made(row: StudentRow) -> Iterator[tuple[str, ...]]:
        for outcome in row.outcomes:
            for found in outcome.mistakes:
                is_shared = found.group and sizes[found.group] > 1
                key = outcome.outline.id, found.function, found.group if is_shared else found.name
                members[key].append(found)
                yield key

    mistakes = []
    for key, who in _grouped(rows, made):
        found = members[key]
        hints = Counter(one.hint for one in found)  # a hint may quote the student's own values
        hint = hints.most_common(1)[0][0]
        name = Counter(one.name for one in found).most_common(1)[0][0]
        group = found[0].group if len({one.group for one in found}) == 1 else ""
        example = min((one.example for one in found if one.example and group), key=len, default="")
        advice = next((one.advice for one in found if one.advice and group), "")
        mistakes.append(CommonMistake(key[0], key[1], name, hint, who, group, example, advice, len(hints) > 1))
    return sorted(mistakes, key=lambda mistake: not mistake.group or len(mistake.who) < 2)


def _grouped(rows: list[StudentRow], keys: Callable[[StudentRow], Iterable[T]]) -> list[tuple[T, list[StudentRow]]]:
    """Each key with the rows that have it, commonest first."""
    groups: dict[T, list[StudentRow]] = {}
    for row in rows:
        for key in keys(row):
            group = groups.setdefault(key, [])
            if not group or group[-1] is not row:
                group.append(row)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


def _concerns(
    rows: list[StudentRow], missing: list[StudentRow], last_run: Container[str], similar: Sequence[SimilarPair]
) -> list[Concern]:
    concerns = []

    def note(
        title: str, status: str, advice: str, cases: list[tuple[str, list[StudentRow]]], links: Sequence[str] = ()
    ) -> None:
        who = {row.student: row for _, group in cases for row in group}
        if who:
            concerns.append(Concern(title, status, advice, cases, [who[student] for student in sorted(who)], links))

    advice = "Scores that it could not decide are left blank. Fix the cause, then grade again."
    note("The grader failed", "error", advice, _grouped(rows, _failures))
    advice = "A run was cut short, a result is damaged, or an earlier version of the course gave it. Grade them again."
    note("Out of date", "error", advice, [("", [row for row in rows if row.status == "outdated"])])
    advice = "Mark written answers with `grader review`, and decide the rest in the marks file."
    note("Awaiting review", "pending", advice, _grouped([row for row in rows if row.pending], _awaited))
    advice = "It has no quiz marks. After the deadline, grade again without --early."
    note("Early feedback only", "pending", advice, [("", [row for row in rows if row.status == "early"])])
    public = [row for row in rows if row.status == "public_only"]
    note("Only public checks ran", "error", "Grade with the full course to give points.", [("", public)])
    advice = "See the notes on what they handed in."
    note("Problems with the files", "partial", advice, _grouped(rows, lambda row: row.notes))
    note("Nothing handed in", "failed", "They are on the roster. An override gives one a score.", [("", missing)])
    advice = "Their earlier results still count. To remove one, delete its folder in students/."
    kept = [row for row in rows if row.student not in last_run and row.status != "outdated"]
    note("Not in the last run", "partial", advice, [("", kept)])
    late = _grouped([row for row in rows if row.late], lambda row: [row.late])
    advice = "An extension, or the time that the work came, goes in the marks file."
    note("Late or possibly late", "partial", advice, late)
    alike = _grouped([row for row in rows if row.digest], lambda row: [row.digest])
    copies = [("", group) for _, group in alike if len(group) > 1]
    note("Identical code", "partial", "A reason to look, not proof of copying.", copies)
    by_id = {row.student: row for row in rows}
    pairs = [(f"{p.item}: {p.share:.0%}", [by_id[who] for who in (p.first, p.second) if who in by_id]) for p in similar]
    advice = f"A reason to look, not proof of copying. {pairs_page(0)} has each pair side by side."
    note("Alike code", "partial", advice, pairs, [f"{pairs_page(at)}#pair-{at + 1}" for at in range(len(pairs))])
    advice = "Their code could have read the solutions or altered results."
    note("Graded unconfined", "error", advice, [("", [row for row in rows if row.unconfined])])
    return concerns


def _failures(row: StudentRow) -> Sequence[str]:
    return row.errors or ([""] if row.status == "ungraded" else [])


def _awaited(row: StudentRow) -> list[str]:
    waiting = [outcome.outline for outcome in row.outcomes if outcome.pending]
    if row.status == "early":
        return [item.id for item in waiting if not item.quiz]
    return [item.id for item in waiting] or ["The late penalty"]
