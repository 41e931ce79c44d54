"""Which exercise or answer sheet a file is, from its name as browsers and LMSs leave it, and whether it holds work."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from grader.files import yaml_tree
from grader.files.decoding import decode, decode_python
from grader.files.syntax import classes_in
from grader.files.walk import walk
from grader.intake.definitions import Definition, definitions_in, without_remarks
from grader.model.course import KEPT_STUBS, Course
from grader.model.errors import FileError

OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_COPY_MARK = re.compile(
    r"^copy of |(?: ?\(\d+\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[- ]\d+|(?: -)?[ -]copy\d*| \(copy\))$", re.I
)
_CODE = re.compile(r"(.+?)(?:\.py)*\.(py|ipynb)(?: ?\(\d+\))?(?:\.txt|\.json)?", re.I)
_SHEET = re.compile(r"(.+?)(?:\.ya?ml)*\.(?:ya?ml|txt)(?: ?\(\d+\))?(?:\.txt)?")
_ANSWERS = re.compile(r"(.+)[._ -]answers?")
_DEFINED = re.compile(r"^(?:def|async +def|class) +([^\W_]\w*)", re.M)
_PICTURE = re.compile(r".*\.(?:png|jpe?g|gif|svg|bmp|tiff?|heic|webp)", re.I | re.S)
_TABLE = re.compile(r".*\.(?:csv|tsv|json|xml)", re.I | re.S)
_FOR_PROGRAMS = re.compile(
    r".*\.(?:np[yz]|pkl|pt|dat|db|sqlite3?|log|toml|cfg|ini|lock|whl|iml|css|js|sh|bat)"
    r"|requirements.*\.txt|environment\.ya?ml|licen[cs]e.*|makefile|dockerfile",
    re.I | re.S,
)
_QUOTED_FILE = re.compile(r"""['"/\\]([^'"/\\\n]{1,100}\.\w{1,8})(?=['"])""")
_PLAIN_TEXT = re.compile(r"[^.]*|.*\.(?:txt|md|ya?ml)", re.I | re.S)
_IMPORT = re.compile(r"^[ \t]*(?:from|import) .*", re.M)
_PHRASE = re.compile(r"""\b(?:input|print)\(f?["']([^"'{\n]{5,})""")
_QUESTION_ID = re.compile(r"""\bid: *["']?([\w.-]+)""")
_RUNS_SCRIPT = re.compile(r"\brunpy\b|\breload\(|\bdef \w+\([^)]*\brun\b")  # the last is the fixture
_COURSE_FOLDERS = ("exercises", "quizzes", "solutions")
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


def is_plain_text(name: str) -> bool:
    return bool(_PLAIN_TEXT.fullmatch(name))


def is_table(name: str) -> bool:
    return bool(_TABLE.fullmatch(name))


def is_for_programs(name: str) -> bool:
    """Settings, and data that nobody types."""
    return bool(_FOR_PROGRAMS.fullmatch(name))


def is_picture_or_data(name: str) -> bool:
    return bool(_PICTURE.fullmatch(name)) or is_table(name) or is_for_programs(name)


def imported_by(code: str) -> set[str]:
    return {word for line in _IMPORT.findall(code) for word in re.findall(r"\w+", line)}


def question_ids(quiz_text: str) -> set[str]:
    return {*_QUESTION_ID.findall(quiz_text)}


def files_named_in(code: str) -> list[str]:
    return _QUOTED_FILE.findall(code)


@lru_cache(maxsize=64)
def defined_in(text: str) -> frozenset[str]:
    """Public functions and classes. Not parsed, since a student's file may not compile."""
    return frozenset(_DEFINED.findall(text))


@lru_cache(maxsize=4096)
def module_of(name: str) -> str | None:
    """The name that a student's own Python file was imported by, before anything renamed it."""
    stem = None if is_notebook(name) else code_stem(name)
    return next((original for original in _originals(stem or "") if original.isidentifier()), None)


@lru_cache(maxsize=4096)
def import_names(name: str) -> frozenset[str]:
    """How an import may spell a Python file or notebook, in lower case. Windows and macOS ignore a file's case."""
    return frozenset(re.sub(r"\W", "_", original.lower()) for original in _originals(code_stem(name) or ""))


class Catalogue:
    """What a course expects to be handed in. Made once for a class."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.items = tuple(course.points)
        self.exercises = course.settings.exercises
        self.documents = {
            quiz: entry.answer_file for quiz, entry in course.settings.quizzes.items() if entry.answer_file
        }
        self.provided = {file.removesuffix(".py").replace("/", ".") for file in course.settings.provided}
        self._provided = _Spellings({_last(name): name for name in self.provided})
        self._exercises = _Spellings({stem: stem for name in self.exercises for stem in (name, _last(name))})
        self.sheets = [quiz for quiz in course.settings.quizzes if quiz not in self.documents]
        self._sheets = _Spellings({quiz: quiz for quiz in self.sheets})
        self.item_of = lru_cache(maxsize=4096)(self._item_of)
        self.name_within = lru_cache(maxsize=4096)(self._name_within)

    def path_of(self, item: str) -> str:
        return f"exercises/{item.replace('.', '/')}.py" if item in self.exercises else self.course.answer_file(item)

    def is_provided(self, name: str) -> bool:
        return bool((stem := code_stem(name)) and self._provided.find(stem))

    def is_script(self, name: str) -> bool:
        """A Python file or notebook that could be work, under a name that is no item's."""
        is_code = code_stem(name) and not name.lower().startswith(("test_", "conftest.", "__init__."))
        return bool(is_code) and not (self.item_of(name) or self.is_provided(name))

    def is_program(self, item: str) -> bool:
        """An exercise that is run as a script, so that no function of its stub tells it from other code."""
        return item in self.exercises and self.functions[item] <= {"main"}

    def is_course_folder(self, name: str) -> bool:
        return name.lower() in self._folders

    def is_own_name(self, stem: str) -> bool:
        """True for exercises, ex1_turn and ex1, which name a part of the work and not a person."""
        return self.is_course_folder(stem) or _loosely(stem) in self._beginnings

    def exercises_in(self, text: str) -> list[str]:
        """Those of whose functions it defines some."""
        defined = defined_in(text)
        return [exercise for exercise, functions in self.functions.items() if functions & defined]

    def programs_worded_like(self, text: str) -> list[str]:
        """The scripts of which it has a prompt or a message that no other reference has."""
        return [name for name, phrases in self._own_phrases.items() if not phrases.isdisjoint(_phrases_in(text))]

    @cached_property
    def _own_phrases(self) -> dict[str, set[str]]:
        phrases = {name: _phrases_in(text) for name, text in self.references.items()}
        counts = Counter(phrase for found in phrases.values() for phrase in found)
        programs = filter(self.is_program, self.exercises)
        return {name: {phrase for phrase in phrases[name] if counts[phrase] == 1} for name in programs}

    def _exercise_at(self, stem: str, folder: str) -> str | None:
        """shop/cart.py is shop.cart, and so is any other cart.py unless it could be another module of the course."""
        name = self._exercises.find(stem)
        if name is None or "." in name:
            return name
        fitting = [module for module in (*self.exercises, *self.provided) if _last(module) == name]
        path = f"/{folder}{name}".lower()
        placed = [module for module in fitting if path.endswith(f"/{module.replace('.', '/')}".lower())]
        alone = fitting[0] if len(fitting) == 1 and name != "__init__" else None
        module = max(placed, key=len, default=alone)
        return module if module in self.exercises else None

    def _item_of(self, name: str, folder: str = "") -> str | None:
        if len(name) > _LONGEST_NAME:
            return None
        if stem := code_stem(name):
            return self._exercise_at(stem, folder)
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

    def mentions(self, name: str, item: str) -> bool:
        """True for ex1_and_ex2.pdf with either, but not for basics_extra.pdf with basics."""
        words = f"_{_loosely(name[-_LONGEST_NAME:])}_".replace(f"_{self.name_within(name)}_", "_")
        return f"_{self._stems[item]}_" in words

    def _name_within(self, name: str) -> str:
        """The longest of the course's names, so that the sheet of an ungraded basics_extra is not that of basics."""
        words = f"_{_loosely(name[-_LONGEST_NAME:])}_"
        return max((known for known in self._names if f"_{known}_" in words), key=len, default="")

    @cached_property
    def _stems(self) -> dict[str, str]:
        documents = {item: Path(file).stem for item, file in self.documents.items()}
        return {item: _loosely(documents.get(item) or _last(item)) for item in self.items}

    @cached_property
    def _beginnings(self) -> set[str]:
        names = [name.split("_") for name in (*self._stems.values(), *map(_loosely, self.items))]
        return {"_".join(words[:end]) for words in names for end in range(1, len(words) + 1)}

    @cached_property
    def _folders(self) -> set[str]:
        packages = (name.split(".")[:-1] for name in (*self.exercises, *self.provided))
        return {*_COURSE_FOLDERS, *(part.lower() for parts in packages for part in parts)}

    @cached_property
    def handed_out(self) -> set[str]:
        """The names of the course's own files, such as its lesson and data, in lower case."""
        files = (file for folder in ("exercises", "quizzes") for file in (self.course.root / folder).rglob("*"))
        return {file.name.lower() for file in files}

    @cached_property
    def functions(self) -> dict[str, frozenset[str]]:
        """What each exercise's stub defines."""
        return {exercise: defined_in(self.starters[exercise]) for exercise in self.exercises}

    @cached_property
    def classes_given_to(self) -> dict[str, frozenset[str]]:
        """By exercise, those of the provided modules, and of the other exercises that its reference imports."""
        given = {}
        for exercise, reference in self.references.items():
            imported = (self.starters[other] for other in self.exercises if _last(other) in imported_by(reference))
            given[exercise] = classes_in("\n".join([self.provided_source, *imported])) - classes_in(reference)
        return given

    @cached_property
    def function_names(self) -> frozenset[str]:
        return defined_in(self.provided_source).union(*self.functions.values())

    @cached_property
    def run_whole(self) -> set[str]:
        """The exercises that some check may run as a script, though they may have functions too."""
        shared = "".join(_text(file) for file in self.course.checks_folder.glob("*.py") if file.name[:5] != "test_")
        return {name for name in self.exercises if _RUNS_SCRIPT.search(_text(self.course.checks(name)) + shared)}

    @cached_property
    def files_named(self) -> set[str]:
        """What the references read and write."""
        return {name for reference in self.references.values() for name in files_named_in(reference)}

    @cached_property
    def provided_source(self) -> str:
        return "\n".join(_text(self.course.root / "exercises" / file) for file in self.course.settings.provided)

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
        folder = self.course.root / (KEPT_STUBS if self.course.keeps_stubs else "exercises")
        documents = {item: _text(folder / file) for item, file in self.documents.items()}
        return {item: _text(self.course.stub(item)) for item in self.exercises} | documents

    @cached_property
    def quiz_texts(self) -> dict[str, str]:
        return {quiz: _text(self.course.quiz(quiz)) for quiz in self.course.settings.quizzes}

    def question_ids_outside(self, quiz: str) -> set[str]:
        """Those of the other quizzes, graded or not."""
        return {id for other, ids in self._question_ids.items() if other != quiz for id in ids}

    @cached_property
    def _question_ids(self) -> dict[str, set[str]]:
        return {file.stem: question_ids(_text(file)) for file in self.course.root.glob("quizzes/*.yaml")}

    @cached_property
    def handed_out_texts(self) -> set[str]:
        """The course's own code and prose."""
        files = (file for file in walk(self.course.root / "exercises") if file.suffix in (".py", ".md"))
        return {*self.starters.values(), *map(_text, (self.course.root / "README.md", *files))}

    @cached_property
    def handed_out_lines(self) -> set[str]:
        return {line.strip() for text in self.handed_out_texts for line in text.split("\n")}

    @cached_property
    def handed_out_definitions(self) -> set[Definition]:
        return {one for text in self.handed_out_texts for one in definitions_in(text, nested=True)}

    @cached_property
    def readme_lines(self) -> set[str]:
        return {*_text(self.course.root / "README.md").split("\n")}

    @cached_property
    def instructions(self) -> str:
        """The course's own prose, which a student may hand back under any name."""
        root = self.course.root
        return "\n.\n".join(map(_text, (root / "README.md", *sorted(root.glob("exercises/**/*.md")))))

    @cached_property
    def references(self) -> dict[str, str]:
        return {exercise: _text(self.course.reference(exercise)) for exercise in self.exercises}


def _phrases_in(code: str) -> set[str]:
    return {phrase.strip().lower() for phrase in _PHRASE.findall(without_remarks(code))}


def _last(module: str) -> str:
    return module.rpartition(".")[2]


def _text(path: Path) -> str:
    return (decode_python if path.suffix == ".py" else decode)(path.read_bytes()) if path.is_file() else ""


_latest: list[Catalogue] = []


def catalogue_of(course: Course) -> Catalogue:
    """A Course cannot be hashed, so the last one seen is remembered by identity."""
    for catalogue in _latest[:]:
        if catalogue.course is course:
            return catalogue
    _latest[:] = [catalogue := Catalogue(course)]
    return catalogue


@lru_cache(maxsize=64)
def normalised(text: str, prose: bool = False) -> str:
    """Without blank lines, trailing spaces or whole-line comments, which editors and notebook exports change."""
    lines = (line.rstrip() for line in text.split("\n"))
    return "\n".join(line for line in lines if line and (prose or not line.lstrip().startswith("#")))


@lru_cache(maxsize=8)
def is_blank_sheet(text: str) -> bool:
    try:
        sheet = yaml_tree.parse(text, "")
    except FileError:
        return False
    answers = [sheet] if sheet.pairs is None else [answer for _, answer in sheet.pairs]
    return all(
        answer.is_null or not (answer.items or answer.pairs or (answer.text or "").strip()) for answer in answers
    )
