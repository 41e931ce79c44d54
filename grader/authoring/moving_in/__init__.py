"""`grader new --from`: a folder of solutions and their tests, turned into a course."""
