# SPDX-License-Identifier: MIT
"""Where everything goes.  Nothing is built in the checkout."""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .console import say

# An installation is the launcher, tools/ and what runs of one build directory, marked by this file.
INSTALLED = "installed.json"
INSTALLED_BUILD = "drivers"


@dataclass(frozen=True)
class Layout:
    checkout: Path
    cache: Path  # shared by all of the user's checkouts
    work: Path  # this checkout's own
    installed: tuple[str, ...] = ()  # an installation's drivers, the default first

    @classmethod
    def of(cls, checkout: Path) -> "Layout":
        xdg = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        cache = Path(os.environ.get("GPU_AV_CACHE") or Path(xdg) / "mesa-gpu-av").resolve()
        checkout = checkout.resolve()
        name = "work-" + hashlib.sha256(os.fsencode(checkout)).hexdigest()[:12]
        marker = checkout / INSTALLED
        installed = json.loads(marker.read_text())["drivers"] if marker.exists() else ()
        return cls(checkout, cache, (cache / name).resolve(), tuple(installed))

    @property
    def downloads(self) -> Path:
        return self.cache / "downloads"

    @property
    def patches(self) -> Path:
        return self.checkout / "patches"

    @property
    def source(self) -> Path:
        """The staging tree that Meson sees."""
        return self.work / "source"

    @property
    def mesa(self) -> Path:
        top = self.checkout / INSTALLED_BUILD if self.installed else self.source
        return top / "subprojects" / "mesa"

    def build(self, variant: str) -> Path:
        if self.installed:
            return self.checkout / INSTALLED_BUILD
        # Beside the staging tree, so that the compiler sees the same relative paths in every
        # checkout and ccache serves them all.
        return self.work / variant


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Hold the directory's lock file, waiting for whoever has it."""
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another command to release {file.name}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
