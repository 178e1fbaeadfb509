# SPDX-License-Identifier: MIT
"""A shader goes by its debug name, its file or its labels, and MESA_GPU_AV_SAVE has what ran."""

from harness import ABSENT, Case, Shader


def shader(number: int, debug: str = "") -> Shader:
    source = f"layout(binding = 0) buffer Out {{ uint word; }};\nvoid main() {{ word = {number}; }}"
    return Shader(f"file-{number}.comp", source, debug=debug)


def test(case: Case) -> None:
    saved = case.directory / "saved"
    for log in "log", " ":
        gpu = case.start(words="time", env={"MESA_GPU_AV_SAVE": str(saved), "MESA_GPU_AV_LOG": log})
        sets = [gpu.set(gpu.buffer("word", [0]))]
        gpu.pipeline(shader(0), sets=sets, name="never runs")
        with gpu.label("frame"), gpu.label("post"), gpu.label("bloom"), gpu.label("down"):
            gpu.use(shader(1), sets=sets, name="a pipeline")
            gpu.dispatch()
            gpu.use(shader(2), sets=sets, names=["a module"])
            gpu.dispatch()
            gpu.use(shader(3, debug="-g"), sets=sets)
            gpu.dispatch()
            gpu.use(shader(4), sets=sets)
            gpu.dispatch()
        with gpu.label("later"):
            gpu.dispatch()
        gpu.submit()
        gpu.exit()

        for name in "a pipeline", "a module", "file-3.comp", "post > bloom > down":
            gpu.expect.stderr(rf"compute shader \w+ \({name}\)")
        if log != "log":
            gpu.expect.no_log()
            continue

        gpu.expect.time(name="post > bloom > down", named_by="labels")
        gpu.expect.time(name=ABSENT, file="*file-3.comp")
        gpu.expect.time(n=3, named_by=ABSENT)
        if records := gpu.expect.time(n=4):
            assert {path.name for path in saved.iterdir()} == {
                f"{record['shader']}.spv" for record in records
            }
