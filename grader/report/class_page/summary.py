"""The class as a whole: index.html and grades.csv."""

from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup, escape

from grader.files import atomic
from grader.model.classroom import Classroom
from grader.model.result import Result
from grader.report import html, wording
from grader.report.class_page.item_analysis import ItemStats, analyse
from grader.report.class_page.overview import Overview, overview
from grader.report.class_page.rows import ItemOutcome, RowMaker, StudentRow, missing_row
from grader.report.spreadsheet import cell, csv_text

COLUMNS = ("student", "name", "score", "max_score", "pending", "status")


class ClassSummary:
    """Keeps a small row for each student. Results may come in any order, and a later one replaces an earlier."""

    def __init__(self, classroom: Classroom) -> None:
        self.classroom = classroom
        self._maker = RowMaker(classroom.stubs.values())
        self._rows: dict[str, StudentRow] = {}

    def add(self, result: Result) -> None:
        self._rows[result.student] = self._maker.row(result)

    def overview(self) -> Overview:
        rows = self._rows | {
            student: StudentRow(
                student=student, name=self._rows[student].name if student in self._rows else "", status="outdated"
            )
            for student in self.classroom.stale
        }
        missing = {person.id: missing_row(person) for person in self.classroom.missing if person.id not in rows}
        last_run = {*(self.classroom.students or rows), *self.classroom.marked_absent}
        return overview(
            [row for _, row in sorted(rows.items())],
            [row for _, row in sorted(missing.items())],
            last_run,
            self.classroom.similar,
        )

    def write(self, out: Path) -> None:
        view = self.overview()
        absent = {*self.classroom.marked_absent}
        items = analyse([row for row in view.rows if row.student not in absent], self.classroom.keys)
        ids = [item.outline.id for item in items]
        table = []
        for row in sorted(view.rows + view.missing, key=lambda row: row.student):
            by_id = {outcome.outline.id: outcome for outcome in row.outcomes}
            table.append((row, [by_id.get(item) for item in ids]))
        atomic.write(out / "grades.csv", _grades(ids, table))
        atomic.write(out / "index.html", _page(self.classroom, view, items, table))


ScoreTable = list[tuple[StudentRow, list[ItemOutcome | None]]]  # each student, with each item in order


def _grades(items: list[str], table: ScoreTable) -> str:
    lines: list[list[object]] = [[*COLUMNS, *(f"{item} (item)" if item in COLUMNS else cell(item) for item in items)]]
    for row, outcomes in table:
        who = [cell(text.replace("\n", " ")) for text in (row.student, row.name)]
        scores = [outcome.score if outcome else None for outcome in outcomes]
        lines.append([*who, row.score, row.max_score, row.pending, row.status, *scores])
    return csv_text(lines)


def _page(classroom: Classroom, view: Overview, items: list[ItemStats], table: ScoreTable) -> str:
    # What repeats for every student is joined here, several times faster than a template's loop.
    links = {row.student: _link(row) for row, _ in table}
    return html.render_sortable(
        "class.html",
        classroom=classroom,
        view=view,
        items=items,
        table=[
            (row, Markup(links[row.student]), Markup("".join(map(_score_cell, outcomes)))) for row, outcomes in table
        ],
        people=lambda rows: Markup(", ".join([links[row.student] for row in rows])),
    )


def _link(row: StudentRow) -> str:
    if row.status == "missing":
        return f"<a>{escape(row.label)}</a>"
    return f'<a href="students/{quote(row.student, safe="", errors="replace")}/report.html">{escape(row.label)}</a>'


def _score_cell(outcome: ItemOutcome | None) -> str:
    if not outcome:
        return "<td></td>"
    return f"<td>{'–' if outcome.score is None else wording.number(outcome.score)}{'*' if outcome.pending else ''}</td>"
