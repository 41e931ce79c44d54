"""Views of results: a student's findings, the class page, HTML and figures. Only `terminal` and `console` print."""
