"""JUnit XML: a suite for each student, and a case for each check."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.export.run import Export
from grader.export.text import check_text, item_text, one_line, out_of, why_no_mark
from grader.files.results import stored_students
from grader.model.result import Check, Item, Result
from grader.model.text import visible
from grader.report.wording import number

MOST_CASES = 50_000  # past this a case is a whole item, since GitLab reads no file over 30 MB
_GITLAB_BYTES = 30_000_000
_TAGS = {"failed": "failure", "partial": "failure", "not_attempted": "failure", "pending": "skipped", "error": "error"}


def write(export: Export) -> None:
    checks = sum(len(item.checks) for item in export.example.items)
    by_item = checks * len(stored_students(export.out)) > MOST_CASES
    suites = [tostring(_suite(result, by_item), encoding="unicode").encode() for result in export.results()]
    export.write(
        export.dest,
        b"\n".join([b'<?xml version="1.0" encoding="UTF-8"?>', b"<testsuites>", *suites, b"</testsuites>\n"]),
    )
    if by_item:
        export.notes.append(f"The class has over {MOST_CASES:,} checks, so each test case is a whole exercise or quiz.")
    if sum(map(len, suites)) > _GITLAB_BYTES:
        export.notes.append("The file is over GitLab's limit of 30 MB. Export each shard on its own.")


def _suite(result: Result, by_item: bool) -> Element:
    suite = Element("testsuite", name=visible(result.student))
    if not why_no_mark(result):
        properties = SubElement(suite, "properties")
        SubElement(properties, "property", name="score", value=number(result.score))
        SubElement(properties, "property", name="max_score", value=number(result.max_score))
    tags: Counter[str | None] = Counter()
    for item in result.items:
        cases = [(item.id, *_item_outcome(item))] if by_item else [(c.id, *_outcome(item, c)) for c in item.checks]
        for name, tag, text in cases:
            # GitLab keeps only the first case of a name, and reads a failure's text but none of its attributes.
            case = SubElement(suite, "testcase", classname=visible(f"{result.student}.{item.id}"), name=visible(name))
            if tag:
                SubElement(case, tag, message=one_line(text.partition("\n\n")[2] or text, 200)).text = text
            tags[tag] += 1
    counts = {"tests": tags.total(), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    suite.attrib |= {name: str(count) for name, count in counts.items()}
    return suite


def _outcome(item: Item, check: Check) -> tuple[str | None, str]:
    if check.dropped:
        return "skipped", "Dropped by the instructor."
    if item.override:
        return "skipped", f"The instructor set this item's score to {out_of(item)}."
    if not (tag := _TAGS.get(check.status)):
        return None, ""
    detail = {"failure": f"{out_of(check)} points", "skipped": "awaiting review", "error": "the grader failed"}[tag]
    return tag, f"{one_line(check.title)} ({detail})\n\n{check_text(item, check)}"


def _item_outcome(item: Item) -> tuple[str | None, str]:
    if item.ungraded or item.pending:
        return ("error", "The grader failed.") if item.ungraded else ("skipped", "Awaiting review.")
    if item.score < item.max_score:
        return "failure", f"{out_of(item)} points\n\n{one_line(item_text(item))}"
    return None, ""
