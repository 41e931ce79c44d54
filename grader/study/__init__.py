"""Studying alone: workspaces, live checking, quizzes and practice."""
