# SPDX-License-Identifier: MIT
"""In the machine code, each line's work and the wait for its sample lie between its own clocks."""

import re

from harness import Case, Shader
from harness.stock import COVER

WORK = Shader(
    "work.frag",
    """
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 color;
void main() {
   float x = sin(sin(sin(gl_FragCoord.x)));
   float y = cos(cos(gl_FragCoord.y));
   vec4 t = texture(image, gl_FragCoord.xy);
   if (gl_FragCoord.x == LEAVING) discard;
   color = x * t.yyyy + vec4(t.x, y, t.zw);
}
""",
)
# This one leaves its sample and its arithmetic to the export alone.
BARE = WORK.source.replace("x * t.yyyy + vec4(t.x, y, t.zw)", "vec4(x, y, t.xy)")

# -2019 is all of GFX12's SHADER_CYCLES_LO.
EVENTS = {
    "|": r"s_memtime|realtime|s_getreg_b32 imm:-2019",
    "s": r"v_sin_",
    "c": r"v_cos_",
    "t": r"image_sample",
    "w": r"vmcnt\(0\)|s_wait_samplecnt imm:0",
}


def events(case: Case, words: str, source: str) -> str:
    gpu = case.start(words=words, env={"RADV_DEBUG": "ps,asm,nocache"})
    gpu.use(COVER, Shader(WORK.name, source), bindings=[gpu.image("image").combined(gpu.sampler())])
    code = gpu.instance.process.read("stderr").rpartition("disasm")[2].partition("s_endpgm")[0]
    gpu.exit()
    return "".join(
        letter
        for line in code.splitlines()
        for letter, pattern in EVENTS.items()
        if re.search(pattern, line, re.IGNORECASE)
    )


def test(case: Case) -> None:
    for source in WORK.source, BARE:
        for leaving in "gl_FragCoord.y", "gl_FragCoord.x && false":
            text = source.replace("LEAVING", leaving)

            before, *inside, after = events(case, "time", text).split("|")
            assert not re.search("[sct]", before + after)
            assert re.search("t.*w", "".join(inside))

            pieces = events(case, "lines", text).split("|")[1:-1]
            work = [piece.replace("w", "") for piece in pieces if piece.strip("w")]
            assert work == ["sss", "cc", "t"], pieces
            assert any("tw" in piece for piece in pieces)
