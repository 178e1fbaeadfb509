# SPDX-License-Identifier: MIT
"""An access that fails another check in each turn of a loop is reported under them all."""

from harness import Array, Case, Format, Shader

TURNS = """
layout(push_constant) uniform Push { uint turns; };
layout(binding = 0) buffer Out { uint sum; };
layout(binding = 1) readonly buffer Table { uint items[]; } tables[];
layout(binding = 2) uniform usamplerBuffer texels[];
layout(binding = 3) uniform usampler2D images[];
void main() {
   uint total = 0;
   LOOP
   for (uint i = 0; i < TURNS; i++) {
      total += tables[i].items[2];
      total += texelFetch(texels[i], 2).x;
      total += texelFetch(images[i], ivec2(0), 0).x;
   }
   sum = total;
}
"""


def test(case: Case) -> None:
    for loop, turns in ("[[dont_unroll]]", "turns"), ("[[unroll]]", "4"):
        gpu = case.start()
        data, total = gpu.buffer("data", [1] * 3), gpu.buffer("total", [0])
        formats = Format.R32_FLOAT, Format.R32_UINT
        invalid, valid = (gpu.image("", [1], item).combined(gpu.sampler()) for item in formats)
        # Unfit, unwritten, good and past the end.
        arrays = [
            Array([data.storage(8), None, data.storage()], partial=True),
            Array([data.texels("", 2), None, data.texels("", 3)], partial=True),
            Array([invalid, None, valid], partial=True),
        ]
        source = TURNS.replace("LOOP", loop).replace("TURNS", turns)
        gpu.use(Shader("turns.comp", source), bindings=[total, *arrays])
        gpu.dispatch(push=[4])
        gpu.submit()

        total.expect([3])
        gpu.expect.error("buffer-bounds", at="tables[i]", offset=8, limit=8)
        gpu.expect.error("texel-bounds", at="texels[i]", index=2, limit=2)
        gpu.expect.error("descriptor-mismatch", at="images[i]", index=0)
        for at in "tables[i]", "texels[i]", "images[i]":
            gpu.expect.error("descriptor-invalid", at=at, index=1)
            gpu.expect.error("descriptor-index", at=at, index=3, limit=3)
