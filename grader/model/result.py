"""result.json. Every report and export is a view of these records."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from grader.model.hand_in import HandIn, files_behind

FORMAT = 2

# "pending" awaits a person and "error" is the grader's own fault. Neither is ever a zero.
Status = Literal["passed", "partial", "failed", "not_attempted", "pending", "error"]
Confinement = Literal["landlock", "uid", "none"]
Numbers = list[list[float | None]]  # None stands for a value that is not finite


SCRIPT_EXAMPLE = "import io, runpy, sys\n"  # how an example that runs the whole file begins

# Each completes "Look for ...".
CHANGE_KINDS = {
    "argument": "a call with an argument too many or too few",
    "assignment": "a value that is not stored where it should be, or is stored by mistake",
    "bound": "a number that is off by one",
    "brackets": "brackets that are missing, or of the wrong kind",
    "call": "a call that is missing, or a call of the wrong function",
    "comparison": "the wrong comparison",
    "condition": "a condition that tests the wrong thing",
    "constant": "a wrong or missing constant",
    "copy": "a value that is changed in place, where a copy is needed",
    "empty": "what happens when the input is empty, or zero",
    "extra": "something that should not be there",
    "import": "a missing import",
    "indent": "a line that is indented too far, or not far enough",
    "index": "a wrong or missing index or slice",
    "keyword": "the wrong keyword, such as `if` for `elif`, or `return` for `raise`",
    "loop": "what the loop goes over, or how it moves on and ends",
    "move": "a line that belongs outside its block",
    "name": "the wrong name",
    "operator": "the wrong operator",
    "order": "things that are in the wrong order",
    "result": "a `return` of the wrong value",
    "return": "a missing `return`",
    "sign": "a wrong sign, or a `not` too many",
    "start": "a variable that is given no starting value",
    "type": "a value of the wrong type, such as a number where a list is needed",
}


class Figure(Struct, frozen=True, kw_only=True):
    """A picture of the student's own values. Reports draw it."""

    kind: Literal["grid", "arrows", "curves", "plot"]
    title: str
    yours: Numbers  # grid: its rows. arrows: one (x, y) for each arrow. curves: one row for each curve
    expected: Numbers  # the same shape
    before: Numbers = []  # arrows: where each one started
    x_label: str = ""
    y_label: str = ""
    log: bool = False  # curves: a logarithmic y axis
    image: str = ""  # plot: the student's own Matplotlib figure, as a PNG in base64


class Criterion(Struct, frozen=True, kw_only=True):
    text: str
    points: float = 1.0  # relative to the rubric's other lines


class Response(Struct, frozen=True, kw_only=True):
    """What a student answered to a question."""

    text: str = ""  # as typed
    chosen: tuple[str, ...] = ()  # the letters picked, where the question has choices
    choices: tuple[str, ...] = ()  # a line of plain text for each choice that was picked, ordered or matched
    written: bool = False  # a person marks it; stays true once they have
    unclear: bool = False  # only because it could be read in two ways: the question is not a written one
    rubric: tuple[Criterion, ...] = ()
    met: tuple[int, ...] = ()  # indexes of the rubric lines that the marker ticked
    comment: str = ""


class Check(Struct, frozen=True, kw_only=True):
    """One hidden check, or one question of a quiz."""

    id: str
    title: str  # a question's title is its Markdown text
    status: Status
    message: str  # plain text
    weight: float = 1.0
    credit: float = 0.0  # the share of this check that was earned, from 0 to 1
    score: float = 0.0
    max_score: float = 0.0
    dropped: bool = False  # the instructor took it out of the score
    cause: int | None = None  # the index, in the item's diagnoses, of the fault behind this failure
    follows: bool = False  # it tests another function, and fails only because of that fault
    traceback: str = ""  # the student's own frames
    output: str = ""  # what the student's code printed
    figures: tuple[Figure, ...] = ()
    response: Response | None = None
    fresh: bool = False  # it draws its inputs from `rng`, so showing them gives nothing away
    apart: bool = False  # its failure was repeated, and is described, in a process that saw no fixed input


class TraceLine(Struct, frozen=True):
    line: int  # in a notebook, within its cell. 0 where some are left out
    code: str
    values: str  # the variables that it changed


class Change(Struct, frozen=True):
    line: int
    place: str  # in words: a notebook's lines are counted within their cell
    kind: str


class Repair(Struct, frozen=True, kw_only=True):
    """A small edit that the checks have confirmed. A report shows its lines, and never the source."""

    line: int
    source: str  # the whole file, with the repairs of any earlier diagnoses too
    changes: tuple[Change, ...]  # one or two. The first is at `line`


