"""Work under a name that is no item's: which file can be read in an item's place, and which only could be it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from grader.intake.file_names import (
    Catalogue,
    code_stem,
    defined_in,
    is_notebook,
    is_picture,
    is_picture_or_data,
    module_of,
    normalised,
)
from grader.intake.limits import FILE_BYTES, UnreadableFileError
from grader.intake.listing import ListedFile, Listing
from grader.model.submission import Doubt

_IMPORT = re.compile(r"^[ \t]*(?:from|import) .*", re.M)
_TEXT = re.compile(r"[^.]*|.*\.(?:txt|md|ya?ml)", re.I | re.S)
_ANY_SHEET = re.compile(r".*(?:answer|quiz).*\.ya?ml(?:\.txt)?", re.I | re.S)
_QUIZ_FILE = re.compile(r"^questions:", re.M)
_ANSWERED_IN_QUIZ_FILE = re.compile(r"^[ \t-]*(?:answer|right):", re.M | re.I)
_MOST_SEARCHED = 30  # more files than this are a project, and reading them all could pass a limit


def imported_by(text: str) -> set[str]:
    return {word for line in _IMPORT.findall(text) for word in re.findall(r"\w+", line)}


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
        return self._defining(item, near) or self._defining(item, scripts)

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
            return Doubt(f"{rival.path} could be this work too. Keep one copy, as {proper}.", is_rival=True)
        used = {*chosen.values()}
        unread = (file for file in self.files if file not in used and self._could_be(item, file, chosen))
        hidden = (file for file in self._passed_over if self.catalogue.item_of(file.node.name) == item)
        if file := next(unread, None) or next(hidden, None):
            return Doubt(f"{file.path} was not read, and could be this work. Hand it in as {proper}.", is_rival=False)
        return None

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
        spare = [*self._named_like(item), *self._scripts[:_MOST_SEARCHED]]
        spare = [file for file in spare if file not in used and not (is_written and self.is_helper(file))]
        code = [file for file in spare if code_stem(file.node.name) or _TEXT.fullmatch(file.node.name)]
        yield from (file for file in self._defining(item, code) if normalised(self._text(file)) != normalised(text))
        # Written in another exercise's file, or in a helper, instead of its own.
        if absent := catalogue.functions[item] - (defined_in(text) | imported_by(text) if is_written else set()):
            for other, file in chosen.items():
                theirs = catalogue.functions.get(other, frozenset())
                if file != chosen.get(item) and absent & defined_in(self._text(file)) - theirs:
                    yield file
            helpers = [file for file in self.files if self.is_helper(file)][:_MOST_SEARCHED]
            yield from (file for file in helpers if not is_written and absent & defined_in(self._text(file)))

    def _could_be(self, item: str, file: ListedFile, chosen: dict[str, ListedFile]) -> bool:
        """Any file could, unless it is known to be something else."""
        name, catalogue = file.node.name, self.catalogue
        is_exercise = item in catalogue.exercises
        if name.lower() in catalogue.handed_out and not code_stem(name):
            return not is_exercise and name == f"{item}.yaml" and self._has_answers_added(item, file)
        if catalogue.resembles(name, item) and not self.is_helper(file):
            return bool(is_exercise or not code_stem(name) or is_notebook(name)) and self._may_say_something(item, file)
        if catalogue.name_within(name) and not name.lower().startswith("test_"):
            # Named for another item. A document about an exercise may hold the written answers too.
            is_document = not (code_stem(name) or is_picture_or_data(name) or _TEXT.fullmatch(name))
            is_report = is_document and any(catalogue.resembles(name, other) for other in catalogue.exercises)
            return (is_report and not is_exercise) or catalogue.mentions(name, item)
        if code_stem(name):
            is_loose = catalogue.is_script(name) and not self.is_helper(file)
            return is_loose and (is_exercise or is_notebook(name)) and self._may_say_something(item, file, is_loose)
        if is_picture_or_data(name):
            # Beside code, a picture is a plot. It may still be a photograph of written answers.
            return is_picture(name) and not (is_exercise and self._has_code(chosen))
        if _TEXT.fullmatch(name) and file in self._few_texts:
            if is_exercise and (self._has_code(chosen) or name.lower().startswith("readme")):
                return item in catalogue.exercises_in(self._text(file))
            return not name.lower().startswith("readme") and self._may_say_something(item, file)
        return not _is_our_report(file)

    def _may_say_something(self, item: str, file: ListedFile, is_loose: bool = False) -> bool:
        """False for an empty file, another copy of the stub or blank sheet, and a loose copy of another exercise."""
        name = file.node.name
        if is_notebook(name) or not (code_stem(name) or _TEXT.fullmatch(name)) or file not in self._few_texts:
            return True
        try:
            text = self.listing.text(file)
        except UnreadableFileError:
            return True
        if (held := self.catalogue.exercises_in(text)) and is_loose and item not in held:
            return False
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
        return module_of(file.node.name) in self._imported if code_stem(file.node.name) else False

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
        names = {name for item, text in texts if self.catalogue.is_work(item, text) for name in imported_by(text)}
        unread = [file for file in self.files if file in self._few_texts and code_stem(file.node.name)]
        while reached := [file for file in unread if module_of(file.node.name) in names]:
            unread = [file for file in unread if file not in reached]
            names.update(*(imported_by(self._text(file)) for file in reached))
        return names

    @cached_property
    def _scripts(self) -> list[ListedFile]:
        """Python files other than tests, and other than the helpers of work that is rightly named."""
        return [file for file in self.files if self.catalogue.is_script(file.node.name) and not self.is_helper(file)]
