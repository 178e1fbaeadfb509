#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs generated shaders on the driver that the environment selects, and reports in TAP."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))

import glsl
import language as ast
import model
import planted
from driver import Driver, OpenGl, Planted, Vulkan
from harness import Failure, shim
from harness.case import Settings
from harness.environment import environment, hide_preload
from patterns import generate
from shrink import shrink

_PROCESS_TIMEOUT = 3600


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--build", type=Path, required=True, help="the build directory")
    add("--first", type=int, default=0, help="the first seed")
    add("--count", type=int, default=60, help="how many seeds")
    add("--words", default="1", help="MESA_GPU_AV; with counts, they are compared too")
    add("--opengl", action="store_true", help="run in OpenGL, with what its GLSL has")
    add("--planted", action="store_true", help="plant races and unwritten values instead")
    add("--chip", help="run on RADV and the executor, as ./gpu-av test sets up")
    add("--shrink", type=int, default=200, metavar="N", help="runs to spend on the first failure")
    add("--show", action="store_true", help="print every shader")
    return parser.parse_args()


def _listing(program: ast.Program) -> list[str]:
    lines = glsl.write(program)[0].splitlines()
    words = [" ".join(map(hex, memoryview(x.content).cast("I"))) for x in program.commands]
    pushed = [f"push constants, with pointers as offsets in the arena: {x}" for x in words]
    return [*(f"{number:3} {line}" for number, line in enumerate(lines, 1)), *pushed]


def _shrunken(driver: Driver, program: ast.Program, problem: str, tries: int) -> ast.Program:
    """Keep to the kind of problem, which is its first word."""

    def fails(candidate: ast.Program) -> bool:
        try:
            return any(x.split()[0] == problem.split()[0] for x in driver.differences(candidate))
        except (model.Undefined, Failure):
            return False

    return shrink(program, fails, tries)


def _run(driver: Driver, args: argparse.Namespace) -> int:
    """Return the number of failures."""
    print(f"1..{args.count}", flush=True)
    failures, dialect = 0, ast.Dialect("counts" in args.words.split(","), args.opengl)
    for number, seed in enumerate(range(args.first, args.first + args.count), 1):
        program = generate(seed, dialect)
        try:
            problems = driver.differences(program)
        except Failure as failure:
            problems = [f"glslang: {failure}"]
        else:
            if problems and args.shrink and not failures:
                program = _shrunken(driver, program, problems[0], args.shrink)
                problems = driver.differences(program) or problems

        notes = "\n".join(problems).splitlines() + (
            _listing(program) * (args.show or bool(problems))
        )
        result = f"{'not ok' if problems else 'ok'} {number} - seed {seed}"
        print("\n# ".join([result, *notes]), flush=True)
        failures += bool(problems)
    print(f"# {args.count - failures} of {args.count} shaders match; {driver.records} findings")
    if dialect.counts:
        print(f"# lines compared: {dict(driver.counts.equal)}")
    return failures


def _run_planted(driver: Planted, args: argparse.Namespace) -> int:
    print(f"1..{args.count}", flush=True)
    failures = faults = 0
    for number, seed in enumerate(range(args.first, args.first + args.count), 1):
        program = planted.generate(seed)
        problems = driver.mismatches(program)
        result = f"{'not ok' if problems else 'ok'} {number} - seed {seed}"
        listing = program.lines * (args.show or bool(problems))
        print("\n# ".join([result, *problems, *listing]), flush=True)
        failures += bool(problems)
        faults += len(program.faults)
    print(f"# {args.count - failures} of {args.count} shaders match; {faults} faults")
    return failures


def main() -> int:
    hide_preload()
    args = _parse_arguments()
    player = args.build.resolve() / "tests" / "e2e" / "e2e-player"
    if not player.exists():
        sys.exit(f"{player} is missing: ./gpu-av test builds it")

    with tempfile.TemporaryDirectory(prefix="gpu-av-generated-") as directory:
        settings = Settings(
            player=player,
            demo=None,
            shader_cache=Path(directory),
            run_directory=Path(directory),
            environment=shim.select(environment(), args.chip) if args.chip else environment(),
            timeout=_PROCESS_TIMEOUT,
        )
        kind = Planted if args.planted else OpenGl if args.opengl else Vulkan
        driver = kind(settings, planted.WORDS if args.planted else args.words)
        try:
            return 1 if (_run_planted if args.planted else _run)(driver, args) else 0
        finally:
            driver.stop()


if __name__ == "__main__":
    sys.exit(main())
