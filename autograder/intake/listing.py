"""Names many things in one line of a message."""

from collections.abc import Sequence


def listed(things: Sequence[object], most: int = 10) -> str:
    more = f" and {len(things) - most} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + more
