# SPDX-License-Identifier: MIT
"""The filter selects shaders by hash, stage, entry point, source file and the module's name."""

from dataclasses import replace

from harness import Case, between
from harness.stock import POKE

OTHER = replace(POKE, name="other.comp")


def faults(case: Case, globs: str) -> dict[str, str]:
    """Return the file and the hash of each shader that reports its error."""
    gpu = case.start(env={"MESA_GPU_AV_FILTER": globs})
    data = gpu.buffer("data", [0, 0], size=4)
    for shader, name in (POKE, "sky dome"), (OTHER, "terrain"):
        gpu.use(shader, bindings=[data], names=[name], name="pipeline name")
        gpu.dispatch(push=[1])
    gpu.submit()
    gpu.exit()

    errors = gpu.expect.error("buffer-bounds", n=between(0, 2))
    gpu.expect.summary(shaders=len(errors))
    return {error["file"]: error["shader"] for error in errors}


def test(case: Case) -> None:
    hashes = faults(case, "compute")
    assert len(set(hashes.values())) == 2

    for globs, files in {
        hashes.get("other.comp", ""): {"other.comp"},
        "main": {"poke.comp", "other.comp"},
        "fragment,p?ke.*": {"poke.comp"},
        "sky*": {"poke.comp"},
        "-sky*": {"other.comp"},
        "*.comp,-terrain": {"poke.comp"},
        "pipeline name": set(),
    }.items():
        found = faults(case, globs)
        assert set(found) == files, (globs, found)
