"""Studying alone: workspaces, `check` and its watching, the terminal's quizzes, and practice."""
