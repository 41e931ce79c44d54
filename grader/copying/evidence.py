"""similar.csv, and the pages that show each pair side by side."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from grader.copying.pairs import AlikeCode, alike_pairs, features_by_statement, features_of
from grader.files import atomic, versioned
from grader.files.results import result_file
from grader.model.classroom import Classroom, SimilarPair
from grader.model.hand_in import HandIn, files_behind
from grader.model.result import FORMAT
from grader.report import html
from grader.report.class_page.overview import PAIRS_ON_A_PAGE, pairs_page
from grader.report.source import source_lines
from grader.report.spreadsheet import cell, csv_text

MOST_LINES = 2000  # shown of one file
_LINE = '<div class="line{}"><span>{}</span><code>{}</code></div>'  # several times faster than a template's loop


class _Author(msgspec.Struct):
    """The part of result.json that is needed here, which is quick to read."""

    student: str
    name: str = ""
    work: HandIn | None = None


class _Shown(NamedTuple):
    item: str
    pair: AlikeCode


def compare_class(out: Path, classroom: Classroom, students: Collection[str]) -> tuple[SimilarPair, ...]:
    """Compare the attempts that count, one exercise at a time, and write the evidence."""

    def author(student: str) -> _Author:
        return versioned.read(result_file(out, student), _Author, FORMAT)

    def files(one: _Author, exercise: str) -> dict[str, str]:
        return files_behind(exercise, one.work.code if one.work else {}, classroom.stubs)

    features: dict[str, dict[str, tuple[int, ...]]] = {exercise: {} for exercise in classroom.stubs}
    given = frozenset[int]().union(*map(features_of, classroom.stubs.values()))
    for one in map(author, students if classroom.stubs else ()):
        for exercise, by_student in features.items():
            if own := frozenset[int]().union(*map(features_of, files(one, exercise).values())) - given:
                by_student[one.student] = (*own,)
    found = [_Shown(exercise, pair) for exercise in features for pair in alike_pairs(features[exercise])]
    found.sort(key=lambda shown: (-shown.pair.share, -len(shown.pair.features)))

    rows = [[cell(pair.first), cell(pair.second), cell(item), f"{pair.share:.2f}"] for item, pair in found]
    atomic.write(out / "similar.csv", csv_text([["first", "second", "item", "share"], *rows]))
    starts = range(0, len(found), PAIRS_ON_A_PAGE)
    for page in {*out.glob("similar/*.html")} - {out / pairs_page(start) for start in starts}:
        page.unlink()
    for start in starts:
        pairs = []
        for item, pair in found[start : start + PAIRS_ON_A_PAGE]:
            sides = [
                (one, _listings(files(one, item), pair.features)) for one in map(author, (pair.first, pair.second))
            ]
            pairs.append((item, pair.share, sides))
        context = {"classroom": classroom, "pairs": pairs, "start": start, "total": len(found), "policy": html.POLICY}
        others = [Path(pairs_page(other)).name for other in starts]
        atomic.write(out / pairs_page(start), html.render("similar.html", pages=others, **context))
    return tuple(SimilarPair(pair.first, pair.second, item, pair.share) for item, pair in found)


def _listings(files: dict[str, str], shared: Collection[int]) -> Sequence[tuple[str, Markup]]:
    """Each file, with the statements marked that have something rare in common with the other student's."""
    listings = []
    for name, source in files.items():
        statements = (one for one, features in features_by_statement(source) if any(map(shared.__contains__, features)))
        alike = {line for one in statements for line in range(one.first_line, one.last_line + 1)}
        lines = source_lines(source, highlight=False)
        rows = [_LINE.format(" alike" * (line.number in alike), line.label, line.html) for line in lines[:MOST_LINES]]
        listings.append(
            (name + f" (the first {MOST_LINES:,} lines)" * (len(lines) > MOST_LINES), Markup("".join(rows)))
        )
    return listings
