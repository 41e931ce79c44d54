"""One student's modules: what a worker is given to load, and what it tells while it loads them."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from grader.files.syntax import classes_in
from grader.remote.calls import Fault, UndecidedError
from grader.sandbox.importer import file_name
from grader.sandbox.scratch import Scratch
from grader.sandbox.source_names import defined_in_both, is_only_called, names_made_at, names_used_by
from grader.sandbox.stray_lines import StrayLines
from grader.sandbox.worker.bans import Breach

# By module, then by name: trusted objects that take the place of the student's own.
StandIns = Mapping[str, Mapping[str, Any]]

_DEFINED = re.compile(r"^(?:(?:def|class) +|(?=\w+ *[:=]))(\w+)", re.MULTILINE)


class StudentCode:
    EVENTS = ("source", "at", "skipped", "replaced", "forbidden")

    def __init__(
        self,
        sources: Mapping[str, str | None],
        required: Mapping[str, Mapping[str, bool]],
        scratch: Scratch,
        stop: Callable[[Fault | UndecidedError], BaseException],
    ) -> None:
        self.sources, self._required, self._scratch, self._stop = dict(sources), required, scratch, stop
        self.files = frozenset(map(file_name, sources))
        self.stand_ins: StandIns = {}
        self.breaches: Sequence[Breach] = ()
        self.unprovided: Collection[str] = ()  # modules that the course should have given the student
        self.imports: set[str] = set()  # the modules that a worker has asked for
        self.stray_lines = StrayLines()

    def source_of(self, file: str) -> str | None:
        return self.sources.get(file.removesuffix(".py").replace(os.sep, ".")) if file.endswith(".py") else None

    def is_making_what_is_used(self) -> bool:
        """Whether some function uses a name that the top-level statement now running makes or changes."""
        if not (place := self.stray_lines.running):
            return False
        made = names_made_at(place[1], self.sources[place[0]] or "")
        return any(made & names_used_by(None, source or "") for source in self.sources.values())

    def hear(self, event: str, args: list[Any]) -> Any:
        match event, *args:
            case "source", str(module):
                return self._for_worker(module)
            case "at", str(module), int(line) if module in self.sources:
                self.stray_lines.reach((module, line))
            case "skipped", str(module), int(line), str(kind), str(message) if module in self.sources:
                self.stray_lines.raised((module, line), kind, self._scratch.without_name(message))
            case "replaced", str(module), int(line), str(name) if module in self.sources:
                return self._is_needed_back(name, module, line)
            case "forbidden", int(number), bool(skips_a_statement):
                if not skips_a_statement:
                    self._stop(Fault("forbidden", self.breaches[number].problem))
                return self.breaches[number].problem
            case _:
                raise TypeError("no such request")
        return None

    def _is_needed_back(self, function: str, module: str, line: int) -> bool:
        required = self._required.get(module, {})
        is_needed = required[function] if function in required else is_only_called(function, self.sources[module] or "")
        if is_needed:
            self.stray_lines.note((module, line), f"would replace the function {function}, which is still needed")
        return is_needed

    def _for_worker(self, module: str) -> tuple[Any, ...]:
        source = self.sources[module]
        if module in self.unprovided:
            cause = f"The reference has {file_name(module)}, which students do not get."
            raise self._stop(UndecidedError(f"{cause} Move it to exercises/, and list it under `provided`."))
        self.imports.add(module)
        marks = tuple(breach.mark for breach in self.breaches if breach.module == module)
        copies = {name: earlier for earlier, names in self._copies_in(module) for name in names}
        self.imports.update(copies.values())
        helped = {name: earlier for name, earlier in copies.items() if earlier in self.stand_ins}
        stand_ins = dict(self.stand_ins.get(module, {}))
        for exercise, names in self._written_in(module):
            self.imports.add(exercise)
            stand_ins |= {name: one for name, one in self.stand_ins.get(exercise, {}).items() if name in names}
        return source, stand_ins, self.stray_lines.fatal_in(module), marks, helped, module in self.stand_ins

    def with_copied_classes(self, module: str) -> set[str]:
        """The earlier exercises that it has a class of. However alike two are, `isinstance` tells them apart."""
        classes = classes_in(self.sources[module] or "")
        return {earlier for earlier, names in self._copies_in(module) if not names.isdisjoint(classes)}

    def _written_in(self, module: str) -> Iterator[tuple[str, set[str]]]:
        """By exercise, what it alone asks for, and takes from this module of the student's own."""
        defined = set() if module in self._required else {*_DEFINED.findall(self.sources[module] or "")}
        for exercise, asked_for in self._required.items() if defined else ():
            others = (names for other, names in self._required.items() if other != exercise)
            names = defined.intersection(asked_for).difference(*others)
            imports = rf"(?m)^\s*(?:from|import) .*\b{re.escape(module.rpartition('.')[2])}\b"
            if names and re.search(imports, self.sources.get(exercise) or ""):
                yield exercise, names

    def _copies_in(self, module: str) -> Iterator[tuple[str, frozenset[str]]]:
        """By earlier exercise, what this one has a copy of, which is as good as an import."""
        source = self.sources[module] or ""
        unasked = {*_DEFINED.findall(source)}.difference(self._required.get(module, ()))
        for earlier in takewhile(module.__ne__, self._required) if module in self._required else ():
            named = unasked.intersection(self._required[earlier])
            if named and (copied := defined_in_both(source, self.sources.get(earlier) or "") & named):
                yield earlier, copied
