# SPDX-License-Identifier: MIT
"""In the code that ACO is given, a select, a cut descriptor or a branch guards each access."""

import re

from harness import Array, Case, Inline, Shader

EVERY_KIND = Shader(
    "every-kind.comp",
    """
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Row { uvec4 value; };
layout(push_constant) uniform Push { Row pointer; uint i; };
layout(binding = 0) buffer Out { uint answers[]; };
layout(binding = 1) readonly buffer In { uint words[]; } sources[];
layout(binding = 2) uniform Block { uvec4 rows[2]; };
layout(binding = 3) uniform usampler2D images[];
void main() {
   uint own = gl_LocalInvocationID.x;
   uvec4 row = pointer.value;
   uint sum = sources[i].words[i] + sources[nonuniformEXT(own)].words[own] + rows[i].x;
   answers[own + i] = sum + row.x * row.y * row.z * row.w + texelFetch(images[sum], ivec2(0), 0).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="checks", env={"RADV_DEBUG": "cs,nir,asm"})
    data, image = gpu.buffer("data", [0]), gpu.image("image").combined(gpu.sampler())
    gpu.use(EVERY_KIND, bindings=[data, Array([data] * 2), Inline(bytes(32)), Array([image] * 2)])
    nir, _, code = (
        gpu.instance.process.read("stderr").rpartition("\nshader:")[2].partition("disasm")
    )
    values = dict(re.findall(r"(%\d+) = (.*)", nir))

    def is_selected(value: str) -> bool:
        """Whether a select decides it, with no load in between."""
        text = values[value]
        if text.startswith(("@", "phi")):
            return text.startswith(("@read_first", "@as_uniform")) and is_selected(first(text))
        return text.startswith("bcsel") or any(map(is_selected, re.findall(r"%\d+", text)))

    def first(text: str) -> str:
        return str(re.findall(r"%\d+", text)[0])

    def is_loaded_from_choice(vector: str) -> bool:
        load = values[first(values[vector])]
        return load.startswith("@load_global") and is_selected(first(load))

    accesses = re.findall(r"@(?:load_ssbo|load_ubo|store_ssbo) \((.*)", nir)
    assert len(accesses) == 4
    clipped = 0
    for access in accesses:
        descriptor, offset = re.findall(r"%\d+", access)[-2:]
        assert is_selected(first(values[descriptor])) or is_loaded_from_choice(descriptor), access

        # Either the descriptor is cut and the index cannot wrap, or the index is replaced.
        size = re.findall(r"%\d+", values[descriptor])[2:3]
        is_clipped = bool(size) and values[size[0]].startswith("umin")
        index = values[first(values[offset])]
        assert index.startswith("umin" if is_clipped else "bcsel"), access
        clipped += is_clipped
    assert clipped == 2

    pointers = re.findall(r"@load_global_amd \((%\d+).*align_mul=16", nir)
    assert len(pointers) == 1 and values[pointers[0]].startswith("bcsel")

    # A scalar load ignores exec, so the image's descriptor is safe only if the branch is real.
    guarded = code[: code.index("image_load")].rpartition("s_cbranch_")[2]
    assert re.search(r"s_load_(dwordx8|b256)", guarded)
