"""Python values as a flat list of msgpack tokens. Reading builds plain data only, whatever the bytes say.

None, bools, numbers and text stand for themselves. Anything else starts with an extension token whose code says
what follows. Objects that are not data stay where they are, and cross as numbered references.
"""
