"""Pictures of a student's own values, as inline SVG. Their colours and dashes are in report.css."""

from collections.abc import Iterable

from markupsafe import Markup

from grader.model.result import Check, Figure
from grader.report.figures import arrows, curves, grid

_DRAWERS = {"grid": grid.draw, "arrows": arrows.draw, "curves": curves.draw}


def draw(figure: Figure) -> Markup:
    if figure.kind == "plot":
        image = Markup('<img alt="The plot that your code drew" style="max-width:100%" src="data:image/png;base64,{}">')
        description, picture = "As it stood when the check ended.", str(image.format(figure.image))
    elif any(figure.expected) and any(figure.yours):
        description, picture = _DRAWERS[figure.kind](figure)
    else:
        return Markup()
    layout = Markup('<figure class="figure"><figcaption><b>{}.</b> {}</figcaption>{}</figure>')
    return layout.format(figure.title.rstrip("."), description, Markup(picture))


class Gallery:
    """The figures of one page. An item shows each picture once, however many of its checks attach it."""

    def __init__(self) -> None:
        self._shown: set[tuple[str, str]] = set()

    def draw(self, item: str, checks: Iterable[Check]) -> Markup:
        drawn = []
        for check in checks:
            for figure in check.figures:
                if (item, figure.title) not in self._shown:
                    self._shown.add((item, figure.title))
                    drawn.append(draw(figure))
        return Markup("".join(drawn))
