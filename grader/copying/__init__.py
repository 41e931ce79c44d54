"""Code that is alike, as evidence for the instructor. Nothing here changes a grade."""
