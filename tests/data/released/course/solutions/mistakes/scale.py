from grader import mistake


@mistake("double")
def triples(reference, x):
    """{function} triples."""
    return 3 * x
