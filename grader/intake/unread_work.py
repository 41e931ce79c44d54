"""Files that were not read as an item, and could be whatever it lacks."""

import re
from contextlib import suppress
from functools import cached_property

from grader.intake.branches import other_branch
from grader.intake.file_names import (
    code_stem,
    is_for_programs,
    is_notebook,
    is_picture_or_data,
    is_plain_text,
    is_table,
    normalised,
)
from grader.intake.limits import FILE_BYTES, UnreadableFileError
from grader.intake.listing import ListedFile
from grader.intake.signs_of_work import code_may_hold, is_quiz_file, may_hold, reads_input
from grader.intake.spare_files import MOST_SEARCHED, SpareFiles
from grader.intake.traces import Traces

_ANSWERED_IN_QUIZ_FILE = re.compile(r"^[ \t-]*(?:answer|right):", re.M | re.I)
_REMARK = re.compile(r"(?<!\S)(?:#|<-|<=(?! *[-(\d])|[✓✔←]|\[[xX]\])[^\n'\"\\]*")  # `<= 7` may be drawn


class UnreadWork:
    def __init__(self, spare: SpareFiles, chosen: dict[str, ListedFile]) -> None:
        """`chosen` has the file that was read for each item."""
        self.spare, self.chosen, self.catalogue, self._text = spare, chosen, spare.catalogue, spare.text
        self._traces = Traces(spare, chosen)

    def reason(self, item: str) -> str:
        """Empty if no file could be `item`."""
        proper, used = self.catalogue.path_of(item), {*self.chosen.values()}
        advice = f"If it has some, move that to {proper}." if self._has_work(item) else f"Hand it in as {proper}."
        unread = (file for file in self.spare.files if file not in used and self._could_be(item, file))
        if file := next(unread, None) or self._traces.file_named_for(item):
            return f"{file.path} was not read, and could be this work. {advice}"
        if file := self._read_for_another(item) or self._traces.file_with(item):
            return f"Some of {file.path} could be this work. {advice}"
        if self._branch:
            return f"The repository's branch {self._branch} was not read, and could have this work. Merge it."
        return ""

    @cached_property
    def _branch(self) -> str:
        return next(filter(None, map(other_branch, self.spare.listing.repositories()[:MOST_SEARCHED])), "")

    def _read_for_another(self, item: str) -> ListedFile | None:
        """A notebook's Markdown may hold anything, and hw3.py whatever has no functions to be found by."""
        catalogue = self.catalogue
        for file in self.spare.notebooks:
            if may_hold(catalogue, item, self.spare.listing.prose(file)):
                return file
        for other, file in self.chosen.items() if catalogue.is_program(item) or item not in catalogue.exercises else ():
            if other == item or other not in catalogue.exercises:
                continue
            code = self._text(file)
            is_named = file in self.spare.named.get(other, ()) or catalogue.resembles(file.node.name, other)
            is_plainly_there = (
                catalogue.is_program(item) and reads_input(code) and not reads_input(catalogue.references[other])
            )
            if is_plainly_there or (not is_named and code_may_hold(catalogue, item, code)):
                return file
        return None

    def _could_be(self, item: str, file: ListedFile) -> bool:
        """Any file could, unless it is known to be something else."""
        name, catalogue, spare = file.node.name, self.catalogue, self.spare
        is_exercise = item in catalogue.exercises
        if spare.is_handed_out(file) and not code_stem(name):
            return not is_exercise and name == f"{item}.yaml" and self._has_answers_added(item, file)
        if catalogue.resembles(name, item) and not spare.is_helper(file):
            return (is_exercise or not code_stem(name) or is_notebook(name)) and spare.may_say_something(item, file)
        if catalogue.mentions(name, item) and not (name.lower().startswith("test_") or spare.is_helper(file)):
            return True
        if code_stem(name):
            is_loose = catalogue.is_script(name) and not (spare.is_helper(file) or catalogue.name_within(name))
            return is_loose and spare.may_say_something(item, file, is_loose)
        is_data = name in spare.named_in_code and (is_picture_or_data(name) or name.endswith(".txt"))
        if is_data or is_for_programs(name) or _is_our_report(file):
            return False
        if is_table(name):
            return not is_exercise
        is_text = file in spare.texts and self._is_readable(file)
        if catalogue.name_within(name) and not self._is_for_missing_work(name):
            # It goes with work that was read. A document about an exercise may hold the written answers too.
            is_report = any(catalogue.resembles(name, other) for other in catalogue.exercises)
            return is_report and not is_exercise and (not is_text or may_hold(catalogue, item, self._text(file)))
        if not is_text:
            return True
        if is_exercise and not (any(map(self._has_work, catalogue.exercises)) or name.lower().startswith("readme")):
            return spare.may_say_something(item, file)
        return may_hold(catalogue, item, self._text(file))

    def _is_for_missing_work(self, name: str) -> bool:
        """Whoever put one item in a document or picture may have put the rest there too."""
        items = (item for item in self.catalogue.items if self.catalogue.resembles(name, item))
        return not is_plain_text(name) and not all(map(self._has_work, items))

    def _has_work(self, item: str) -> bool:
        return item in self.chosen and self.catalogue.is_work(item, self._text(self.chosen[item]))

    def _is_readable(self, file: ListedFile) -> bool:
        with suppress(UnreadableFileError):
            self.spare.listing.text(file)
            return True
        return False

    def _has_answers_added(self, quiz: str, file: ListedFile) -> bool:
        """A workspace's copy of a quiz has the course's keys, which are nobody's answers."""
        text = self._text(file)
        given = self.catalogue.quiz_texts[quiz]
        if not is_quiz_file(text):
            return False
        if _ANSWERED_IN_QUIZ_FILE.search(text) and normalised(text) != normalised(given):
            return True
        words = " ".join(given.split())  # a handout wraps its lines afresh
        return any(" ".join(remark.split()[:2]) not in words for remark in _REMARK.findall(text))


def _is_our_report(file: ListedFile) -> bool:
    """As `grader check --html` saves one."""
    with suppress(UnreadableFileError):
        return file.node.name == "report.html" and b"<p>rope-grader " in file.node.read(FILE_BYTES)
    return False
