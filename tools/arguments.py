# SPDX-License-Identifier: MIT
"""Checks of arguments that several commands take."""

import argparse
from collections.abc import Collection

from .console import Error


def count(text: str) -> int:
    """An argparse type."""
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def check_names(kind: str, names: list[str], known: Collection[str]) -> None:
    """In place of argparse's choices, which before Python 3.12 refuse an empty list."""
    for name in names:
        if name not in known:
            raise Error(f'unknown {kind} "{name}"; choose from {", ".join(known)}')
