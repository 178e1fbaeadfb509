# SPDX-License-Identifier: MIT
"""When the device is lost, what was recorded is written out, with the command that was running."""

from harness import U64, Case, Shader

PLAYER_FAILURE = 99

DOOMED = Shader(
    "doomed.comp",
    """
layout(buffer_reference) buffer Word { uint value; };
layout(push_constant) uniform Push { Word target; uint slot, endless; };
layout(binding = 0) coherent buffer Data { uint words[]; };
void main() {
   words[slot] = 5;
   while (atomicOr(target.value, 2) == endless);
}
""",
)


def test(case: Case) -> None:
    env = {"AMDGPU_EMU_LIMIT": "200000"}
    for compute_queue in False, True:
        for cause in "hang", "page fault":
            gpu = case.start(words="buffer-bounds", env=env, compute_queue=compute_queue)
            word = gpu.buffer("word", [0]).address()
            fatal = [word, 0, 2] if cause == "hang" else [U64(1 << 40), 0, 1]
            gpu.use(DOOMED, bindings=[gpu.buffer("data", [0])], name="doomed")
            for push in [word, 1, 1], fatal, [word, 2, 1]:
                gpu.dispatch(push=push)
            cb = gpu.finish()
            # RADV may learn of the loss only from its next submission.
            gpu.submit(cb)
            gpu.submit(cb)
            gpu.exit(PLAYER_FAILURE)

            gpu.expect.executor("fault: .*" + ("hangs" if cause == "hang" else "not mapped"))
            gpu.expect.executor("reset")
            gpu.expect.error("buffer-bounds", at="= 5", command_index=0)
            gpu.expect.warning(message='*last command that began is vkCmdDispatch #1 of*"doomed"')
            gpu.expect.no_summary_needed()
