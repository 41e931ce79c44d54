"""Which paths outside the scratch folder a check may use, for a student."""

import os
import sysconfig
from pathlib import Path

from grader.sandbox.outside_paths import OutsidePaths

INSTALLED = Path(os.path.realpath(sysconfig.get_path("purelib")))


def allows(outside, path, *, is_trusted=False, is_reading=True):
    return outside.allow(str(path), "work", "work::test_it", is_trusted=is_trusted, is_reading=is_reading)


def test_an_installed_package_may_be_read_but_not_changed(tmp_path):
    outside, file = OutsidePaths(tmp_path), INSTALLED / "library/data.txt"
    assert (allows(outside, file), allows(outside, file, is_reading=False)) == (True, False)


def test_a_course_that_is_installed_keeps_its_secrets():
    assert not allows(OutsidePaths(INSTALLED / "course"), INSTALLED / "course/quizzes/exam.yaml")


def test_a_file_that_is_read_for_the_reference_is_not_changed_for_a_student(tmp_path):
    outside, file = OutsidePaths(tmp_path), tmp_path / "expected.txt"
    allows(outside, file, is_trusted=True)
    outside.begin()
    assert [allows(outside, file, is_reading=False), allows(outside, file), allows(outside, file)] == [
        False,
        True,
        False,
    ]
