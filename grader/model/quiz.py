"""A quiz, as quizzes/NAME.yaml describes it. A handout's copy has the same records, without their keys."""

import re
from string import ascii_lowercase
from typing import Annotated, Any

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from grader.model.result import Criterion

LETTERS = ascii_lowercase


class Choice(Struct, frozen=True, kw_only=True, omit_defaults=True):
    text: str
    right: bool = False
    why: str = ""


_Whole = Annotated[int, Meta(ge=-(10**12), le=10**12)]


class Span(Struct, frozen=True, kw_only=True):
    """The whole numbers from `first` to `last`, both included."""

    first: _Whole = field(name="from")
    last: _Whole = field(name="to")
    step: Annotated[int, Meta(ge=1, le=10**12)] = 1

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise ValueError("'from' is larger than 'to'. Swap them.")


class BaseQuestion(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    id: str
    ask: str  # Markdown, as is every text that a student reads
    weight: Annotated[float, Meta(gt=0, le=1e6)] = 1.0
    topic: str = ""
    explain: str = ""
    vary: dict[str, tuple[float, ...] | Span | str] = {}  # a list or span to draw from, or a formula of earlier names

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w([\w.-]*\w)?", self.id):
            raise ValueError(f"the id '{self.id}' must be letters, digits, - and _. Rename it.")
        if not self.ask.strip():
            raise ValueError("'ask' is empty. Write the question.")
        for name, source in self.vary.items():
            if not name.isidentifier() or not source:
                raise ValueError(f"'{name}' under 'vary' needs a plain name and some values, as in `d: [8, 16]`.")

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def has_key(self) -> bool:
        return getattr(self, "answer", None) not in (None, "", ())


class Lettered(BaseQuestion, frozen=True, kw_only=True):
    """A question whose choices are lettered a, b, c in the order written."""

    choices: tuple[Choice, ...]
    shuffle: bool = True  # in practice; never on an answer sheet

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= len(self.choices) <= len(LETTERS):
            raise ValueError(f"'choices' has {len(self.choices)}. Give from 2 to {len(LETTERS)}.")
        if not all(choice.text.strip() for choice in self.choices):
            raise ValueError("a choice has no text. Write it, or remove the choice.")

    @property
    def lettered(self) -> dict[str, Choice]:
        return dict(zip(LETTERS, self.choices, strict=False))

    @property
    def key(self) -> tuple[str, ...]:
        """The letters of the right answer."""
        return tuple(letter for letter, choice in self.lettered.items() if choice.right)

    @property
    def has_key(self) -> bool:
        return bool(self.key)


class ChoiceQuestion(Lettered, frozen=True, kw_only=True, tag="choice"):
    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.key) > 1:
            raise ValueError("more than one choice is right. Keep one, or use `type: multi`.")


class MultiQuestion(Lettered, frozen=True, kw_only=True, tag="multi"):
    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.key) == len(self.choices):
            raise ValueError("every choice is right, but ticking every choice earns nothing. Add a wrong one.")


class Arranged(Lettered, frozen=True, kw_only=True):
    """The key is a row of letters, so that the order in which choices are written gives nothing away."""

    answer: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(choice.right for choice in self.choices):
            raise ValueError(f"`right` has no meaning in `type: {self.type}`. Give letters, as in `answer: [b, a]`.")
        if unknown := [letter for letter in self.answer if letter not in self.lettered]:
            raise ValueError(f"'{unknown[0]}' in 'answer' is not a choice's letter. Use {', '.join(self.lettered)}.")

    @property
    def key(self) -> tuple[str, ...]:
        return self.answer


class OrderQuestion(Arranged, frozen=True, kw_only=True, tag="order"):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.answer and sorted(self.answer) != list(self.lettered):
            raise ValueError(f"'answer' must have each of {', '.join(self.lettered)} once, in the right order.")


class MatchQuestion(Arranged, frozen=True, kw_only=True, tag="match"):
    prompts: tuple[str, ...]  # numbered from 1; `answer` has a letter for each

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= len(self.prompts) <= len(LETTERS):
            raise ValueError(f"'prompts' has {len(self.prompts)}. Give from 2 to {len(LETTERS)}.")
        if self.answer and len(self.answer) != len(self.prompts):
            raise ValueError(f"'answer' must have one letter for each of the {len(self.prompts)} prompts.")


class TrueFalseQuestion(BaseQuestion, frozen=True, kw_only=True, tag="truefalse"):
    answer: bool | None = None


class NumberQuestion(BaseQuestion, frozen=True, kw_only=True, tag="number"):
    answer: str = ""  # a number or a formula; always a number once the question is drawn
    tolerance: str = "0"  # a distance, or a percentage of the answer
    unit: tuple[str, ...] = ()  # each spelling that may follow the number

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)? ?%?", self.tolerance):
            raise ValueError(f"'tolerance' cannot be '{self.tolerance}'. Give a distance such as 0.01, or 1%.")
        if not all(unit.strip() and not unit.strip()[0].isdigit() for unit in self.unit):
            raise ValueError("'unit' cannot be blank or start with a digit. Give one such as `unit: [seconds, s]`.")

    @property
    def margin(self) -> float:
        """How far from the answer of a drawn question is still right."""
        size = float(self.tolerance.rstrip("%"))
        return abs(float(self.answer)) * size / 100 if self.tolerance.endswith("%") else size


class ShortQuestion(BaseQuestion, frozen=True, kw_only=True, tag="short"):
    answer: tuple[str, ...] = ()  # every accepted wording
    wrong: tuple[str, ...] = ()  # a wording that is in neither list goes to a person
    exact: bool = False  # every other wording is wrong


class WrittenQuestion(BaseQuestion, frozen=True, kw_only=True, tag="written"):
    answer: str = ""  # the model answer
    rubric: tuple[Criterion, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(0 < line.points <= 1e6 for line in self.rubric):
            raise ValueError("each line of 'rubric' must have 'points' above 0.")


Question = (
    ChoiceQuestion
    | MultiQuestion
    | TrueFalseQuestion
    | NumberQuestion
    | ShortQuestion
    | OrderQuestion
    | MatchQuestion
    | WrittenQuestion
)


class QuizFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str = ""
    questions: tuple[Question, ...]


class Quiz(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    questions: tuple[Question, ...]
    has_keys: bool  # false in a handout
    file: str
    lines: dict[str, int]  # where each question starts in the file


def without_key(question: Question) -> Question:
    """What a student may see before answering."""
    changes: dict[str, Any] = {"explain": ""}
    if isinstance(question, Lettered):
        changes["choices"] = tuple(Choice(text=choice.text) for choice in question.choices)
    if isinstance(question, Arranged):
        changes["answer"] = ()
    elif isinstance(question, ShortQuestion):
        changes |= {"answer": (), "wrong": (), "exact": False}
    elif isinstance(question, TrueFalseQuestion):
        changes["answer"] = None
    elif isinstance(question, NumberQuestion):
        changes |= {"answer": "", "tolerance": "0"}
    elif isinstance(question, WrittenQuestion):
        changes |= {"answer": "", "rubric": ()}
    return replace(question, **changes)
