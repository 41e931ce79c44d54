"""Quizzes for an LMS or Anki."""
