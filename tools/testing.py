# SPDX-License-Identifier: MIT
"""Runs our tests through Meson and counts their cases."""

import json
import os
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path

from . import apt, build, drivers, launch, packages, sources
from .console import Error, bullets, say
from .layout import Layout
from .variants import PLAIN, Variant

_SANITIZER_SLOWDOWN = 5
_E2E_PROGRAMS = ("tests/e2e/e2e-player", drivers.DEMO)
_PCI_IDS = ("vendor", "device", "revision")


def count_cases(result: str, output: str) -> Counter[str]:
    """Count one Meson test: its TAP cases, or itself if it has none."""
    counts: Counter[str] = Counter()
    for failed, rest in re.findall(r"^(not )?ok\b(.*)", output, flags=re.MULTILINE):
        if re.search(r"#\s*todo" if failed else r"#\s*skip", rest, flags=re.IGNORECASE):
            counts["skipped"] += 1
        else:
            counts["failed" if failed else "passed"] += 1

    if result not in ("OK", "SKIP", "EXPECTEDFAIL"):
        # A crash, a time-out or a short plan is a failure although no case says so.
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["passed" if result == "OK" else "skipped"] = 1
    return counts


def summary(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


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
    (env["GPU_AV_SHIM"],) = drivers.RADV_SHIM.preloads(directory)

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
                output = test.get("stdout") or ""
                cases = count_cases(test["result"], output)
                if cases["failed"]:  # Meson shows a TAP test's stderr, but not its diagnostics
                    lines = [line for line in output.splitlines() if not line.startswith("ok")]
                    print(f"\n{test['name']}:{bullets(lines)}")
                counts += cases
        if file.suffix != ".txt":  # Meson has told the user about that one
            file.unlink()
    if not counts:
        say("error: no test ran")
    print(summary(counts), flush=True)
    return 0 if status == 0 and counts and not counts["failed"] else 1


def run(layout: Layout, variant: Variant, arguments: list[str], tarball: Path | None) -> int:
    # Elsewhere a browser has other names and sources, and its test is skipped without one.
    packages.ensure(packages.HTML_REPORT + (packages.BROWSER if apt.debian_release() else ()))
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
    print(
        f"That was RADV on:{bullets(facts)}\nPlease send us this, with the failures and the count."
    )
    return status
