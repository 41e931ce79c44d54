"""Work under a name that is no item's. It is looked at only for an item that would otherwise be a zero."""

import re
from functools import cached_property

from grader.intake.file_names import Catalogue, code_stem, module_of
from grader.intake.listing import ListedFile, Listing

_DEFINED = re.compile(r"^(?:def|class) +([A-Za-z]\w*)", re.M)
_IMPORT = re.compile(r"^[ \t]*(?:from|import) .*", re.M)
_TEXT = re.compile(r"[^.]*|.*\.(?:txt|md|ya?ml)", re.I | re.S)
_DOCUMENT = re.compile(r".*\.(?:pdf|docx?|rtf|odt|pages|html?)", re.I | re.S)
_ANY_SHEET = re.compile(r".*(?:answer|quiz).*\.ya?ml(?:\.txt)?", re.I | re.S)
_QUIZ_FILE = re.compile(r"^questions:", re.M)
_MOST_SEARCHED = 30  # more Python files than this are a project, and reading them all could pass a limit


def imported_by(text: str) -> set[str]:
    return {word for line in _IMPORT.findall(text) for word in re.findall(r"\w+", line)}


class Misnamed:
    def __init__(
        self, listing: Listing, catalogue: Catalogue, files: list[ListedFile], exercises: list[ListedFile]
    ) -> None:
        """`files` are named like no item, and `exercises` are."""
        self.listing, self.catalogue, self.files, self.exercises = listing, catalogue, files, exercises

    def readable(self, item: str) -> list[ListedFile]:
        """The files to read as `item`."""
        near = [file for file in self._named_like(item) if code_stem(file.node.name) or _TEXT.fullmatch(file.node.name)]
        if item in self.catalogue.exercises:
            return self._defining(item, near) or self._defining(item, self._scripts)
        if item in self.catalogue.documents:
            near = [file for file in near if file.node.name != f"{item}.yaml"]  # the question, as handed out
        elif self.catalogue.sheets == [item]:
            near += self._nameless_sheets
        texts = ((file, self.listing.text_or_nothing(file)) for file in near if not code_stem(file.node.name))
        return [file for file, text in texts if self.catalogue.is_work(item, text) and not _QUIZ_FILE.search(text)]

    def doubts(self, item: str) -> list[str]:
        """Why a person must look before `item` is a zero."""
        documents = [file for file in self._named_like(item) if _DOCUMENT.fullmatch(file.node.name)]
        sheets = self._nameless_sheets if item in self.catalogue.sheets and self.catalogue.sheets[1:] else []
        return [
            *(f"{file.path} is named like this work, but is not a kind of file that is read." for file in documents),
            *(f"{file.path} does not say which quiz it answers." for file in sheets),
        ]

    def _named_like(self, item: str) -> list[ListedFile]:
        return [file for file in self.files if self.catalogue.resembles(file.node.name, item)]

    def _defining(self, exercise: str, files: list[ListedFile]) -> list[ListedFile]:
        wanted = set(_DEFINED.findall(self.catalogue.starters[exercise])) if files else set()
        texts = ((file, self.listing.text_or_nothing(file)) for file in files)
        return [f for f, text in texts if wanted & {*_DEFINED.findall(text)} and self.catalogue.is_work(exercise, text)]

    @cached_property
    def _nameless_sheets(self) -> list[ListedFile]:
        sheets = [file for file in self.files if _ANY_SHEET.fullmatch(file.node.name)]
        return [file for file in sheets if not self.catalogue.name_within(file.node.name)]

    @cached_property
    def _scripts(self) -> list[ListedFile]:
        """Python files other than tests, and other than the helpers of work that is rightly named."""
        code = [file for file in self.files if code_stem(file.node.name) and not file.node.name.startswith("test_")]
        if len(code) > _MOST_SEARCHED:
            return []
        text_of, catalogue = self.listing.text_or_nothing, self.catalogue
        if code and any(catalogue.is_work(catalogue.item_of(f.node.name) or "", text_of(f)) for f in self.exercises):
            helpers = {name for file in (*self.exercises, *code) for name in imported_by(text_of(file))}
            return [file for file in code if module_of(file.node.name) not in helpers]
        return code
