# SPDX-License-Identifier: MIT
"""Words add and remove checks, time and printf, in any case and with any spaces."""

from harness import Case, Shader

ALL_THREE = Shader(
    "three.comp",
    """
layout(push_constant) uniform Push { uint i; uint pair[2]; uint after; };
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   items[0] = pair[i];
   items[i] = 1;
   debugPrintfEXT("ran");
}
""",
)
EVERYTHING = {"buffer-bounds", "array-bounds", "time", "printf"}


def test(case: Case) -> None:
    for words, active in {
        "Yes": EVERYTHING,
        "all": EVERYTHING,
        "checks": {"buffer-bounds", "array-bounds"},
        " Buffer-Bounds ,PRINTF ": {"buffer-bounds", "printf"},
        "on,-buffer-bounds,-printf": {"array-bounds", "time"},
        "true,-checks,-time,,": {"printf"},
    }.items():
        gpu = case.start(words=words)
        gpu.use(ALL_THREE, bindings=[gpu.buffer("data", [0] * 4, size=8)])
        gpu.dispatch(push=[2, 0, 0, 0])
        gpu.submit()
        gpu.exit()

        for check in "buffer-bounds", "array-bounds":
            gpu.expect.error(check, n=int(check in active))
            assert (check in gpu.expect.records("start")[0]["checks"]) == (check in active)
        gpu.expect.printf("ran", n=int("printf" in active))
        gpu.expect.time(n=int("time" in active))
        gpu.expect.stderr("unknown word", n=0)
