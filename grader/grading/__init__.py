"""From one submission to its result: the Grader, scoring, what a regrade may reuse, and sample submissions."""
