"""A course of one quiz, which needs no processes, and running commands on it in this one."""

import csv
from unittest.mock import patch

from click.testing import CliRunner

from grader.cli.main import main

QUIZ = "title: Q\nquestions:\n" + "".join(f"- {{id: {id}, type: number, ask: How many, answer: 1}}\n" for id in "ab")


def course(title="One", points=10, more="", quiz=QUIZ):
    return {
        "exercises/course.yaml": f"title: {title}\nquizzes: {{quiz: {{points: {points}}}}}\n{more}",
        "quizzes/quiz.yaml": quiz,
    }


def sheet(right):
    return f"a: {int(right > 0)}\nb: {int(right > 1)}\n"


def run(line, code=0, env=None):
    with patch("grader.checks.warm_processes.start_early"):
        done = CliRunner().invoke(main, line.split(), catch_exceptions=False, env=env)
    assert done.exit_code == code, done.output
    return done.output


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))
