"""`grader gradebook`: the term as a CSV, a page and one import for Canvas."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from grader.files import atomic
from grader.gradebook.canvas import canvas_import
from grader.gradebook.students import Assignment, TermStudent, read_term
from grader.gradebook.totals import TermPlan, Total, excuse, named, total_of, weighted_groups
from grader.model.errors import UserError
from grader.model.text import listed
from grader.report import html
from grader.report.spreadsheet import cell, csv_text
from grader.report.wording import count, number

_OWN_COLUMNS = ("total", "out_of", "status", "name", "email", "notes")


class TermRow(NamedTuple):
    student: TermStudent
    total: Total
    status: str
    notes: str


def write_gradebook(
    folders: Sequence[Path],
    output: Path,
    plan: TermPlan,
    weights: Mapping[str, float],
    drop_lowest: int,
    sheet: Path | None,
) -> list[str]:
    """Returns what to tell the instructor."""
    page, for_canvas = output.with_suffix(".html"), output.with_name(f"{output.stem}-canvas.csv")
    _require_replaceable(output, for_canvas, sheet)
    assignments, students = read_term(folders)
    groups = weighted_groups(assignments, plan, weights, drop_lowest)
    excuse(students, assignments, plan)
    is_zero, out_of = plan.missing == "zero", fsum(group.weight for group in groups)
    rows = [_row(student, total_of(student, groups, is_zero), is_zero) for student in students]
    titles = {one: one.names[0] for one in assignments}
    titles |= {named(name, assignments): title for name, title in plan.canvas_titles.items()}
    imported, canvas_notes = canvas_import(students, titles, is_zero, sheet)

    atomic.write(output, _table(assignments, rows, out_of, is_zero))
    atomic.write(for_canvas, imported)
    context = {"assignments": assignments, "groups": groups, "rows": rows, "out_of": out_of, "is_zero": is_zero}
    atomic.write(page, html.render_sortable("gradebook.html", link=lambda report: _link(report, page), **context))

    statuses = Counter(row.status for row in rows)
    said = [f"{count(len(rows), 'student')} and {count(len(assignments), 'assignment')}, out of {number(out_of)}."]
    advice = {
        "pending": "Finish marking, or grade again, and repeat this command.",
        "missing": "If that work will not come, add --missing zero, or excuse it in a --plan.",
    }
    for status in filter(statuses.__contains__, advice):
        who = listed([row.student.id for row in rows if row.status == status])
        said.append(f"No total for {statuses[status]}, with work {status}: {who}. {advice[status]}")
    return [*said, *(f"Wrote {path}" for path in (output, page, for_canvas)), *canvas_notes]


def _require_replaceable(output: Path, for_canvas: Path, sheet: Path | None) -> None:
    """Canvas's own export is often saved as gradebook.csv too."""
    if output.suffix.lower() != ".csv":
        raise UserError(f"{output} would be a CSV file. Give --output a name that ends in .csv.")
    if sheet and for_canvas.exists() and for_canvas.samefile(sheet):
        raise UserError(f"{for_canvas} is the sheet being read. Choose another --output, to keep it.")
    if (
        output.is_file()
        and (header := output.read_bytes().partition(b"\n")[0].strip())
        and not header.endswith(",".join(_OWN_COLUMNS).encode())
    ):
        raise UserError(f"{output} exists, and is not a gradebook that this command wrote. Choose another --output.")


def _row(student: TermStudent, total: Total, missing_is_zero: bool) -> TermRow:
    words = {
        "pending": "pending",
        "missing": "missing, counted as zero" if missing_is_zero else "missing",
        "excused": "excused",
    }
    notes = [
        f"{one.names[0]}: {words[grade.standing]}" for one, grade in student.grades.items() if grade.standing in words
    ]
    notes += [f"{one.names[0]}: dropped" for one in total.dropped]
    standings = {grade.standing for grade in student.grades.values()}
    status = "final" if total.points is not None else next((one for one in words if one in standings), "excused")
    return TermRow(student, total, status, "; ".join(notes))


def _table(assignments: list[Assignment], rows: list[TermRow], out_of: float, missing_is_zero: bool) -> str:
    titles = [
        f"{name} (assignment)" if name in ("student", *_OWN_COLUMNS) else name
        for name in (one.names[0] for one in assignments)
    ]
    table = [["student", *map(cell, titles), *_OWN_COLUMNS]]
    counts = ("final", "missing") if missing_is_zero else ("final",)
    for student, total, status, notes in rows:
        scores = [number(grade.score) if grade.standing in counts else "" for grade in student.grades.values()]
        summed = "" if total.points is None else number(total.points)
        table.append(
            [
                cell(student.id),
                *scores,
                summed,
                number(out_of),
                status,
                *map(cell, (student.name, student.email, notes)),
            ]
        )
    return csv_text(table)


def _link(report: Path, page: Path) -> str:
    try:
        return quote(Path(os.path.relpath(report, page.parent)).as_posix(), errors="replace")
    except ValueError:  # another drive
        return report.resolve().as_uri()
