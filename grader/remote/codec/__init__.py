"""Python values as a flat list of msgpack tokens. Reading builds plain data only, whatever the bytes say.

None, bools, numbers and text stand for themselves. Anything else starts with a tag that says what follows. Data is
taken apart by its adapter in `grader.values`. Other objects stay where they are, and cross as references.
"""
