"""Keeps long answers out of memory. A large class's proofs outweigh all else that a run holds."""

import os
import weakref
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from autograder.course.ledger import digest_of

_MAX_HELD_CHARACTERS = 200
_MAX_BYTES_IN_MEMORY = 16 * 2**20


class _Place(NamedTuple):
    start: int
    size: int
    wording: str


class Shelf:
    """A long text is exchanged for a ticket. A short one is its own ticket."""

    def __init__(self) -> None:
        self._places: dict[str, _Place] = {}
        self._file = SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, text: str) -> str:
        """The ticket is the same for the same text, in every run."""
        if len(text) <= _MAX_HELD_CHARACTERS:
            return text
        ticket = f"[long answer {digest_of(text)}]"
        if ticket not in self._places:
            self._file.seek(0, os.SEEK_END)
            start = self._file.tell()
            self._places[ticket] = _Place(start, self._file.write(text.encode()), _wording(text))
        return ticket

    def text(self, ticket: str) -> str:
        if (place := self._places.get(ticket)) is None:
            return ticket
        self._file.seek(place.start)
        return self._file.read(place.size).decode()

    def wording(self, ticket: str) -> str:
        """A digest of the text that leaves its spacing out."""
        place = self._places.get(ticket)
        return place.wording if place else _wording(ticket)


def _wording(text: str) -> str:
    return digest_of(text.split())
