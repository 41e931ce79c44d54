"""Every assignment's marks in one CSV for Canvas, which works out totals itself."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.export.gradebooks import canvas
from grader.export.gradebooks.sheet import maximum_in, sheet_text
from grader.gradebook.students import Assignment, Grade, TermStudent
from grader.model.text import listed
from grader.report.wording import number
from grader.roster.match import match


def canvas_import(
    students: Sequence[TermStudent], titles: Mapping[Assignment, str], missing_is_zero: bool, sheet: Path | None
) -> tuple[str, list[str]]:
    """Also what to tell the instructor.

    Canvas takes a blank cell as an order to clear the grade. So a cell with no mark gets what the `sheet` says that
    Canvas has, and without a sheet its student gets no row.
    """

    def mark(grade: Grade, scale: float = 1.0) -> str | None:
        if grade.standing == "final" or (grade.standing == "missing" and missing_is_zero):
            return number(grade.score * scale)
        return "EX" if grade.standing == "excused" else None

    notes = [
        f"Canvas ignores a column titled '{title}'. Give it another under `canvas_titles` in a --plan."
        for title in titles.values()
        if canvas.IGNORED_TITLE.search(title)
    ]
    maxima, rows, left_out = {one: one.points for one in titles}, [], []
    if sheet:
        book = canvas.read_gradebook(sheet)
        table, stated = book.table, canvas.maxima_row(book.table)
        remedy = "Name it under `canvas_titles` in a --plan"
        columns = {one: canvas.assignment_column(table, title, remedy) for one, title in titles.items()}
        titles = {one: table.header[column] for one, column in columns.items()}
        maxima |= {one: maximum_in(table, stated, at) for one, at in columns.items() if stated and stated.get(at)}
        scales = {one: maxima[one] / one.points if maxima[one] and one.points else 1.0 for one in titles}
        notes += [
            f"{titles[one]} was scaled to Canvas's {number(maxima[one])} points." for one in titles if scales[one] != 1
        ]
        matches, _ = match(book, [(student.id, student.name) for student in students])
        uses = Counter(entry.row.line for entries in matches for entry in entries)
        for student, entries in zip(students, matches, strict=True):
            if len(entries) != 1 or uses[(row := entries[0].row).line] > 1:
                left_out.append(student.id)
                continue
            marks = [mark(student.grades[one], scales[one]) or row.get(at) for one, at in columns.items()]
            rows.append([canvas.row_name(entries[0].name), row.get(table.header.index("ID")), "", "", "", *marks])
        reason = f"they match no one row of {sheet.name}"
    else:
        for student in students:
            if all(marks := [mark(student.grades[one]) or "" for one in titles]):
                rows.append([*canvas.identity(student.id, student.name), *marks])
            else:
                left_out.append(student.id)
        reason = "a blank would clear a grade there. To import their other marks, give Canvas's gradebook as --sheet"
    notes += [f"Left out of the Canvas import ({len(left_out)}): {listed(left_out)}, since {reason}."] * bool(left_out)
    head = [[*canvas.HEADER, *titles.values()], [canvas.MAXIMA, "", "", "", "", *map(number, maxima.values())]]
    return sheet_text([*head, *rows]), notes
