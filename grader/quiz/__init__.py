"""Marking quizzes: one answer (`answers/`), answer files (`sheets/`), keys, handouts and validation."""
