"""A small course with one question of each type."""

from grader.course.load import load_course
from grader.course.quizzes import load_quiz
from grader.quiz.marking import mark_quiz
from tests.support import write_files

EVERY_TYPE = r"""
title: Every type
questions:
  - id: q1
    type: choice
    topic: Turning
    ask: What does a rotation keep?
    choices:
      - {text: Direction, why: "Try turning (1, 0)."}
      - {text: The vector's length, right: true, why: SECRET-WHY}
      - "Sign, size and colour"
      - "Rule #4: none"
    explain: SECRET-EXPLANATION
  - id: q2
    type: multi
    topic: Turning
    weight: 2
    ask: Which are even?
    choices: [{text: Two, right: true}, {text: Three, why: Odd.}, {text: "Four, surely", right: true}, Five]
  - {id: q3, type: truefalse, ask: A rotation adds a vector., answer: false}
  - {id: q4, type: number, ask: "How many radians is half of one?", answer: 0.5, tolerance: 0.01,
     unit: [radians, rad]}
  - {id: q5, type: short, ask: Name it., answer: [Toeplitz matrix, 'diagonal-constant']}
  - {id: q6, type: order, ask: Smallest first., choices: [Cat, Whale, Ant], answer: [c, a, b]}
  - id: q7
    type: match
    ask: Who says what?
    prompts: [Cow, Dog]
    choices: [Woof, Quack, Moo]
    answer: [c, a]
  - id: q8
    type: written
    ask: Why?
    answer: "SECRET-MODEL: it's so."
    rubric: [SECRET-RUBRIC, {text: Is brief, points: 3}]
  - id: q9
    type: number
    vary: {d: {from: 100, to: 900, step: 2}}
    ask: What is $\frac{<< d >>}{2}$, given ${{x}} \in \{#\}$ and $a_{%}$?
    answer: d / 2
"""
ESSAY = """
questions:
  - {id: verdict, type: written, ask: Why?, answer: Because it turns., rubric: [Says that it turns]}
"""
ESSAY_STUB = (
    "# Essay\n\nSay why it is so, in\na sentence.\n\n## Answer\n\nReplace this line.\n\n## Notes\n\nBe brief.\n"
)


def make_course(folder, quiz=EVERY_TYPE, seed="SECRET-SEED", solutions=True):
    files = {
        "exercises/course.yaml": f"""
            title: Sample
            seed: {seed}
            handout: {not solutions}
            quizzes:
              sample: {{points: 20}}
              essay: {{points: 5, answer_file: essay.md}}
        """,
        "exercises/essay.md": ESSAY_STUB,
        "quizzes/sample.yaml": quiz,
        "quizzes/essay.yaml": ESSAY,
    }
    return load_course(write_files(folder, files))


class Sample:
    def __init__(self, folder, name="sample", **options):
        self.course = make_course(folder, **options)
        self.quiz = load_quiz(self.course, name)

    def mark(self, text):
        return mark_quiz(self.course, self.quiz, text)

    def checks(self, text):
        return {check.id: check for check in self.mark(text).checks}

    def statuses(self, text):
        return {id: check.status for id, check in self.checks(text).items() if check.status != "not_attempted"}


def quiz_with(fields):
    return f"questions:\n  - {{id: fine, type: truefalse, ask: A, answer: true}}\n  - {{{fields}}}\n"
