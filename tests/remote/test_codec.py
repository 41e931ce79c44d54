import random
import warnings
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec.msgpack import Ext

from grader.remote.channel import ChannelClosedError, GarbledError
from grader.remote.codec.reader import Reader, decode
from grader.remote.codec.short import short_message
from grader.remote.codec.tokens import Tag
from grader.remote.codec.writer import Writer
from grader.remote.peer import Peer
from grader.values.table import BY_NAME, UnsendableError

DTYPES = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes() | arrays.complex_number_dtypes()
DTYPES |= arrays.unicode_string_dtypes() | arrays.datetime64_dtypes()
KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.fractions() | st.dates()
LEAVES = (
    KEYS
    | st.floats()
    | st.complex_numbers()
    | st.decimals(allow_nan=False)
    | st.timedeltas()
    | st.datetimes(timezones=st.none() | st.timezones())
    | st.text("ab/.").map(Path)
    | arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
    | arrays.from_dtype(np.dtype("f4")).map(np.float32)
    | st.frozensets(st.integers(0, 7))
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS | st.tuples(KEYS), inner),
    max_leaves=8,
)


class Script:
    """A channel that plays these messages, and then closes."""

    def __init__(self, *messages):
        self.messages = list(messages)

    def receive(self):
        if not self.messages:
            raise ChannelClosedError
        return self.messages.pop(0)

    def send(self, message):
        pass


def encode(value, *header):
    writer = Writer(Peer(Script()), [*header])
    writer.put_all([value])
    return writer


def read(writer):
    return Reader(Peer(Script()), iter(decode(writer.finish())).__next__, (), [])


def spelled(value):
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return type(value), [*map(spelled, value)]
    return [*map(spelled, value.items())] if isinstance(value, dict) else (type(value), repr(value))


@given(VALUES)
def test_a_value_arrives_as_it_left(value):
    writer = encode(value)
    reader = read(writer)
    assert spelled(reader.take(1)[0]) == spelled(value)
    # Changes are matched to arguments by place, so both sides must list the same ones.
    assert spelled(reader.mutables) == spelled(writer.mutables)
    assert reader.changed() == []


def test_changes_are_noticed_at_any_depth():
    reader = read(encode([{"a": np.zeros(2)}, [1], np.zeros((2, 2))]))
    [value] = reader.take(1)
    value[0]["a"][1] = 1
    value[2].resize(4, refcheck=False)
    assert [id(reader.mutables[index]) for index in reader.changed()] == [id(value[0]["a"]), id(value[2])]


def receive(message):
    peer = Peer(Script(message))
    peer.rejects_huge_values = True
    return peer.converse(1, [np.zeros(2), []])


@given(VALUES, st.integers(0, 2**32))
def test_damaged_bytes_are_read_as_data_or_refused(value, seed):
    rng = random.Random(seed)
    writer = encode(value, 1, 1, 0)
    whole = writer.finish()
    assert spelled(receive(whole).value) == spelled(value)
    for _ in range(30):
        damaged = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(0, 2)] = rng.randbytes(rng.randint(1, 2))
        with suppress(GarbledError, UnsendableError, ChannelClosedError):
            receive(bytes(damaged))


def test_random_tokens_are_read_as_data_or_refused():
    rng = random.Random(0)
    pool = [Ext(code, b"") for code in range(38, 49)] * 3 + [0, 1, 1, 2, 2, 3, 4, -1, 2**62, 1.5, None, True]
    pool += [
        "<f8",
        "|O",
        "builtins",
        "ValueError",
        "a b",
        "object",
        "record",
        Ext(0, bytes(8)),
        Ext(41, bytes(16)),
        *BY_NAME,
    ]
    outcomes = set()
    for _ in range(30_000):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                receive(msgspec.msgpack.encode([rng.choice((1, 2, 4)), 1, 0, *rng.choices(pool, k=rng.randint(1, 12))]))
            outcomes.add("read")
        except GarbledError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


DATA, REPEAT = Ext(Tag.DATA, b""), Ext(Tag.REPEAT, b"")


def data(name, *parts, count=None):
    return [DATA, name, len(parts) if count is None else count, *parts, 0]


