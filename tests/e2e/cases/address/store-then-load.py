# SPDX-License-Identifier: MIT
"""A blocked store is not forwarded to a load through the same pointer."""

from harness import Case, Shader

ECHO = Shader(
    "echo.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) restrict buffer Word { uint value; };
layout(push_constant) uniform Push { Word scratch, echo; };
void main() {
   Word place = scratch;
   place.value = 44;
   uint heard = place.value;
   echo.value = heard;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    echoes, scratch = gpu.buffer("echoes", [9, 9]), gpu.buffer("scratch", [1, 1], size=4)
    gpu.use(ECHO)
    for offset in 0, 4:
        gpu.dispatch(push=[scratch.address(offset), echoes.address(offset)])
    gpu.submit()

    gpu.expect.error("address-bounds", at="= 44", access="store", command_index=1)
    gpu.expect.error("address-bounds", at="heard = place", access="load", command_index=1)
    echoes.expect([44, 0])
    scratch.expect([44, 1])

    gpu.use(ECHO)
    gpu.dispatch(push=[echoes.address(2), scratch.address()])
    gpu.submit()

    gpu.expect.error("address-alignment", at="= 44", access="store")
    gpu.expect.error("address-alignment", at="heard = place", access="load")
    echoes.expect([44, 0])
    scratch.expect([0, 1])
