"""Views of results: a student's findings, the class page, HTML, figures, and the terminal. Only `terminal/` prints."""
