"""Choose each item's file from one student's. Bad input ends in `held` and `notes`, never in an exception."""

import re
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path

from msgspec.structs import replace

from grader.files.decoding import looks_garbled
from grader.intake.class_or_submission import has_folders, owner_of, side_by_side, split_between
from grader.intake.code_doubts import modules_used
from grader.intake.data_paths import DataPaths
from grader.intake.exercise_doubts import ExerciseDoubts
from grader.intake.file_names import Catalogue, catalogue_of, code_stem, imported_by, is_notebook, normalised
from grader.intake.files import DiskRules, FileNode, OnDisk
from grader.intake.limits import RefusedError, UnreadableFileError
from grader.intake.listing import ListedFile, Listing
from grader.intake.lms import moodle_id
from grader.intake.misnamed import readable_as
from grader.intake.notebooks import code_of_cells, has_cells
from grader.intake.other_versions import OtherVersions
from grader.intake.own_imports import OwnImports, without_imports_of
from grader.intake.own_modules import own_modules
from grader.intake.source import Source
from grader.intake.spare_files import SpareFiles
from grader.intake.unread_work import UnreadWork
from grader.model.course import Course
from grader.model.submission import Doubt, Submission
from grader.model.text import listed, shorten, visible

MAX_NOTES = 20
_HAND_IN_AGAIN = "Hand in plain copies of the exercises and answer sheets, and nothing else."
_SOLUTIONS = re.compile(r"(?:.*/)?solutions/", re.I | re.S)


def read(source: Source, course: Course) -> Submission:
    return _read(source, catalogue_of(course), in_place=False)


def read_attempts(source: Source, course: Course) -> list[tuple[Submission, str]]:
    """Each with what the LMS calls it, and the latest last."""
    earlier = (replace(attempt, student=source.student, name=source.name) for attempt in source.earlier)
    return [(read(attempt, course), attempt.upload) for attempt in (*earlier, source)]


def read_workspace(folder: Path, course: Course) -> Submission:
    """A learner's own folder, which may be the course's folder too."""
    folder = folder.resolve()
    rules = DiskRules(_packed_in(folder), links=inf)
    source = Source(student=folder.name or "you", root=OnDisk(folder.name, str(folder), "folder", rules))
    return _read(source, catalogue_of(course), in_place=folder == course.root)


def _packed_in(folder: Path) -> frozenset[str]:
    """What `grader pack` left is an older copy of the work."""
    if not (zips := [path for pattern in ("*.zip", "*/*.zip") for path in folder.glob(pattern) if path.is_file()]):
        return frozenset()
    from grader.intake.archives import is_packed  # zipfile is slow to import

    return frozenset(map(str, filter(is_packed, zips)))


def _read(source: Source, catalogue: Catalogue, in_place: bool) -> Submission:
    try:
        work = _Work(Listing(source.root), catalogue, in_place)
        if superseded := [file for attempt in source.earlier for file in attempt.root.children()]:
            work.hold_if_only_in(FileNode("", superseded))
        work.hold_others_work(source)
        doubts = {item: doubt for item, doubt in work.doubts.items() if item not in work.held}
        code, answers, held, notes = work.code, work.answers, work.held, [*dict.fromkeys(work.notes)]
    except RefusedError as error:
        reason = f"The submission {error}, so it was not read. {_HAND_IN_AGAIN}"
        code, answers, doubts, held, notes = {}, {}, {}, dict.fromkeys(catalogue.items, reason), [reason]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"{len(notes) - MAX_NOTES:,} more notes like these are left out."]
    return Submission(
        student=source.student,
        name=source.name,
        code=code,
        answers=answers,
        held={item: _shown(reason) for item, reason in held.items()},
        doubts={item: replace(doubt, reason=_shown(doubt.reason)) for item, doubt in doubts.items()},
        notes=tuple(map(_shown, (*source.notes, *notes))),
        in_place=in_place,
        submitted_at=source.submitted_at,
        flagged_late=source.flagged_late,
    )


def _shown(text: str) -> str:
    return shorten(visible(text).replace("\n", "\\n"), 1000)


