# SPDX-License-Identifier: MIT
"""Suppressed findings are counted, stay blocked and trip nothing.  The file may be untidy."""

from harness import Case, Shader

TWICE = Shader(
    "twice.comp",
    """
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   items[1] = 1;
   items[2] = 2;
}
""",
)


def test(case: Case) -> None:
    for text, reported in {
        "buffer-bounds:twice.comp:5\n": [2],
        "# accepted\r\n\r\n  Buffer-BOUNDS:twice.*:6  \r\n\r\n": [1],
        "buffer-bounds:twice.comp:5\nbuffer-bounds:twice.comp:6": [],
        "buffer-bounds:legacy buf*\r\n": [],
        "buffer-bounds:legacy pipeline\n": [],
        "array-bounds:*\nbuffer-bounds:vertex\n#buffer-bounds:*\n": [1, 2],
    }.items():
        env = {"MESA_GPU_AV_SUPPRESS": case.file("known", text), "MESA_GPU_AV_ON_ERROR": "exit:3"}
        gpu = case.start(env=env, messenger=["error"])
        data = gpu.buffer("legacy buffer", [0] * 3, size=4)
        gpu.use(TWICE, bindings=[data], name="legacy pipeline")
        gpu.dispatch()
        gpu.submit()
        data.expect([0] * 3)
        gpu.exit(3 if reported else 0)

        for index in reported:
            gpu.expect.error(
                "buffer-bounds",
                at=f"items[{index}]",
                suppress=f"buffer-bounds:twice.comp:{index + 4}",
            )
        gpu.expect.message("error", n=len(reported))
        gpu.expect.summary(suppressed=2 - len(reported))
        gpu.expect.stderr("ignoring", n=0)
