# SPDX-License-Identifier: MIT
"""Every specifier of GL_EXT_debug_printf formats as in C, with commas between components."""

from harness import PRESENT, U64, Case, Shader

# A format and its arguments, and the text.
PRINTS = {
    '"100%% plain"': "100% plain",
    '"%d %i %u", -n, n, uint(-n)': "-42 42 4294967254",
    '"%o %x %X", n, n, n': "52 2a 2A",
    '"[%5d|%-5d|%05d|%+d|%#x]", n, n, n, n, n': "[   42|42   |00042|+42|0x2a]",
    '"%f %.2F %8.3f", x, x, x': "1.500000 1.50    1.500",
    '"%e %E %g %G", x, x, x, x * 1e-10': "1.500000e+00 1.500000E+00 1.5 1.5E-10",
    '"%a %A", x, x': "0x1.8p+0 0X1.8P+0",
    '"%u %lu %lx %u", n, big, big, n': "42 1099511627777 10000000001 42",
    '"%ld", -int64_t(big)': "-1099511627777",
    '"%v2d / %v3u / %d", ivec2(n, -n), uvec3(1, n, 3), n': "42, -42 / 1, 42, 3 / 42",
    '"%.1v4f", vec4(x, 2, 3, 4)': "1.5, 2.0, 3.0, 4.0",
    '"%v2lx", u64vec2(big, 15)': "10000000001, f",
    '"%d %d %d", n > 0, n < 0, n': "1 0 42",
    '"%.10f", double(x) / 7': "0.2142857143",
    '"%d %u", int16_t(-n), uint8_t(n)': "-42 42",
    '"two\\nlines"': "two\nlines",
}
FORMATS = Shader(
    "formats.comp",
    "layout(push_constant) uniform Push { uint64_t big; int n; float x; };\nvoid main() {\n"
    + "".join(f"   debugPrintfEXT({arguments});\n" for arguments in PRINTS)
    + "}\n",
)


def test(case: Case) -> None:
    gpu = case.start("shaderFloat64", words="printf")
    gpu.use(FORMATS)
    gpu.dispatch(push=[U64(2**40 + 1), 42, 1.5])
    gpu.submit()

    for arguments, text in PRINTS.items():
        gpu.expect.printf(text, at=arguments, stage="compute", shader=PRESENT)
    gpu.expect.stderr("100% plain")
