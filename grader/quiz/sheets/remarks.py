"""What a student added to the handed-out sheet that was not read as an answer, and which questions it may be about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from grader.model.quiz import Question
from grader.quiz.answers.mark import gives_up
from grader.quiz.sheets.entries import NOT_AN_ENTRY, SheetEntry, lines_of
from grader.quiz.sheets.printed import heading_lines, is_hint, printed_lines

_COMMENT = re.compile(r"(?:^|\s)#(.*)")
_NOT_A_REMARK = re.compile(r"was: .*|(?:name|student|email|date)(?: \w+)? ?[:=].*|\W*", re.I)  # `quiz` writes "was:"
_BY_NUMBER = re.compile(r"(?:\bq|\bquestion|\bnumber|\bno\.|#) ?(\d{1,3})\b|^(\d{1,3})[.):] ", re.I)


@dataclass(frozen=True)
class Remark:
    line: int
    text: str
    beside: frozenset[str]  # the ids of the questions that it stands by, or names
    may_correct: frozenset[str]  # those whose answer it may replace
    may_answer: frozenset[str]  # those that it may answer, if they are blank


def remarks_on(questions: Sequence[Question], title: str, sheet: str, entries: list[SheetEntry]) -> Iterator[Remark]:
    every, nothing = frozenset(question.id for question in questions), frozenset[str]()
    page = _Page(questions, title, sheet, entries)
    for number, text, is_comment in page.added():
        label, _, rest = text.partition(":")
        if is_comment and label in every and rest and number not in page.reworded and number not in page.within:
            yield Remark(number, text, *[frozenset([label])] * 3)  # an entry that was commented out
            continue
        if _NOT_A_REMARK.fullmatch(text) or gives_up(text):
            continue
        beside = page.beside(number)
        is_on_all = not beside or number > page.end
        if number < page.start:  # where people write their name
            beside, is_on_all = nothing, False
        if number in page.reworded:
            yield Remark(number, text, nothing, nothing, beside)
            continue
        beside |= _named_in(text, questions)
        about = every if is_on_all else beside
        yield Remark(number, text, beside, about, about if is_comment else every)
    for number, text, own in page.postscript():
        named = frozenset(_named_in(text, questions) - {own})
        yield Remark(number, text, nothing, named, named)


def _named_in(text: str, questions: Sequence[Question]) -> set[str]:
    words = {word.strip(".-") for word in re.findall(r"[\w.-]+", text.casefold())}
    places = {int(one or other) for one, other in _BY_NUMBER.findall(text)}
    return {one.id for place, one in enumerate(questions, 1) if place in places or one.id.casefold() in words}


def _words(text: str) -> set[str]:
    return {*re.findall(r"[^\W_]{2,}", text)}


class _Page:
    """Where each line of a sheet stands. Lines are counted from 1."""

    def __init__(self, questions: Sequence[Question], title: str, sheet: str, entries: list[SheetEntry]) -> None:
        self.lines = dict(enumerate(map(str.strip, lines_of(sheet)), 1))
        self.entries = entries
        self.within = {at: entry for entry in entries for at in range(entry.line, max(entry.line, entry.last_line) + 1)}
        self.comments = {
            at: " ".join(line[1:].split())
            for at, line in self.lines.items()
            if line.startswith("#") and at not in self.within
        }
        self.printed = {question.id: printed_lines(question) for question in questions}
        self.handed_out = {*heading_lines(title)}.union(*self.printed.values())
        self.under = self._touching([*self.lines], stop_at_questions=True)
        self.over = self._touching([*reversed(self.lines)], stop_at_questions=False)
        self.reworded = {at for entry in entries if entry.key for at in self._in_other_words(entry)}
        answered = [at for at, entry in self.within.items() if entry.question]
        asked = [at for at, text in self.comments.items() if text and text in self.printed.get(self.over[at], ())]
        self.start, self.end = min([*asked, *answered], default=0), max(answered, default=0)

    def beside(self, number: int) -> frozenset[str]:
        return frozenset(filter(None, (self.under.get(number), self.over.get(number))))

    def added(self) -> Iterator[tuple[int, str, bool]]:
        """Each line's number and text, and whether that is a comment."""
        strays = {entry.line: entry for entry in self.entries if not entry.question}
        for at, line in self.lines.items():
            entry = self.within.get(at)
            if at in self.comments:
                if not self._is_handed_out(at):
                    yield at, self.comments[at], True
            elif stray := strays.get(at):
                if stray.text:
                    yield at, f"{stray.key}: {stray.text}" if stray.key else stray.text, False
            elif (entry or NOT_AN_ENTRY.fullmatch(line)) and (found := _COMMENT.search(line)):
                was_read = entry and found[0].strip().rstrip("\"',]") in entry.text
                if not was_read:
                    yield at, found[1].strip(), True

    def postscript(self) -> Iterator[tuple[int, str, str]]:
        """Paragraphs at the foot of the sheet, which a written answer there takes for its own, and that answer's id."""
        last = self.within.get(self.end)
        if last and last.question and last.has_flush_lines:
            for at in dropwhile(self.lines.get, range(last.line, self.end + 1)):
                yield at, self.lines[at], last.question.id

    def _is_handed_out(self, at: int) -> bool:
        """Not so a choice that was copied to the line under an entry."""
        text = self.comments[at]
        is_in_place = not self.under[at] or text in self.printed.get(self.over[at], ())
        return is_hint(text) or (is_in_place and text in self.handed_out)

    def _touching(self, order: list[int], stop_at_questions: bool) -> dict[int, str]:
        """For each line, the id of the last entry in `order`, unless a gap has come since."""
        found, id = {}, ""
        for at in order:
            if (entry := self.within.get(at)) and entry.question:
                id = entry.question.id
            elif not self.lines[at]:
                id = ""
            found[at] = id
            if stop_at_questions and self.comments.get(at) in self.handed_out:
                id = ""
        return found

    def _in_other_words(self, entry: SheetEntry) -> range:
        """The lines of a question that the instructor has since reworded or removed, which are not the student's."""
        first = entry.line
        while first - 1 in self.comments:
            first -= 1
        shown = [self.comments[at] for at in range(first, entry.line)]
        if not (shown and is_hint(shown[-1])):
            return range(0)
        if not entry.question:
            return range(first, entry.line + 1)
        is_same = _words(" ".join(self.printed[entry.question.id])) <= _words(" ".join(shown))
        return range(0) if is_same else range(first, entry.line)
