"""What an instructor decides: the marks file, review and lateness."""
