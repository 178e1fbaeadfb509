# SPDX-License-Identifier: MIT
"""Child processes whose failure becomes a readable error."""

import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from .console import Error

Command = Sequence[str | Path]
Environment = Mapping[str, str]

_TAIL_LINES = 30


def _run(
    command: Command,
    env: Environment | None,
    cwd: Path | None,
    output: int,
    stdin: bytes | None = None,
) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            command, env=env, cwd=cwd, input=stdin, stdout=output, stderr=output, check=False
        )
    except OSError as error:
        raise Error(f"cannot run {command[0]}: {error.strerror}") from error


def capture(
    command: Command, env: Environment | None = None, cwd: Path | None = None, stdin: bytes = b""
) -> str:
    """Return the command's stdout.  If it fails, the error ends with what it printed."""
    result = _run(command, env, cwd, subprocess.PIPE, stdin)
    if result.returncode != 0:
        lines = (result.stdout + result.stderr).decode(errors="replace").strip().splitlines()
        tail = "\n".join(lines[-_TAIL_LINES:])
        raise Error(f"{shlex.join(map(str, command))} failed:\n{tail}")
    return result.stdout.decode(errors="surrogateescape")


def probe(command: Command, env: Environment | None = None) -> str | None:
    """Return the command's stdout, or None if it is missing or fails."""
    try:
        return capture(command, env)
    except Error:
        return None


def show(command: Command, env: Environment | None = None, cwd: Path | None = None) -> bool:
    """Run the command with all of its output on stderr, and return whether it succeeded."""
    return _run(command, env, cwd, sys.stderr.fileno()).returncode == 0
