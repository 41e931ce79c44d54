"""The last test before a blank is final: nothing else that was handed in has a trace of what is missing.

It goes by content, so it covers every file that is otherwise taken for something else, or not looked at.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from grader.intake.definitions import Definition, definitions_in
from grader.intake.file_names import code_stem, is_plain_text, is_table, question_ids
from grader.intake.listing import ListedFile
from grader.intake.signs_of_work import is_quiz_file
from grader.intake.spare_files import SpareFiles

_COMMENT_MARK = re.compile(r"^# ?", re.M)
_LAMBDA = re.compile(r"^(\w+) *= *lambda\b", re.M)
_ANSWER = re.compile(r"""^([^\w\n]*)(\w[\w.-]*)["'*`]* *(:|=(?= *(?:["'\d]|\[["']|True|False))) *[^\s#].*""", re.M)
_KEY = re.compile(r"""["'](\w[\w.-]*)["'](?: *:|\] *=)""")
_NUMBERED_CHOICE = re.compile(r"^[# \t]*(?:q(?:uestion)? ?)?\d+ ?[-.):=] *[\"']?(?:[a-h]|true|false)\W*$", re.M | re.I)
_SENTENCE = re.compile(r"(?:\b[^\W\d_]{1,30}[,.:;']?[ \n#]{1,12}){8}")
_CALLED_AN_ANSWER = re.compile(r"\banswer *:|\bmy answer", re.I)
_LEFT_BY_EDITOR = re.compile(r"^\.(.+)\.(?:icloud|sw[op])$")  # in place of a file, or with what was never saved


class Traces:
    def __init__(self, spare: SpareFiles, chosen: dict[str, ListedFile]) -> None:
        """`chosen` has the file that was read for each item."""
        self.spare, self.chosen, self.catalogue = spare, chosen, spare.catalogue

    def file_named_for(self, item: str) -> ListedFile | None:
        """One that was passed over, such as a checkpoint, and has work where the item's own file has none."""
        catalogue = self.catalogue
        for file in () if catalogue.is_work(item, self._own_text(item)) else self.spare.passed_over:
            name = _LEFT_BY_EDITOR.sub(r"\1", file.node.name).replace("-checkpoint.", ".")
            if catalogue.item_of(name) == item:
                text = self.spare.listing.all_text(file)
                if text is None or catalogue.is_work(item, text):
                    return file
        return None

    def file_with(self, item: str) -> ListedFile | None:
        """One with a trace of some part of `item` that its own file lacks."""
        if item in self.catalogue.exercises:
            return next(self._defining(item, self._own_text(item)), None)
        find = self._answering if item in self.catalogue.sheets else self._explaining
        return next(find(item, self._own_text(item)), None)

    def _own_text(self, item: str) -> str:
        return self.spare.text(self.chosen[item]) if item in self.chosen else ""

    def _defining(self, exercise: str, own: str) -> Iterator[ListedFile]:
        catalogue = self.catalogue
        given = definitions_in(catalogue.starters[exercise])
        written = {one.name for one in definitions_in(own) if one not in given and _is_finished(one)}
        shared = (names for other, names in catalogue.functions.items() if other != exercise)
        wanted = catalogue.functions[exercise].difference(written, ["main"], *shared)
        for file, text in self._texts if wanted else ():
            if file == self.chosen.get(exercise) or not any(name in text for name in wanted):
                continue
            # Exports leave a cell in comments, or in a string.
            forms = (text, _COMMENT_MARK.sub("", text), re.sub(r"""\\n|["'](?=def |class )""", "\n", text))
            if any(self._defines(form, wanted, own) for form in forms):
                yield file

    def _defines(self, text: str, wanted: frozenset[str], own: str) -> bool:
        known = self.catalogue.handed_out_definitions.union(definitions_in(own))
        found = (one for one in definitions_in(text, nested=True) if one.name in wanted and not one.is_method)
        return any(one.has_body and one not in known for one in found) or not wanted.isdisjoint(_LAMBDA.findall(text))

    def _answering(self, quiz: str, own: str) -> Iterator[ListedFile]:
        catalogue = self.catalogue
        answered = {found[2] for found in _ANSWER.finditer(own) if not found[1]}
        blank = question_ids(catalogue.quiz_texts[quiz]) - answered
        sheet = PurePosixPath(catalogue.path_of(quiz)).stem
        for file, text in self._texts if blank or not own else ():
            name = file.node.name
            if file == self.chosen.get(quiz) or is_quiz_file(text) or name == "course.yaml" or is_table(name):
                continue
            added = self._added_in(text)
            is_code = code_stem(name)
            ids = blank if is_code else blank - catalogue.question_ids_outside(quiz)
            answers = [found for found in _ANSWER.finditer(added) if found[2] in ids]
            # Code has names and keys that may be a question's id by chance, but hardly two, or one set as on a sheet.
            is_as_on_sheet = any(found[3] == ":" and found[1] in ("", "#", "# ") for found in answers)
            labels = {found[2] for found in answers if found[3] == ":" or not found[1]}
            labels |= ids.intersection(_KEY.findall(added))
            is_whole = is_code and not answered and (_NUMBERED_CHOICE.search(added) or self._writes(sheet, added))
            if is_as_on_sheet or len(labels) > 1 or is_whole:
                yield file

    def _explaining(self, quiz: str, own: str) -> Iterator[ListedFile]:
        """Code with a sentence added to it, if the question is about that file or the student calls it an answer."""
        catalogue = self.catalogue
        stem = PurePosixPath(catalogue.path_of(quiz)).stem
        question = catalogue.starters[quiz] + catalogue.quiz_texts[quiz]
        for file, text in () if catalogue.is_work(quiz, own) else self._texts:
            if code_stem(name := file.node.name) and _SENTENCE.search(added := self._added_in(text)):
                is_named = code_stem(name) == stem or name in question
                yield from [file] if is_named or _CALLED_AN_ANSWER.search(added) else ()

    def _added_in(self, text: str) -> str:
        return "\n".join(line for line in text.split("\n") if line.strip() not in self.catalogue.handed_out_lines)

    @staticmethod
    def _writes(sheet: str, code: str) -> bool:
        return bool(re.search(rf"(?:open|Path|writefile|>).{{0,80}}{re.escape(sheet)}", code))

    @cached_property
    def _texts(self) -> list[tuple[ListedFile, str]]:
        spare = self.spare
        named = (file for files in spare.named.values() for file in files)
        unlisted = (file for file in spare.passed_over if _is_typed(file.node.name))
        files = (*named, *spare.provided, *(file for file in spare.files if _may_be_typed(file.node.name)), *unlisted)
        texts = ((file, spare.listing.all_text(file)) for file in files)
        return [(file, text) for file, text in texts if text and text not in self.catalogue.handed_out_texts]


def _is_finished(definition: Definition) -> bool:
    return definition.has_body and not any("NotImplementedError" in line for line in definition.lines)


def _is_typed(name: str) -> bool:
    return bool(code_stem(name)) or ("." in name and is_plain_text(name))


def _may_be_typed(name: str) -> bool:
    """A session saved from a terminal and a notebook saved as JSON have code in them too."""
    return bool(code_stem(name)) or is_plain_text(name) or name.lower().endswith((".json", ".log"))
