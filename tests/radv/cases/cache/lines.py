# SPDX-License-Identifier: MIT
"""Code that this process never compiled reports its line, wherever it comes from."""

from typing import Any

from harness import Case
from harness.shim import COMPUTE, Card
from harness.stock import POKE

NO_COMPILING, CAPTURE_DATA = 0x100, 0x80000000
NO_DISK = {"MESA_SHADER_CACHE_DISABLE": "true"}
FEATURES = ("shaderModuleIdentifier", "pipelineBinaries", "shaderObject")


def check(card: Card, compiles: bool, **options: Any) -> Any:
    gpu = card.gpu
    pipeline = gpu.use(POKE, bindings=[gpu.buffer("data", [0])], **options)
    gpu.dispatch()
    cb = gpu.finish()
    card.plant_fault(card.launches(cb)[0].record, COMPUTE, [8, 0, 4])
    gpu.submit(cb)
    gpu.expect.error("buffer-bounds", at="= 5", offset=8, resource={"name": "data"})
    gpu.expect.stderr("sites found", n=int(compiles))
    return pipeline


def test(case: Case) -> None:
    def start(env: dict[str, str] | None = None) -> Card:
        return Card(case, *FEATURES, words="1,stats", env=env)

    saved = case.directory / "pipeline-cache"
    card = start()
    cache = card.gpu.cache()
    check(card, compiles=True, cache=cache)
    cache.save(saved)
    card.gpu.exit()

    check(start(), compiles=False, flags=NO_COMPILING)
    card = start(NO_DISK)
    check(card, compiles=False, flags=NO_COMPILING, cache=card.gpu.cache(saved), identifier=True)

    for form, flags in ("pipeline", CAPTURE_DATA), ("objects", 0):
        binaries, card = case.directory / form, start(NO_DISK)
        check(card, compiles=True, form=form, flags=flags).save_binaries(binaries)
        card.gpu.exit()
        check(start(NO_DISK), compiles=False, form=form, binaries=binaries)
