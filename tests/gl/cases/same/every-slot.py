# SPDX-License-Identifier: MIT
"""A stage that needs the last storage slot keeps it and is named.  The next program gets it
back.
"""

from harness import PRESENT
from harness.opengl import glsl

BODY = """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Slot { uint value; } slots[16];
layout(binding = LAST) uniform atomic_uint counter;
void main() {
   for (int i = 0; i < 16; i++)
      slots[i].value++;
   atomicCounterIncrement(counter);
}
"""


def test(case):
    gl = case.start_gl()
    data, counter = gl.buffer([0]), gl.buffer([0], 14, "ATOMIC_COUNTER")
    gl.BindBufferBase("GL_ATOMIC_COUNTER_BUFFER", 15, counter)
    for binding in range(16):
        gl.BindBufferBase("GL_SHADER_STORAGE_BUFFER", binding, data)

    programs = [gl.use(glsl("slots.comp", BODY.replace("LAST", n)), label=n) for n in ("14", "15")]
    for program in programs * 2:
        gl.UseProgram(program)
        gl.dispatch()
    assert gl.read(counter, 1) == [4]

    gl.exit()
    if gl.driver == "llvmpipe":  # it needs no slot
        gl.expect.time(n=2, draws=2, invocations=2)
        return
    gl.expect.warning(message="*(15) is not instrumented: *every slot*", shader=PRESENT)
    gl.expect.time(name="14", draws=2, invocations=2)
    gl.expect.summary(skipped=1)
