"""One end of a conversation in which either side may call the other. Both processes use this same class."""

from collections.abc import Callable, Collection
from typing import Any

from msgspec import Struct
from numpy import ndarray

from grader.remote.aliasing import AliasTracker, are_unheld_arrays, unheld
from grader.remote.channel import Channel, GarbledError
from grader.remote.codec.reader import Reader, decode
from grader.remote.codec.short import short_message
from grader.remote.codec.tokens import MARK, Tag
from grader.remote.codec.writer import Writer
from grader.remote.objects import Objects
from grader.values.table import UnsendableError, overwrite

Frame = tuple[str, int, str]  # file, line, function

# [REQUEST, number, operation, arguments, keywords, *values] is answered by [kind, number, *changes, *values].
# Either may follow a SYNC, with news of the values that both sides hold.
# An answer may follow a KEEP, which lists the values of the exchange that the answering side still holds.
_REQUEST, _RETURN, _RAISE, _UNSENDABLE, _SYNC, _KEEP = range(6)
_YOURS = MARK[Tag.YOURS]


class Reply(Struct):
    value: Any = None
    error: BaseException | None = None
    frames: tuple[Frame, ...] = ()


class Peer(Objects):
    sends_callbacks = False  # its requests are calls to a check's functions, which are often made by the thousand

    def __init__(self, channel: Channel, libraries: Collection[str] = ()) -> None:
        self.channel = channel
        self.aliases = AliasTracker()
        super().__init__(libraries, self.aliases.values, self.aliases.keys)
        self._sent = 0
        self._answering: list[Any] = []  # the mutables of the request that is being answered

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError

    def change(self, target: Any, content: Any) -> None:
        """The other side has changed its copy of `target`."""
        overwrite(target, content)

    def change_shared(self, key: int, content: Any) -> None:
        self.change(self.shared[key], content)

    def frames(self, error: BaseException) -> tuple[Frame, ...]:
        """The part of a traceback that the other side may see."""
        return ()

    def passes_on(self, error: BaseException) -> bool:
        """Whether the other side is told of an exception that its request raised here."""
        return True

    def request(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], source_call: Any = None) -> Reply:
        if self.shared:
            self.send_news()
        self._sent = number = self._sent + 1
        header = [_REQUEST, number, operation, len(args), len(kwargs), *kwargs]
        is_callback = self.sends_callbacks and operation == "call" and not kwargs and not self.shared
        if is_callback and (short := short_message([*header, _YOURS, args[0].handle_id], args[1:])):
            self.channel.send(short[0])
            return self.converse(number, short[1])
        writer = Writer(self, header)
        writer.put_all((*args, *kwargs.values()) if kwargs else args)
        self.channel.send(writer.finish())
        return self.converse(number, writer.mutables, source_call)

    def send_news(self) -> None:
        if not self.aliases.is_paused:
            changed, released = self.aliases.news()
            if changed or released:
                self.send_changes(changed, released)

    def send_changes(self, changed: list[int], released: list[int]) -> None:
        try:
            self.channel.send(self.aliases.write(Writer(self, [_SYNC], self._answering), changed, released))
        except UnsendableError:  # one has become too large
            self.channel.send(self.aliases.write(Writer(self, [_SYNC]), [], released))
            self.lose_track()

    def lose_track(self) -> None:
        """A shared value has changed, and the other side cannot be told how."""
        raise NotImplementedError

    def converse(self, awaited: int, arguments: list[Any], source_call: Any = None) -> Reply:
        """Answer the other side's requests until it answers ours."""
        kept: list[int] = []
        while True:
            message = self.channel.receive()
            try:
                token: Callable[[], Any] = iter(decode(message)).__next__
                del message
                if (kind := token()) == _SYNC:
                    self.aliases.read(Reader(self, token, arguments), self.change_shared)
                    continue
                if kind == _KEEP:
                    kept = [token() for _ in range(token())]
                    continue
                number = token()
                if kind != _REQUEST:
                    if number == awaited:
                        return self._read_reply(kind, Reader(self, token, arguments), kept, source_call)
                    if not 0 < number <= self._sent:
                        raise GarbledError
                    continue  # a second answer to an earlier request must not be taken for this one's
                request = Reader(self, token, (), [])
                operation, count, keywords = token(), token(), token()
                names = [token() for _ in range(keywords)] if keywords else ()
                args = request.take(count)
                kwargs = dict(zip(names, request.take(keywords), strict=True)) if keywords else {}
                if type(number) is not int or type(operation) is not str:
                    raise GarbledError
            except UnsendableError:
                raise
            except Exception as error:
                raise GarbledError from error
            outer, self._answering = self._answering, request.mutables
            try:
                self._answer(number, operation, args, kwargs, request)
            finally:
                self._answering = outer

    def _read_reply(self, kind: int, reader: Reader, kept: list[int], source_call: Any) -> Reply:
        token, arguments = reader.token, reader.arguments
        if kind == _UNSENDABLE:
            raise UnsendableError(str(token())[:200])
        for _ in range(token()):
            self.change(arguments[token()], reader.take_content())
        reply = Reply(reader.take(1)[0]) if kind == _RETURN else _read_failure(kind, reader)
        if kept:
            exchanged = [*arguments, *reader.mutables]
            for index in sorted(set(kept)):
                self.aliases.add(exchanged[index], source_call, is_received=index >= len(arguments))
        return reply

    def _answer(self, number: int, operation: str, args: list[Any], kwargs: dict[str, Any], request: Reader) -> None:
        values: tuple[Any, ...]
        try:
            kind, values = _RETURN, (self.perform(operation, args, kwargs),)
        except BaseException as error:
            if not self.passes_on(error):
                raise
            kind, values = _RAISE, (error, self.frames(error))
            error.__traceback__ = None  # frees what its frames held, which after a MemoryError may be everything
        args.clear()
        kwargs.clear()
        exchanged = request.mutables
        try:
            if self.shared:
                self.send_news()
            changed = request.changed() if exchanged else ()
            if (
                kind == _RETURN
                and not (changed or self.shared)
                and are_unheld_arrays(exchanged)
                and (type(values[0]) is not ndarray or are_unheld_arrays(values))
                and (short := short_message([kind, number, 0], values))
            ):
                self.channel.send(short[0])
                return
            writer = Writer(self, [kind, number, len(changed)], exchanged)
            for index in changed:
                writer.tokens.append(index)
                writer.put_content(exchanged[index])
            writer.put_all(values)
            message = writer.finish()
        except Exception as error:
            reason = str(error) if isinstance(error, UnsendableError) else f"cannot be copied ({type(error).__name__})"
            self.channel.send(Writer(self, [_UNSENDABLE, number, reason]).finish())
            return
        exchanged += writer.mutables
        del values, writer
        if exchanged:
            self._keep(exchanged)
        self.channel.send(message)

    def _keep(self, exchanged: list[Any]) -> None:
        for index in unheld(exchanged, range(len(exchanged))):
            exchanged[index] = None
        if kept := [index for index, value in enumerate(exchanged) if value is not None]:
            self.channel.send(Writer(self, [_KEEP, len(kept), *kept]).finish())
            for index in kept:
                self.aliases.add(exchanged[index])
        exchanged.clear()


def _read_failure(kind: int, reader: Reader) -> Reply:
    error, frames = reader.take(2)
    frames = tuple((file[:200], line, function[:200]) for file, line, function in frames[-100:])
    shapes = {tuple(map(type, frame)) for frame in frames}
    if kind != _RAISE or not isinstance(error, BaseException) or shapes - {(str, int, str)}:
        raise GarbledError
    return Reply(None, error, frames)
