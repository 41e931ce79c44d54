"""Which files can be read in an item's place, though their names are no item's."""

import re
from difflib import SequenceMatcher

from grader.intake.file_names import code_stem, is_plain_text, question_ids
from grader.intake.listing import ListedFile
from grader.intake.signs_of_work import is_quiz_file
from grader.intake.spare_files import MOST_SEARCHED, SpareFiles

_LEAST_LIKENESS = 0.8
_TITLE = re.compile(r"""^title: *["']?(.*?)["']? *$""", re.M)
_ID = re.compile(r"^([\w.-]+) *:", re.M)
_HEADING = re.compile(r"# (.*)\n# Type each answer")  # of a sheet as it is handed out
_ANY_SHEET = re.compile(r".*(?:answer|quiz).*\.ya?ml(?:\.txt)?", re.I | re.S)


def readable_as(item: str, spare: SpareFiles) -> list[ListedFile]:
    if item not in spare.catalogue.exercises:
        return written_as(item, spare) or answering(item, spare)
    scripts = spare.scripts if len(spare.scripts) <= MOST_SEARCHED else []
    return (
        written_as(item, spare)
        or spare.defining(item, spare.named_like(item))
        or spare.defining(item, scripts)
        or spare.defining(item, [file for file in spare.code if _is_misspelt(file, item)])
        or _programs(item, scripts, spare)
    )


def _programs(item: str, scripts: list[ListedFile], spare: SpareFiles) -> list[ListedFile]:
    """A script has no functions to be found by. So only its passes are final, unless it has its own name."""
    catalogue = spare.catalogue
    files = [file for file in scripts if catalogue.is_program(item) and catalogue.is_work(item, spare.text(file))]
    files = [file for file in files if not (catalogue.exercises_in(spare.text(file)) or spare.is_handed_out(file))]
    near = [file for file in files if catalogue.resembles(file.node.name, item) or _is_misspelt(file, item)]
    near = near or [file for file in files if file.folder.lower().split("/")[-2:-1] == [item.lower()]]
    near = near or [file for file in files if catalogue.programs_worded_like(spare.text(file)) == [item]]
    is_only_one = len(files) == 1 == sum(map(catalogue.is_program, catalogue.exercises))
    # Alone, it may as well be another assignment, and so stand for every item.
    has_company = len(scripts) > 1 or any(map(spare.named.get, catalogue.exercises)) or len(catalogue.exercises) == 1
    return near or files * (is_only_one and has_company and not catalogue.name_within(files[0].node.name))


def _is_misspelt(file: ListedFile, exercise: str) -> bool:
    """As duration.py is for durations. It is no helper, though other work imports it by that name."""
    stem = (code_stem(file.node.name) or "").lower()
    return not stem.startswith("test") and SequenceMatcher(None, stem, exercise.lower()).ratio() > _LEAST_LIKENESS


def written_as(item: str, spare: SpareFiles) -> list[ListedFile]:
    """A script or answer file that a notebook writes out. Other exercises run with the rest of the notebook."""
    catalogue = spare.catalogue
    notebooks = spare.notebooks if catalogue.is_program(item) or item not in catalogue.exercises else []
    made = (file for notebook in notebooks for file in spare.listing.written_by(notebook))
    named = (file for file in made if catalogue.item_of(file.node.name) == item)
    return [file for file in named if catalogue.is_work(item, spare.text(file))]


def answering(quiz: str, spare: SpareFiles) -> list[ListedFile]:
    catalogue = spare.catalogue
    near = [file for file in spare.named_like(quiz) if is_plain_text(file.node.name)]
    if quiz in catalogue.documents:
        near = [file for file in near if file.node.name != f"{quiz}.yaml"]  # the question, as handed out
    elif catalogue.sheets == [quiz]:
        sheets = [file for file in spare.files if _ANY_SHEET.fullmatch(file.node.name)]
        sheets = [file for file in sheets if not _is_anothers(catalogue.quiz_texts[quiz], spare.text(file))]
        near += [file for file in sheets if not catalogue.name_within(file.node.name)]
    if quiz in catalogue.sheets:
        notes = (file for file in spare.texts if file not in near and file not in spare.code)
        near += [file for file in notes if _is_sheet_of(catalogue.quiz_texts[quiz], spare.text(file))]
    texts = ((file, spare.text(file)) for file in near if not code_stem(file.node.name))
    return [file for file, text in texts if not is_quiz_file(text) and catalogue.is_work(quiz, text)]


def _is_anothers(quiz_text: str, text: str) -> bool:
    """Last week's sheet has another title, or mostly other ids."""
    if (heading := _HEADING.match(text)) and heading[1] not in quiz_text:
        return True
    ids, found = question_ids(quiz_text), _ID.findall(text)
    return bool(ids) and 2 * sum(map(ids.__contains__, found)) < len(found)


def _is_sheet_of(quiz_text: str, text: str) -> bool:
    """It still has the title and every id. Ids alone may be another quiz's too."""
    title, ids = _TITLE.search(quiz_text), question_ids(quiz_text)
    return bool(title and ids) and text.startswith(f"# {title and title[1]}\n") and ids <= {*_ID.findall(text)}
