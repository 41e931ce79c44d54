"""Results for CI and hosted autograders, and the files that set those up."""
