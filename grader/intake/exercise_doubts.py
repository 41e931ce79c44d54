"""Gather the reasons why an exercise may not run as it did for the student."""

from collections.abc import Iterator, Mapping, Sized

from grader.files.syntax import classes_in, parsed
from grader.intake import code_doubts, function_doubts
from grader.intake.data_paths import DataPaths
from grader.intake.definitions import definitions_in, without_remarks
from grader.intake.file_names import is_notebook
from grader.intake.listing import ListedFile
from grader.intake.notebooks import has_cells
from grader.intake.spare_files import MOST_SEARCHED, SpareFiles
from grader.intake.variable_doubts import answers_not_kept
from grader.model.submission import Doubt


class ExerciseDoubts:
    def __init__(
        self,
        spare: SpareFiles,
        data: DataPaths,
        code: dict[str, str],
        chosen: dict[str, ListedFile],
        read_as: Mapping[ListedFile, Sized],
    ) -> None:
        """`read_as` has the right names of each misnamed file."""
        self.listing, self.catalogue = spare.listing, spare.catalogue
        self._data, self.code, self.chosen, self.read_as = data, code, chosen, read_as
        self._own_modules = {name: text for name, text in code.items() if name not in chosen}
        self._copies_of_provided = {file.path: spare.text(file) for file in spare.provided[:MOST_SEARCHED]}

    def doubt(self, exercise: str) -> Doubt | None:
        """The first about the points that it lost, or failing that those about what it left blank."""
        if reason := next(self._about_lost_points(exercise), None):
            return Doubt(reason, is_rival=True)
        catalogue = self.catalogue
        code, stub, reference = self.code[exercise], catalogue.starters[exercise], catalogue.references[exercise]
        doubts = [
            *function_doubts.renamed(code, stub, reference, catalogue.function_names),
            *function_doubts.nested_too_deep(code, stub),
            *function_doubts.below_the_raise(code, stub),
        ]
        reasons = " ".join([*dict.fromkeys(doubt.reason for doubt in doubts)][:5])
        return Doubt(reasons, any(doubt.is_rival for doubt in doubts)) if doubts else None

    def _about_lost_points(self, exercise: str) -> Iterator[str]:
        catalogue, file = self.catalogue, self.chosen[exercise]
        code, stub = self.code[exercise], catalogue.starters[exercise]
        statements, names = without_remarks(code), {one.name for one in definitions_in(stub)}
        yield from self._as_a_script(exercise)
        used = code_doubts.modules_used(exercise, code, self._own_modules, self._own_modules)
        course_code = f"{catalogue.references[exercise]}\n{catalogue.provided_source}"
        for text in (statements, *(without_remarks(self.code[module]) for module in sorted(used))):
            yield from self._data.doubts(text)
            yield from code_doubts.shared_default(text, course_code)
        yield from code_doubts.unmerged(code)
        yield from function_doubts.hidden_by_stub(code, stub)
        if exercise not in catalogue.run_whole:
            yield from answers_not_kept(code, stub, catalogue.references[exercise])
        yield from function_doubts.replaced_further_down(statements, names, self.code)
        if len(self.read_as.get(file, ())) > 1:
            if not is_notebook(file.node.name) and not parsed(code):
                yield f"A syntax error stops all of {file.path}, and may be in another exercise's part of it."
            yield from function_doubts.shared_by_name(code, catalogue.function_names)
        yield from function_doubts.disabled_by_export(code, names)
        yield from code_doubts.added_to_provided(code, self._copies_of_provided, catalogue.provided_source)
        yield from code_doubts.defined_again(statements, catalogue.classes_given_to[exercise] - self._shared(exercise))
        yield from (reason for name, reason in self.listing.misplaced_in(file) if name in names)

    def _shared(self, exercise: str) -> frozenset[str]:
        """The classes of other exercises in the same file, which follow-through makes one."""
        catalogue = self.catalogue
        others = (other for other, file in self.chosen.items() if file == self.chosen[exercise])
        stubs = (catalogue.starters[other] for other in others if catalogue.course.settings.follow_through)
        return classes_in("\n".join(stubs))

    def _as_a_script(self, exercise: str) -> Iterator[str]:
        """It is run from its first line to its last, which the student may never have meant."""
        catalogue, file = self.catalogue, self.chosen[exercise]
        is_script = exercise in catalogue.run_whole or catalogue.is_program(exercise)
        if not is_script or not catalogue.is_work(exercise, self.listing.text(file)):
            return
        code, stub = self.code[exercise], catalogue.starters[exercise]
        is_misnamed = file in self.read_as and catalogue.item_of(file.node.name, file.folder) != exercise
        has_trials = is_misnamed or (has_cells(code) and (is_notebook(file.node.name) or not has_cells(stub)))
        if has_trials and exercise in catalogue.run_whole:
            advice = "Hand in the script as a file of its own."
            yield f"All of {file.path} was run as this script, with any trials in it. {advice}"
        yield from code_doubts.odd_ending(file.path, code, stub, catalogue.references[exercise])