def array(dtype, shape, content, *place):
    return [DATA, "ndarray", dtype, len(shape), *shape, Ext(Tag.BYTES, content), *(place or [0]), 1, True, 0]


def integer(value):
    return data("int", Ext(Tag.BYTES, value.to_bytes(12, "little")))


def test_the_helpers_write_what_the_codec_reads():
    message = [1, 1, 0, *data("list", *integer(7), *array("<f8", [1], bytes(8), 3, 16, 8, 8), count=2)]
    assert repr(receive(msgspec.msgpack.encode(message)).value) == "[7, array([0.])]"


HOSTILE = {
    "deep": [DATA, "list", 1] * 5000,
    "long": [DATA, "list", 10**12],
    "colliding": data("set", *chain(*(integer(n * (2**61 - 1)) for n in range(20_000))), count=20_000),
    "vast shape": array("<f8", [10**12, 0], b""),
    "raw objects": array("O", [1], bytes(8)),
    "fields": array("<f8,O", [1], bytes(16)),
    "vast block": array("<f8", [1], bytes(8), 3, 10**12, 0, 8),
    "outside its block": array("<f8", [1], bytes(8), 3, 8, 64, 8),
    "fraction": data("Fraction", "1e999999999", 1),
    "function as a class": [Ext(Tag.REFERENCE, b""), 4, "exception class", "builtins", "eval", *data("tuple")],
    "doubling": data(
        "list", *data("list"), *chain(*(data("list", REPEAT, n, REPEAT, n, count=2) for n in range(60))), count=61
    ),
    "range": data("range", 0, 10**18, 1),
    "decimal": data("Decimal", "1e999999999"),
    "a library that is not allowed": data("pandas.NA"),
    "map": [{"a": 1}],
    "many": [None] * 2_000_001,
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_hostile_replies_are_refused(kind):
    with pytest.raises(GarbledError):
        receive(msgspec.msgpack.encode([1, 1, 0, *HOSTILE[kind]]))


@given(st.data())
def test_a_view_keeps_its_layout_and_shows_no_more_than_itself(data):
    block = np.arange(1, 61).reshape(3, 4, 5)
    index = data.draw(arrays.basic_indices(block.shape, min_dims=1, allow_newaxis=True))
    view = block[index].transpose() if data.draw(st.booleans()) else block[index]
    copy, whole = read(encode([view, block])).take(1)[0]
    assert (copy == view).all() and (whole == block).all()
    assert np.shares_memory(copy, whole) == bool(view.size)
    [alone] = read(encode(view)).take(1)
    assert alone.flags.c_contiguous == view.flags.c_contiguous
    assert alone.base is None or set(alone.base.view(int)) - {0} == set(view.flat)


def test_a_forged_view_reaches_nothing_beside_the_argument():
    table = np.array([[1.0, 0.0], [2.0, 0.0]])
    place = [4, Ext(Tag.ARGUMENT, b""), 0, 8, 16]  # claims the other column, and guesses its content
    peer = Peer(Script(msgspec.msgpack.encode([1, 1, 0, *array("<f8", [2], bytes(16), 3, *place[1:])])))
    assert not np.shares_memory(peer.converse(1, [table[:, 0]]).value, table)


NUMBERS = st.none() | st.booleans() | st.integers() | st.floats() | st.floats().map(np.float64)


@given(st.lists(NUMBERS | arrays.arrays(DTYPES, arrays.array_shapes(max_dims=2, max_side=3)), max_size=4))
def test_a_short_message_is_what_the_writer_gives(values):
    writer = Writer(Peer(Script()), ["header"])
    writer.put_all(values)
    if short := short_message(["header"], values):
        assert short[0] == writer.finish()
        assert [*map(id, short[1])] == [*map(id, writer.mutables)]


def test_only_numbers_and_one_plain_vector_are_short():
    vector = np.ones(4)
    assert short_message([], [1, np.float64(2), vector[:2], None])
    for values in ([vector, vector], [vector[::2]], [np.ones((2, 2))], [1 << 64], [[1]], [np.broadcast_to(1.0, 3)]):
        assert short_message([], values) is None
