# SPDX-License-Identifier: MIT
"""A descriptor in a heap must be in its user range, aligned, and of a live resource."""

from harness import Buffer, Case, Format, Shader, Type, pack

READ = Shader(
    "read.comp",
    """
layout(binding = 0) buffer Out { uvec4 seen; };
layout(binding = 1) buffer In { uint words[]; };
layout(binding = 2) uniform usamplerBuffer texels;
layout(binding = 3) uniform sampler2D image;
layout(push_constant) uniform Push { layout(offset = 20) uint i; uint samples; };
void main() {
   seen.x = words[i];
   seen.y = texelFetch(texels, 0).x;
   if (samples != 0)
      seen.z = uint(textureLod(image, vec2(0), 0).x);
}
""",
)

_HEAP = {"size": 1024, "usage": 1 << 28}
_RESERVED = {"reserved": 512, "reserved_size": 256}


def test(case: Case) -> None:
    gpu = case.start("descriptorHeap", env={"RADV_EXPERIMENTAL": "heap"})
    memory = gpu.create("memory", **_HEAP)
    heap = gpu.create("buffer", memory=memory, **_HEAP)
    gpu.send("write", memory=memory, data=bytes(_HEAP["size"]))
    seen, data, freed, uniform = (gpu.buffer("data", [7] * 4) for _ in range(4))

    def write(offset: int, buffer: Buffer, kind: Type = Type.STORAGE, format: int = 0) -> None:
        place = {"memory": memory, "offset": offset}
        gpu.send("write_heap", buffer=buffer.id, size=16, type=kind, format=format, **place)

    write(0, seen)
    write(64, data, Type.UNIFORM_TEXELS, Format.R32_UINT)
    write(128, freed)
    write(144, uniform, Type.UNIFORM)
    for offset in 496, 512, 768, 1008:
        write(offset, data)
    freed.destroy()
    gpu.use(READ, heap_offsets=[0] * 4)

    def read(
        expected: list[int], words: int, texels: int = 64, i: int = 3, sampler: int = 0
    ) -> None:
        seen.write([9, 9])
        for samplers in False, True:
            gpu.record("bind_heap", buffer=heap, size=_HEAP["size"], samplers=samplers, **_RESERVED)
        gpu.record("push_data", data=pack([0, words, texels, 64, sampler, i, sampler]))
        gpu.dispatch()
        gpu.submit()
        seen.expect(expected)

    for offset in 496, 768, 1008:
        read([7, 7], offset)

    for offset, check, words in [
        (1024, "descriptor-index", "reaches past its end, at 1024"),
        (1 << 31, "descriptor-index", "reaches past its end, at 1024"),
        (512, "descriptor-index", "is in its reserved range, *"),
        (1012, "descriptor-index", "reaches past its end, at 1024"),
        (770, "descriptor-index", "which is not a multiple of 4"),
        (256, "descriptor-invalid", "of the resource heap"),
        (128, "descriptor-invalid", "was destroyed"),
        (144, "descriptor-mismatch", "has the wrong type"),
    ]:
        read([0, 7], offset)
        gpu.expect.error(check, at="words[i]", message=f"*offset {offset} *{words}")

    read([7, 0], 768, texels=66)
    gpu.expect.error("descriptor-index", at="texelFetch", vuid="VUID-vkCmdDispatch-None-11298")
    read([0, 7], 768, i=4)
    gpu.expect.error("buffer-bounds", at="words[i]", offset=16, limit=16)

    # The image is a texel buffer's descriptor.
    for sampler, words in (1024, "past its end"), (512, "reserved"), (2, "not a multiple"):
        read([7, 7], 768, sampler=sampler)
        gpu.expect.error("descriptor-index", at="textureLod", message=f"*sampler*{words}*")
    gpu.expect.error("descriptor-mismatch", at="textureLod", n=3)
