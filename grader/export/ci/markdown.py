"""A summary of the class in Markdown."""

import html
import re
from collections.abc import Iterable
from statistics import fmean, median

from grader.export.run import STALE, Export
from grader.export.text import first_fault, is_final, one_line, out_of, result_notes, who, why_no_mark
from grader.model.result import Result
from grader.report.wording import number

_MARKUP = re.compile(r"[\\`*_\[\]|~#!$:@]|(?<=www)\.", re.I)


def write(export: Export) -> None:
    export.write(export.dest, "\n".join(summary_lines(export, export.results())) + "\n")


def text(words: str) -> str:
    """One line that renders as itself: no emphasis, link, picture, tag, maths or new table cell."""
    return _MARKUP.sub(r"\\\g<0>", html.escape(one_line(words), quote=False))


def summary_lines(export: Export, results: Iterable[Result]) -> list[str]:
    """The table of marks comes last, so that a summary cut short keeps what needs attention."""
    rows, scores, waiting = [], [], [f"- {_label(student)}: {STALE}" for student in export.stale]
    for result in results:
        if reason := why_no_mark(result):
            waiting.append(f"- {_label(who(result))}: {reason}")
        else:
            scores.append(result.score)
            fault = next(filter(None, map(first_fault, result.items)), "")
            rows.append(f"| {text(who(result))} | {out_of(result)} | {text(fault)} |")
    total = len(scores) + len(waiting)
    overview = f"{total:,} graded, {len(scores):,} with a final mark."
    if len(scores) > 1:
        overview += f" Mean {number(fmean(scores))} and median {number(median(scores))}, of {number(result.max_score)}."
    lines = [f"# {text(result.course)}", "", overview]
    lines += _section("No mark yet", waiting)
    classroom = export.classroom
    missing = [f"{person.id} ({person.name})" if person.name else person.id for person in classroom.missing]
    lines += _section("Nothing handed in", [f"- {_label(person)}" for person in missing])
    lines += _section("Notes", [f"- {_label(note)}" for note in classroom.notes])
    if rows:
        lines += _section("Marks", ["| Student | Score | First thing to fix |", "|---|--:|---|", *rows])
    return lines + _section("By item", item_lines(result) if total == 1 else [])


def item_lines(result: Result) -> list[str]:
    lines = ["| Item | Score | First thing to fix |", "|---|--:|---|"]
    for item in result.items:
        score = out_of(item) if is_final(item) and not result.public_only else "no mark yet"
        lines.append(f"| {text(item.title)} | {score} | {text(first_fault(item))} |")
    notes = [f"- {_label(note)}" for note in result_notes(result)]
    return [*lines, "", *notes] if notes else lines


def _label(words: str) -> str:
    """At the start of a list item, "- x" and "1. x" would begin another list."""
    return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", text(words))


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", "", *lines] if lines else []
