"""What a person can mark, without names: each different written answer once, and each student's code."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from grader.marks.apply import drops, for_a_person, unmarked_message
from grader.model.classroom import Classroom, QuestionKey
from grader.model.hand_in import version_of
from grader.model.marks import UNDECIDED, EntryKey, Marks, mark_key, rubric_of
from grader.model.result import Check, Criterion, Item, Result
from grader.model.text import visible
from grader.review.similarity_order import similarity_order


class Piece(Struct, kw_only=True):
    id: str  # says nothing of whose it is
    key: EntryKey
    text: str = ""
    doubt: str = ""  # why the grader could not read this answer
    students: int = 0


class PieceGroup(Struct, kw_only=True):
    """The answers to one question, or the class's code for one exercise."""

    item: str
    question: str = ""  # empty for code
    ask: str  # Markdown
    points: float
    key: QuestionKey = QuestionKey()
    rubric: tuple[Criterion, ...] = ()
    pieces: list[Piece] = []


class Markable(Struct, frozen=True):
    """The little that review keeps of one item of a result."""

    student: str
    item: Item  # with no checks
    answers: list[tuple[int, EntryKey, Check]]  # each with its place in the quiz
    held: list[str]  # checks that wait for an override, which no rubric can give
    version: str  # of its code; empty if there is none to read
    is_attempted: bool


def markable(result: Result) -> list[Markable]:
    found = []
    for item in result.items:
        answers = [
            (place, mark_key(item.id, check.id, response.text), check)
            for place, check in enumerate(item.checks)
            if (response := for_a_person(check))
        ]
        held = [check.id for check in item.checks if check.status == "pending" and not for_a_person(check)]
        version = version_of(result.files(item.id)) if item.kind == "exercise" and result.work else ""
        is_attempted = any(check.status != "not_attempted" for check in item.checks)
        bare = replace(item, checks=(), diagnoses=())
        found.append(Markable(result.student, bare, answers, held, version, is_attempted))
    return found


def group_pieces(work: Iterable[list[Markable]], classroom: Classroom, marks: Marks) -> list[PieceGroup]:
    """Questions in the course's order, then exercises."""
    groups: dict[object, tuple[tuple[bool, int, int], PieceGroup, dict[EntryKey, Piece]]] = {}
    for items in work:
        for order, found in enumerate(items):
            item = found.item
            if found.version and (found.is_attempted or (found.student, item.id) in marks.code_marks):
                if item.id not in groups:
                    groups[item.id] = (
                        (True, order, 0),
                        PieceGroup(item=item.id, ask=item.title, points=item.max_score),
                        {},
                    )
                key: EntryKey = ("code", found.student, item.id, found.version)
                groups[item.id][2][key] = Piece(id=_id(key), key=key, students=1)
            for place, key, check in found.answers:
                if not _counts(found, check.id, marks) or not (response := check.response):
                    continue
                rubric = rubric_of(response)
                if (question := (item.id, check.id, rubric)) not in groups:
                    group = PieceGroup(
                        item=item.id,
                        question=check.id,
                        ask=check.title,
                        points=check.max_score,
                        key=classroom.keys.get(item.id, {}).get(check.id, QuestionKey()),
                        rubric=rubric,
                    )
                    groups[question] = (False, order, place), group, {}
                if key not in (pieces := groups[question][2]):
                    cause, is_doubtful, _ = unmarked_message(check).partition(UNDECIDED)
                    text, doubt = visible(response.text.strip()), cause if is_doubtful else ""
                    pieces[key] = Piece(
                        id=_id((*key, *(line.text for line in rubric))), key=key, text=text, doubt=doubt
                    )
                pieces[key].students += 1
    for _, group, pieces in groups.values():
        group.pieces = sorted(pieces.values(), key=lambda piece: piece.id)  # so that the order owes nothing to names
        if group.question:
            group.pieces = [group.pieces[at] for at in _alike_together(tuple(piece.key[3] for piece in group.pieces))]
    return [group for _, group, _ in sorted(groups.values(), key=lambda found: found[0])]


def count_held(work: Iterable[list[Markable]], marks: Marks) -> dict[str, int]:
    """By item, how many students need an override."""
    waiting = (found for items in work for found in items if any(_counts(found, id, marks) for id in found.held))
    return dict(Counter(found.item.id for found in waiting))


def _counts(found: Markable, check: str, marks: Marks) -> bool:
    is_dropped = any(drops(name, check) for name in marks.dropped.get(found.item.id, ()))
    return not is_dropped and found.item.id not in marks.overrides.get(found.student, {})


_alike_together = lru_cache(maxsize=256)(similarity_order)


def _id(parts: tuple[str, ...]) -> str:
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:16]
