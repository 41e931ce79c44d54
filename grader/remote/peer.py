"""One end of a conversation in which either side may call the other. Both processes use this same class."""

from collections import deque
from collections.abc import Callable
from sys import getrefcount
from typing import Any

from msgspec import Struct

from grader.remote import exceptions
from grader.remote.aliasing import AliasTracker, Shared, may_be_kept
from grader.remote.channel import Channel, GarbledError
from grader.remote.codec.reader import Reader, decode, overwrite
from grader.remote.codec.tokens import UnsendableError
from grader.remote.codec.writer import Writer
from grader.remote.handles import Handle

Frame = tuple[str, int, str]  # file, line, function

# [REQUEST, number, operation, arguments, keywords, *values] is answered by [kind, number, *values, *changes].
# Either may come after [SYNC, *news of shared containers].
_REQUEST, _RETURN, _RAISE, _UNSENDABLE, _SYNC = range(5)


class Reply(Struct):
    value: Any = None
    error: BaseException | None = None
    frames: tuple[Frame, ...] = ()
    changed: bool = False  # whether the arguments were


class Peer:
    rejects_huge_values = False

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.exports: list[Any] = []  # the objects that the other side holds handles to
        self.export_ids: dict[int, int] = {}
        self.handles: dict[int, Handle] = {}  # one for one object, so that `is` works
        self.handles_seen = 0
        self.label = ""  # for the objects in the reply that is awaited
        self.object_types: set[type] = set()
        self.classes: dict[Any, Any] = {}
        self.aliases = AliasTracker()
        self._sent = 0

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError

    def handle(self, id: int, kind: str) -> Handle:
        self.handles_seen += 1
        if id not in self.handles:
            self.handles[id] = Handle(self, id, kind, self.label)
        return self.handles[id]

    def change(self, target: Any, content: Any, source_call: Any = None) -> None:
        overwrite(target, content)

    def own(self, id: Any) -> Any:
        return self.exports[id]

    def frames(self, error: BaseException) -> tuple[Frame, ...]:
        """The part of a traceback that the other side may see."""
        return ()

    def forget_objects(self) -> None:
        self.handles.clear()
        self.classes.clear()
        self.exports.clear()
        self.export_ids.clear()

    def remember(self, description: Any, kind: type) -> None:
        self.classes.setdefault(description, kind)

    def refer(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, type) and issubclass(value, BaseException):
            self.remember(description := exceptions.describe_class(value), value)
            return description
        if isinstance(value, BaseException):
            return exceptions.describe(value)
        if id(value) not in self.export_ids:
            self.export_ids[id(value)] = len(self.exports)
            self.exports.append(value)
        return self.export_ids[id(value)], type(value).__name__

    def resolve(self, *reference: Any) -> Any:
        if len(reference) == 2 and type(reference[0]) is int and type(reference[1]) is str:
            return self.handle(reference[0], reference[1][:100])
        if len(reference) == 3:
            return self.classes.get(reference) or exceptions.mirror_class(*reference)
        return exceptions.mirror(*reference)

    def request(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], source_call: Any = None) -> Reply:
        self._sent = number = self._sent + 1
        writer = Writer(self, [_REQUEST, number, operation, len(args), len(kwargs), *kwargs])
        writer.put_all((*args, *kwargs.values()) if kwargs else args)
        self.channel.send(self._with_sync(writer) if self.aliases.entries else writer.finish())
        return self.converse(number, writer.mutables, source_call)

    def converse(self, awaited: int, arguments: list[Any], source_call: Any = None) -> Reply:
        """Answer the other side's requests until it answers ours."""
        while True:
            message = self.channel.receive()
            try:
                token: Callable[[], Any] = iter(decode(message)).__next__
                del message
                reader = Reader(self, token, arguments)
                if (kind := token()) == _SYNC:
                    self.aliases.read(Reader(self, token, []), self.change_shared)
                    kind = token()
                number = token()
                if kind != _REQUEST:
                    if number == awaited:
                        reply = Reply(reader.take(1)[0]) if kind == _RETURN else _read_failure(kind, reader)
                        for _ in range(token()):
                            self.change(arguments[token()], reader.take(1)[0])
                            reply.changed = True
                        if token():
                            self.aliases.add(arguments, source_call)
                            self.aliases.add(reader.mutables)
                        return reply
                    if not 0 < number <= self._sent:
                        raise GarbledError
                    continue  # a second answer to an earlier request must not be taken for this one's
                operation, count, keywords = token(), token(), token()
                names = [token() for _ in range(keywords)] if keywords else ()
                args = reader.take(count)
                kwargs = dict(zip(names, reader.take(keywords), strict=True)) if keywords else {}
                if type(number) is not int or type(operation) is not str:
                    raise GarbledError
            except UnsendableError:
                raise
            except Exception as error:
                raise GarbledError from error
            self._answer(number, operation, args, kwargs, reader)

    def change_shared(self, shared: Shared, content: Any) -> None:
        self.change(shared.container, content, shared.source_call)

    def _with_sync(self, writer: Writer) -> bytes:
        sync = Writer(self, [_SYNC])
        try:
            sent = self.aliases.write(sync)
            sync.tokens += writer.tokens
            message = sync.finish()
        except UnsendableError:  # a container has become too large, or holds itself: from now on each side has its own
            self.aliases.forget()
            writer.finish()
            return self._with_sync(writer)
        sent()
        return message

    def passes_on(self, error: BaseException) -> bool:
        """Whether the other side is told of an exception that its request raised here."""
        return True

    def _answer(self, number: int, operation: str, args: list[Any], kwargs: dict[str, Any], request: Reader) -> None:
        values: tuple[Any, ...]
        holders = [*map(getrefcount, request.mutables)] if request.has_containers else None
        try:
            kind, values = _RETURN, (self.perform(operation, args, kwargs),)
        except BaseException as error:
            if not self.passes_on(error):
                raise
            kind, values = _RAISE, (error, self.frames(error))
            error.__traceback__ = None  # frees what its frames held, which after a MemoryError may be everything
        share = holders is not None and may_be_kept(request.mutables, args, holders)
        try:
            arguments = {}
            for index, argument in enumerate(request.mutables):
                arguments[id(argument)] = index
            tokens = [kind, number]
            writer = Writer(self, tokens, arguments)
            if args and type(values[0]) is args[0] and is_own_container(values[0]):
                self.object_types.add(args[0])
            writer.put_all(values)
            changed = request.changed()
            tokens.append(len(changed))
            for index in changed:
                tokens.append(index)
                writer.put_content(request.mutables[index])
            if writer.places and not share:  # a lone new container is held by `values`, the writer and this call
                share = len(writer.mutables) > 1 or writer.mutables[0] is not values[0] or getrefcount(values[0]) > 3
            share = share and self.aliases.has_room(request.mutables + writer.mutables)
            tokens.append(share)
            message = self._with_sync(writer) if self.aliases.entries else writer.finish()
            if share:
                self.aliases.add(request.mutables + writer.mutables)
        except Exception as error:
            reason = str(error) if isinstance(error, UnsendableError) else f"cannot be copied ({type(error).__name__})"
            message = Writer(self, [_UNSENDABLE, number, reason]).finish()
        self.channel.send(message)


def _read_failure(kind: int, reader: Reader) -> Reply:
    if kind == _UNSENDABLE:
        raise UnsendableError(str(reader.token())[:200])
    error, frames = reader.take(2)
    frames = tuple((file[:200], line, function[:200]) for file, line, function in frames[-100:])
    shapes = {tuple(map(type, frame)) for frame in frames}
    if kind != _RAISE or not isinstance(error, BaseException) or shapes - {(str, int, str)}:
        raise GarbledError
    return Reply(None, error, frames)


def is_own_container(built: Any) -> bool:
    """`class Stack(list)` is built for its methods, so it stays an object although it could be copied."""
    return isinstance(built, list | dict | set | deque) and type(built).__module__ not in ("builtins", "collections")
