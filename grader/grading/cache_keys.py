"""Digests of all that decides an item, so that a regrade can tell what it need not do again."""

import hashlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import msgspec

from grader import __version__
from grader.course.files import files_in, offered, offered_variables, reference_files
from grader.grading.outside_inputs import installation
from grader.model.course import Course
from grader.model.result import Item


def digest(*parts: str | bytes) -> str:
    """Each part is hashed with its length, so that no two lists of parts give the same bytes."""
    encoded = [part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts]
    return hashlib.sha256(b"".join([b"%d:%b" % (len(part), part) for part in encoded])).hexdigest()[:32]


class CodeDigests:
    """One submission's Python."""

    def __init__(self, code: dict[str, str]) -> None:
        self.modules = {name: digest(name, code[name]) for name in sorted(code)}
        self.whole = digest(*self.modules.values())

    def of(self, names: Iterable[str]) -> str:
        return digest(*self.modules, *[self.modules.get(name, "") for name in names])


class CacheKeys:
    """An item's key is the course's part, the submission's part and, for an exercise, that of the files it ran."""

    def __init__(self, course: Course) -> None:
        settings = course.settings
        folder = course.root / "solutions" if course.has_hidden_checks else course.checks_folder
        shared_files = (course.root / "exercises" / name for name in (*settings.data, *settings.provided))
        files = _contents(course.root, [*files_in(folder), *shared_files])
        tests = {name: files.pop(_name(course.root, course.checks(name)), b"") for name in settings.exercises}
        rules = [settings.limits, settings.packages, settings.follow_through, settings.seed, [*settings.exercises]]
        rules += [settings.data, settings.provided, [(one.forbid, one.weights) for one in settings.exercises.values()]]
        # What follow-through substitutes. A learner's own helpers, which no reference has, change nothing.
        for name in list(settings.exercises)[:-1]:
            reference = files.get(_name(course.root, course.reference(name)), b"")
            names = (*offered(course, name), *offered_variables(course, name))
            rules.append(sorted({found for found in names if found.encode() in reference}))
        shared = digest(__version__, msgspec.json.encode(rules), *files, *files.values())
        # Follow-through asks whether a stub is untouched. A learner's own is their work, which is in the key anyway.
        stubs = _contents(course.root, [] if course.is_learners_copy else [*map(course.stub, tests)])
        own = {name: stubs.get(_name(course.root, course.stub(name)), b"") for name in tests}
        self.course_parts = {name: digest(shared, own[name], *_used(name, tests, files.values())) for name in tests}
        for name, entry in settings.quizzes.items():
            stub = [course.root / course.answer_file(name)] if entry.answer_file else []
            sources = _contents(course.root, [course.quiz(name), *stub])
            self.course_parts[name] = digest(__version__, settings.seed, *sources, *sources.values())
        self.whole_course = digest(*self.course_parts.values(), msgspec.json.encode([course.points, settings.late]))
        # Not part of `whole_course`, which must be equal on every machine that grades a shard.
        installed = digest(*installation(course, b"".join([*tests.values(), *files.values()]))) if tests else ""
        self.course_parts |= {name: digest(self.course_parts[name], installed) for name in tests}
        # Without a seed, anyone could work out the checks' random numbers. The references are secret enough.
        references = (files[name] for name in map(partial(_name, course.root), reference_files(course).values()))
        self.secret_seed = settings.seed or digest(*references)

    def exercise_key(self, item: Item, code: CodeDigests) -> str:
        return f"{self.course_parts[item.id]}.{code.whole}.{code.of([item.id, *item.imports])}"

    def is_current(self, item: Item, code: CodeDigests, touched_only: bool) -> bool:
        """All of the code seeds the checks, so in a grade any change redoes every exercise."""
        if touched_only:
            return item.key.split(".")[::2] == self.exercise_key(item, code).split(".")[::2]
        return item.key.startswith(f"{self.course_parts[item.id]}.{code.whole}.")

    def quiz_key(self, quiz: str, text: str | None) -> str:
        return f"{self.course_parts[quiz]}.{digest() if text is None else digest(text)}"


def _used(exercise: str, tests: dict[str, bytes], shared: Iterable[bytes]) -> list[bytes]:
    """An exercise's own checks, and any others that they or a shared file name, as an import would."""
    used = [exercise]
    common = b"".join(shared)
    for name in used:
        mentions = tests[name] + common
        used += [other for other in tests if other not in used and f"test_{other}".encode() in mentions]
    return [tests[name] for name in used]


def _contents(root: Path, files: Iterable[Path]) -> dict[str, bytes]:
    return {_name(root, file): file.read_bytes() for file in files if file.is_file()}


def _name(root: Path, file: Path) -> str:
    return file.relative_to(root).as_posix()
