import pytest

from grader.files.decoding import decode_python


@pytest.mark.parametrize(
    ("source", "saved_as"),
    [
        ("# -*- coding: cp1251 -*-\nx = 'Привет'\n", "cp1251"),
        ("#!/usr/bin/python\n# vim: set fileencoding=shift_jis :\nx = 'こんにちは'\n", "shift_jis"),
        ("# 作业一\n# coding=gbk\nx = '你好'\n", "gbk"),
        ("# coding: latin-1\nx = 'Ã©'\n", "latin-1"),
        ("x = 'é'\n\n# coding: cp1251\n", "utf-8"),
        # Python refuses these, but they have only one sensible reading.
        ("x = 'café'\n", "cp1252"),
        ("# coding: utf-8\nx = 'café'\n", "cp1252"),
        ("# coding: ascii\nx = 'θ'\n", "utf-8"),
        ("# coding: cp1251\nx = 'θ'\n", "utf-16"),
        ("# coding: cp1251\nx = 'θ'\n", "utf-8-sig"),
        ("# coding: homework 1\nx = 'θ'\n", "utf-8"),
        ("# coding: utf-16\nx = 'θθ'\n", "utf-8"),
        ("# coding: hex\nx = 1\n", "utf-8"),
        ("# coding: unicode_escape\nx = '\\ud800'\n", "utf-8"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_python_source_is_read_as_it_was_written(source, saved_as, line_end):
    assert decode_python(source.replace("\n", line_end).encode(saved_as)) == source
