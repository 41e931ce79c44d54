"""Each kind of value that a check and a student's code exchange: how it crosses, and how it is compared and shown.

Importing a module of adapters adds them to the table. Those for optional libraries are imported by `table.load`.
"""

from grader.values import arrays, containers, scalars  # noqa: F401
