"""Spaced repetition: which question is due (`deck`), when it returns (`scheduling`), and saved progress (`store`)."""
