"""The words and signs that the pages and the terminal share."""

from grader.model.marks import open_notes
from grader.model.result import CodeComment, Diagnosis, Item, Repair, Result
from grader.model.text import listed

SIGNS = {"passed": "✓", "partial": "◐", "failed": "✗", "not_attempted": "○", "pending": "?", "error": "!"}
STATUS_WORDS = {
    "passed": "Passed",
    "partial": "Partly right",
    "failed": "Failed",
    "not_attempted": "Not attempted",
    "pending": "Awaiting review",
    "error": "Not graded",
}
ROW_STATUS_WORDS = {
    "final": "final",
    "pending": "awaiting review",
    "ungraded": "grader failed",
    "public_only": "public checks only",
    "early": "early feedback",
    "outdated": "out of date",
    "missing": "missing",
}
PUBLIC_ONLY = "Only the public checks ran. They carry no points: the hidden checks decide the grade, and ask for more."
EARLY = (
    "Early feedback, and not your mark. Quizzes are marked after the deadline, "
    "and checks that always use the same inputs are explained then."
)
GRADER_FAULT = "The grader failed here. That is not your fault and does not count as a zero; tell your instructor."


def example(found: Diagnosis) -> str:
    where = "into a new file beside yours" if found.runs_script else "under your code"
    return f"The smallest example that fails. To run it, paste it {where}"


def repair(found: Repair) -> str:
    places = [*dict.fromkeys(change.place for change in found.changes)]
    if len(found.changes) == 1:
        return f"A small change at {places[0]} fixes this."
    return f"Two small changes at {' and at '.join(places)} fix this."


def number(value: float) -> str:
    """Points, to two decimals at most."""
    return f"{round(value, 2) + 0.0:.12g}"


def count(amount: float, noun: str) -> str:
    shown = number(amount)
    return f"{shown} {noun}{'' if shown == '1' else 's'}"


def undecided(graded: Item | Result) -> bool:
    """Whether no point at all has been decided, so that the score would read as a zero that nobody gave."""
    open_points = graded.pending + graded.ungraded
    awaits_penalty = isinstance(graded, Result) and graded.late is not None and not graded.late.penalty
    return open_points > 0 and not graded.score and (awaits_penalty or open_points > graded.max_score - 0.005)


def score(graded: Item | Result) -> str:
    return f"{'–' if undecided(graded) else number(graded.score)} / {number(graded.max_score)}"


def caveats(result: Result) -> list[tuple[str, str]]:
    """What to know about the score, as (status, sentence)."""
    if result.public_only:
        return [("pending", PUBLIC_ONLY)]
    said = [("pending", EARLY)] if result.early else []
    if result.ungraded:
        sentence = f"Not final: the grader failed to decide {count(result.ungraded, 'point')}."
        said.append(("error", f"{sentence} That is not your fault, and is not a zero."))
    if result.pending and not result.early:
        said.append(("pending", f"Awaiting review, and not in the score yet: {count(result.pending, 'point')}."))
    if late := lateness(result):
        said.append(("partial", late))
    if result.attempts:
        said.append(("not_attempted", attempts(result)))
    return said


def attempts(result: Result) -> str:
    """Which one this is, and a line for each."""
    lines = [
        f"This is attempt {result.attempt} of {len(result.attempts)}{'' if result.early else ', the one that counts'}."
    ]
    for one in result.attempts:
        when = f", handed in {one.submitted_at.isoformat(' ', 'minutes')}" if one.submitted_at else ""
        earned = "not fully marked" if one.score is None else count(one.score, "point")
        lines += [f"Attempt {one.number}{when}{'' if result.early else f': {earned}'}"] * bool(when or not result.early)
    return "\n".join(lines)


def lateness(result: Result) -> str:
    if late := result.late:
        return f"Late penalty: {count(late.penalty, 'point')}. {late.reason}" if late.penalty else late.reason
    return "Flagged as possibly late. No points were taken off." if result.flagged_late else ""


def follow_through(result: Result) -> list[str]:
    """One sentence for each set of earlier exercises whose reference was used."""
    helped: dict[tuple[str, ...], list[str]] = {}
    for item in result.items:
        if item.followed:
            helped.setdefault(item.followed, []).append(item.id)
    return [
        f"Follow-through: {listed(later, len(later))} {'were' if later[1:] else 'was'} graded with the reference "
        f"standing in for your {listed(earlier, len(earlier))}, so that a bug there costs points only once."
        for earlier, later in helped.items()
    ]


def remarks(item: Item, public_only: bool) -> list[str]:
    """What to know about how an item was graded."""
    said = list(open_notes(item))
    if item.override and not public_only:
        said.append(f"Your instructor set this score to {number(item.override.score)}: {item.override.reason}")
    if change := item.adjustment:
        said.append(f"Your marker {'added' if change > 0 else 'took off'} {count(abs(change), 'point')} for the code.")
    return said


def adjustment(comment: CodeComment) -> str:
    """A reason that is given again has no points of its own."""
    sign = "+" if comment.points > 0 else "−"
    return f"{sign}{number(abs(comment.points))} {comment.reason}" if comment.points else comment.reason
