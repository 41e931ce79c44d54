"""A term: the output folders of several assignments, joined by student and totalled."""
