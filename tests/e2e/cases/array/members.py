# SPDX-License-Identifier: MIT
"""An index past a sized array inside a block is a warning, and is not blocked."""

from harness import Case, Shader

LIGHTS = Shader(
    "lights.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint pair[2], after; };
layout(push_constant) uniform Push { Cell cell; uint light, rest, row, side; };
layout(binding = 0) buffer Data { uint lights[4], count, tail[1]; };
layout(binding = 1) uniform Table { uvec4 rows[2], next; };
void main() {
   lights[light] = 7;
   tail[rest] = rows[row].x;
   cell.pair[side] = 8;
}
""",
)


def test(case: Case) -> None:
    for words in "1", "1,-strict":
        gpu = case.start(words=words)
        data, table = gpu.buffer("data", [0] * 8), gpu.buffer("table", list(range(12)))
        cell = gpu.buffer("cell", [0] * 3)
        gpu.use(LIGHTS, bindings=[data, table.uniform()])

        gpu.dispatch(push=[cell.address(), 3, 0, 1, 1])
        gpu.dispatch(push=[cell.address(), 4, 2, 2, 2])
        gpu.submit()
        for at, length in ("lights[light]", 4), ("rows[row]", 2), ("pair[side]", 2):
            gpu.expect.warning(
                n=int(words == "1"),
                check="array-bounds",
                at=at,
                index=length,
                limit=length,
                command_index=1,
                message="*what follows the array in its block",
            )
        data.expect([0, 0, 0, 7, 7, 4, 0, 8])
        cell.expect([0, 8, 8])

        # Past the buffer too, it is one mistake.
        gpu.dispatch(push=[cell.address(), 8, 0, 0, 3])
        gpu.submit()
        gpu.expect.error("buffer-bounds", at="lights[light]", offset=32)
        gpu.expect.error("address-bounds", at="pair[side]")
