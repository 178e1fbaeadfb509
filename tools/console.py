# SPDX-License-Identifier: MIT
"""Messages for the user.  They go to stderr: stdout belongs to the command being run."""

import sys


class Error(Exception):
    """A failure whose message says all that the user needs; it is shown without a traceback."""


def say(message: str) -> None:
    print(f"gpu-av: {message}", file=sys.stderr, flush=True)


def bullets(items: list[str]) -> str:
    """Format items as indented lines, to follow a colon."""
    return "".join(f"\n  {item}" for item in items)
