"""Length-prefixed messages over a pair of pipes."""

import io
import os
import struct
from os import read, write

MAX_MESSAGE_BYTES = 128 << 20

_USUAL_BYTES = 4088  # with its header, a pipe takes this much whole
_HEADER = struct.Struct("<II")  # 8 bytes
_pack, _unpack = _HEADER.pack, _HEADER.unpack_from
_MAGIC = 0x9E1A_C0DE  # lets stray writes be told from a message at once


class ChannelClosedError(Exception):
    """The other process has gone."""


class GarbledError(Exception):
    """The other process sent something that is not a message, or not a valid one."""


class Channel:
    """Unbuffered, so that a small message costs one system call at each end."""

    def __init__(self, read_fd: int, write_fd: int) -> None:
        self.read_fd, self.write_fd = read_fd, write_fd
        self._unread = b""

    def send(self, message: bytes) -> None:
        size = len(message)
        try:
            sent = write(self.write_fd, _pack(_MAGIC, size) + message[:_USUAL_BYTES]) - 8
            while sent < size:
                sent += write(self.write_fd, memoryview(message)[sent:])
        except OSError as error:
            raise ChannelClosedError from error

    def receive(self) -> bytes | bytearray:
        try:
            data = self._unread or read(self.read_fd, _USUAL_BYTES)
            if len(data) < 8:
                data = bytes(self._fill(data, 8))
            magic, size = _unpack(data)
            if magic != _MAGIC or size > MAX_MESSAGE_BYTES:
                raise GarbledError
            end = 8 + size
            if len(data) < end:
                self._unread = b""
                return self._fill(data[8:], size)
        except OSError as error:
            raise ChannelClosedError from error
        self._unread = data[end:]
        return data[8:end]

    def _fill(self, start: bytes, size: int) -> bytearray:
        whole, filled = bytearray(size), len(start)
        whole[:filled] = start
        with io.FileIO(self.read_fd, closefd=False) as pipe:
            while filled < size:
                if not (count := pipe.readinto(memoryview(whole)[filled:])):
                    raise ChannelClosedError
                filled += count
        return whole

    def close(self) -> None:
        descriptors, self.read_fd, self.write_fd = {self.read_fd, self.write_fd} - {-1}, -1, -1
        for descriptor in descriptors:
            os.close(descriptor)


def take_standard_streams() -> Channel:
    """Use this process's stdin and stdout as a channel, out of reach of `print` and `input`."""
    channel = Channel(os.dup(0), os.dup(1))
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    os.close(null)
    return channel
