# SPDX-License-Identifier: MIT
"""An error is written although nothing waits, and although the work has not finished."""

from harness import Case, Shader
from harness.stock import POKE

SPIN = Shader(
    "spin.comp",
    """
layout(binding = 0) buffer Flag { uint stop; };
void main() {
   while (atomicAdd(stop, 0) == 0) {}
}
""",
)


def test(case: Case) -> None:
    for obstacle in "none", "event", "shader":
        gpu = case.start(messenger=["error"])
        flag = gpu.buffer("flag", [int(obstacle != "shader")])
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        if case.settings.environment.get("AMDGPU_GPU_ID") == "polaris10":
            gpu.signal("event")  # with no uncached memory, it needs the barrier to be emitted
        gate = gpu.gate() if obstacle == "event" else 0
        gpu.use(SPIN, bindings=[flag])
        gpu.dispatch(65535 if obstacle == "shader" else 1, 16)
        gpu.submit(wait="never")

        gpu.expect.await_record("error")
        (error,) = gpu.expect.error("buffer-bounds", at="= 5", count=1)
        assert obstacle == "none" or error["unfinished"], error
        gpu.expect.message("error", n=0)

        flag.write([1])
        if gate:
            gpu.open_gate(gate)
        gpu.submit(wait="queue")
        gpu.expect.error("buffer-bounds", n=1)
        gpu.expect.message("error", thread="player")
        if gate and not gpu.limits["isCpu"]:
            break  # a GPU's caches may never show a shader the flag
