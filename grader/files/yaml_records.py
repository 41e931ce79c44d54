"""A YAML tree as typed records, with the file and line of whatever does not fit."""

import re
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec

from grader.files.yaml_tree import YamlNode
from grader.model.errors import FileError

T = TypeVar("T")

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPE_NAMES = {"`float`": "a number", "`int`": "a whole number", "`str`": "text"}
_MAP, _LIST, _SCALAR = "a map of `key: value` lines", "a list", "a single value"


def convert(node: YamlNode, into: type[T], file: Path | str) -> T:
    """Read `node` as a Struct, dict, tuple or scalar.

    A union is told apart by the node's shape, and tagged Structs by their tag. A `ValueError` from a Struct's
    `__post_init__` is reported at that record's line.
    """
    value: T = _Converter(file).value(node, into, "the file")
    return value


def find(node: YamlNode, *keys: str) -> YamlNode:
    """The deepest key along `keys`, for pointing at its line."""
    found = node
    for key in keys:
        found, node = next((pair for pair in node.pairs or () if pair[0].text == key), (found, YamlNode(0)))
    return found


def suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."


@cache
def _fields(record: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(record)}


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


@cache
def _choices(kind: Any) -> tuple[dict[str, list[Any]], bool]:
    """The members of a union by their shape, in order, and whether None is one."""
    options = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    by_shape: dict[str, list[Any]] = {}
    for option in (option for option in options if option is not NoneType):
        is_map = _is_record(option) or get_origin(option) is dict
        by_shape.setdefault(_MAP if is_map else _LIST if get_origin(option) is tuple else _SCALAR, []).append(option)
    return by_shape, NoneType in options


class _Converter:
    def __init__(self, file: Path | str) -> None:
        self.file = file

    def value(self, node: YamlNode, kind: Any, name: str) -> Any:
        if kind is str and node.text is not None:
            return node.text
        by_shape, is_optional = _choices(kind)
        usual = next(iter(by_shape))
        if node.is_null and is_optional:
            return None
        if node.is_null and usual != _SCALAR:
            node = YamlNode(node.line, items=[]) if usual == _LIST else YamlNode(node.line, pairs=[])
        shape = _MAP if node.pairs is not None else _LIST if node.items is not None else _SCALAR
        if not (fitting := by_shape.get(shape)):
            raise FileError(self.file, node.line, f"{name} must be {usual}, not {shape}.")
        if node.items is not None:
            each, name = get_args(fitting[0])[0], f"each of {name}"
            return tuple([self.value(item, each, name) for item in node.items])
        if node.pairs is None:
            return self.scalar(node, fitting[0], name)
        if _is_record(fitting[0]):
            return self.record(node, fitting, name)
        entries = self.entries(node)
        return {key: self.value(value, get_args(fitting[0])[1], f"'{key}'") for key, (_, value) in entries.items()}

    def scalar(self, node: YamlNode, kind: Any, name: str) -> Any:
        text = node.text or ""
        if kind is bool:
            if text.lower() not in _TRUTH:
                raise FileError(self.file, node.line, f"{name} must be true or false, not '{text}'.")
            return _TRUTH[text.lower()]
        if get_origin(kind) is Literal and text not in get_args(kind):
            raise FileError(self.file, node.line, f"{name} cannot be '{text}'. {suggestion(text, [*get_args(kind)])}")
        try:
            return msgspec.convert(text, kind, strict=False)
        except msgspec.ValidationError as error:
            number = re.fullmatch(r"[-+]?(\d+\.?|\.\d)\d*([eE][-+]?\d+)?", text)
            if number and repr(float(text)) != text:  # YAML also allows .5, 5. and +5
                return self.scalar(YamlNode(node.line, repr(float(text))), kind, name)
            wanted = re.sub(r"`\w+`", lambda found: _TYPE_NAMES.get(found[0], found[0]), str(error).split(", got")[0])
            raise FileError(self.file, node.line, f"{name} cannot be '{text}'. {wanted}.") from error

    def entries(self, node: YamlNode) -> dict[str, tuple[YamlNode, YamlNode]]:
        entries: dict[str, tuple[YamlNode, YamlNode]] = {}
        merged: dict[str, tuple[YamlNode, YamlNode]] = {}
        for key, value in node.pairs or ():
            if key.text is None:
                raise FileError(self.file, key.line, "a key must be plain text. Quote text that starts with { or [.")
            if key.text == "<<":
                for other in reversed(value.items or [value]):
                    merged |= self.entries(other)
            elif key.text in entries:
                first = entries[key.text][0].line
                raise FileError(self.file, key.line, f"'{key.text}' is repeated from line {first}. Keep one of them.")
            else:
                entries[key.text] = (key, value)
        return merged | entries

    def record(self, node: YamlNode, options: list[Any], name: str) -> Any:
        entries = self.entries(node)
        record = options[0]
        if tag_field := record.__struct_config__.tag_field:
            tagged = {option.__struct_config__.tag: option for option in options}
            if tag_field not in entries:
                raise FileError(self.file, node.line, f"'{tag_field}' is missing. {suggestion('', [*tagged])}")
            record = tagged[self.value(entries.pop(tag_field)[1], Literal[tuple(tagged)], f"'{tag_field}'")]
        fields = _fields(record)
        values = {}
        for key, (key_node, value) in entries.items():
            if key not in fields:
                raise FileError(self.file, key_node.line, f"unknown key '{key}'. {suggestion(key, [*fields])}")
            values[fields[key].name] = self.value(value, fields[key].type, f"'{key}'")
        for key, field in fields.items():
            if field.required and key not in entries:
                raise FileError(self.file, node.line, f"{name} has no '{key}'. Add it.")
        try:
            return record(**values)
        except ValueError as error:
            raise FileError(self.file, node.line, str(error)) from error
