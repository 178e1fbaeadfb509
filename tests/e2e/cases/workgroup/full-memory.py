# SPDX-License-Identifier: MIT
"""With 32 KiB of workgroup memory in use, checks find room, or are said to be missing."""

from harness import Case, Shader

FULL = Shader(
    "full.comp",
    """
layout(local_size_x = 1024) in;
layout(push_constant) uniform Push { uint at; };
layout(binding = 0) buffer Out { uint seen; };
shared uint words[8192];
void main() {
   for (uint k = gl_LocalInvocationIndex; k < 8191; k += 1024)
      words[k] = k;
   barrier();
   if (gl_LocalInvocationIndex == 1023) seen = words[at];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="all")
    seen = gpu.buffer("seen", [0])
    gpu.use(FULL, bindings=[seen])
    gpu.dispatch(push=[8191])
    gpu.dispatch(push=[8190])
    gpu.submit()
    seen.expect([8190])
    gpu.exit()

    if gpu.expect.records("start")[0]["driver"] == "lavapipe":
        gpu.expect.warning(check="uninit-shared", offset=32764, command_index=0)
    else:
        (notice,) = gpu.expect.records("warning")
        assert "no room for shared-race or uninit-shared;" in notice["message"], notice
        gpu.expect.warning(message=notice["message"])
        gpu.expect.summary(skipped=1)
