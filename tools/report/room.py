# SPDX-License-Identifier: MIT
"""The limits that keep memory flat, however long a log is."""

from dataclasses import dataclass

from .words import counted


@dataclass
class Room:
    """Memory for one kind of entry.  Records that merge into an existing entry take none."""

    contents: str
    megabytes: int
    entry_bytes: int  # about what an entry takes besides its text
    used: int = 0
    refused: int = 0

    def admits(self, *kept: object) -> bool:
        size = self.entry_bytes + sum(map(_text_bytes, kept))
        if self.used + size > self.megabytes << 20:
            self.refused += 1
            return False
        self.used += size
        return True

    def note(self) -> str:
        return (
            f"{self.contents} filled the {self.megabytes} MB kept for them, and "
            f"{counted(self.refused, 'more record')} could not be listed"
        )


def _text_bytes(value: object) -> int:
    if isinstance(value, str):
        return len(value) if value.isascii() else 4 * len(value)
    if isinstance(value, dict):
        return sum(_text_bytes(key) + _text_bytes(item) + 64 for key, item in value.items())
    if isinstance(value, list | tuple):
        return sum(_text_bytes(item) + 32 for item in value)
    return 0
