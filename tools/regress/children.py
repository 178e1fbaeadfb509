# SPDX-License-Identifier: MIT
"""The processes of a run: none outlives it, and an interruption never looks like a crash."""

import os
import select
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import packages
from ..console import Error
from ..packages import Need
from ..process import Command, Environment

XVFB = Need("program", "Xvfb", "xvfb")

_POLL_SECONDS = 0.2
_XVFB_SECONDS = 60
_TAIL_LINES = 20


class Stopped(Exception):
    """The run is being abandoned."""


class DisplayLost(Exception):
    """A test has brought the X server down, and with it the tests that came later."""


def tail(lines: list[str]) -> str:
    return "".join(f"\n  {line.rstrip()}" for line in lines[-_TAIL_LINES:])


def _children_of(pid: int) -> Iterator[int]:
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(file.read_bytes().rpartition(b")")[2].split()[1]) == pid:
                yield int(file.parent.name)


class Child:
    """A process in a session of its own, which the terminal's Ctrl-C does not reach."""

    def __init__(
        self, command: Command, env: Environment, cwd: Path | None, stop: threading.Event
    ) -> None:
        try:
            self._process = subprocess.Popen(
                command,
                env=env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise Error(f"cannot run {command[0]}: {error.strerror}") from error
        self._stop = stop
        self.deadline = float("inf")  # by time.monotonic(); may be moved while reading
        self.timed_out = False

    def _may_go_on(self) -> bool:
        if self._stop.is_set():
            raise Stopped
        self.timed_out = time.monotonic() > self.deadline
        return not self.timed_out

    def lines(self) -> Iterator[str]:
        """Yield stdout and stderr until the process ends or the deadline passes."""
        assert self._process.stdout
        pipe, pending = self._process.stdout.fileno(), b""
        while self._may_go_on():
            ended = self.has_ended
            if not select.select([pipe], [], [], 0 if ended else _POLL_SECONDS)[0]:
                if ended:  # and something that it started holds the pipe
                    break
            elif data := os.read(pipe, 1 << 16):
                *whole, pending = (pending + data).split(b"\n")
                yield from (line.decode(errors="replace") for line in whole)
            else:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_POLL_SECONDS)
                    break
        if pending:
            yield pending.decode(errors="replace")

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    @property
    def status(self) -> int | None:
        """The exit status, negative for a signal, once lines() has ended in time."""
        return None if self.timed_out else self._process.returncode

    def close(self, gently: bool = False) -> None:
        pid = self._process.pid
        if gently:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
        groups = [pid]
        if not self.has_ended:
            # piglit gives each test a session too.  Stopped, it starts no other.
            self._process.send_signal(signal.SIGSTOP)
            groups += _children_of(pid)
        for group in groups:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
        self._process.wait()
        assert self._process.stdout
        self._process.stdout.close()


@contextmanager
def sandbox(
    env: Environment, with_display: bool, stop: threading.Event
) -> Iterator[tuple[Path, dict[str, str]]]:
    """Yield a batch's scratch directory, and an environment with an empty shader cache.

    Each batch has its own X server, so that tests may read their windows back while others run.
    """
    with tempfile.TemporaryDirectory(prefix="gpu-av-regress-") as name:
        scratch = Path(name)
        env = {**env, "MESA_SHADER_CACHE_DIR": str(scratch / "shader-cache")}
        if not with_display:
            yield scratch, env
            return

        # The server's own GLX runs on the system's Mesa, never on the driver under test.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-noreset"]
        command += ["-nolisten", "tcp"]
        plain = {"PATH": packages.search_path(), "MESA_SHADER_CACHE_DISABLE": "true"}
        server = Child(["sh", "-c", 'exec "$@" 2>xvfb.log', "sh", *command], plain, scratch, stop)
        try:
            server.deadline = time.monotonic() + _XVFB_SECONDS
            number = next(server.lines(), None)
            if number is None:
                log = (scratch / "xvfb.log").read_text(errors="replace")
                raise Error(f"Xvfb did not start:{tail(log.splitlines())}")
            env.pop("WAYLAND_DISPLAY", None)
            yield scratch, env | {"DISPLAY": f":{number}"}
            if server.has_ended:
                raise DisplayLost
        finally:
            server.close(gently=True)  # so that it removes its socket
