"""One student's files that are named like no item, sorted by what they are."""

from functools import cached_property

from grader.intake.file_names import (
    Catalogue,
    code_stem,
    defined_in,
    files_named_in,
    import_names,
    imported_by,
    is_notebook,
    is_plain_text,
)
from grader.intake.limits import UnreadableFileError
from grader.intake.listing import ListedFile, Listing
from grader.intake.signs_of_work import code_may_hold

MOST_SEARCHED = 30  # more files than this are a project, and reading them all could pass a limit


class SpareFiles:
    def __init__(
        self, listing: Listing, catalogue: Catalogue, files: list[ListedFile], named: dict[str, list[ListedFile]]
    ) -> None:
        """`files` are named like no item, and `named` has the rest, by item."""
        self.listing, self.catalogue, self.named = listing, catalogue, named
        self.files = [file for file in files if not catalogue.is_provided(file.node.name)]
        self.provided = [file for file in files if catalogue.is_provided(file.node.name)]
        self.text = listing.text_or_nothing

    def is_helper(self, file: ListedFile, of: str = "") -> bool:
        """Of that exercise, or of any."""
        imported = (names for exercise, names in self._imported.items() if of in ("", exercise))
        return any(import_names(file.node.name) & names for names in imported)

    def is_copy_of_provided(self, file: ListedFile) -> bool:
        """Not a module of the student's own that only has the same name."""
        if file not in self.provided or file.node.name == "__init__.py":
            return False
        defined = defined_in(self.text(file))
        return not defined or not defined.isdisjoint(defined_in(self.catalogue.provided_source))

    def is_handed_out(self, file: ListedFile) -> bool:
        return file.node.name.lower() in self.catalogue.handed_out

    def named_like(self, item: str) -> list[ListedFile]:
        return [file for file in self.files if self.catalogue.resembles(file.node.name, item)]

    def defining(self, exercise: str, files: list[ListedFile]) -> list[ListedFile]:
        wanted = self.catalogue.functions[exercise]
        texts = ((file, self.text(file)) for file in files if _is_code_or_text(file))
        return [file for file, text in texts if wanted & defined_in(text) and self.catalogue.is_work(exercise, text)]

    def may_say_something(self, item: str, file: ListedFile, is_loose: bool = False) -> bool:
        """False for an empty file, another copy of the stub or blank sheet, and a loose copy of another exercise."""
        name = file.node.name
        if file not in self.texts:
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

    @cached_property
    def texts(self) -> list[ListedFile]:
        """The code and plain text that is searched."""
        return [*filter(_is_code_or_text, self.files)][:MOST_SEARCHED]

    @cached_property
    def code(self) -> list[ListedFile]:
        return [file for file in self.texts if code_stem(file.node.name)]

    @cached_property
    def scripts(self) -> list[ListedFile]:
        """Python files other than tests, and other than the helpers of work that is rightly named."""
        return [file for file in self.files if self.catalogue.is_script(file.node.name) and not self.is_helper(file)]

    @cached_property
    def notebooks(self) -> list[ListedFile]:
        """Those that are named like an item too."""
        files = [*(file for files in self.named.values() for file in files), *self.files]
        return [file for file in files if is_notebook(file.node.name)][:MOST_SEARCHED]

    @cached_property
    def passed_over(self) -> list[ListedFile]:
        return self.listing.passed_over()

    @cached_property
    def named_in_code(self) -> set[str]:
        """The data that the student's code reads, and the plots that it saves."""
        files = [file for item in self.catalogue.exercises for file in self.named.get(item, ())]
        named = (files_named_in(self.text(file)) for file in (*files, *self.code))
        return self.catalogue.files_named.union(*named)

    @cached_property
    def _imported(self) -> dict[str, set[str]]:
        return {exercise: self._imported_by(exercise) for exercise in self.catalogue.exercises}

    def _imported_by(self, exercise: str) -> set[str]:
        """By its rightly named work, itself or through other files."""
        texts = [self.text(file) for file in self.named.get(exercise, ())]
        works = (text for text in texts if self.catalogue.is_work(exercise, text))
        names = {name.lower() for text in works for name in imported_by(text)}
        unread = self.code
        while reached := [file for file in unread if import_names(file.node.name) & names]:
            unread = [file for file in unread if file not in reached]
            names.update(*(imported_by(self.text(file).lower()) for file in reached))
        return names


def _is_code_or_text(file: ListedFile) -> bool:
    return bool(code_stem(file.node.name)) or is_plain_text(file.node.name)
