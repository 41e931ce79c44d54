"""Choose each item's file from one student's. Bad input ends in `held` and `notes`, never in an exception."""

import re
from contextlib import suppress
from math import inf
from pathlib import Path

from grader.intake.file_names import Catalogue, catalogue_of, code_stem, normalised
from grader.intake.files import DiskRules, FileNode, OnDisk
from grader.intake.limits import RefusedError, UnreadableFileError
from grader.intake.listing import ListedFile, Listing
from grader.intake.misnamed import Misnamed, imported_by
from grader.intake.own_modules import own_modules
from grader.intake.source import Source
from grader.model.course import Course
from grader.model.submission import Submission
from grader.model.text import listed, shorten, visible

MAX_NOTES = 20
_HAND_IN_AGAIN = "Hand in plain copies of the exercises and answer sheets, and nothing else."
_LMS_ENTRY = re.compile(r"onlinetext\.html|.*_(?:text|link)\.html", re.S)  # typed into the LMS, or a web address
_SOLUTIONS = re.compile(r"(?:.*/)?solutions/", re.I | re.S)


def read(source: Source, course: Course) -> Submission:
    return _read(source, catalogue_of(course), in_place=False)


def read_workspace(folder: Path, course: Course) -> Submission:
    """A learner's own folder, which may be the course's folder too."""
    folder = folder.resolve()
    source = Source(student=folder.name or "you", root=OnDisk(folder.name, str(folder), "folder", DiskRules(links=inf)))
    return _read(source, catalogue_of(course), in_place=folder == course.root)


def _read(source: Source, catalogue: Catalogue, in_place: bool) -> Submission:
    try:
        work = _Work(Listing(source.root), catalogue, in_place)
        if source.superseded:
            work.hold_if_only_in(FileNode("", [*source.superseded]))
        code, answers, held, notes = work.code, work.answers, work.held, [*dict.fromkeys(work.notes)]
    except RefusedError as error:
        reason = f"The submission {error}, so it was not read. {_HAND_IN_AGAIN}"
        code, answers, held, notes = {}, {}, dict.fromkeys(catalogue.items, reason), [reason]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"{len(notes) - MAX_NOTES:,} more notes like these are left out."]
    return Submission(
        student=source.student,
        name=source.name,
        code=code,
        answers=answers,
        held={item: _shown(reason) for item, reason in held.items()},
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
        self.notes = [*listing.closed, *listing.skipped]
        self.unreadable: list[str] = []
        self.exercise_folders: set[str] = set()  # the folders that the exercises came from
        self.others: list[ListedFile] = []  # named like no item
        self.taken: set[ListedFile] = set()  # those of them that were read as one
        candidates: dict[str, list[ListedFile]] = {}
        for file in listing.files:
            item = catalogue.item_of(file.node.name)
            (candidates.setdefault(item, []) if item else self.others).append(file)
        if any("solutions/" in file.folder.lower() for file in listing.files):
            self._set_solutions_aside(candidates, in_place)
        exercises = [file for item in catalogue.exercises for file in candidates.get(item, ())]
        self.misnamed = Misnamed(listing, catalogue, self.others, exercises)
        for item in catalogue.items:
            files = candidates.get(item, [])
            # In place, the file that was handed out is the one being edited, whatever else is there.
            edited = [file for file in files if in_place and file.path == catalogue.path_of(item)]
            self._choose(item, edited or files, look_further=not edited)
        if self.exercise_folders and any(code_stem(file.node.name) and file not in self.taken for file in self.others):
            self._add_own_modules()
        if not (self.code or self.answers):
            self._explain_emptiness()

    def hold_if_only_in(self, earlier_attempts: FileNode) -> None:
        """People hand in again with only the file that they corrected, or only a comment."""
        with suppress(RefusedError):
            for file in Listing(earlier_attempts).files:
                item = self.catalogue.item_of(file.node.name)
                if item and item not in self.code and item not in self.answers:
                    self.held.setdefault(item, f"{file.path} is in an earlier attempt, but not in the latest.")

    def _choose(self, item: str, files: list[ListedFile], look_further: bool) -> None:
        is_code = item in self.catalogue.exercises
        versions, faults = self._versions(item, files)
        doubtful = look_further and (self.listing.closed or self.others)
        if doubtful and not any(self.catalogue.is_work(item, text) for _, text in versions):
            if renamed := self.misnamed.readable(item):
                versions = self._versions(item, renamed)[0]
                self.taken.add(versions[0][0])
                proper = Path(self.catalogue.path_of(item)).name
                self.notes.append(f"{versions[0][0].path} was read as {proper}. Use that name next time.")
            else:
                faults += [*self.listing.closed, *self.misnamed.doubts(item)]
        if faults:
            self.held[item] = f"{faults[0]} Hand in a plain copy of {self.catalogue.path_of(item)}."
        elif len(versions) > 1:
            paths = listed([file.path for file, _ in versions])
            self.held[item] = f"{paths} differ, and each could be {self.catalogue.path_of(item)}. Keep one of them."
        if versions and is_code:  # even when held, so that the exercises which import it can be graded
            self.code[item] = versions[0][1]
            self.exercise_folders.add(versions[0][0].folder)
        elif versions and item not in self.held:
            self.answers[item] = versions[0][1]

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
            distinct: dict[str, tuple[ListedFile, str]] = {}
            for file, text in versions:
                if self.catalogue.is_work(item, text):
                    distinct.setdefault(normalised(text, item in self.catalogue.documents), (file, text))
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
        modules, faults = own_modules(self.listing, self.others, self.exercise_folders, self.code)
        self.notes += faults.values()
        for exercise, text in self.code.items() if faults else ():
            for name in sorted(imported_by(text) & faults.keys()):
                self.held.setdefault(exercise, f"{faults[name]} {exercise}.py imports it, so hand in one plain copy.")
        self.code |= modules

    def _explain_emptiness(self) -> None:
        entries = [f"{file.path} is not read." for file in self.others if _LMS_ENTRY.fullmatch(file.node.name)]
        if unread := [*self.listing.closed, *self.listing.skipped, *self.unreadable, *entries]:  # the work may be there
            self.held = dict.fromkeys(self.catalogue.items, f"{unread[0]} {_HAND_IN_AGAIN}") | self.held
        elif self.held:
            return
        elif self.listing.files:
            found = listed([file.path for file in self.listing.files])
            example = self.catalogue.path_of(self.catalogue.items[0])
            self.notes.append(f"No file is named like an exercise or answer sheet, such as {example}. Found: {found}.")
        else:
            self.notes.append("No files were handed in.")
