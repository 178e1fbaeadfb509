# SPDX-License-Identifier: MIT
"""Switched off, lavapipe compiles the same NIR as a build without the feature."""

import os
import re

from harness import Array, Case, Input, Shader, Skip
from harness.stock import CORNERS, FETCH, MOVE, PAINT, PICK, POKE

# Debug information and prints are what the feature asks the SPIR-V reader for.
RICH = Shader(
    "rich.comp",
    """
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint items[]; };
layout(binding = 1) uniform sampler2D images[2];
shared uint tile[4];
void main() {
   uint i = gl_LocalInvocationID.x;
   uvec4 lanes = uvec4(items[0], 2, 3, 4);
   uint history[3] = uint[](i, items[1], 7);
   tile[i] = lanes[i] + history[i % 3];
   barrier();
   debugPrintfEXT("%u", tile[3 - i]);
   items[i] = tile[3 - i] + uint(textureLod(images[items[2]], vec2(0), 0).r);
}
""",
    debug="-gVS",
)
DUMPS = {"LP_DEBUG": "cs,fs", "GALLIVM_DEBUG": "tgsi", "MESA_SHADER_CACHE_DISABLE": "1"}


def compiled(case: Case, words: str | None, env: dict[str, str]) -> list[str]:
    """Return the NIR that llvmpipe is given for each shader."""
    gpu = case.start(words=words, env=DUMPS | env)
    if not gpu.limits["isCpu"]:
        raise Skip("the driver is not lavapipe")
    data, image = gpu.buffer("data", [0] * 4), gpu.image("image").combined(gpu.sampler())
    for shader, bindings, push in [
        (POKE, [data], [3]),
        (PICK, [data, Array([data])], [0, 0, 0]),
        (MOVE, [], [data.address(), data.address(4)]),
        (RICH, [data, Array([image] * 2)], []),
    ]:
        gpu.use(shader, bindings=bindings)
        gpu.dispatch(push=push)
    gpu.use(FETCH, PAINT, inputs=[Input()])
    gpu.vertices(gpu.buffer("corners", CORNERS))
    gpu.draw()
    gpu.submit()
    gpu.exit()

    gpu.expect.printf("*", n=4 if words else 0)
    text = gpu.instance.process.read("stderr")
    return re.findall(r"^shader: MESA_SHADER_.*?^}$", text, flags=re.MULTILINE | re.DOTALL)


def test(case: Case) -> None:
    plain_icd = os.environ.get("GPU_AV_PLAIN_ICD")
    if not plain_icd:
        raise Skip("GPU_AV_PLAIN_ICD is not set")
    off = compiled(case, None, {})
    if not off:
        raise Skip("only a build with assertions prints its NIR")
    plain = compiled(case, None, {"VK_DRIVER_FILES": plain_icd, "VK_ICD_FILENAMES": plain_icd})
    on = compiled(case, "1", {})

    assert len(plain) >= 6
    for number, (expected, found) in enumerate(zip(plain, off, strict=True)):
        case.expect_same(f"shader {number}", expected)
        case.expect_same(f"shader {number}", found)
    assert len(set(plain) - set(on)) >= 6
