"""A result's checks, folded into the few things that a student needs to read."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from grader.model.result import Check, Diagnosis, Item, Result, Status
from grader.report import wording

Repeats = list[Check]  # checks with one message

# A result keeps both sentences, so that a mark can be taken back.
_MARKED_AS_STORED = "A person marks this answer. It has now been marked."
_MARKED_AS_SHOWN = "A person has marked this answer."


class Finding(Struct):
    """One thing to fix."""

    item: Item
    hint: str  # empty where nothing was diagnosed
    checks: list[Check]  # the example first; none where another fault hides this one in every check
    unattempted: bool
    diagnosis: Diagnosis | None = None

    @property
    def is_advice(self) -> bool:
        return bool(self.checks) and all(_is_advice(check, self.item) for check in self.checks)

    @property
    def heading(self) -> str:
        if self.unattempted:
            return "Next to do"
        return "Advice that costs no points" if self.is_advice else "First thing to fix"

    @property
    def example(self) -> Repeats:
        """The first check, without whatever of its message the hint has just said."""
        return [replace(check, message=check.message.removeprefix(self.hint).lstrip()) for check in self.checks[:1]]

    @property
    def others(self) -> list[Repeats]:
        return fold(self.checks[1:])

    @property
    def consequence(self) -> str:
        """The sentence that replaces every check but the example."""
        others = len(self.checks) - 1
        if others < 1:
            return ""
        if self.hint:
            return (
                f"The {others} other failures follow from it." if others > 1 else "One other failure follows from it."
            )
        return (
            f"{others} other checks fail in the same way." if others > 1 else "One other check fails in the same way."
        )


class ItemFindings(Struct):
    """An item, with each of its checks in exactly one list."""

    item: Item
    status: Status
    tally: str
    findings: list[Finding]
    errors: list[Repeats]
    pending: list[Repeats]
    marked: list[Check]  # right answers that come with a marker's rubric or comment
    passed: list[Check]
    dropped: list[Check]


def sections(result: Result) -> list[ItemFindings]:
    return [_section(item, result.public_only or (result.early and item.kind == "quiz")) for item in result.items]


def first_to_fix(parts: Iterable[ItemFindings]) -> Finding | None:
    """The earliest mistake that costs points. Failing that, the earliest advice, and then work not yet done."""
    findings = (finding for section in parts for finding in section.findings)
    return min(findings, key=lambda finding: (finding.unattempted, finding.is_advice), default=None)


def needs_work(item: Item) -> bool:
    """Whether any check is wrong or not attempted, apart from advice."""
    return any(is_wrong_or_blank(check) and not _is_advice(check, item) for check in item.checks)


def is_wrong_or_blank(check: Check) -> bool:
    return not check.dropped and check.status in ("failed", "partial", "not_attempted")


def fold(checks: Iterable[Check]) -> list[Repeats]:
    """Checks with one message go together, but each answered question is a group of its own."""
    groups: dict[tuple[str, str], Repeats] = {}
    for check in checks:
        answered = check.response and check.status != "not_attempted"
        groups.setdefault((check.message, check.id if answered else ""), []).append(check)
    return list(groups.values())


def distinct_failures(item: Item) -> list[Check]:
    """The first check with each cause, or with each message where no cause is known, and every question."""
    by_cause = _by_cause(item, (check for check in item.checks if check.status != "passed" and not check.dropped))
    unexplained = [[check] for check in by_cause.pop(None, ())] if item.kind == "quiz" else fold(by_cause.pop(None, ()))
    return [checks[0] for checks in (*by_cause.values(), *unexplained)]


def evidence(repeats: Repeats) -> list[tuple[str, str]]:
    """Each different traceback and output, once, as (label, text)."""
    labels: dict[str, str] = {}
    for check in repeats:
        for label, text in (("Traceback", check.traceback), ("Your code printed", check.output)):
            if text and text not in labels:
                labels[text] = label if check is repeats[0] else f"{label}, in: {check.title}"
    return [(label, text.strip("\n")) for text, label in labels.items()]


def _section(item: Item, public_only: bool) -> ItemFindings:
    failing: list[Check] = []
    lists: dict[str, list[Check]] = {name: [] for name in ("error", "pending", "marked", "passed", "dropped")}
    for check in item.checks:
        response = check.response
        if check.message == _MARKED_AS_STORED:
            check = replace(check, message=_MARKED_AS_SHOWN)
        if check.dropped:
            lists["dropped"].append(check)
        elif check.status == "passed" and response and (response.written or response.comment):
            lists["marked"].append(check)
        else:
            lists.get(check.status, failing).append(check)
    kept = [check for check in item.checks if not check.dropped]
    statuses = [check.status for check in kept if not _is_advice(check, item)]
    tally = _tally(item, statuses, public_only)
    if len(statuses) < len(kept):
        tally += ", with advice"
    if item.followed:
        tally += ", with follow-through"
    return ItemFindings(
        item=item,
        status=_status(statuses),
        tally=tally,
        findings=_findings(item, failing),
        errors=fold(lists["error"]),
        pending=fold(lists["pending"]),
        marked=lists["marked"],
        passed=lists["passed"],
        dropped=lists["dropped"],
    )


def _is_advice(check: Check, item: Item) -> bool:
    """A failed check of weight 0, in an exercise that passes every check with points."""
    if item.kind != "exercise" or check.weight or check.status != "failed":
        return False
    return {other.status for other in item.checks if other.weight and not other.dropped} == {"passed"}


def _status(statuses: list[Status]) -> Status:
    present = set(statuses)
    if "error" in present:
        return "error"
    if present <= {"not_attempted"}:
        return "not_attempted"
    if present <= {"passed", "pending"} or present == {"not_attempted", "pending"}:
        return "pending" if "pending" in present else "passed"
    return "failed" if "failed" in present else "partial"


def _tally(item: Item, statuses: list[Status], public_only: bool) -> str:
    quiz = item.kind == "quiz"
    noun = "question" if quiz else "public check" if public_only else "check"
    if not statuses:
        return f"no {noun}s"
    if statuses.count("not_attempted") == len(statuses):
        absent = any(not each.function and each.fault == "not_attempted" for each in item.diagnoses)
        return "file not found" if absent else "not started"
    pending, errors = statuses.count("pending"), statuses.count("error")
    if quiz and public_only:
        return f"{len(statuses) - statuses.count('not_attempted')} of {wording.count(len(statuses), noun)} answered"
    decided = len(statuses) - pending - errors
    if not decided:
        return "not graded" if errors else "awaiting review"
    said = f"{statuses.count('passed')} of {wording.count(decided, noun)} {'right' if quiz else 'passed'}"
    return said + (f", {pending} awaiting review" if pending else "") + (f", {errors} not graded" if errors else "")


def _by_cause(item: Item, checks: Iterable[Check]) -> dict[int | None, list[Check]]:
    groups: dict[int | None, list[Check]] = {}
    for check in checks:
        known = check.cause is not None and 0 <= check.cause < len(item.diagnoses)
        groups.setdefault(check.cause if known else None, []).append(check)
    return groups


def _findings(item: Item, failing: list[Check]) -> list[Finding]:
    by_cause = _by_cause(item, failing)
    claimed = {check.cause for check in item.checks}
    found = [
        _finding(item, diagnosis, by_cause.get(index, []))
        for index, diagnosis in enumerate(item.diagnoses)
        if index in by_cause or (failing and index not in claimed)
    ]
    return found + [_finding(item, None, repeats) for repeats in fold(by_cause.get(None, ()))]


def _finding(item: Item, diagnosis: Diagnosis | None, checks: list[Check]) -> Finding:
    unattempted = bool(checks) and all(check.status == "not_attempted" for check in checks)
    return Finding(
        item=item,
        hint=diagnosis.hint if diagnosis else "",
        # The best example tests the faulty function itself, and has a picture.
        checks=sorted(checks, key=lambda check: (check.follows, not check.figures)),
        unattempted=unattempted or (diagnosis is not None and diagnosis.fault == "not_attempted"),
        diagnosis=diagnosis,
    )
