"""The records, errors and text helpers that every package shares."""
