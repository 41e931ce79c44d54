"""HTML pages. Each is one file that needs nothing else."""

from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from grader.model.result import Result
from grader.model.text import visible
from grader.report import findings
from grader.report.figures import Gallery

if TYPE_CHECKING:
    from jinja2 import Environment

POLICY = Markup("default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'")


@cache
def environment() -> "Environment":
    """Escapes by default, and has the filters `markdown`, `prose` and `number`. Pages extend base.html."""
    from grader.report import templating

    return templating.build()


def warm() -> None:
    """Load the templates now, so that the first page need not wait for them."""
    for name in ("base.html", "student.html", "report.html", "checks.html", "class.html"):
        environment().get_template(name)


def render(template: str, **context: Any) -> str:
    return visible(environment().get_template(template).render(context))


def report_body(result: Result) -> Markup:
    """A student's report, for the `content` block of any page that extends base.html."""
    sections = findings.sections(result)
    first = findings.first_to_fix(sections)
    points = not result.public_only
    return Markup(
        render("report.html", result=result, points=points, sections=sections, first=first, gallery=Gallery())
    )


def student_page(result: Result) -> str:
    title = visible(f"{result.name or result.student} · {result.course}")
    return environment().get_template("student.html").render(policy=POLICY, title=title, body=report_body(result))
