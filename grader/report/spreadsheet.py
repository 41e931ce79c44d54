"""Text that a spreadsheet shows as text and never runs."""

import csv
import io
import re
from collections.abc import Iterable

from grader.model.text import visible

# A formula may start the cell, or follow a separator that another locale's spreadsheet would split the cell at.
_FORMULA = re.compile(r"""(?:^(?=[\s"]*[-=+@＝＋－＠])|(?<=[;\t])(?="*[-=+@＝＋－＠]))""")


def cell(text: str) -> str:
    """`text` with an apostrophe before anything that would be taken for a formula. Not for numbers."""
    return _FORMULA.sub("'", visible(text))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
