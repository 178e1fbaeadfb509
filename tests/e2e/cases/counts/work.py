# SPDX-License-Identifier: MIT
"""Each kind of work is counted on its line, for those that did it, with any other word."""

from harness import ABSENT, Case, Shader

WORK = Shader(
    "work.comp",
    """
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint turns; };
layout(binding = 0) buffer Data { uint total; float items[]; };
layout(binding = 1) uniform sampler2D picture;
layout(binding = 2, rgba8) uniform image2D tally;
void main() {
   uint id = gl_GlobalInvocationID.x;
   float x = items[id]; // load
   for (uint i = 0; i < turns; i++)
      x = sin(x); // one
   if (id % 4 == 0) {
      x += textureLod(picture, vec2(x), 0).x; // sample
      atomicAdd(total, 1); // atomic
      imageStore(tally, ivec2(0), vec4(1)); // image
   }
   items[id] = x; // store
}
""",
)
KINDS = ("instructions", "samples", "loads", "stores", "atomics")


def test(case: Case) -> None:
    for words in None, "counts", "1,counts", "counts,lines":
        gpu = case.start(words=words)
        data = gpu.buffer("data", [0] + [0.5] * 128)
        picture = gpu.image("picture").combined(gpu.sampler())
        gpu.use(WORK, bindings=[data, picture, gpu.image("tally").storage()])
        gpu.dispatch(2, push=[7])
        commands = gpu.finish()
        gpu.submit(commands)
        gpu.submit(commands)
        case.expect_same("the results", data.words())
        gpu.exit()
        if not words:
            continue

        expect = gpu.expect
        expect.record("line", at="// load", loads=256, stores=0, lanes=1)
        # RADV scales the angle first.
        expect.record(
            "line", at="// one", instructions={7 * 256, 14 * 256}, hits=7 * 256, loads=0, lanes=1
        )
        expect.record("line", at="// sample", samples=64, hits=64, lanes=0.25)
        expect.record("line", at="// atomic", atomics=64, loads=0, stores=0)
        expect.record("line", at="// image", stores=64)
        expect.record("line", at="// store", stores=256)
        if "lines" not in words:
            expect.record("line", at="// one", cycles=ABSENT)
        expect.stderr(r" (1,792|3,584) +0 +0 +0 +0 +100\.0% +work\.comp:\d+ +x = sin")

        for total in expect.time(samples=64, loads=256, stores=320, atomics=64):
            counts = [total[kind] for kind in KINDS]
            assert counts == [sum(x[kind] for x in expect.records("line")) for kind in KINDS]
            case.expect_same("the counts", (counts, total["lanes"]))
