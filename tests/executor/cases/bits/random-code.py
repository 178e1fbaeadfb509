# SPDX-License-Identifier: MIT
"""With the feature off, random arithmetic gives lavapipe's bits, in waves of both sizes."""

import os
import random
import re

from harness import Case, Shader, shim

SEEDS = int(os.environ.get("GPU_AV_EXECUTOR_SEEDS", 8))
THREADS, RESULTS = 96, 24

# Each has one right answer.  f() is a small multiple of 1/8, so float arithmetic is exact.
FORMS = """
A + B; A - B; A * B; A & B; A | B; A ^ B; ~A; A << (B & 31); A >> (B & 31);
uint(int(A) >> (B & 31)); A / (B | 1); A % (B | 1); A / 7; uint(int(A) / 10); min(A, B);
max(A, B); uint(min(int(A), int(B))); uint(clamp(int(A), -99, 7000)); max(max(A, B), C);
uint(abs(int(A))); A < B ? C : A; int(A) >= int(B) ? C : B; (A & B) | (~A & C); A + B + C;
(A << 3) + B; (A & 0xffffff) * (B & 0xffffff); uint(bitCount(A)); bitfieldReverse(A);
uint(findLSB(A)); uint(findMSB(A)); uint(findMSB(int(A)));
bitfieldExtract(A, int(B & 15), int(C & 15));
uint(bitfieldExtract(int(A), int(B & 15), int(C & 15))); bitfieldInsert(A, B, int(C & 15), 9);
(A >> 8 & 255) + B; (A >> 16) * (B & 0xffff); A << 7 | A >> 25; A + B < A ? ~0u : A + B;
A > B ? A - B : 0; fold(w(A, B) + w(C, A)); fold(w(A, B) - w(C, A)); fold(w(A, B) * w(C, B));
fold(w(A, B) >> (C & 63)); fold(w(A, B) << (C & 63));
fold(uint64_t(int64_t(w(A, B)) >> (C & 63))); uint(w(A, B) < w(C, B));
uint(int64_t(w(A, B)) > int64_t(w(B, C))); uint(uint16_t(A) + uint16_t(B));
uint(int16_t(A) * int16_t(B)); uint(int16_t(A >> 16) >> int16_t(B & 15));
uint(max(int16_t(A), int16_t(B >> 16))); uint(int8_t(A) + int8_t(B >> 8));
uint(min(uint8_t(A), uint8_t(B >> 24))); pack32(unpack16(A) + unpack16(B).yx);
pack32(min(unpack16(A), unpack16(B))); pack32(unpack8(A).wzxy); b(f(A) + f(B)); b(f(A) * -f(B));
b(fma(f(A), abs(f(B)), f(C))); b(min(f(A), f(B))); b(clamp(f(A), 0., 1.)); b(floor(f(A)));
b(ceil(f(A))); b(fract(f(A))); b(roundEven(f(A))); b(f(A) * 4.); uint(int(f(A))); b(float(A));
b(float(int(A))); b(ldexp(f(A), int(B & 7))); f(A) < f(B) ? A : C; b(sign(f(A)));
packHalf2x16(vec2(f(A), f(B))); b(float(float16_t(f(A)) + float16_t(f(B))));
b(float(double(f(A)) * f(B) + 0.5)); b(float(A >> 16 & 255));
packUnorm4x8(vec4(f(A), f(B), f(C), 1) * 8); local[A & 15]; tile[A % 96]; source[A & 255];
loop(A, B); subgroupQuadSwapDiagonal(A); subgroupQuadBroadcast(A, 1); subgroupClusteredAdd(A, 4);
subgroupClusteredMax(A, 8); subgroupShuffleXor(A, 5);
subgroupShuffle(A, gl_SubgroupInvocationID ^ (B & 7))
"""

