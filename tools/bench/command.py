# SPDX-License-Identifier: MIT
"""The command line of ./gpu-av bench."""

import argparse
import tempfile
from pathlib import Path

from .. import build, drivers, launch, process
from ..arguments import check_names, count
from ..console import Error, say
from ..layout import Layout
from ..variants import Variant
from . import table
from .measure import WORKLOADS, Mode, Runner

SUMMARY = "measure what checks and timing cost, beside the Khronos layer if that is installed"

_PROGRAM = "bench/bench"
_LAYER_MANIFEST = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
_LAYER_CHECKS_ON_THE_HOST = (
    "VALIDATE_CORE CHECK_SHADERS OBJECT_LIFETIME STATELESS_PARAM THREAD_SAFETY UNIQUE_HANDLES"
)
_LAYER_VARIABLES = ("VK_INSTANCE_LAYERS", "VK_LAYER_")


def add_arguments(command: argparse.ArgumentParser) -> None:
    names = ", ".join(workload.name for workload in WORKLOADS)
    command.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"{names} (default: all)")
    command.add_argument(
        "--rounds", type=count, metavar="N", help="the most passes to time in a mode"
    )
    command.add_argument(
        "--words",
        action="append",
        metavar="WORDS",
        help="time this value of MESA_GPU_AV instead of the usual modes; may be repeated",
    )
    command.add_argument(
        "--layer",
        type=Path,
        metavar="PREFIX",
        help="where the Khronos layer is installed, if not in /usr or /usr/local",
    )


def _layer_mode(prefix: Path | None, env: dict[str, str]) -> list[Mode]:
    """Return the mode in which the layer does its GPU checks alone, in its safe mode."""
    prefixes = [prefix.resolve()] if prefix else [Path("/usr/local"), Path("/usr")]
    found = next((place for place in prefixes if (place / _LAYER_MANIFEST).exists()), None)
    if not found:
        if prefix:
            raise Error(f"{prefix} has no {_LAYER_MANIFEST}")
        say("the Khronos validation layer is not installed; --layer PREFIX names it")
        return []

    variables = {f"VK_LAYER_{name}": "0" for name in _LAYER_CHECKS_ON_THE_HOST.split()} | {
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_PATH": str((found / _LAYER_MANIFEST).parent),
        "VK_LAYER_GPUAV_ENABLE": "1",
        "VK_LAYER_GPUAV_SAFE_MODE": "1",
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(found / "lib"), env.get("LD_LIBRARY_PATH")])),
    }
    return [Mode("Khronos layer", variables, validates=True)]


def _modes(args: argparse.Namespace, env: dict[str, str]) -> list[Mode]:
    """Return the modes to compare, of which the first has the feature off."""
    ours = [
        Mode(f"`{words}`", {"MESA_GPU_AV": words}, validates=words in ("checks", "1", "all"))
        for words in args.words or ("checks", "time", "counts")
    ]
    peer = [] if args.words and not args.layer else _layer_mode(args.layer, env)
    return [Mode("off", {}, validates=False), *ours, *peer]


def _compile_shaders(sources: Path, directory: Path, env: dict[str, str]) -> None:
    jobs = {path.name: [path.name] for path in sources.iterdir() if path.suffix != ".glsl"}
    del jobs["long.comp"]
    jobs |= {f"long-{n}.comp": ["long.comp", f"-DACCESSES={n}"] for n in (100, 1000)}
    for name, arguments in jobs.items():
        command = ["glslangValidator", "-g", "--target-env", "vulkan1.3", *arguments]
        process.capture([*command, "-o", directory / name], env, sources)


def run(layout: Layout, variant: Variant, driver: drivers.Driver, args: argparse.Namespace) -> int:
    by_name = {workload.name: workload for workload in WORKLOADS}
    check_names("workload", args.workloads, by_name)
    if driver.vulkan == drivers.LAVAPIPE_WITHOUT_GL.vulkan:
        driver = drivers.LAVAPIPE_WITHOUT_GL
    chosen = [by_name[name] for name in args.workloads] or [
        workload
        for workload in WORKLOADS
        if not driver.chip or workload.compiles != driver.emulated
    ]
    if driver.emulated and any(workload.compiles for workload in chosen):
        raise Error(f"the executor counts instructions; radv-shim:{driver.chip} times compiling")

    inherited = drivers.switched_off(launch.user_environment()).items()
    env = {name: value for name, value in inherited if not name.startswith(_LAYER_VARIABLES)}
    modes = _modes(args, env)

    build.build(layout, variant, [*driver.targets, _PROGRAM], args.tarball)
    env |= launch.variables(layout, variant, driver, env)
    # When the C library gives memory back, the page faults that follow drown small costs.
    env |= {"MESA_SHADER_CACHE_DISABLE": "1", "MALLOC_TRIM_THRESHOLD_": str(2**30)}
    env["MALLOC_MMAP_THRESHOLD_"] = str(2**25)

    device, rows = "", {}
    with tempfile.TemporaryDirectory(prefix="gpu-av-bench-") as directory:
        _compile_shaders(
            layout.checkout / "bench/shaders", Path(directory), build.environment(layout)
        )
        program = layout.build(variant.name) / _PROGRAM
        runner = Runner(program, Path(directory), env, executes=driver.executes)
        for workload in chosen:
            say(f"measuring {workload.name}")
            rounds = args.rounds or (1 if driver.emulated else workload.rounds)
            device, rows[workload] = runner.measure(workload, modes, rounds)

    if driver.emulated:
        print(f"{device}, on the executor: waves' instructions, as ratios to the feature off\n")
    else:
        print(f"{device}: median ratios of CPU time to that with the feature off\n")
    print(table.render(modes, rows))

    failed = False
    for workload, row in rows.items():
        for mode, samples in zip(modes, row, strict=True):
            if samples.problem:
                say(f"{mode.name} does not count on {workload.name}: {samples.problem}")
                failed |= "MESA_GPU_AV" in mode.variables
    return int(failed)
