# SPDX-License-Identifier: MIT
"""The layering lint, on the real sources with a fault planted in them."""

import unittest

from fixtures import PROJECT

from tools import layers

SOURCES = {
    str(path.relative_to(PROJECT)): path.read_text()
    for path in (PROJECT / "src").rglob("*")
    if path.suffix in (".c", ".h", ".cpp") and "tests" not in path.relative_to(PROJECT).parts
}
OPTIONS = "src/gpu_av/abi/gpu_av_options.c"


def with_line(file, line):
    return layers.problems({**SOURCES, file: SOURCES.get(file, "") + line})


def ring(size):
    return {
        f"src/driver/{i}.c": f"void\nf{i}(void)\n{{\n   f{(i + 1) % size}();\n}}\n"
        for i in range(size)
    }


class Layers(unittest.TestCase):
    def test_the_sources_pass(self):
        self.assertEqual(layers.problems(SOURCES), [])

    def test_upward_include(self):
        (problem,) = with_line(OPTIONS, '#include "gpu_av/output/gpu_av_session.h"\n')
        self.assertRegex(problem, "options.c includes gpu_av_session.h, but .*abi may not use")

    def test_upward_call(self):
        found = with_line(OPTIONS, "   gpu_av_abort_if_asked();\n")
        self.assertIn("options.c uses gpu_av_abort_if_asked", found[0])

    def test_a_comment_is_no_call(self):
        self.assertEqual(with_line(OPTIONS, "/* See gpu_av_abort_if_asked(). */\n"), [])

    def test_checks_and_the_profile_know_nothing_of_each_other(self):
        rays = "src/compiler/nir/gpu_av/checks/nir_gpu_av_rays.c"
        self.assertEqual(len(with_line(rays, '#include "nir_gpu_av_profile.h"\n')), 1)

    def test_file_in_no_layer(self):
        self.assertIn("is in no layer", with_line("src/gpu_av/new/x.c", "")[0])

    def test_circles(self):
        self.assertEqual(layers.problems(ring(3)), [])
        self.assertRegex(layers.problems(ring(4))[0], "these 4 files call each other")
