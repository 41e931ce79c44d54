"""A program that is run as `python count.py FILE`. Do not use `collections.Counter`.

It asks "How many words? ", and prints that many of FILE's commonest words, one to a line, as `the 3`.
Words are split at white space, and put in lower case. Those that are equally common go in alphabetical order.
It also writes every word, in the same order, to counts.csv, as `the,3`.

If there is no such file, it prints `No such file: FILE` to stderr, and exits with 1.
"""
