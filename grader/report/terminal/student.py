"""Results in a terminal: short, kind, and with the first thing to fix."""

from collections.abc import Callable

from grader.model.result import Check, Diagnosis, Result
from grader.model.text import listed, shorten
from grader.report import findings, wording
from grader.report.findings import Finding, ItemFindings
from grader.report.source import comment_lines
from grader.report.terminal.console import echo, say

COLOURS = {"passed": "green", "partial": "yellow", "failed": "red", "pending": "cyan", "error": "magenta"}
MOST_FINDINGS = 3  # for an item among others; one checked alone shows them all
MOST_LINES = 8  # of a message, a traceback or output


def show_result(result: Result) -> None:
    """The score, then each item with what is wrong in it."""
    sections = findings.sections(result)
    first = findings.first_to_fix(sections)
    alone = len(sections) == 1
    _heading(result, f"{result.name or result.student} · {result.course}")
    for section, line in zip(sections, _item_lines(result, sections), strict=True):
        echo(line, COLOURS.get(section.status))
        _remarks(result, section)
        mistakes = [finding for finding in section.findings if not finding.unattempted]
        shown = mistakes if alone else mistakes[:MOST_FINDINGS]
        for finding in shown:
            _finding(finding, in_full=alone or finding is first)
        if len(mistakes) > len(shown):
            say(f"And {wording.count(len(mistakes) - len(shown), 'more thing')} to fix.", 4, dim=True)
        to_do = [finding for finding in section.findings if finding.unattempted]
        for finding in to_do if alone else to_do[:1]:
            if alone or finding is first or section.status != "not_attempted":
                _finding(finding, in_full=False)
        for check in section.marked:
            if check.response and check.response.comment:
                _check(check, in_full=False)
        for line in comment_lines(result, section.item):
            _excerpt(line, 4)
        if section.dropped:
            say(f"Dropped, so not counted: {listed([_title(check) for check in section.dropped])}", 4)
    _follow_through(result)


def show_progress(result: Result) -> None:
    show_items(result)
    show_next(result)


def show_items(result: Result) -> None:
    """One line each."""
    sections = findings.sections(result)
    _heading(result, result.course)
    for section, line in zip(sections, _item_lines(result, sections), strict=True):
        echo(line, COLOURS.get(section.status))
        _remarks(result, section)
    _follow_through(result)
    echo()


def show_next(result: Result, searched: Callable[[], Result] | None = None) -> None:
    """The first thing to fix, and what to do next. `searched` is waited for only once the failure has been shown."""
    sections = findings.sections(result)
    first = findings.first_to_fix(sections)
    if not first:
        say(_nothing_to_fix(result, sections))
        return
    item = first.item
    echo(f"{first.heading}, in {item.title}:", bold=True)
    _finding(first, in_full=True)
    if searched and item.awaits_search and (again := findings.first_to_fix(findings.sections(searched()))):
        if again.hint != first.hint:  # the repair is in another function
            say(again.hint, 4, bold=True)
        _search_results(again.diagnosis, in_full=True)
    echo()
    step = f"answer with `grader quiz {item.id}`" if item.kind == "quiz" else f"edit exercises/{item.id}.py"
    hint = ", and `grader hint` helps a step at a time" * (item.kind == "exercise")
    say(f"Next: {step}. `grader check {item.id}` shows all of its feedback{hint}.")


def show_example(found: Diagnosis, indent: int, *, with_trace: bool) -> None:
    say(f"{wording.example(found)}:", indent, dim=True)
    for line in ("", *(found.example or "").splitlines(), ""):
        echo(line)  # at the margin, so that it can be pasted
    if with_trace and found.trace:
        say("Your variables, line by line:", indent, dim=True)
        width = min(max(len(row.code) for row in found.trace), 40)
        for row in found.trace:
            echo(f"{' ' * indent}{row.line or '…':>4}  {shorten(row.code, width):{width}}  {row.values}".rstrip())
        echo()


