"""A course on disk: finding and loading it, which file does what, its quizzes, and their varying numbers."""
