"""Two markers' copies of the marks file, through real git."""

import subprocess

import pytest
from msgspec.structs import replace

from grader.marks.file import load_marks
from grader.marks.git_merge import set_up
from grader.marks.saving import save_entries
from grader.model.errors import FileError
from grader.model.marks import Adjustment, Mark
from tests.support import environment, tool


class Repository:
    def __init__(self, root):
        self.root, self.file = root, root / "lab 1" / "marks.yaml"
        self.file.parent.mkdir()
        self.git("init", "-b", "al")
        assert set_up(self.file) and not set_up(self.file)

    def git(self, *arguments):
        command = [tool("git"), "-c", "user.name=Al", "-c", "user.email=al@example.org", *arguments]
        return subprocess.run(command, cwd=self.root, env=environment(), capture_output=True).returncode

    def commit(self, *entries, without=(), typed=""):
        for key, wanted in [*((entry.key, (entry,)) for entry in entries), *((entry.key, ()) for entry in without)]:
            assert save_entries(self.file, key, load_marks(self.file).entries.get(key, ()), wanted)
        if typed:
            self.file.write_text(self.file.read_text(encoding="utf-8") + typed, encoding="utf-8")
        self.git("add", "*marks.yaml")
        assert self.git("commit", "--allow-empty", "-m", "Mark") == 0


def mark(answer, by="", comment=""):
    return Mark(quiz="essay", question="q1", answer=answer, met=("One",), by=by, comment=comment)


@pytest.mark.parametrize("base", [[], [mark("changed"), mark("removed")]])
def test_each_markers_changes_survive(tmp_path, base):
    repository = Repository(tmp_path)
    repository.commit(*base)
    repository.git("branch", "bo")
    ours = [mark("a", "Al"), mark("both", "Al", "Good"), mark("agreed", "Al"), mark("changed", "Al", "Better")]
    repository.commit(*ours, typed="dropped: {essay: [q2]}  # by hand\n")
    repository.git("switch", "bo")
    theirs = [mark("b", "Bo"), mark("both", "Bo", "Poor"), Adjustment(reason="Long", points=-1)]
    repository.commit(*theirs, replace(ours[2], by="Bo"), without=base[1:])
    repository.git("switch", "al")
    assert repository.git("merge", "bo") == 0
    merged = load_marks(repository.file)
    assert ({*merged.marks, *merged.adjustments}, merged.dropped) == ({*ours, *theirs}, {"essay": ("q2",)})
    assert "# by hand" in repository.file.read_text(encoding="utf-8")


def test_what_was_typed_by_hand_still_conflicts(tmp_path):
    repository = Repository(tmp_path)
    repository.commit(mark("a"))
    repository.git("branch", "bo")
    for branch in ("bo", "al"):
        repository.git("switch", branch)
        repository.commit(mark(branch), typed=f"dropped: {{essay: [{branch}]}}\n")
    assert repository.git("merge", "bo") == 1
    with pytest.raises(FileError, match="unfinished git merge"):
        load_marks(repository.file)
