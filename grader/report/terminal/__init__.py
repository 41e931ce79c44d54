"""Printing: one student's result, a class's run, and the safe `echo` that both use."""
