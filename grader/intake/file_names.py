"""Which exercise or answer sheet a file is, from its name as browsers and LMSs leave it, and whether it holds work."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from grader.files import yaml_tree
from grader.files.decoding import decode
from grader.model.course import Course
from grader.model.errors import FileError

OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_COPY_MARK = re.compile(
    r"^copy of |(?: ?\(\d+\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[- ]\d+|(?: -)?[ -]copy\d*| \(copy\))$", re.I
)
_CODE = re.compile(r"(.+?)(?:\.py)*\.(py|ipynb)(?: ?\(\d+\))?(?:\.txt|\.json)?", re.I)
_SHEET = re.compile(r"(.+?)(?:\.ya?ml)*\.(?:ya?ml|txt)(?: ?\(\d+\))?(?:\.txt)?")
_ANSWERS = re.compile(r"(.+)[._ -]answers?")
_LONGEST_NAME = 255


def _originals(stem: str) -> Iterator[str]:
    """`stem`, and then what it was before each copy or upload marked it."""
    while stem:
        yield stem
        stem, marks = _COPY_MARK.subn("", stem, count=1)
        if not marks:
            return


def _loosely(stem: str) -> str:
    return re.sub(r"[\W_]+", "_", stem.strip().lower())


class _Spellings:
    def __init__(self, items: dict[str, str]) -> None:
        self.exact = {stem.lower(): item for stem, item in items.items()} | items
        self.loose = {_loosely(stem): item for stem, item in items.items()}

    def find(self, stem: str) -> str | None:
        originals = list(_originals(stem))
        found = [self.exact.get(name) or self.exact.get(name.lower()) for name in originals]
        found += [self.loose.get(_loosely(name)) for name in originals]
        return next(filter(None, found), None)


def code_stem(name: str) -> str | None:
    found = _CODE.fullmatch(name[-_LONGEST_NAME:])
    return found[1] if found else None


def is_notebook(name: str) -> bool:
    return ".ipynb" in name.lower()


@lru_cache(maxsize=4096)
def module_of(name: str) -> str | None:
    """The name that a student's own Python file was imported by, before anything renamed it."""
    stem = None if is_notebook(name) else code_stem(name)
    return next((original for original in _originals(stem or "") if original.isidentifier()), None)


class Catalogue:
    """What a course expects to be handed in. Made once for a class."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.items = tuple(course.points)
        self.exercises = course.settings.exercises
        self.documents = {
            quiz: entry.answer_file for quiz, entry in course.settings.quizzes.items() if entry.answer_file
        }
        self._exercises = _Spellings({name: name for name in self.exercises})
        self.sheets = [quiz for quiz in course.settings.quizzes if quiz not in self.documents]
        self._sheets = _Spellings({quiz: quiz for quiz in self.sheets})
        self.item_of = lru_cache(maxsize=4096)(self._item_of)
        self.name_within = lru_cache(maxsize=4096)(self._name_within)

    def path_of(self, item: str) -> str:
        return f"exercises/{item}.py" if item in self.exercises else self.course.answer_file(item)

    def _item_of(self, name: str) -> str | None:
        if len(name) > _LONGEST_NAME:
            return None
        if stem := code_stem(name):
            return self._exercises.find(stem)
        name = name.lower()
        for quiz, file in self.documents.items():
            stem, suffix = Path(file).stem, re.escape(Path(file).suffix.lower())
            found = re.fullmatch(rf"(.+?)(?:{suffix})*(?:{suffix}|\.txt)", name)
            if found and _Spellings({stem: quiz}).find(found[1]):
                return quiz
        # A browser marks a copy before the last extension, and Canvas before the first.
        if sheet := _SHEET.fullmatch(name):
            for original in _originals(sheet[1]):
                if (answers := _ANSWERS.fullmatch(original)) and (item := self._sheets.find(answers[1])):
                    return item
        return None

    def resembles(self, name: str, item: str) -> bool:
        """True for ada_ex1_turn.py, ex1_turn_final.pdf and ex1.py, where the exercise is ex1_turn."""
        if name.lower().startswith("test_"):
            return False
        if within := self.name_within(name):
            return within in (_loosely(item), self._stems[item])
        stem = code_stem(name)
        return stem is not None and self._stems[item].startswith(f"{_loosely([*_originals(stem)][-1])}_")

    def _name_within(self, name: str) -> str:
        """The longest of the course's names, so that the sheet of an ungraded basics_extra is not that of basics."""
        words = f"_{_loosely(name[-_LONGEST_NAME:])}_"
        return max((known for known in self._names if f"_{known}_" in words), key=len, default="")

    @cached_property
    def _stems(self) -> dict[str, str]:
        return {
            item: _loosely(Path(self.documents[item]).stem if item in self.documents else item) for item in self.items
        }

    @cached_property
    def _names(self) -> list[str]:
        quizzes = (_loosely(file.stem) for file in self.course.root.glob("quizzes/*.yaml") if "." not in file.stem)
        return sorted({*self._stems.values(), *quizzes})

    def is_work(self, item: str, text: str) -> bool:
        """False for an empty file, an untouched stub and a blank sheet."""
        starter = self.starters.get(item)
        if starter is None:
            return not is_blank_sheet(text)
        prose = item in self.documents
        return normalised(text, prose) not in ("", normalised(starter, prose))

    @cached_property
    def starters(self) -> dict[str, str]:
        """The text of each stub and Markdown answer file, as it was handed out."""
        documents = {item: _text(self.course.root / self.path_of(item)) for item in self.documents}
        return {item: _text(self.course.stub(item)) for item in self.exercises} | documents

    @cached_property
    def references(self) -> dict[str, str]:
        return {exercise: _text(self.course.reference(exercise)) for exercise in self.exercises}


def _text(path: Path) -> str:
    return decode(path.read_bytes()) if path.is_file() else ""


_latest: list[Catalogue] = []


def catalogue_of(course: Course) -> Catalogue:
    """A Course cannot be hashed, so the last one seen is remembered by identity."""
    for catalogue in _latest[:]:
        if catalogue.course is course:
            return catalogue
    _latest[:] = [catalogue := Catalogue(course)]
    return catalogue


def normalised(text: str, prose: bool = False) -> str:
    """Without blank lines, trailing spaces or whole-line comments, which editors and notebook exports change."""
    lines = (line.rstrip() for line in text.split("\n"))
    return "\n".join(line for line in lines if line and (prose or not line.lstrip().startswith("#")))


def is_blank_sheet(text: str) -> bool:
    try:
        sheet = yaml_tree.parse(text, "")
    except FileError:
        return False
    answers = [sheet] if sheet.pairs is None else [answer for _, answer in sheet.pairs]
    return all(
        answer.is_null or not (answer.items or answer.pairs or (answer.text or "").strip()) for answer in answers
    )
