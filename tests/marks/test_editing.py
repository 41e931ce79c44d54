import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.marks import saving
from grader.marks.file import load_marks
from grader.marks.saving import save_entries
from grader.model.errors import FileError
from grader.model.marks import Adjustment, Mark
from tests.support import environment

OLD = Mark(quiz="essay", question="q1", answer="née #1", met=("One",))
FIXED = replace(OLD, met=(), missed=("One",), comment="Two\nlines # here")
NEW = Mark(quiz="essay", question="q1", answer="yes: no", met=("One",))
BY_HAND = """\
# top 🙂
extensions:   {ada: {waived: yes}}   # spaced oddly
marks:  # section
    # above
    -   quiz: essay   # inside
        question: q1
        # between
        answer: "née #1"
        met:
            - One  # last
    # next
    - {quiz: essay, question: q2, answer: other}
dropped: {}  # bottom"""
ENTRY = "{quiz: essay, question: q1, answer: 'née #1', met: [One]}"
LAYOUTS = [
    BY_HAND,
    "",
    "# only a note",
    "format: 1 # note",
    "marks: # note\n# another\ndropped:",
    "marks: [] # note",
    "marks: ~ # note",
    "marks:\n  [] # note",
    f"---\nmarks:\n- {ENTRY} # note\n...\n",
    f"marks:\n  -\n    {ENTRY} # note",
    f"marks: [{ENTRY}, {ENTRY}] # note",
    "marks:\n- quiz: essay\n  question: q1\n  answer: > # note\n    née\n    #1\n"
    "  comment: |\n    a\n\n# another\nformat: 1",
]


def save_mark(path, mark):
    assert save_entries(path, mark.key, load_marks(path).entries.get(mark.key, ()), (mark,))


@pytest.mark.parametrize("text", LAYOUTS)
@pytest.mark.parametrize("order", [(NEW, FIXED), (FIXED, NEW)])
def test_every_layout_keeps_its_comments_and_other_entries(tmp_path, text, order):
    path = tmp_path / "marks.yaml"
    path.write_text(text, encoding="utf-8")
    before = load_marks(path)
    for mark in order:
        save_mark(path, mark)
    after = load_marks(path)
    assert after.entries == before.entries | {NEW.key: (NEW,), FIXED.key: (FIXED,)}
    save_mark(path, bonus := Adjustment(reason="Neat", points=0.5))
    for mark in order:
        assert save_entries(path, mark.key, (mark,), ())
    after = load_marks(path)
    assert after.entries.keys() == before.entries.keys() - {FIXED.key} | {bonus.key}
    assert after.extensions == before.extensions
    for comment in (line.partition("# ")[2] for line in text.splitlines()):
        assert comment in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_new_mark_only_adds_lines(tmp_path, encoding):
    path = tmp_path / "marks.yaml"
    path.write_text(BY_HAND, encoding=encoding, newline="\r\n")
    save_mark(path, NEW)
    lines = path.read_text(encoding="utf-8").splitlines()
    assert lines[:3] + lines[4:] == BY_HAND.splitlines()


@settings(max_examples=60)
@given(answer=st.text(), comment=st.text(), line=st.sampled_from(["no", "~", "", "- a: b", "1e3", "*x", "'\"", "a\n#"]))
def test_any_text_comes_back_as_it_went_in(tmp_path_factory, answer, comment, line):
    path = tmp_path_factory.mktemp("marks") / "marks.yaml"
    mark = Mark(quiz="010", question="null", answer=answer, met=(line,), comment=comment)
    save_mark(path, replace(mark, missed=(line,)))
    save_mark(path, mark)
    assert load_marks(path).marks == (mark,)


@pytest.mark.parametrize(
    "text",
    [
        "format: 3",
        "marks: [",
        "{format: 1}",
        "marks:\n- {quiz: essay, question: q1, answer: 'née #1', met: &m [One]}\n"
        "- {quiz: a, question: b, answer: c, met: *m}",
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_as_it_is(tmp_path, text):
    path = tmp_path / "marks.yaml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(FileError):
        save_entries(path, FIXED.key, (OLD,) * ("&m" in text), (FIXED,))
    assert path.read_text(encoding="utf-8") == text


def test_an_editor_that_saves_meanwhile_loses_nothing(tmp_path, monkeypatch):
    path, real = tmp_path / "marks.yaml", saving.edited

    def interrupted(*args):
        path.write_text("dropped: {ex: [test_a]}\n", encoding="utf-8")
        return real(*args)

    monkeypatch.setattr(saving, "edited", interrupted)
    save_mark(path, NEW)
    assert (load_marks(path).dropped, load_marks(path).marks) == ({"ex": ("test_a",)}, (NEW,))


def test_a_mark_that_was_not_seen_is_never_replaced(tmp_path):
    path = tmp_path / "marks.yaml"
    save_mark(path, theirs := replace(OLD, by="Bo"))
    assert not save_entries(path, OLD.key, (), (FIXED,))
    assert not save_entries(path, OLD.key, (FIXED,), ())
    assert save_entries(path, OLD.key, (), (replace(OLD, by="Al"),))  # it says the same
    assert load_marks(path).marks == (theirs,)


def test_two_writers_lose_nothing(tmp_path):
    path = tmp_path / "marks.yaml"
    script = (
        "import pathlib, sys; from grader.marks.saving import save_entries; from grader.model.marks import Mark\n"
        "print(flush=True); input()\n"
        "for mark in [Mark(quiz='a', question=sys.argv[2], answer=str(n)) for n in range(40)]:\n"
        "    save_entries(pathlib.Path(sys.argv[1]), mark.key, (), (mark,))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment()}
    writers = [subprocess.Popen([sys.executable, "-c", script, path, name], **pipes) for name in "xy"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate(timeout=60)
    assert len(load_marks(path).marks) == 80
