"""The class page and grades.csv: `summary` writes them from a small row for each student."""
