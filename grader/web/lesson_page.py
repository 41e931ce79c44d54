"""The lesson's Markdown as a page, with a table of contents and a place for each of its scripts."""

import re
from collections import Counter
from typing import NamedTuple

from markupsafe import Markup

from grader.course.files import ASSETS
from grader.report.markdown import render

# Raw HTML in Markdown is escaped, so these tags can only be the renderer's own.
_SCRIPT_LINK = re.compile(rf'<p><a href="((?:\./)?{ASSETS.name}/[^"]+\.js)">((?:(?!</a>).)*)</a></p>', re.DOTALL)
_HEADING = re.compile(r"<h([23])>(.*?)</h\1>")
_SESSION = re.compile(r'(?<=<code class="language-pycon">)[^<]*')
_PROMPT_OR_OUTPUT = re.compile(r"^(?:(?:&gt;){3} |\.{3}(?: |$)|.+\n)", re.MULTILINE)


class Lesson(NamedTuple):
    body: Markup
    contents: list[tuple[str, Markup]]  # each section's anchor and title


def lesson_page(markdown: str) -> Lesson:
    contents: list[tuple[str, Markup]] = []
    used: Counter[str] = Counter()

    def anchored(heading: re.Match[str]) -> str:
        """With the anchor that GitHub gives it, so that a link within the lesson works in both places."""
        level, title = heading[1], Markup(heading[2])
        name = re.sub(r"[^\w -]", "", title.striptags().lower()).replace(" ", "-")
        anchor = f"{name}-{used[name]}" if used[name] else name
        used[name] += 1
        if level == "2":
            contents.append((anchor, title))
        return f'<h{level} id="{anchor}">{title}</h{level}>'

    html = _HEADING.sub(anchored, str(render(markdown)))
    html = _SCRIPT_LINK.sub(r'<div data-script="\1"><p class="notice">\2</p></div>', html)
    # Prompts and output are set apart, so that selecting an example copies only what is to be typed.
    html = _SESSION.sub(lambda code: _PROMPT_OR_OUTPUT.sub(r"<samp>\g<0></samp>", code[0]), html)
    html = html.replace("<table>", '<div class="scroll"><table>').replace("</table>", "</table></div>")
    return Lesson(Markup(html), contents)
