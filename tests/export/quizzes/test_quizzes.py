"""Quiz exports, read back by the rules that each system marks by."""

import csv
import io
import zipfile
from xml.etree import ElementTree

import pytest

from grader.export.quizzes.write import export_quizzes
from grader.model.errors import UserError
from grader.quiz.handout import handout_quiz
from tests.quiz.samples import Sample

AWKWARD = r"""
title: A/B <i>
questions:
  - {id: markup, type: short, ask: "# <script>x</script> \e \"$a<b$\"\tand $$c$$", answer: "a*b"}
  - {id: tiny, type: number, ask: Tiny?, answer: 1e-5}
  - {id: bare, type: written, ask: Why?}
  - {id: wide, type: multi, ask: Which?, choices: [{text: z, right: true}, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
"""


def export(folder, format, **options):
    sample = Sample(folder, **options)
    notes = export_quizzes(sample.course, [sample.quiz], format, folder / "out")
    return (folder / "out").read_bytes(), notes


def qti_items(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        quiz, meta = manifest.findall(".//{*}resource")
        assert quiz.find("{*}dependency").get("identifierref") == meta.get("identifier")
        assert ElementTree.fromstring(archive.read(meta.get("href"))).get("identifier") == quiz.get("identifier")
        root = ElementTree.fromstring(archive.read(quiz.find("{*}file").get("href")))
    return {item.get("title"): item for item in root.findall(".//{*}item")}


def holds(condition, given):
    tag, values = condition.tag.split("}")[1], given.get(condition.get("respident"), [])
    parts = [holds(part, given) for part in condition]
    if tag in ("vargte", "varlte"):
        return values[0] >= float(condition.text) if tag == "vargte" else values[0] <= float(condition.text)
    alternatives = tag == "conditionvar" and all(part.tag.endswith("varequal") for part in condition)
    return {"varequal": condition.text in values, "not": not all(parts)}.get(tag, (any if alternatives else all)(parts))


def qti_score(item, **given):
    """Choices are given by their text."""
    labels = {label.findtext(".//{*}mattext"): label.get("ident") for label in item.findall(".//{*}response_label")}
    given = {name: [labels.get(value, value) for value in values] for name, values in given.items()}
    rules = [rule for rule in item.findall(".//{*}respcondition") if holds(rule.find("{*}conditionvar"), given)]
    return sum(float(rule.findtext("{*}setvar", "0")) for rule in rules)


def test_qti_marks_as_the_quiz_does(tmp_path):
    data, notes = export(tmp_path, "qti")
    items = qti_items(data)
    for id, right, wrong in [
        ("q1", ["The vector's length"], ["Direction"]),
        ("q2", ["Two", "Four, surely"], ["Two", "Three", "Four, surely", "Five"]),
        ("q3", ["False"], ["True"]),
        ("q4", [0.51], [0.52]),
        ("q5", ["diagonal-constant"], ["other"]),
        ("q9", [284], [283]),
    ]:
        assert (qti_score(items[id], response1=right), qti_score(items[id], response1=wrong)) == (100, 0)
    assert [qti_score(items["q7"], response_1=["Moo"], response_2=[dog]) for dog in ("Woof", "Quack")] == [100, 50]
    assert [entry.text for entry in items["q2"].findall(".//{*}fieldentry")] == ["multiple_answers_question", "4"]
    for item in items.values():
        links = {link.get("linkrefid") for link in item.findall(".//{*}displayfeedback")}
        assert links == {feedback.get("ident") for feedback in item.findall("{*}itemfeedback")}
    assert [note.split("'")[1] for note in notes] == ["q6", "q9"] and "q6" not in items


def moodle_questions(data):
    assert data.startswith(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>')
    return {node.findtext("name/text", "category"): node for node in ElementTree.fromstring(data)}


def answers(node):
    return [(answer.findtext("text"), float(answer.get("fraction"))) for answer in node.findall("answer")]


def test_moodle_holds_every_type(tmp_path):
    nodes = moodle_questions(export(tmp_path, "moodle-xml")[0])
    assert [node.get("type") for node in nodes.values()] == [
        *("category", "multichoice", "multichoice", "truefalse", "numerical", "shortanswer", "ordering", "matching"),
        *("essay", "numerical"),
    ]
    assert [share for _, share in answers(nodes["q1"])] == [0, 100, 0, 0]
    assert [share for _, share in answers(nodes["q2"])] == [50, -50, 50, -50]
    assert answers(nodes["q3"]) == [("true", 0), ("false", 100)]
    assert (answers(nodes["q4"]), nodes["q4"].findtext("answer/tolerance")) == ([("0.5", 100)], "0.01")
    assert [text for text, _ in answers(nodes["q6"])] == ["Ant", "Cat", "Whale"]
    pairs = [(pair.findtext("text"), pair.findtext("answer/text")) for pair in nodes["q7"].findall("subquestion")]
    assert pairs == [("Cow", "Moo"), ("Dog", "Woof"), ("", "Quack")]
    assert "SECRET-RUBRIC" in nodes["q8"].findtext("graderinfo/text")
    assert sum(float(node.findtext("defaultgrade", "0")) for node in nodes.values()) == 20


def anki_rows(data):
    lines = data.decode().splitlines(keepends=True)
    assert lines[:2] == ["#separator:Tab\n", "#html:true\n"]
    return list(csv.reader(lines[6:], delimiter="\t"))


def test_anki_cards_keep_the_key_on_the_back(tmp_path):
    rows = anki_rows(export(tmp_path, "anki")[0])
    front, back, tags, deck, _ = rows[0]
    assert (
        "a) Direction" in front
        and "b) The vector's length" in back
        and (tags, deck) == ("Turning", "Sample::Every type")
    )
    assert len({row[4] for row in rows}) == 9 and not any("SECRET" in row[0] for row in rows)
    assert r"\(\frac{568}{2}\)" in rows[8][0]


@pytest.mark.parametrize(
    ("format", "left_out", "first_text"),
    [
        ("qti", "tiny", lambda data: qti_items(data)["markup"].findtext(".//{*}mattext")),
        ("moodle-xml", "wide", lambda data: moodle_questions(data)["markup"].findtext("questiontext/text")),
        ("anki", "bare", lambda data: anki_rows(data)[0][0]),
    ],
)
def test_text_stays_text_and_what_cannot_be_held_is_named(tmp_path, format, left_out, first_text):
    data, [note] = export(tmp_path, format, quiz=AWKWARD)
    assert note.startswith(f"sample: '{left_out}' is left out, because")
    assert all(part in first_text(data) for part in ("&lt;script&gt;", r"\x1b", r"\(a&lt;b\)", r"\[c\]"))


def test_moodles_own_special_characters_are_escaped(tmp_path):
    nodes = moodle_questions(export(tmp_path, "moodle-xml", quiz=AWKWARD)[0])
    assert nodes["category"].findtext("category/text") == "$course$/Sample/A//B <i>"
    assert answers(nodes["markup"]) == [(r"a\*b", 100)]


def test_a_handout_cannot_be_exported(tmp_path):
    full = Sample(tmp_path / "full")
    with pytest.raises(UserError, match="has no keys"):
        export(tmp_path / "handout", "qti", quiz=handout_quiz(full.course, full.quiz), solutions=False)
