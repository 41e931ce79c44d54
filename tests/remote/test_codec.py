import random
import warnings
from contextlib import suppress
from itertools import chain

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec.msgpack import Ext

from grader.remote.channel import ChannelClosedError, GarbledError
from grader.remote.codec.reader import Reader, decode
from grader.remote.codec.tokens import Tag, UnsendableError
from grader.remote.codec.writer import Writer
from grader.remote.peer import Peer

DTYPES = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes() | arrays.complex_number_dtypes()
DTYPES |= arrays.unicode_string_dtypes() | arrays.datetime64_dtypes()
KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.fractions() | st.dates()
LEAVES = (
    KEYS
    | st.floats()
    | st.complex_numbers()
    | st.decimals(allow_nan=False)
    | st.timedeltas()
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
    return Reader(Peer(Script()), iter(decode(writer.finish())).__next__, [])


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
    writer = encode(value, 1, 1)
    writer.tokens += 0, False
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
    pool = [Ext(code, b"") for code in range(38, 60)] * 2 + [0, 1, 1, 2, 2, 3, 4, -1, 2**62, 1.5, None, True]
    pool += ["<f8", "|O", "builtins", "ValueError", "Fraction", "range", "a b", Ext(0, bytes(8)), Ext(48, bytes(16))]
    outcomes = set()
    for _ in range(30_000):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                receive(msgspec.msgpack.encode([rng.choice((1, 2, 4)), 1, *rng.choices(pool, k=rng.randint(1, 12))]))
            outcomes.add("read")
        except GarbledError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def mark(code):
    return Ext(code, b"")


COLLIDING = [Ext(Tag.INTEGER, (index * (2**61 - 1)).to_bytes(12, "little")) for index in range(20_000)]


@pytest.mark.parametrize(
    "tokens",
    [
        [mark(Tag.LIST), 1] * 5000,
        [mark(Tag.LIST), 10**12],
        [mark(Tag.SET), len(COLLIDING), *COLLIDING],
        [mark(Tag.ARRAY), 4, "<f8", False, 10**12, 0, Ext(Tag.BYTES, b"")],
        [mark(Tag.ARRAY), 3, "O", False, 1, Ext(Tag.BYTES, bytes(8))],
        [mark(Tag.ARRAY), 3, "<f8,O", False, 1, Ext(Tag.BYTES, bytes(16))],
        [mark(Tag.SIMPLE), 3, "Fraction", "1e999999999", 1],
        [mark(Tag.REFERENCE), 3, "builtins", "eval", mark(Tag.TUPLE), 0],
        [
            mark(Tag.LIST),
            61,
            mark(Tag.LIST),
            0,
            *chain(*([mark(Tag.LIST), 2, *[mark(Tag.REPEAT), n] * 2] for n in range(60))),
        ],
        [mark(Tag.SIMPLE), 4, "range", 0, 10**18, 1],
        [mark(Tag.SIMPLE), 2, "Decimal", "1e999999999"],
        [{"a": 1}],
        [None] * 2_000_001,
    ],
)
def test_hostile_replies_are_refused(tokens):
    with pytest.raises(GarbledError):
        receive(msgspec.msgpack.encode([1, 1, *tokens, 0, False]))
