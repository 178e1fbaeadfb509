# SPDX-License-Identifier: MIT
"""Runs our tests through Meson and counts their cases."""

import json
import os
import re
import shlex
import subprocess
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from . import apt, build, drivers, launch, packages, sources
from .console import Error, bullets, say
from .layout import Layout
from .variants import PLAIN, Variant

_SANITIZER_SLOWDOWN = 5
_E2E_PROGRAMS = ("tests/e2e/e2e-player", drivers.DEMO)
_PCI_IDS = ("vendor", "device", "revision")
_SKIPS = "tests/skips.txt"
_COMPILE_ONLY = "compile-only"


def _skips(result: str, output: str) -> list[tuple[str, str]]:
    """Return the name and reason of each case that did not run, or is known to fail."""
    pattern = r"^(?:ok\b[ \d-]*(.*?) *# *skip|not ok\b[ \d-]*(.*?) *# *todo) *(.*)"
    found = re.findall(pattern, output, flags=re.MULTILINE | re.IGNORECASE)
    skips = [(skipped or failing, reason) for skipped, failing, reason in found]
    return skips or [("", "")] * (result in ("SKIP", "EXPECTEDFAIL"))


def count_cases(result: str, output: str) -> Counter[str]:
    """Count one Meson test: its TAP cases, or itself if it has none."""
    counts: Counter[str] = Counter()
    for failed, rest in re.findall(r"^(not )?ok\b(.*)", output, flags=re.MULTILINE):
        if not re.search(r"# *todo" if failed else r"# *skip", rest, flags=re.IGNORECASE):
            counts["failed" if failed else "passed"] += 1
    for _, reason in _skips(result, output):
        counts[_COMPILE_ONLY if reason.startswith(_COMPILE_ONLY) else "skipped"] += 1

    if result not in ("OK", "SKIP", "EXPECTEDFAIL"):
        # A crash, a time-out or a short plan is a failure although no case says so.
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["passed"] = 1
    return counts


def new_skips(pinned: str, test: str, result: str, output: str) -> list[str]:
    """Return the skips that no pinned line allows, each as the line that would."""
    lines = [line.split(maxsplit=2) for line in pinned.splitlines() if not line.startswith("#")]
    allowed = [(tests.split(","), " ".join(rest)) for tests, *rest in filter(None, lines)]
    skips = [f"{case} {reason}".strip() for case, reason in _skips(result, output)]
    return [
        f"{test} {skip}"
        for skip in skips
        if not any(
            fnmatchcase(test, name) and fnmatchcase(skip, pattern)
            for names, pattern in allowed
            for name in names
        )
    ]


def summary(counts: Counter[str]) -> str:
    rest = "".join(f", {counts[key]} {key}" for key in (_COMPILE_ONLY, "skipped") if counts[key])
    return f"{counts['passed']} passed, {counts['failed']} failed{rest}"


def _judge(layout: Layout, driver: drivers.Driver, test: dict[str, str]) -> Counter[str]:
    """Count an entry of Meson's log, and show what is wrong with it."""
    name, output = re.split("[ :]", test["name"])[-1], test.get("stdout") or ""
    counts = count_cases(test["result"], output)
    if counts["failed"]:  # Meson shows a TAP test's stderr, but not its diagnostics
        lines = [line for line in output.splitlines() if not line.startswith("ok")]
        print(f"\n{test['name']}:{bullets(lines)}")

    # What a real card lacks is not for us to pin.
    if driver != drivers.RADV:
        file = layout.checkout / _SKIPS
        name += f"-{driver.chip}" if driver.chip else ""
        if skips := new_skips(
            file.read_text() if file.exists() else "", name, test["result"], output
        ):
            print(f"\nSkips that {_SKIPS} does not list, and so count as failures:{bullets(skips)}")
            counts["failed"] += len(skips)
    return counts


