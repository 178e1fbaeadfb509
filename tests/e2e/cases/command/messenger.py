# SPDX-License-Identifier: MIT
"""A messenger gets the severities that it asks for, with the id, objects and labels."""

from harness import Case, Shader

NOISY = Shader(
    "noisy.comp",
    """
layout(push_constant) uniform Push { uint i; uint pair[2]; };
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   uint value = pair[i];
   items[i * 64] = value;
   debugPrintfEXT("value %u", value);
}
""",
)


def test(case: Case) -> None:
    for severities in ["error", "warning", "info"], ["warning"]:
        gpu = case.start("robustBufferAccess", messenger=severities)
        gpu.use(NOISY, bindings=[gpu.buffer("data", [0] * 64)], name="noisy")
        with gpu.label("outer"), gpu.label("inner"):
            gpu.dispatch(push=[2, 0, 0])
        gpu.submit()

        gpu.expect.error("array-bounds")
        gpu.expect.warning(check="buffer-bounds")
        gpu.expect.printf("value 0")
        gpu.expect.message(
            "error",
            n=severities.count("error"),
            id="MESA-GPU-AV-array-bounds",
            text="*noisy.comp:*",
        )
        gpu.expect.message("info", n=severities.count("info"), text="*value 0*")
        for message in gpu.expect.message("warning", id="VUID-vkCmdDispatch-storageBuffers-06936"):
            assert {"main commands", "noisy", "data"} <= set(message["objects"]), message
            assert sorted(message["labels"]) == ["inner", "outer"], message
