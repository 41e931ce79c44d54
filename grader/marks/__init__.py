"""What an instructor decides: reading, editing, validating and applying the marks file, review, and lateness."""
