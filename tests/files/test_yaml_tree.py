import pytest

from grader.files import yaml_tree
from grader.model.errors import FileError


@pytest.mark.parametrize(("text", "cause"), [("a:\n\tb: 1\n", "not tabs"), ("a:\xa01\nb: 2\n", "no-break space")])
def test_a_character_that_cannot_be_seen_is_named(tmp_path, text, cause):
    (tmp_path / "marks.yaml").write_bytes(text.encode())
    with pytest.raises(FileError, match=cause):
        yaml_tree.read(tmp_path / "marks.yaml")
