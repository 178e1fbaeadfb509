# SPDX-License-Identifier: MIT
"""VK_EXT_pipeline_robustness excuses one kind of buffer in one pipeline, or withdraws that."""

from harness import Case, Shader

BOTH = Shader(
    "both.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) uniform In { uvec4 rows[32]; };
layout(binding = 1) buffer Out { uvec4 items[]; };
void main() {
   uvec4 row = rows[i];
   items[i] = row;
}
""",
)


def test(case: Case) -> None:
    # The device's features; the behaviour of storage and uniform buffers; the bindings at fault.
    for features, pipelines in [
        ([], {("on", "default"): [0], ("default", "on2"): [1], ("default", "default"): [0, 1]}),
        (["robustBufferAccess"], {("off", "default"): [1], ("default", "default"): []}),
    ]:
        gpu = case.start("pipelineRobustness", *features)
        rows, items = gpu.buffer("rows", [1] * 128), gpu.buffer("items", [9] * 128)
        for robustness, faults in pipelines.items():
            name = " ".join(robustness)
            gpu.use(
                BOTH,
                bindings=[rows.uniform(256), items.storage(256)],
                robustness=robustness,
                name=name,
            )
            gpu.dispatch(push=[16])
            gpu.submit()
            for binding in 0, 1:
                kind = "error" if binding in faults else "warning"
                where = {"pipeline": name, "binding": binding, "offset": 256}
                if kind == "warning":
                    explicit = robustness[1 - binding] != "default"
                    feature = "pipelineRobustness" if explicit else "robustBufferAccess"
                    where["message"] = f"*; {feature} makes this legal"
                gpu.expect.record(kind, check="buffer-bounds", **where)
        items.expect([9] * 64, offset=256)
