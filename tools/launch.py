# SPDX-License-Identifier: MIT
"""The environment that selects a built driver, and starting a program in it."""

import os
import signal
from pathlib import Path

from . import glslang, loader, packages, process
from .console import Error, say
from .drivers import Driver
from .layout import Layout
from .variants import Sanitizer, Variant


def user_environment() -> dict[str, str]:
    """Return the environment as we got it.  In the C locale, Python adds LC_CTYPE to its own."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        return dict(os.environ)
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def _runtime(sanitizer: Sanitizer) -> str:
    command = ["cc", f"-print-file-name={sanitizer.runtime}"]
    path = process.capture(command, packages.environment()).strip()
    if not os.path.isabs(path):
        raise Error(f"the C compiler has no {sanitizer.runtime}")
    return os.path.realpath(path)


def variables(
    layout: Layout, variant: Variant, driver: Driver, base: process.Environment
) -> dict[str, str]:
    """Return the variables to set on top of an environment."""
    driver.check_chip(layout.mesa)
    build = layout.build(variant.name)
    loader.check_path(build)
    result = driver.settings(build, layout.mesa)

    lists = {"LD_LIBRARY_PATH": driver.library_path(build), "LD_PRELOAD": driver.preloads(build)}
    if variant.sanitizer:
        # libstdc++ allocates as it loads, which starts the runtime.  Otherwise a shell reaches
        # setjmp() before ThreadSanitizer is ready for it, and crashes.
        lists["LD_PRELOAD"][:0] = [_runtime(variant.sanitizer), "libstdc++.so.6"]
        lists[variant.sanitizer.variable] = [variant.sanitizer.settings]  # the last setting wins
    for name, ours in lists.items():
        if ours:
            theirs = [item for item in base.get(name, "").split(":") if item and item not in ours]
            result[name] = ":".join(ours + theirs)

    path = base.get("PATH", os.defpath)
    if (extended := glslang.add_to_path(layout, path)) != path:
        result["PATH"] = extended
    return result


def cannot_run(program: str, error: OSError) -> int:
    """Say so, and return the status that a shell gives."""
    say(f"error: cannot run {program}: {error.strerror}")
    return 127 if isinstance(error, FileNotFoundError) else 126


def execute(command: list[str], env: process.Environment) -> int:
    """Become the command, or return a status if it cannot be run."""
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, env)
    except OSError as error:
        return cannot_run(command[0], error)
