# SPDX-License-Identifier: MIT
"""An address must have the alignment that its access declares, and needs no more."""

from harness import Case, Shader

ALIGNED = Shader(
    "aligned.comp",
    """
layout(buffer_reference, buffer_reference_align = 16) buffer Strict { uvec4 value; };
layout(buffer_reference, buffer_reference_align = 4, scalar) buffer Loose { uvec4 value; };
layout(push_constant) uniform Push { Strict strict; Loose loose; };
void main() {
   uvec4 value = strict.value;
   loose.value = value;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    source, target = gpu.buffer("source", range(8)), gpu.buffer("target", [9] * 16)
    gpu.use(ALIGNED)
    for strict, loose in (16, 4), (8, 20), (0, 38):
        gpu.dispatch(push=[source.address(strict), target.address(loose)])
    gpu.submit()

    rule = "VUID-RuntimeSpirv-PhysicalStorageBuffer64-06315"
    gpu.expect.error(
        "address-alignment",
        at="strict.value",
        vuid=rule,
        access="load",
        address=source.address(8),
        command_index=1,
    )
    gpu.expect.error(
        "address-alignment",
        at="loose.value",
        vuid=rule,
        access="store",
        address=target.address(38),
        command_index=2,
    )
    target.expect([9, 4, 5, 6, 7, 0, 0, 0, 0] + [9] * 7)
