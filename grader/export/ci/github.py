"""A GitHub Actions job summary, and annotations."""

import os
from collections.abc import Iterator
from pathlib import Path

from grader.export.ci.markdown import summary_lines
from grader.export.run import Export
from grader.export.text import first_fault, left_out, one_line, who
from grader.model.errors import GraderError
from grader.model.result import Result

SUMMARY_BYTES = 1_000_000  # GitHub drops the whole of a summary over 1 MiB
PER_LEVEL = 10  # and shows no more annotations than this from one step


def write(export: Export) -> None:
    annotations: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}

    def annotated() -> Iterator[Result]:
        for result in export.results():
            for level, title, message in _needing_attention(result):
                annotations[level].append(_command(level, title, message))
            yield result

    summary = "\n".join(summary_lines(export, annotated())).encode() + b"\n"
    if len(summary) > SUMMARY_BYTES:
        summary = summary[: summary.rindex(b"\n", 0, SUMMARY_BYTES)] + b"\n\nCut short. The reports have the rest.\n"
    export.write(export.dest, summary)
    if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(step_summary).open("ab") as file:
                file.write(summary)
        except OSError as error:
            raise GraderError(f"Could not add to the job summary, {step_summary}: {error.strerror}.") from error
    for level, commands in annotations.items():
        if len(commands) > PER_LEVEL:
            rest = f"{len(commands) - PER_LEVEL + 1:,} more like these are in the reports."
            commands[PER_LEVEL - 1 :] = [_command(level, "More", rest)]
        export.commands += commands


def _needing_attention(result: Result) -> Iterator[tuple[str, str, str]]:
    if result.ungraded:
        yield "error", "The grader failed", left_out(result)
    elif result.pending:
        yield "warning", "No mark yet", left_out(result)
    if notes := [*result.notes, *(note for item in result.items for note in item.notes)]:
        yield "warning", "Check the files handed in", f"{who(result)}: {notes[0]}"
    for item in result.items:
        if fault := first_fault(item):
            yield "notice", f"{who(result)}, {item.title}", fault
            break


def _command(level: str, title: str, message: str) -> str:
    title = _escaped(one_line(title, 100)).replace(":", "%3A").replace(",", "%2C")
    return f"::{level} title={title}::{_escaped(one_line(message, 1000))}"


def _escaped(text: str) -> str:
    """The runner also takes "##[" as the start of a command, anywhere in a line."""
    return text.replace("%", "%25").replace("##[", "## [")
