"""Marking by hand, as a team: what there is to mark, what has been decided, and who is looking at what."""
