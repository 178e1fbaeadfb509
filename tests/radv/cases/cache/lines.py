# SPDX-License-Identifier: MIT
"""Code that this process never compiled reports its line, wherever it comes from."""

from typing import Any

from harness import Case, Gpu
from harness.stock import POKE

NO_COMPILING, CAPTURE_DATA = 0x100, 0x80000000
NO_DISK = {"MESA_SHADER_CACHE_DISABLE": "true"}
FEATURES = ("shaderModuleIdentifier", "pipelineBinaries", "shaderObject")


def check(gpu: Gpu, **options: Any) -> Any:
    pipeline = gpu.use(POKE, bindings=[gpu.buffer("data", [0])], **options)
    gpu.dispatch(push=[2])
    gpu.submit()
    gpu.expect.error("buffer-bounds", at="= 5", offset=8, resource={"name": "data"})
    return pipeline


def test(case: Case) -> None:
    def start(env: dict[str, str] | None = None, words: str = "1") -> Gpu:
        return case.start(*FEATURES, words=words, env=env)

    saved = case.directory / "pipeline-cache"
    gpu = start()
    cache = gpu.cache()
    check(gpu, cache=cache)
    cache.save(saved)
    gpu.exit()

    check(start(), flags=NO_COMPILING)
    gpu = start(NO_DISK)
    check(gpu, flags=NO_COMPILING, cache=gpu.cache(saved), identifier=True)

    for form, flags in ("pipeline", CAPTURE_DATA), ("objects", 0):
        binaries, gpu = case.directory / form, start(NO_DISK)
        check(gpu, form=form, flags=flags).save_binaries(binaries)
        gpu.exit()
        gpu = start(NO_DISK, "1,stats")
        check(gpu, form=form, binaries=binaries)
        gpu.expect.stderr("sites found", n=0)
        gpu.expect.stderr("comes from the application's binary")
