# SPDX-License-Identifier: MIT
"""A race names both accesses, with their lines and global invocations."""

from harness import Case, Shader

SWAP = Shader(
    "swap.comp",
    """
layout(local_size_x_id = 0, local_size_y = 5, local_size_z = 2) in;
layout(binding = 0) buffer Out { uint seen; };
shared uint tile[4];
void main() {
   tile[gl_LocalInvocationIndex == 0 ? 3 : gl_LocalInvocationIndex + 100] = 1;
   barrier();
   if (gl_GlobalInvocationID == uvec3(4, 7, 0))
      tile[3] = 2;
   memoryBarrierShared();
   if (gl_GlobalInvocationID == uvec3(5, 9, 1))
      seen = tile[3];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="shared-race,array-bounds")
    gpu.use(SWAP, bindings=[gpu.buffer("seen", [0])], constants={0: 3})
    gpu.dispatch(2, 2)
    gpu.submit()

    # Stores that are blocked do not race.
    gpu.expect.error("array-bounds", at="+ 100")
    store = {"access": "store", "invocation": [4, 7, 0], **gpu.expect.position("tile[3] = 2")}
    load = {"access": "load", "invocation": [5, 9, 1], **gpu.expect.position("seen = ")}

    for race in gpu.expect.error("shared-race", variable="tile", offset=12, count=1):
        own, other = (load, store) if race["access"] == "load" else (store, load)
        message = f"* races with the {other['access']} of invocation {tuple(other['invocation'])}"
        gpu.expect.error("shared-race", other=other, message=message, **own)
        gpu.expect.stderr(
            rf"other +{other['access']} by invocation .* at swap.comp:{other['line']}"
        )
