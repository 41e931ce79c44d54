"""Small edits to Python source. `verify` makes slips with them, and the search for a repair undoes slips."""
