"""Work under a name that is no item's: which file can be read in an item's place, and which only could be it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from grader.intake.file_names import (
    Catalogue,
    code_stem,
    defined_in,
    files_named_in,
    import_names,
    is_for_programs,
    is_notebook,
    is_picture_or_data,
    is_table,
    normalised,
)
from grader.intake.limits import FILE_BYTES, UnreadableFileError
from grader.intake.listing import ListedFile, Listing
from grader.intake.signs_of_work import answers_in_code, code_may_hold, may_hold, reads_input
from grader.model.submission import Doubt

_IMPORT = re.compile(r"^[ \t]*(?:from|import) .*", re.M)
_TEXT = re.compile(r"[^.]*|.*\.(?:txt|md|ya?ml)", re.I | re.S)
_ANY_SHEET = re.compile(r".*(?:answer|quiz).*\.ya?ml(?:\.txt)?", re.I | re.S)
_QUIZ_FILE = re.compile(r"^questions:", re.M)
_ANSWERED_IN_QUIZ_FILE = re.compile(r"^[ \t-]*(?:answer|right):", re.M | re.I)
_MOST_SEARCHED = 30  # more files than this are a project, and reading them all could pass a limit


def imported_by(text: str) -> set[str]:
    return {word for line in _IMPORT.findall(text) for word in re.findall(r"\w+", line)}


def _as_handed_out(text: str, stub: str) -> set[str]:
    """The functions that are still as in the stub."""
    mine, given = ({normalised(part): part for part in re.split(r"\n(?=[^\s)])", code)} for code in (text, stub))
    return {name for same in mine.keys() & given.keys() for name in defined_in(mine[same])}


def _is_our_report(file: ListedFile) -> bool:
    """As `grader check --html` saves one."""
    with suppress(UnreadableFileError):
        return file.node.name == "report.html" and b"<p>rope-grader " in file.node.read(FILE_BYTES)
    return False


class Misnamed:
    def __init__(
        self, listing: Listing, catalogue: Catalogue, files: list[ListedFile], named: dict[str, list[ListedFile]]
    ) -> None:
        """`files` are named like no item, and `named` has the rest, by item."""
        self.listing, self.catalogue, self.named = listing, catalogue, named
        self.files = [file for file in files if not catalogue.is_provided(file.node.name)]
        self._text = listing.text_or_nothing

    def readable(self, item: str) -> list[ListedFile]:
        """The files to read as `item`."""
        if item not in self.catalogue.exercises:
            return self._answering(item, {*self.files})
        near = [file for file in self._named_like(item) if code_stem(file.node.name) or _TEXT.fullmatch(file.node.name)]
        scripts = self._scripts if len(self._scripts) <= _MOST_SEARCHED else []
        return self._written_as(item) or self._defining(item, near) or self._defining(item, scripts)

    def _written_as(self, item: str) -> list[ListedFile]:
        """A script that a notebook writes out. Other exercises run with the rest of the notebook."""
        notebooks = self._notebooks if self.catalogue.is_program(item) else []
        made = (file for notebook in notebooks for file in self.listing.written_by(notebook))
        named = (file for file in made if self.catalogue.item_of(file.node.name) == item)
        return [file for file in named if self.catalogue.is_work(item, self._text(file))]

    def _answering(self, item: str, files: set[ListedFile]) -> list[ListedFile]:
        near = [file for file in self._named_like(item) if file in files and _TEXT.fullmatch(file.node.name)]
        if item in self.catalogue.documents:
            near = [file for file in near if file.node.name != f"{item}.yaml"]  # the question, as handed out
        elif self.catalogue.sheets == [item]:
            near += [file for file in self._nameless_sheets if file in files]
        texts = ((file, self._text(file)) for file in near if not code_stem(file.node.name))
        return [file for file, text in texts if not _QUIZ_FILE.search(text) and self.catalogue.is_work(item, text)]

    def doubt(self, item: str, chosen: dict[str, ListedFile]) -> Doubt | None:
        """Whether some other file could be `item`. `chosen` has the file that was read for each item."""
        proper = self.catalogue.path_of(item)
        text = self._text(chosen[item]) if item in chosen else ""
        if rival := next(self._rivals(item, text, chosen), None):
            advice = (
                f"Move that part to {proper}"
                if rival in chosen.values() or self.is_helper(rival)
                else f"Keep one copy, as {proper}"
            )
            return Doubt(f"{rival.path} could be this work too. {advice}.", is_rival=True)
        for archive in self.listing.archives[:1]:
            return Doubt(f"{archive} could not be opened, and may have a later version. Hand in a zip.", is_rival=True)
        used = {*chosen.values()}
        unread = (file for file in self.files if file not in used and self._could_be(item, file, chosen))
        hidden = (file for file in self._passed_over if self.catalogue.item_of(file.node.name) == item)
        if file := next(unread, None) or next(hidden, None):
            return Doubt(f"{file.path} was not read, and could be this work. Hand it in as {proper}.", is_rival=False)
        if file := next(self._read_for_others(item, chosen), None):
            return Doubt(f"Some of {file.path} could be this work. Hand it in as {proper}.", is_rival=False)
        return None

    def _read_for_others(self, item: str, chosen: dict[str, ListedFile]) -> Iterator[ListedFile]:
        """A notebook's Markdown may hold anything, and hw3.py whatever has no functions to be found by."""
        catalogue = self.catalogue
        yield from (file for file in self._notebooks if may_hold(catalogue, item, self.listing.prose(file)))
        for other, file in chosen.items() if catalogue.is_program(item) or item not in catalogue.exercises else ():
            is_named = file in self.named.get(other, ()) or catalogue.resembles(file.node.name, other)
            if other == item or other not in catalogue.exercises:
                continue
            code = self._text(file)
            if catalogue.is_program(item):
                is_plainly_there = reads_input(code) and not reads_input(catalogue.references[other])
            else:
                is_plainly_there = answers_in_code(catalogue, item, code)
            if is_plainly_there or (not is_named and code_may_hold(catalogue, item, code)):
                yield file

    def _rivals(self, item: str, text: str, chosen: dict[str, ListedFile]) -> Iterator[ListedFile]:
        """Files that plainly hold another version of it than `text`."""
        catalogue = self.catalogue
        if item not in catalogue.exercises:
            unknown = {file for file in self.files if file.node.name.lower() not in catalogue.handed_out}
            others = self._answering(item, unknown)
            yield from (file for file in others if normalised(self._text(file)) != normalised(text))
            return
        used = {*chosen.values()}
        is_written = catalogue.is_work(item, text)
        notes = (file for file in self.files if file in self._few_texts and _TEXT.fullmatch(file.node.name))
        notes = (file for file in notes if file.node.name.lower() not in {*catalogue.handed_out, "readme.md"})
        spare = [*self._named_like(item), *self._scripts[:_MOST_SEARCHED], *notes]
        spare = [file for file in spare if file not in used and not (is_written and self.is_helper(file))]
        code = [file for file in spare if code_stem(file.node.name) or _TEXT.fullmatch(file.node.name)]
        yield from (file for file in self._defining(item, code) if normalised(self._text(file)) != normalised(text))
        if catalogue.is_program(item) and is_written:
            near = self._named_like(item)
            loose = [file for file in code if self._may_say_something(item, file, file not in near)]
            theirs_by_name = {file for other in catalogue.items if other != item for file in self._named_like(other)}
            versions = [*self._written_as(item), *(file for file in loose if file not in theirs_by_name)]
            yield from (file for file in versions if normalised(self._text(file)) != normalised(text))
        # Written in another exercise's file, a helper or a test, instead of its own.
        elsewhere = re.sub(rf"(?m)^from {re.escape(item)} import .*", "", text)
        present = (defined_in(text) - _as_handed_out(text, catalogue.starters[item])) | imported_by(elsewhere)
        if absent := catalogue.functions[item] - (present if is_written else set()):
            for other, file in chosen.items():
                theirs = catalogue.functions.get(other, frozenset())
                if file != chosen.get(item) and absent & defined_in(self._text(file)) - theirs:
                    yield file
            rest = [file for file in self.files if file in self._few_texts and code_stem(file.node.name)]
            rest = [file for file in rest if file not in used and file.node.name.lower() not in catalogue.handed_out]
            yield from () if is_written else self._defining(item, rest)

    def _could_be(self, item: str, file: ListedFile, chosen: dict[str, ListedFile]) -> bool:
        """Any file could, unless it is known to be something else."""
        name, catalogue = file.node.name, self.catalogue
        is_exercise = item in catalogue.exercises
        if name.lower() in catalogue.handed_out and not code_stem(name):
            return not is_exercise and name == f"{item}.yaml" and self._has_answers_added(item, file)
        if catalogue.resembles(name, item) and not self.is_helper(file):
            return bool(is_exercise or not code_stem(name) or is_notebook(name)) and self._may_say_something(item, file)
        if catalogue.mentions(name, item) and not (name.lower().startswith("test_") or self.is_helper(file)):
            return True
        if code_stem(name):
            is_loose = catalogue.is_script(name) and not (self.is_helper(file) or catalogue.name_within(name))
            return is_loose and self._may_say_something(item, file, is_loose)
        is_data = name in self._named_in_code and (is_picture_or_data(name) or name.endswith(".txt"))
        if is_data or is_for_programs(name) or _is_our_report(file):
            return False
        if is_table(name):
            return not is_exercise
        is_text = _TEXT.fullmatch(name) and file in self._few_texts and self._is_readable(file)
        if catalogue.name_within(name) and not self._is_for_missing_work(name, chosen):
            # It goes with work that was read. A document about an exercise may hold the written answers too.
            is_report = any(catalogue.resembles(name, other) for other in catalogue.exercises)
            return is_report and not is_exercise and (not is_text or may_hold(catalogue, item, self._text(file)))
        if not is_text:
            return True
        if is_exercise and not (self._has_code(chosen) or name.lower().startswith("readme")):
            return self._may_say_something(item, file)
        return may_hold(catalogue, item, self._text(file))

    def _is_for_missing_work(self, name: str, chosen: dict[str, ListedFile]) -> bool:
        """Whoever put one item in a document or picture may have put the rest there too."""
        if code_stem(name) or _TEXT.fullmatch(name):
            return False
        items = [item for item in self.catalogue.items if self.catalogue.resembles(name, item)]
        return any(item not in chosen or not self.catalogue.is_work(item, self._text(chosen[item])) for item in items)

    def _is_readable(self, file: ListedFile) -> bool:
        with suppress(UnreadableFileError):
            self.listing.text(file)
            return True
        return False

    def _may_say_something(self, item: str, file: ListedFile, is_loose: bool = False) -> bool:
        """False for an empty file, another copy of the stub or blank sheet, and a loose copy of another exercise."""
        name = file.node.name
        if not (code_stem(name) or _TEXT.fullmatch(name)) or file not in self._few_texts:
            return True
        try:
            text = self.listing.text(file)
        except UnreadableFileError:
            return True
        if is_notebook(name) and not self.catalogue.is_program(item):
            return True
        if code_stem(name) and item in self.catalogue.sheets and code_may_hold(self.catalogue, item, text):
            return True
        if (held := self.catalogue.exercises_in(text)) and is_loose and item not in held:
            return self.catalogue.is_program(item) and len(held) > 1
        return self.catalogue.is_work(item, text)

    def _has_answers_added(self, quiz: str, file: ListedFile) -> bool:
        """A workspace's copy of a quiz has the course's keys, which are nobody's answers."""
        text = self._text(file)
        is_answered = _QUIZ_FILE.search(text) and _ANSWERED_IN_QUIZ_FILE.search(text)
        return bool(is_answered) and normalised(text) != normalised(self.catalogue.quiz_texts[quiz])

    def _has_code(self, chosen: dict[str, ListedFile]) -> bool:
        exercises = chosen.keys() & self.catalogue.exercises.keys()
        return any(self.catalogue.is_work(item, self._text(chosen[item])) for item in exercises)

    def is_helper(self, file: ListedFile) -> bool:
        return not import_names(file.node.name).isdisjoint(self._imported)

    def _named_like(self, item: str) -> list[ListedFile]:
        return [file for file in self.files if self.catalogue.resembles(file.node.name, item)]

    def _defining(self, exercise: str, files: list[ListedFile]) -> list[ListedFile]:
        wanted = self.catalogue.functions[exercise]
        texts = ((file, self._text(file)) for file in files)
        return [file for file, text in texts if wanted & defined_in(text) and self.catalogue.is_work(exercise, text)]

    @cached_property
    def _passed_over(self) -> list[ListedFile]:
        return self.listing.passed_over()

    @cached_property
    def _notebooks(self) -> list[ListedFile]:
        files = [*(file for files in self.named.values() for file in files), *self.files]
        return [file for file in files if is_notebook(file.node.name)][:_MOST_SEARCHED]

    @cached_property
    def _named_in_code(self) -> set[str]:
        """The data that the student's code reads, and the plots that it saves."""
        files = [file for item in self.catalogue.exercises for file in self.named.get(item, ())]
        files += [file for file in self._few_texts if code_stem(file.node.name)]
        return {name for file in files for name in files_named_in(self._text(file))}

    @cached_property
    def _few_texts(self) -> set[ListedFile]:
        texts = [file for file in self.files if code_stem(file.node.name) or _TEXT.fullmatch(file.node.name)]
        return {*texts[:_MOST_SEARCHED]}

    @cached_property
    def _nameless_sheets(self) -> list[ListedFile]:
        sheets = [file for file in self.files if _ANY_SHEET.fullmatch(file.node.name)]
        return [file for file in sheets if not self.catalogue.name_within(file.node.name)]

    @cached_property
    def _imported(self) -> set[str]:
        """What rightly named work imports, itself or through other files."""
        texts = [(item, self._text(file)) for item in self.catalogue.exercises for file in self.named.get(item, ())]
        names = {
            name.lower() for item, text in texts if self.catalogue.is_work(item, text) for name in imported_by(text)
        }
        unread = [file for file in self.files if file in self._few_texts and code_stem(file.node.name)]
        while reached := [file for file in unread if import_names(file.node.name) & names]:
            unread = [file for file in unread if file not in reached]
            names.update(*(imported_by(self._text(file).lower()) for file in reached))
        return names

    @cached_property
    def _scripts(self) -> list[ListedFile]:
        """Python files other than tests, and other than the helpers of work that is rightly named."""
        return [file for file in self.files if self.catalogue.is_script(file.node.name) and not self.is_helper(file)]