class Diagnosis(Struct, frozen=True, kw_only=True):
    function: str  # empty when the whole file is at fault, such as one that cannot be imported
    mistake: str | None  # a known mistake's name; None where the function is at fault in another way
    hint: str  # one or two plain sentences that name the function
    fault: str = ""  # a general fault's name, such as "sign" or "not_attempted", where no known mistake fits
    searched: bool = False  # the search, which fills in the fields below, is done
    example: str | None = None  # Python that repeats the smallest failing call
    trace: tuple[TraceLine, ...] = ()  # the student's own variables, on that example
    repair: Repair | None = None
    groups: tuple[str, ...] = ()  # the id that all who misbehave in this way share; then any old one with a hint
    advice: str = ""  # the instructor's hint for that group

    @property
    def runs_script(self) -> bool:
        return (self.example or "").startswith(SCRIPT_EXAMPLE)

    @property
    def can_be_searched(self) -> bool:
        return bool(self.function) and self.fault not in ("not_attempted", "forbidden", "absent")


class Override(Struct, frozen=True, kw_only=True):
    score: float
    reason: str


class CodeComment(Struct, frozen=True, kw_only=True):
    """What a marker said of the code."""

    file: str
    line: int  # 0 for the whole file
    comment: str
    reason: str  # of a deduction or bonus
    points: float  # those count once in an exercise, at the first comment that has the reason


class Item(Struct, frozen=True, kw_only=True):
    """An exercise or a quiz. `grading.scoring` fills in the points."""

    id: str
    kind: Literal["exercise", "quiz"]
    title: str
    score: float
    max_score: float
    pending: float
    checks: tuple[Check, ...]
    diagnoses: tuple[Diagnosis, ...]  # root faults first
    ungraded: float = 0.0  # points that the grader failed to decide
    notes: tuple[str, ...] = ()  # problems with the files handed in; the class page lists them too
    imports: tuple[str, ...] = ()  # the student's modules that it asked for
    followed: tuple[str, ...] = ()  # earlier exercises that the reference stood in for
    inputs: dict[str, str] = {}  # a digest of each file from outside the course's own that its checks read
    override: Override | None = None
    comments: tuple[CodeComment, ...] = ()
    adjustment: float = 0.0  # what the comments' deductions and bonuses did to the score
    diagnosed: bool = True  # false where checks failed under `--no-explain`
    key: str = ""  # a digest of all that decided these checks; a regrade redoes the item when it changes

    @property
    def awaits_search(self) -> bool:
        return any(found.can_be_searched and not found.searched for found in self.diagnoses)

    @property
    def all_passed(self) -> bool:
        return all(check.status == "passed" for check in self.checks)


class Late(Struct, frozen=True, kw_only=True):
    penalty: float  # points taken off
    reason: str


class ListedAttempt(Struct, frozen=True, kw_only=True):
    number: int
    submitted_at: datetime | None
    score: float | None  # None unless it is final, and may be shown


class Result(Struct, frozen=True, kw_only=True):
    format: int
    student: str
    score: float
    max_score: float
    pending: float
    items: tuple[Item, ...]
    course: str
    confinement: Confinement
    grader: str  # its version
    name: str = ""
    ungraded: float = 0.0
    notes: tuple[str, ...] = ()
    public_only: bool = False  # from a handout's public checks, which carry no points
    digest: str = ""  # of the code handed in: equal digests are identical submissions
    submitted_at: datetime | None = None
    flagged_late: bool = False
    late: Late | None = None
    work: HandIn | None = None
    attempt: int = 1  # which of the student's this is
    attempts: tuple[ListedAttempt, ...] = ()  # all of them, if there are several; the latest is last
    early: bool = False  # feedback for someone who may still resubmit, without what would give answers away

    @property
    def final(self) -> bool:
        """False while any points await a person, a working grader or the deadline."""
        return not self.pending and not self.ungraded and not self.early

    def files(self, exercise: str) -> dict[str, str]:
        """The source behind an exercise, by file name."""
        return files_behind(exercise, self.work.code if self.work else {}, [item.id for item in self.items])


class AttemptHistory(Struct, frozen=True, kw_only=True):
    """attempts/ID.json: a student's results in full, kept once there are several or result.json is an early one."""

    format: int
    course: str  # the digest of the course that graded them
    results: tuple[Result, ...]  # the latest is last


def unscored_item(id: str, kind: Literal["exercise", "quiz"], title: str, checks: tuple[Check, ...]) -> Item:
    return Item(id=id, kind=kind, title=title, score=0.0, max_score=0.0, pending=0.0, checks=checks, diagnoses=())


def grader_fault(id: str, title: str, cause: str) -> Check:
    message = f"The grader could not decide this ({cause}). That is not your fault, and it is not a zero."
    return Check(id=id, title=title, status="error", message=message)