HEAD = (
    f"#version 460\n#define THREADS {THREADS}\n#define RESULTS {RESULTS}\n"
    + """
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = THREADS) in;
layout(binding = 0) readonly buffer In { uint source[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };
shared uint tile[THREADS];
uint64_t w(uint a, uint b) { return pack64(uvec2(a, b)); }
uint fold(uint64_t v) { return uint(v) ^ uint(v >> 32) * 3; }
float f(uint a) { return float(int(a & 511) - 256) / 8; }
uint b(float x) { return x == 0 ? 0 : floatBitsToUint(x); }
uint loop(uint a, uint n) {
   for (uint i = 0; i < (n & 7) && a % 5 != 0; i++)
      a = a * 3 + i;
   return a;
}
void main() {
   uint t = gl_LocalInvocationIndex, local[16];
   uint v0 = source[t], v1 = source[t + 100], v2 = source[1], v3 = source[2], v4 = source[3];
   for (uint i = 0; i < 16; i++)
      local[i] = v0 * i + v2;
   tile[t] = v1;
   barrier();
"""
)

# For polaris10, ACO copies one half of a register to both halves of another while an SGPR is
# waiting to replace it.  Without our patch it then swaps an SGPR with a VGPR.
PACKED_HALVES = """
b(clamp(f(v4), 0., 1.)); max(max(v2, v3), v2); subgroupQuadBroadcast(v5, 1); uint(findMSB(v2));
v3 < v0 ? v3 : v3; uint(int(v5) >> (v6 & 31)); v10 * v8; v6 % (v7 | 1); subgroupClusteredMax(v2, 8);
source[v11 & 255]; int(v1) >= int(v6) ? v9 : v6; pack32(unpack16(v15) + unpack16(v15).yx);
b(ldexp(f(v4), int(v2 & 7))); subgroupClusteredMax(v3, 8);
subgroupShuffle(v8, gl_SubgroupInvocationID ^ (v7 & 7));
uint(int64_t(w(v18, v16)) > int64_t(w(v16, v5))); v13 & v1; v3 & v2; uint(bitCount(v3));
(v3 & v2) | (~v3 & v3); (v19 >> 16) * (v20 & 0xffff); ~v11; v22 << 7 | v22 >> 25;
int(v17) >= int(v11) ? v5 : v11
"""


def expression(rng, i):
    # v2 to v4 are uniform, and so go to the scalar unit.
    pool = range(2, 5) if rng.random() < 0.3 else range(5 + i)
    names = {letter: f"v{rng.choice(pool)}" for letter in "ABC"}
    return re.sub(r"\b[ABC]\b", lambda found: names[found[0]], rng.choice(FORMS.split(";")))


def word(rng):
    return rng.choice([rng.getrandbits(32)] * 5 + [rng.getrandbits(6), 0, 2**31, 2**32 - 1])


def results_of(gpu, shader, words):
    results = gpu.buffer("results", [0] * THREADS * RESULTS)
    gpu.use(shader, bindings=[gpu.buffer("source", words), results])
    gpu.dispatch()
    gpu.submit()
    return results.words()


def test(case: Case) -> None:
    lavapipe = case.start(words=None, env=shim.deselect())
    executors = [case.start(words=None, env={"RADV_PERFTEST": word}) for word in ("", "cswave32")]

    for seed in range(SEEDS + 1):
        rng = random.Random(seed)
        values = [expression(rng, i) for i in range(RESULTS)] if seed else PACKED_HALVES.split(";")
        lines = [
            f"   uint v{5 + i} = {value.strip()}; results[t * RESULTS + {i}] = v{5 + i};\n"
            for i, value in enumerate(values)
        ]
        shader = Shader("random.comp", "".join([HEAD, *lines, "}\n"]), debug="")
        words = [word(rng) for _ in range(256)]

        wanted = results_of(lavapipe, shader, words)
        for gpu in executors:
            found = results_of(gpu, shader, words)
            wrong = [i % RESULTS for i, value in enumerate(found) if value != wanted[i]]
            assert not wrong, f"seed {seed}: {lines[min(wrong)]}"
