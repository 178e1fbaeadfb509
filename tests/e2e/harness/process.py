# SPDX-License-Identifier: MIT
"""A running program, usually the player, and the files that it writes."""

import contextlib
import os
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from .errors import Failure

Argument = int | str | bytes | Sequence[int]


def _encode(value: Argument) -> str:
    if isinstance(value, str):
        return quote(value, safe="/+")
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, int):
        return str(int(value))
    return ",".join(str(int(item)) for item in value)


class Process:
    """Runs in a directory, where it leaves the files "calls" and "stderr"."""

    def __init__(self, command: list[str], directory: Path, env: dict[str, str], timeout: float):
        directory.mkdir()
        self.directory = directory
        self.status: int | None = None
        self._timed_out = False
        self._calls = (directory / "calls").open("wb")
        with (directory / "stderr").open("wb") as stderr:
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(
                command, cwd=directory, env=env, stdin=pipe, stdout=pipe, stderr=stderr
            )
        assert self._child.stdin and self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout
        self.pid = self._child.pid
        self._timer = threading.Timer(timeout, self._time_out)
        self._timer.daemon = True
        self._timer.start()

    def _time_out(self) -> None:
        self._timed_out = True
        self._child.kill()

    def send(self, verb: str, **arguments: Argument) -> None:
        words = [verb, *(f"{key}={_encode(value)}" for key, value in arguments.items() if value)]
        line = " ".join(words).encode() + b"\n"
        self._calls.write(line)
        with contextlib.suppress(BrokenPipeError):  # the next reply, or the status, tells of it
            self._input.write(line)

    def ask(self, verb: str, **arguments: Argument) -> str:
        self.send(verb, **arguments)
        with contextlib.suppress(BrokenPipeError):
            self._input.flush()
        line = self._output.readline()
        if not line.endswith(b"\n"):
            raise Failure(f"the program ended early, with status {self.wait()}")
        return line.decode().strip()

    def sync(self) -> None:
        """Return once every call so far has returned."""
        if self.status is None:
            self.ask("sync")

    def wait(self) -> int:
        """End the input and return the exit status, or minus the number of a fatal signal."""
        if self.status is None:
            with contextlib.suppress(BrokenPipeError):
                self._input.close()
            self._output.read()
            self._output.close()
            self.status = self._child.wait()
            self._timer.cancel()
            self._calls.close()
            if self._timed_out:
                raise Failure("the program ran out of time")
        return self.status

    def kill(self) -> None:
        self._child.kill()
        with contextlib.suppress(Failure):
            self.wait()

    def read(self, name: str) -> str:
        """Return a file as it is after every call so far, or nothing if there is none."""
        self.sync()
        path = self.directory / name
        return path.read_text(errors="surrogateescape") if path.is_file() else ""

    def resident_bytes(self) -> int:
        self.sync()
        pages = Path(f"/proc/{self.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGESIZE")
