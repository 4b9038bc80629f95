"""Pickled messages over a pair of pipes."""

import pickle
from collections.abc import Iterator
from typing import IO, Any


def send(pipe: IO[bytes], *message: Any) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(data).to_bytes(8, "little"))
    pipe.write(data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, still pickled, or None once the other side is gone."""
    size = int.from_bytes(pipe.read(8), "little")
    data = pipe.read(size)
    return data if size and len(data) == size else None


def whole_messages(unread: bytearray) -> Iterator[bytes]:
    """Take the messages that have fully arrived from the front of what was read so far."""
    while len(unread) >= (end := 8 + int.from_bytes(unread[:8], "little")):
        message = bytes(memoryview(unread)[8:end])
        del unread[:end]
        yield message
