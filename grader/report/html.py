"""HTML pages. Each is one file that needs nothing else."""

from base64 import b64encode
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from grader import __version__
from grader.model.result import Result
from grader.model.text import visible
from grader.report import findings, markdown, wording
from grader.report.figures import Gallery
from grader.report.source import excerpts

if TYPE_CHECKING:
    from jinja2 import BytecodeCache, Environment  # slow to import, so that waits for the first page

TEMPLATES = Path(__file__).with_name("templates")
POLICY = Markup("default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'")


@cache
def environment() -> "Environment":
    """Escapes by default, and has the filters `markdown`, `prose` and `number`. Pages extend base.html."""
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_bytecode_cache(),
    )
    sign = Markup('<span class="sign {}" role="img" aria-label="{}">{}</span>')
    signs = {status: sign.format(status, word, wording.SIGNS[status]) for status, word in wording.STATUS_WORDS.items()}
    templates.globals.update(asset=asset, wording=wording, signs=signs, evidence=findings.evidence, excerpts=excerpts)
    templates.filters.update(markdown=markdown.render, prose=markdown.prose, number=wording.number)
    return templates


@cache
def asset(name: str) -> Markup:
    """A style sheet or script, verbatim: compiling it as a template would only cost time."""
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


def load_templates() -> None:
    """Now, so that the first page need not wait for them."""
    for name in ("base.html", "student.html", "report.html", "checks.html", "roll.html", "class.html"):
        environment().get_template(name)


def render(template: str, **context: Any) -> str:
    return visible(environment().get_template(template).render(context))


def render_sortable(template: str, **context: Any) -> str:
    """A page that extends roll.html. Its policy lets the one script run that sorts and filters the table."""
    script = asset("class.js")
    policy = POLICY + Markup("; script-src 'sha256-{}'").format(b64encode(sha256(script.encode()).digest()).decode())
    return render(template, script=script, policy=policy, **context)


def report_body(result: Result, stepwise: Markup | str = "") -> Markup:
    """A student's report, for the `content` block of any page that extends base.html.

    `stepwise` gives hints one at a time. It goes under the first thing to fix, in place of examples and repairs.
    """
    sections = findings.sections(result)
    first = findings.first_to_fix(sections)
    points = not result.public_only
    return Markup(
        render(
            "report.html",
            result=result,
            points=points,
            sections=sections,
            first=first,
            gallery=Gallery(),
            stepwise=stepwise,
        )
    )


def student_page(result: Result) -> str:
    title = visible(f"{result.name or result.student} · {result.course}")
    return environment().get_template("student.html").render(policy=POLICY, title=title, body=report_body(result))


def _bytecode_cache() -> "BytecodeCache | None":
    import jinja2
    from jinja2.bccache import Bucket

    class OptionalCache(jinja2.FileSystemBytecodeCache):
        """A damaged cache or a full disk costs only time."""

        def load_bytecode(self, bucket: Bucket) -> None:
            with suppress(Exception):
                super().load_bytecode(bucket)

        def dump_bytecode(self, bucket: Bucket) -> None:
            with suppress(OSError):
                super().dump_bytecode(bucket)

    try:  # jinja2 chooses a folder of this user's own, and refuses one that others can write to
        return OptionalCache(pattern=f"rope-grader-{__version__}-{jinja2.__version__}-%s.cache")
    except (OSError, RuntimeError):
        return None
