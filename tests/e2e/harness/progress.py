# SPDX-License-Identifier: MIT
"""Sums of a running program's progress records."""

import time

from .errors import Failure
from .expect import Expect

_PATIENCE = 60


def total(expect: Expect, kind: str, name: str, **fields: object) -> int:
    wanted = {"of": kind, **fields}.items()
    return sum(x.get(name, 0) for x in expect.records("progress") if wanted <= x.items())


def await_sum(expect: Expect, kind: str, name: str, amount: int, **fields: object) -> None:
    """Return once the records of a kind add up to the amount, while the program does nothing."""
    deadline = time.monotonic() + _PATIENCE
    while expect.executes and (found := total(expect, kind, name, **fields)) != amount:
        if found > amount or time.monotonic() > deadline:
            raise Failure(f"the {name} of the {kind} records add up to {found}, not {amount}")
        time.sleep(0.05)
