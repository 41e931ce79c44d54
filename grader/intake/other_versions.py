"""Files that hold another version of an item than the one that was read, and so may mend what it gets wrong."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import filterfalse

from grader.intake import documents
from grader.intake.definitions import Definition, definitions_in
from grader.intake.file_names import code_stem, imported_by, is_picture_or_data, is_plain_text, normalised
from grader.intake.listing import ListedFile
from grader.intake.misnamed import answering, written_as
from grader.intake.signs_of_work import answer_lines, statement_lines
from grader.intake.spare_files import MOST_SEARCHED, SpareFiles


class OtherVersions:
    def __init__(self, spare: SpareFiles, chosen: dict[str, ListedFile]) -> None:
        """`chosen` has the file that was read for each item."""
        self.spare, self.chosen, self.catalogue, self._text = spare, chosen, spare.catalogue, spare.text

    def reason(self, item: str) -> str:
        """Empty if there is no other version."""
        proper = self.catalogue.path_of(item)
        text = self._text(self.chosen[item]) if item in self.chosen else ""
        is_written = self.catalogue.is_work(item, text)
        copies = (file for file in self._copies(item, is_written) if normalised(self._text(file)) != normalised(text))
        if file := next(copies, None) or next(self._documents(item), None):
            if is_written:
                return f"{file.path} could be this work too. Keep one copy, as {proper}."
            return f"{file.path} was not read, and could be this work. Hand it in as {proper}."
        if file := next(self._in_code(item, text), None) or next(self._in_prose(item), None):
            return f"Some of {file.path} could be this work. Move that part to {proper}."
        for archive in self.spare.listing.archives[:1]:
            return f"{archive} could not be opened, and may have a later version. Hand in a zip."
        return ""

    def _copies(self, item: str, is_written: bool) -> Iterator[ListedFile]:
        """Spare files that could be the whole item."""
        spare, catalogue = self.spare, self.catalogue
        if item not in catalogue.exercises:
            yield from written_as(item, spare)
            yield from (file for file in answering(item, spare) if not spare.is_handed_out(file))
            return
        near = spare.named_like(item)
        files = [file for file in (*near, *spare.scripts[:MOST_SEARCHED]) if file not in self.chosen.values()]
        files = [file for file in files if not spare.is_helper(file, item)]
        renamed = [file for file in self._notes if file.node.name.lower().endswith(".txt")]  # as an LMS may demand
        yield from spare.defining(item, files + renamed)
        if catalogue.is_program(item) and is_written:
            yield from written_as(item, spare)
            for file in files:
                name = file.node.name
                is_anothers = any(catalogue.resembles(name, other) for other in catalogue.items if other != item)
                is_read = code_stem(name) or is_plain_text(name)
                if is_read and not is_anothers and spare.may_say_something(item, file, file not in near):
                    yield file

    def _documents(self, item: str) -> Iterator[ListedFile]:
        """Those named for the item, as words_fixed.pdf is. But words.pdf beside words.py is a print of it."""
        printed = {_stem(file) for file in self.chosen.values()}
        for file in self.spare.named_like(item):
            name = file.node.name
            is_document = not (code_stem(name) or is_plain_text(name) or is_picture_or_data(name))
            is_data = self.spare.is_handed_out(file) or name in self.spare.named_in_code
            if is_document and not is_data and _stem(file) not in printed:
                yield file

    def _in_code(self, item: str, text: str) -> Iterator[ListedFile]:
        """Other exercises' files, tests and helpers that define one of its functions in their own way."""
        catalogue, spare = self.catalogue, self.spare
        if item not in catalogue.exercises:
            return
        known = {*definitions_in(text), *definitions_in(catalogue.starters[item])}
        wanted = catalogue.functions[item] - imported_by(re.sub(rf"(?m)^from {re.escape(item)} import .*", "", text))
        # The work may well call a helper's function of the same name.
        is_written = catalogue.is_work(item, text)
        rest = [file for file in spare.code if not spare.is_helper(file, item)]
        exercises = [file for other, file in self.chosen.items() if other in catalogue.exercises]
        for file in (*exercises, *filterfalse(spare.is_handed_out, rest)):
            theirs = (catalogue.functions.get(other, ()) for other, its in self.chosen.items() if its == file)
            if _differs(definitions_in(self._text(file)), wanted.difference(*theirs, ["main"] * is_written), known):
                yield file

    def _in_prose(self, item: str) -> Iterator[ListedFile]:
        """Notes that show some of the item, in a form that is neither in the work nor in the handout."""
        catalogue = self.catalogue
        for file, text in self._prose:
            if item in catalogue.exercises:
                wanted = {one.name for one in definitions_in(catalogue.starters[item], nested=True)} - {"__init__"}
                if _differs(definitions_in(text, nested=True), wanted, self._known):
                    yield file
                lines = statement_lines(text) if catalogue.is_program(item) else set()
            else:
                name = file.node.name
                is_anothers = name.endswith(".yaml") and catalogue.name_within(name)  # a quiz, or another's sheet
                lines = set() if is_anothers or item in catalogue.documents else answer_lines(catalogue, item, text)
            if lines and lines - self._known_lines:
                yield file

    @cached_property
    def _notes(self) -> list[ListedFile]:
        spare = self.spare
        notes = [file for file in spare.texts if file not in spare.code and file not in self.chosen.values()]
        notes = [file for file in notes if not spare.is_handed_out(file) or _stem(file) == "readme"]
        return [file for file in notes if file.node.name not in spare.named_in_code]

    @cached_property
    def _prose(self) -> list[tuple[ListedFile, str]]:
        spare = self.spare
        written = [file for file in spare.files if documents.is_searchable(file.node.name)][:MOST_SEARCHED]
        return [
            *((file, self._text(file)) for file in self._notes),
            *((file, spare.listing.prose(file)) for file in spare.notebooks),
            *((file, documents.words_in(file.node)) for file in written),
        ]

    @cached_property
    def _known_texts(self) -> list[str]:
        catalogue = self.catalogue
        return [*map(self._text, {*self.chosen.values()}), *catalogue.starters.values(), catalogue.instructions]

    @cached_property
    def _known(self) -> set[Definition]:
        return {one for text in self._known_texts for one in definitions_in(text, nested=True)}

    @cached_property
    def _known_lines(self) -> set[str]:
        return {line.strip() for text in self._known_texts for line in text.split("\n")}


def _differs(found: Iterable[Definition], names: Collection[str], known: set[Definition]) -> bool:
    for one in found:
        is_new = one.name in names and one not in known and one.has_body
        if is_new and one.essence not in (other.essence for other in known if other.name == one.name):
            return True
    return False


def _stem(file: ListedFile) -> str:
    return file.node.name.partition(".")[0].lower()
