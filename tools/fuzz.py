# SPDX-License-Identifier: MIT
"""Builds tests/fuzz/ with libFuzzer, ASan and UBSan, and runs it.

It repeats the debug build's commands with clang, for our files and for those of Mesa's utilities
that handle our input.  The rest comes from that build's libraries.
"""

import json
import shlex
from pathlib import Path

from . import build, packages, process
from .arguments import check_names
from .console import Error, bullets, say
from .layout import Layout
from .packages import Need
from .variants import DEBUG

_CLANG = "clang-19"
_NEEDS = (
    Need("program", _CLANG, "clang-19"),
    Need("program", "llvm-symbolizer-19", "llvm-19"),
    Need("clang runtime", "libclang_rt.fuzzer", "libclang-rt-19-dev"),
)
_FLAGS = [
    "-g",
    "-fsanitize=fuzzer,address,undefined",
    # Mesa's containers and list macros do these by design.
    "-fno-sanitize=function,pointer-overflow",
    "-fno-sanitize-recover=all",
    "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION",
    "-Dmain=unit_main",
]
_UTILITIES = ("blob.c", "hash_table.c", "ralloc.c", "set.c", "string_buffer.c")
_SECONDS_AN_INPUT = 10


def _compile(entry: dict[str, str], into: Path, env: process.Environment) -> Path:
    output = into / f"{Path(entry['file']).stem}.o"
    kept = [word for word in shlex.split(entry["command"]) if word.startswith(("-I", "-D", "-std"))]
    command = ["ccache", _CLANG, "-O1", *_FLAGS, *kept, "-c", entry["file"], "-o", str(output)]
    process.capture(command, env, Path(entry["directory"]))
    return output


def _build(layout: Layout, names: list[str], into: Path, tarball: Path | None) -> None:
    programs = {name: f"tests/fuzz/{name}_fuzzer" for name in names}
    build.build(layout, DEBUG, list(programs.values()), tarball)
    directory, env = layout.build(DEBUG.name), build.environment(layout)
    entries = json.loads((directory / "compile_commands.json").read_text())

    say(f"compiling with {_CLANG} into {into}")
    into.mkdir(exist_ok=True)
    shared = [
        _compile(entry, into, env)
        for entry in entries
        if "/libgpu_av.a.p/" in entry["output"]
        or ("/libmesa_util.a.p/" in entry["output"] and Path(entry["file"]).name in _UTILITIES)
    ]
    for name, program in programs.items():
        own = [_compile(x, into, env) for x in entries if x["output"].startswith(f"{program}.p/")]
        link = process.capture(["ninja", "-t", "commands", "-s", program], env, directory).split()
        libraries = [word for word in link if word.startswith("-l") or word.endswith((".a", ".so"))]
        inputs = [*own, *shared, "-Wl,--gc-sections,--start-group", *libraries, "-Wl,--end-group"]
        process.capture([_CLANG, *_FLAGS, *map(str, inputs), "-o", into / name], env, directory)


def run(layout: Layout, names: list[str], seconds: int, tarball: Path | None) -> int:
    """Fuzz the named targets, or all.  One that fails does not stop the others."""
    sources = (layout.checkout / "tests" / "fuzz").glob("*_fuzzer.c")
    known = sorted(path.name.removesuffix("_fuzzer.c") for path in sources)
    check_names("target", names, known)

    packages.ensure(_NEEDS)
    into = layout.work / "fuzz"
    _build(layout, names or known, into, tarball)

    failed = []
    for name in names or known:
        say(f"fuzzing {name} for {seconds} s")
        corpus = into / f"{name}-corpus"
        corpus.mkdir(exist_ok=True)
        options = [f"-max_total_time={seconds}", f"-timeout={_SECONDS_AN_INPUT}"]
        options += [f"-artifact_prefix={into / name}-", "-verbosity=0"]
        options += ["-print_funcs=0", "-print_final_stats=1"]
        if not process.show([into / name, corpus, *options], build.environment(layout)):
            failed.append(f"{into / name} FILE")
    if failed:
        raise Error(f"to run a saved input again, give its full path to:{bullets(failed)}")
    return 0