def run_built(
    layout: Layout,
    variant: Variant,
    arguments: list[str],
    driver: drivers.Driver = drivers.FOR_TESTS[0],
) -> int:
    """Run the tests, passing the arguments to "meson test", and return the exit status."""
    directory = layout.build(variant.name)
    env = build.environment(layout)
    env |= launch.variables(layout, variant, driver, env)
    env["GPU_AV_PLAIN_ICD"] = str(layout.build(PLAIN.name) / drivers.LAVAPIPE_WITHOUT_GL.icd)
    env["GPU_AV_RADV_ICD"] = str(directory / drivers.RADV.icd)
    env["GPU_AV_PLAIN_RADV_ICD"] = str(layout.build(PLAIN.name) / drivers.RADV.icd)
    env["GPU_AV_EXECUTOR"], env["GPU_AV_SHIM"] = drivers.RADV_EMU.preloads(directory)

    # A log of our own, since others may be testing in this directory.
    log = f"testlog-{os.getpid()}"
    command = ["meson", "test", "-C", str(directory), "--no-rebuild", "--no-suite=mesa"]
    command += ["--print-errorlogs", f"--logbase={log}"]
    if "LD_PRELOAD" in env:  # for the tests, not for Meson
        command.append("--wrapper=" + shlex.join(["env", f"LD_PRELOAD={env.pop('LD_PRELOAD')}"]))
    if variant.sanitizer:
        command.append(f"--timeout-multiplier={_SANITIZER_SLOWDOWN}")
    status = subprocess.run([*command, *arguments], env=env, check=False).returncode
    if {"--list", "--help", "-h"} & set(arguments):
        return status

    counts: Counter[str] = Counter()
    for file in sorted((directory / "meson-logs").glob(f"{log}[.-]*")):
        if file.suffix == ".json":
            for test in map(json.loads, file.read_text().splitlines()):
                counts += _judge(layout, driver, test)
        if file.suffix != ".txt":  # Meson has told the user about that one
            file.unlink()
    if not counts:
        say("error: no test ran")
    print(summary(counts), flush=True)
    return 0 if status == 0 and counts and not counts["failed"] else 1


def run(layout: Layout, variant: Variant, arguments: list[str], tarball: Path | None) -> int:
    # Elsewhere these have other names and sources, and their tests are skipped without them.
    packages.ensure(packages.HTML_REPORT + (packages.DESKTOP if apt.debian_release() else ()))
    targets = [target for driver in drivers.FOR_TESTS for target in driver.targets]
    build.build(layout, variant, [*targets, drivers.DEMO, "gpu-av-tests"], tarball)
    plain = [*drivers.LAVAPIPE_WITHOUT_GL.targets, *drivers.RADV.targets]
    build.build_if_stale(layout, PLAIN, plain, tarball)
    return run_built(layout, variant, arguments)


def amd_gpus(root: Path = Path("/")) -> list[str]:
    """Name each GPU that the kernel's amdgpu drives and that this user may open."""
    found = []
    for node in sorted(root.glob("sys/class/drm/renderD*")):
        usable = os.access(root / "dev/dri" / node.name, os.R_OK | os.W_OK)
        if usable and (node / "device/driver").resolve().name == "amdgpu":
            ids = [(node / "device" / name).read_text().strip() for name in _PCI_IDS]
            found.append(f"{node.name}: PCI {':'.join(ids)}")
    return found


def run_on_radv(
    layout: Layout, variant: Variant, arguments: list[str], tarball: Path | None
) -> int:
    """Run the end-to-end tests on a real card."""
    gpus = amd_gpus()
    if not gpus:
        raise Error(
            "no AMD GPU: no render node in /dev/dri that you may open belongs to amdgpu; "
            "./gpu-av test --suite radv needs none"
        )
    build.build(layout, variant, [*drivers.RADV.targets, *_E2E_PROGRAMS], tarball)
    status = run_built(layout, variant, ["--suite=e2e", *arguments], drivers.RADV)
    facts = [*gpus, f"Linux {os.uname().release}", f"Mesa {sources.MESA.version}, {variant.name}"]
    print(f"That was RADV on:{bullets(facts)}")
    return status
