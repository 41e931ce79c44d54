"""How a value that is not data crosses: by name, as a rebuilt exception, or as a handle to where it stays."""

from collections.abc import Collection
from typing import Any

from grader.remote import exceptions
from grader.remote.codec.memory import Mirrors
from grader.remote.names import find, is_library
from grader.values.containers import RecordClass, record_class
from grader.values.handles import Handle


class Objects:
    """The codec's `ObjectTable`. A reference starts with a word that says which of these it is."""

    rejects_huge_values = False

    def __init__(self, libraries: Collection[str], shared: dict[int, Any], shared_keys: dict[int, int]) -> None:
        self.libraries, self.shared, self.shared_keys = libraries, shared, shared_keys
        self.exports: dict[int, Any] = {}  # the objects that the other side holds handles to
        self.export_ids: dict[int, int] = {}  # by id()
        self.handles: dict[int, Handle] = {}  # one for one object, so that `is` works
        self.handles_seen = 0
        self.label = ""  # for the objects in the reply that is awaited
        self.object_types: set[type] = set()
        self.classes: dict[Any, Any] = {}  # by description, the named tuples and exceptions that come back as such
        self.mirrors = Mirrors()
        self._exported = 0

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError

    def forget_objects(self) -> None:
        """Numbers are never used again, so a handle that outlives this cannot come to mean another object."""
        for table in (self.handles, self.classes, self.exports, self.export_ids):
            table.clear()

    def remember(self, description: Any, kind: type) -> None:
        self.classes.setdefault(description, kind)

    def own(self, id: Any) -> Any:
        return self.exports[id]

    def export(self, value: Any) -> int:
        if id(value) not in self.export_ids:
            self.export_ids[id(value)] = self._exported = self._exported + 1
            self.exports[self._exported] = value
        return self.export_ids[id(value)]

    def handle(self, id: int, kind: str, shown_as: type | None = None, made_as: type[Handle] = Handle) -> Handle:
        if type(id) is not int or type(kind) is not str:
            raise TypeError("not a handle")
        self.handles_seen += 1
        if id not in self.handles:
            self.handles[id] = made_as(self, id, kind[:100], self.label, shown_as)
        return self.handles[id]

    def refer(self, value: Any) -> tuple[Any, ...]:
        kind = type(value)
        if kind is RecordClass:
            self.remember(value.signature, value.kind)
            return "record", value.signature
        if issubclass(kind, type) and issubclass(value, BaseException):
            self.remember(description := exceptions.describe_class(value), value)
            return "exception class", *description
        if issubclass(kind, BaseException):
            origin = exceptions.origin(value)
            if origin is not None:
                return "yours", origin.handle_id
            return "exception", self.origin_of(value), *exceptions.describe(value)
        return self.refer_to_object(value)

    def origin_of(self, error: BaseException) -> int | None:
        """Its number as an export, if the other side may use its methods."""
        return None

    def refer_to_object(self, value: Any) -> tuple[Any, ...]:
        return "object", self.export(value), type(value).__name__

    def resolve(self, *reference: Any) -> Any:
        match reference:
            case "record", str(signature):
                return self.classes.get(signature) or record_class(signature)
            case "exception class", str(module), str(name), tuple(bases):
                known = find(module, name) if is_library(module, self.libraries) else None
                mirrored = module, name, bases
                return self.classes.get(mirrored) or exceptions.mirror_class(*mirrored, known)
            case "exception", origin, *description:
                error = exceptions.mirror(*description)
                if origin is not None:
                    exceptions.set_origin(error, self.handle(origin, type(error).__name__))
                return error
        return self.resolve_object(*reference)

    def resolve_object(self, word: str, *details: Any) -> Any:
        return self.handle(*details[:2])
