# SPDX-License-Identifier: MIT
"""Runs a command as if nothing stood in between, and says if it never used our drivers.

Without that, a program that chose another driver looks like one that has no errors.  It also
gives MESA_GPU_AV_ON_ERROR's status where the program ends without running exit handlers.
"""

import contextlib
import ctypes
import os
import re
import resource
import signal
import subprocess
import tempfile
from pathlib import Path

from . import launch, loader, process
from .console import bullets, say
from .drivers import Driver

# The drivers append to this file: see tell_launcher() in gpu_av_process.c.
_USE_FILE = "GPU_AV_USE_FILE"
_ON_ERROR = "MESA_GPU_AV_ON_ERROR"
_PATHS = ("MESA_GPU_AV_LOG", "MESA_GPU_AV_TRACE", "MESA_GPU_AV_SAVE", "MESA_GPU_AV_SUPPRESS")

# These stop the whole process group, and a shell must see us stop too.
_JOB_CONTROL = {signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}
# A terminal sends these to the whole process group, so the command has them already.
_FROM_TERMINAL = {signal.SIGINT, signal.SIGQUIT, signal.SIGWINCH}
_SI_KERNEL = 0x80
_PR_SET_PDEATHSIG = 1


def _supervise(command: list[str], env: process.Environment) -> int:
    """Pass signals on until the command ends.  Return its status, or minus its fatal signal."""
    relayed = signal.valid_signals() - _JOB_CONTROL
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, relayed)
    on_child = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    prctl = ctypes.CDLL(None).prctl

    def prepare() -> None:
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))  # which cannot be passed on
        signal.signal(signal.SIGCHLD, on_child)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    child = subprocess.Popen(command, env=env, close_fds=False, preexec_fn=prepare)
    while child.poll() is None:
        info = signal.sigwaitinfo(relayed)
        typed = info.si_code == _SI_KERNEL and info.si_signo in _FROM_TERMINAL
        if not typed and info.si_pid != child.pid:
            child.send_signal(info.si_signo)
    return child.returncode


def _die_of(number: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would replace the command's
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {number})
    signal.raise_signal(number)


def _why_unused(build: Path, driver: Driver, env: process.Environment) -> str:
    libraries = [build / name for name in driver.targets if ".so" in name]
    _, missing = loader.dependencies(libraries, env)
    if missing:
        return f"They cannot be loaded without:{bullets(missing)}"
    apis = "Vulkan device or OpenGL context" if driver.gallium else "Vulkan device"
    return (
        f"It made no {apis} on them.  It may be 32-bit, reject the device, choose its own "
        "driver, or leave the work to a process that was running already."
    )


def _anchored(env: process.Environment) -> dict[str, str]:
    """Make paths mean the same in every process that the command starts, wherever it goes."""
    paths = {name: path for name in _PATHS if (path := env.get(name, "").strip())}
    with contextlib.suppress(FileNotFoundError):  # the directory has been removed
        if "%p" not in (here := os.getcwd()):
            paths = {name: os.path.join(here, path) for name, path in paths.items()}
    return {**env, **paths}


def run(command: list[str], env: process.Environment, build: Path, driver: Driver) -> int:
    """Return the command's exit status, or die of the signal that killed it."""
    env = _anchored(env)
    outer = env.get(_USE_FILE, "")
    if os.path.exists(outer) and _ON_ERROR not in env:  # an outer "run" is watching
        return launch.execute(command, env)

    with tempfile.NamedTemporaryFile(prefix="gpu-av-use-") as file:
        try:
            status = _supervise(command, {**env, _USE_FILE: file.name})
        except OSError as error:
            return launch.cannot_run(command[0], error)
        used = file.read()

    if used and os.path.exists(outer):
        with open(outer, "ab") as outer_file:
            outer_file.write(used)

    # A variable that the command set for one of its own children is that command's business.
    if status >= 0 and _ON_ERROR in env and (asked := re.search(rb"^exit (\d+)$", used, re.M)):
        return int(asked[1])

    if not used:
        with contextlib.suppress(OSError):  # a closed stderr must not change the status
            name = os.path.basename(command[0])
            why = _why_unused(build, driver, env)
            say(f"warning: {name} never used our drivers, so nothing was checked.  {why}")
    if status < 0:
        _die_of(-status)
    return status