class _Work:
    """Chooses the file for each item."""

    def __init__(self, listing: Listing, catalogue: Catalogue, in_place: bool) -> None:
        self.listing, self.catalogue = listing, catalogue
        self.code: dict[str, str] = {}
        self.answers: dict[str, str] = {}
        self.held: dict[str, str] = {}
        self.doubts: dict[str, Doubt] = {}
        self.notes = [*listing.closed, *listing.skipped]
        self.unreadable: list[str] = []
        self.chosen: dict[str, ListedFile] = {}  # by item
        self.read_as: dict[ListedFile, list[str]] = {}  # the right names of each misnamed file
        self.others: list[ListedFile] = []  # named like no item
        self.candidates: dict[str, list[ListedFile]] = {}
        for file in listing.files:
            item = catalogue.item_of(file.node.name, file.folder)
            (self.candidates.setdefault(item, []) if item else self.others).append(file)
        if any("solutions/" in file.folder.lower() for file in listing.files):
            self._set_solutions_aside(self.candidates, in_place)
        self.spare = SpareFiles(listing, catalogue, self.others, self.candidates)
        searched = []
        for item in catalogue.items:
            files = self.candidates.get(item, [])
            # In place, the file that was handed out is the one being edited, unless it is untouched beside a notebook.
            edited = [file for file in files if in_place and file.path == catalogue.path_of(item)]
            if edited and catalogue.course.keeps_stubs and any(is_notebook(file.node.name) for file in files):
                edited = [file for file in edited if catalogue.is_work(item, listing.text_or_nothing(file))]
            self._choose(item, edited or files, look_further=not edited)
            searched += [] if edited else [item]
        for file, names in self.read_as.items():
            if all(item in self.held for item, chosen in self.chosen.items() if chosen == file):
                continue
            advice = "Hand in a file for each next time." if names[1:] else "If it is that, give it that name."
            self.notes.append(f"{file.path} was read as {listed(names, 10)}. {advice}")
        self._weigh_unread_files([item for item in searched if item not in self.held])
        self._add_own_modules()
        self._follow_imports()
        data = DataPaths(self.spare)
        for module, text in self.code.items():
            self.code[module], notes = data.respelt(text)
            self.notes += notes
        self._doubt_code(data)
        self._doubt_importers()
        if not (self.code or self.answers):
            self._explain_emptiness()

    def has_work(self, item: str) -> bool:
        return item in self.chosen and self.catalogue.is_work(item, self.listing.text(self.chosen[item]))

    def hold_if_only_in(self, earlier_attempts: FileNode) -> None:
        """People hand in again with only the file that they corrected, or only a comment."""
        lacking = [item for item in self.catalogue.items if not self.has_work(item)]
        found = dict.fromkeys(lacking, "Something that could be this work")
        with suppress(RefusedError):
            if lacking:
                earlier = _Work(Listing(earlier_attempts), self.catalogue, in_place=False)
                found = {item: found[item] for item in lacking if item in earlier.held}
                found |= {item: earlier.chosen[item].path for item in lacking if earlier.has_work(item)}
        for item, what in found.items():
            reason = f"{what} is in an earlier attempt, but not in the latest."
            self.held[item] = f"{reason} {self.held.get(item, '')}".strip()

    def hold_others_work(self, source: Source) -> None:
        """What may be another student's."""
        for item, places in side_by_side(self.listing, self.catalogue).items() if source.may_be_several else ():
            reason = f"{listed(places)} each hold {self.catalogue.path_of(item)}, so they may be different students'."
            self.held.setdefault(item, f"{reason} Keep one, or give each student a folder of their own in the class.")
        if source.may_be_section:
            self._hold_if_split(source)
        for item, chosen in self.chosen.items():
            for file in (chosen, *self.candidates.get(item, ())):
                if classmate := self._classmate_in(file.path, source):
                    self.held[item] = f"{file.path} is named for another student, {classmate}. Move or rename it."
        for copy in source.copies:
            if _Work(Listing(copy), self.catalogue, in_place=False)._essence() != self._essence():
                reason = f"{source.root.name} and {copy.name} differ, and both have this student's name."
                self.held |= dict.fromkeys(self.catalogue.items, f"{reason} Keep one, or rename one.")

    def _hold_if_split(self, source: Source) -> None:
        """A section whose students did different items looks like one student with a folder for each."""
        folders = split_between({item: file.path for item, file in self.chosen.items()}, self.catalogue)
        names = {*folders.values()}
        if folders and not any(has_folders(other, names) for other in source.class_sample if other is not source.root):
            reason = f"{listed(sorted(names))} hold different items, so they may be different students'."
            advice = "If this is one student's work, grade with --class or a roster. If not, give each a folder."
            self.held = dict.fromkeys(folders, f"{reason} {advice}") | self.held

    def _classmate_in(self, path: str, source: Source) -> str | None:
        own = (source.student.lower(), owner_of(source.root.name).lower())
        for part in path.split("/"):
            owner = (moodle_id(part) or owner_of(part)).lower()
            if owner in source.classmates and owner not in own and not self.catalogue.is_own_name(owner):
                return owner
        return None

    def _essence(self) -> tuple[object, ...]:
        return {name: normalised(text) for name, text in self.code.items()}, self.answers, self.held.keys()

    def _choose(self, item: str, files: list[ListedFile], look_further: bool) -> None:
        versions, faults = self._versions(item, files)
        doubtful = look_further and (self.listing.closed or self.others or self.spare.notebooks)
        if doubtful and not any(self.catalogue.is_work(item, text) for _, text in versions):
            if misnamed := readable_as(item, self.spare):
                versions = self._versions(item, misnamed)[0]
                self.read_as.setdefault(versions[0][0], []).append(Path(self.catalogue.path_of(item)).name)
            else:
                faults += self.listing.closed
        if faults:
            self.held[item] = f"{faults[0]} Hand in a plain copy of {self.catalogue.path_of(item)}."
        elif len(versions) > 1:
            paths = listed([file.path for file, _ in versions])
            proper = self.catalogue.path_of(item)
            self.held[item] = f"{paths} differ, and each could be {proper}. Keep one, or join them."
        if not versions:
            return
        self.chosen[item], text = versions[0]
        if item in self.catalogue.exercises:  # even when held, so that the exercises which import it can be graded
            self.code[item] = text
        elif item not in self.held:
            self.answers[item] = text
            if looks_garbled(text):
                reason = f"{self.chosen[item].path} is not UTF-8, and some of its letters may have been misread."
                self.notes.append(f"{reason} Save it as UTF-8.")

    def _weigh_unread_files(self, items: list[str]) -> None:
        """Hold an item with no work if any file could be it. One with work is in doubt only where it loses points."""
        versions, unread = OtherVersions(self.spare, self.chosen), UnreadWork(self.spare, self.chosen)
        for item in items:
            rival = versions.reason(item)
            if not (reason := rival or unread.reason(item)):
                continue
            if self.has_work(item):
                self.doubts[item] = Doubt(reason, is_rival=bool(rival))
            else:
                self.held[item] = reason
                self.answers.pop(item, None)

    def _doubt_importers(self) -> None:
        """They ran with one of the files that the imported exercise could be."""
        unsure = {item: doubt.reason for item, doubt in self.doubts.items() if doubt.is_rival} | self.held
        for exercise, text in self.code.items() if unsure else ():
            reference = self.catalogue.references.get(exercise, "")  # the student may import it by another name
            imported = imported_by(f"{text}\n{reference}")
            for name in unsure.keys() & self.catalogue.exercises.keys() - {exercise}:
                if name.rpartition(".")[2] in imported:
                    reason = f"This builds on {name}, which is in doubt: {unsure[name]}"
                    through = "" if exercise in self.doubts else name
                    self.doubts[exercise] = Doubt(reason, self.has_work(exercise), through)

    def _doubt_code(self, data: DataPaths) -> None:
        """A doubt about lost points goes further than one about blanks, which any stray file raises."""
        found = ExerciseDoubts(self.spare, data, self.code, self.chosen, self.read_as)
        for exercise in self.code.keys() & self.chosen.keys():
            if doubt := found.doubt(exercise):
                self.doubts[exercise] = max(self.doubts.get(exercise, doubt), doubt, key=lambda one: one.is_rival)

    def _versions(self, item: str, files: list[ListedFile]) -> tuple[list[tuple[ListedFile, str]], list[str]]:
        """The different texts that could be `item`, likeliest first, and why any others could not be read."""
        versions = []
        faults: list[str] = []
        links: list[str] = []
        for file in files:
            try:
                versions.append((file, self.listing.text(file)))
            except UnreadableFileError as error:
                (faults if file.node.kind == "file" else links).append(f"{file.path} {error}.")
        self.notes += faults
        self.unreadable += faults
        if len(versions) > 1:
            proper = self.catalogue.path_of(item)
            versions.sort(key=lambda pair: (not pair[0].path.endswith(proper), len(pair[0].path)))
            has_export = item in self.catalogue.exercises and any(has_cells(text) for _, text in versions)
            essence = code_of_cells if has_export else partial(normalised, prose=item in self.catalogue.documents)
            distinct: dict[str, tuple[ListedFile, str]] = {}
            for file, text in versions:
                if self.catalogue.is_work(item, text):
                    distinct.setdefault(essence(text), (file, text))
            versions = [*distinct.values()] or versions[:1]
        if links and not any(self.catalogue.is_work(item, text) for _, text in versions):
            faults += links
        return versions, faults

    def _set_solutions_aside(self, candidates: dict[str, list[ListedFile]], in_place: bool) -> None:
        """A solutions/ folder beside other work is the course's, unless it plainly holds the student's own."""
        folders = {
            file: found[0]
            for files in candidates.values()
            for file in files
            if (found := _SOLUTIONS.match(file.folder))
        }
        if not in_place and len(folders) == sum(map(len, candidates.values())):
            return
        copies = self.listing.course_copies & {*folders.values()}
        for exercise, reference in self.catalogue.references.items():
            inside = (file for file in candidates.get(exercise, ()) if file in folders)
            copies |= {
                folders[file] for file in inside if reference and self.listing.text_or_nothing(file) == reference
            }
        unused = set()
        for item, files in candidates.items():
            answered = any(
                self.catalogue.is_work(item, self.listing.text_or_nothing(file))
                for file in files
                if file not in folders
            )
            aside = {file for file in files if file in folders and (answered or folders[file] in copies)}
            candidates[item] = [file for file in files if file not in aside]
            unused |= {folders[file] for file in aside}
        self.others = [file for file in self.others if not file.folder.startswith((*copies,))]
        if not in_place:
            self.notes += [
                f"{folder} looks like a copy of the course's, and was not graded." for folder in sorted(unused)
            ]

    def _add_own_modules(self) -> None:
        places = {exercise: self.chosen[exercise].folder for exercise in self.code}
        files = [file for file in self.others if code_stem(file.node.name)]
        files = [file for file in files if file not in self.chosen.values()]
        files = [file for file in files if not self.spare.is_copy_of_provided(file)]
        modules, faults = own_modules(self.listing, files, places, self.code, self.catalogue.provided)
        self.notes += faults.values()
        for exercise, text in self.code.items() if faults else ():
            for name in sorted(modules_used(exercise, text, modules, faults)):
                self.held.setdefault(exercise, f"{faults[name]} {exercise}.py imports it, so hand in one plain copy.")
        self.code |= modules

    def _follow_imports(self) -> None:
        """An exercise is in doubt if it, or a module that it uses, has an unclear import or a guessed encoding."""
        catalogue, listing = self.catalogue, self.listing
        files: dict[ListedFile, str | None] = {file: None for file in self.spare.files if code_stem(file.node.name)}
        for exercise in self.code.keys() & self.chosen.keys():
            files |= dict.fromkeys(self.candidates.get(exercise, ()), exercise)
        for exercise in catalogue.exercises:
            if exercise in self.chosen:
                files[self.chosen[exercise]] = exercise
        before = dict(self.code)
        for exercise in self.code.keys() & self.chosen.keys():
            if len(self.read_as.get(file := self.chosen[exercise], ())) > 1 or is_notebook(file.node.name):
                same = [other for other in catalogue.exercises if self.chosen.get(other) == file]
                self.code[exercise] = without_imports_of(same[same.index(exercise) :], self.code[exercise])
        imports = OwnImports(listing, catalogue, self.code, files)
        self.notes += imports.notes
        reasons = imports.doubts
        for file in sorted(listing.guessed, key=lambda file: file.path):
            reason = f"{file.path} does not state its encoding, so some characters were guessed. Save it as UTF-8."
            reasons |= {name: reason for name, text in (self.code | before).items() if text == listing.text(file)}
        for exercise in self.code.keys() & self.chosen.keys() if reasons else ():
            used = (exercise, *sorted(modules_used(exercise, self.code[exercise], self.code, reasons)))
            if module := next(filter(reasons.__contains__, used), None):
                self.doubts[exercise] = Doubt(reasons[module], is_rival=self.has_work(exercise))

    def _explain_emptiness(self) -> None:
        if unread := [*self.listing.closed, *self.listing.skipped, *self.unreadable]:  # the work may be there
            self.held = dict.fromkeys(self.catalogue.items, f"{unread[0]} {_HAND_IN_AGAIN}") | self.held
        elif self.listing.files:
            found = listed([file.path for file in self.listing.files])
            example = self.catalogue.path_of(self.catalogue.items[0])
            self.notes.append(f"No file is named like an exercise or answer sheet, such as {example}. Found: {found}.")
        else:
            self.notes.append("No files were handed in.")
