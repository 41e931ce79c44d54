"""The class as a whole: index.html and grades.csv."""

import csv
import io
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup, escape

from grader.files import atomic
from grader.model.classroom import Classroom
from grader.model.result import Result
from grader.report import pages, wording
from grader.report.item_analysis import ItemStats, analyse
from grader.report.overview import Overview, overview
from grader.report.rows import Row, RowMaker, Work, missing_row
from grader.report.spreadsheet import cell

COLUMNS = ("student", "name", "score", "max_score", "pending", "status")


class ClassSummary:
    """Keeps a small row for each student. Results may come in any order, and a later one replaces an earlier."""

    def __init__(self, classroom: Classroom) -> None:
        self.classroom = classroom
        self._maker = RowMaker()
        self._rows: dict[str, Row] = {}

    def add(self, result: Result) -> None:
        self._rows[result.student] = self._maker.row(result)

    def overview(self) -> Overview:
        missing = {person.id: missing_row(person) for person in self.classroom.missing if person.id not in self._rows}
        rows = self._rows | {
            student: Row(
                student=student, name=self._rows[student].name if student in self._rows else "", standing="outdated"
            )
            for student in self.classroom.stale
        }
        last_run = {*self.classroom.students} or rows.keys()
        return overview([row for _, row in sorted(rows.items())], [row for _, row in sorted(missing.items())], last_run)

    def write(self, out: Path) -> None:
        view = self.overview()
        items = analyse(view.rows, self.classroom.keys)
        ids = [item.layout.id for item in items]
        table = []
        for row in sorted(view.rows + view.missing, key=lambda row: row.student):
            by_id = {work.layout.id: work for work in row.work}
            table.append((row, [by_id.get(item) for item in ids]))
        atomic.write(out / "grades.csv", _grades(ids, table))
        atomic.write(out / "index.html", _page(self.classroom, view, items, table))


Table = list[tuple[Row, list[Work | None]]]  # each student, with their work on each item in order


def _grades(items: list[str], table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*COLUMNS, *(f"{item} (item)" if item in COLUMNS else cell(item) for item in items)])
    for row, works in table:
        who = [cell(text.replace("\n", " ")) for text in (row.student, row.name)]
        scores = [work.score if work else None for work in works]
        writer.writerow([*who, row.score, row.max_score, row.pending, row.standing, *scores])
    return text.getvalue()


def _page(classroom: Classroom, view: Overview, items: list[ItemStats], table: Table) -> str:
    from grader.report.templating import asset

    # What repeats for every student is joined here, several times faster than a template's loop.
    links = {row.student: _link(row) for row, _ in table}
    script = asset("class.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return pages.render(
        "class.html",
        classroom=classroom,
        view=view,
        items=items,
        table=[(row, Markup(links[row.student]), Markup("".join(map(_score_cell, works)))) for row, works in table],
        people=lambda rows: Markup(", ".join([links[row.student] for row in rows])),
        script=script,
        policy=pages.POLICY + Markup("; script-src 'sha256-{}'").format(digest),
    )


def _link(row: Row) -> str:
    if row.standing == "missing":
        return f"<a>{escape(row.label)}</a>"
    return f'<a href="students/{quote(row.student, safe="", errors="replace")}/report.html">{escape(row.label)}</a>'


def _score_cell(work: Work | None) -> str:
    if not work:
        return "<td></td>"
    return f"<td>{'–' if work.score is None else wording.number(work.score)}{'*' if work.pending else ''}</td>"