def _heading(result: Result, title: str) -> None:
    echo(" ".join(title.split()), bold=True)
    if not result.public_only:
        echo(f"Score{'' if result.final else ' so far'}: {wording.score(result)}", bold=True)
    for status, sentence in wording.caveats(result):
        say(sentence, colour=COLOURS.get(status))
    for note in result.notes:
        say(note, colour="yellow")
    echo()


def _item_lines(result: Result, sections: list[ItemFindings]) -> list[str]:
    scores = ["" if result.public_only else wording.score(item) + "  " for item in result.items]
    earned_width = max((score.find("/") for score in scores), default=0)
    scores = [" " * (earned_width - score.find("/")) + score for score in scores]
    id_width, score_width = max((len(item.id) for item in result.items), default=0), max(map(len, scores), default=0)
    return [
        f"{wording.SIGNS[section.status]} {section.item.id:{id_width}}  {score:{score_width}}{section.tally}"
        for section, score in zip(sections, scores, strict=True)
    ]


def _remarks(result: Result, section: ItemFindings) -> None:
    for remark in wording.remarks(section.item, result.public_only):
        say(remark, 4)
    if section.errors:
        say(wording.GRADER_FAULT, 4)
        _excerpt(section.errors[0][0].message, 4)
    held = [repeats[0].message for repeats in section.pending if not repeats[0].response]
    for message in held[:MOST_FINDINGS]:
        if message not in section.item.notes:
            _excerpt(message, 4)


def _follow_through(result: Result) -> None:
    for sentence in wording.follow_through(result):
        echo()
        say(sentence)


def _nothing_to_fix(result: Result, sections: list[ItemFindings]) -> str:
    if any(section.errors for section in sections):
        return "Nothing failed, but the grader could not run every check."
    if result.public_only:
        return "No public check fails. Test your work further before you hand it in."
    if any(section.pending for section in sections):
        return "Nothing to fix. What is left needs a person to review it."
    return "Everything passes. Well done!"


def _finding(finding: Finding, *, in_full: bool) -> None:
    if finding.hint and finding.unattempted:
        _excerpt(finding.hint, 4)
    elif finding.hint:
        say(f"{shorten(finding.hint, 1000)} {finding.consequence}", 4, bold=in_full)
        for check in finding.example if in_full else ():
            _check(check, in_full=True)
        _search_results(finding.diagnosis, in_full=in_full)
    elif finding.unattempted and finding.item.kind == "quiz":
        questions = listed([check.id for check in finding.checks])
        _excerpt(f"{'Questions' if finding.checks[1:] else 'Question'} {questions}: {finding.checks[0].message}", 4)
    elif finding.checks:
        _check(finding.checks[0], in_full=in_full)
        say(finding.consequence, 6, dim=True)


def _search_results(found: Diagnosis | None, *, in_full: bool) -> None:
    if found and found.example and in_full:
        show_example(found, 4, with_trace=False)
    if found and found.advice:
        say(f"From your instructor: {found.advice}", 4, "cyan")
    if found and found.repair:
        say(wording.repair(found.repair), 4, "cyan")


def _title(check: Check) -> str:
    return shorten(" ".join(check.title.split()), 150)


def _check(check: Check, *, in_full: bool) -> None:
    say(f"{wording.SIGNS[check.status]} {_title(check)}", 4, COLOURS.get(check.status), hang=2)
    if check.response and check.response.choices:
        _excerpt("Your answer: " + "; ".join(check.response.choices), 6)
    _excerpt(check.message, 6, MOST_LINES if in_full else 2)
    if check.response and check.response.comment:
        _excerpt(f"Marker's comment: {check.response.comment}", 6)
    for label, text in findings.evidence([check]) if in_full else ():
        lines = text.splitlines()
        say(f"{label}{f' (last {MOST_LINES} lines)' if lines[MOST_LINES:] else ''}:", 6, dim=True)
        for line in lines[-MOST_LINES:]:
            echo(f"      │ {shorten(line, 200)}", dim=True)


def _excerpt(text: str, indent: int, most: int = MOST_LINES) -> None:
    lines = [shorten(line, 500) for line in text.split("\n") if line.strip()]
    say("\n".join(lines[:most]) + (" …" if lines[most:] else ""), indent)
