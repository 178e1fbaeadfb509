# SPDX-License-Identifier: MIT
"""The exported fork: of a small Mesa, and of the real one."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from fixtures import PROJECT, TestCase, git, write

from tools import patches
from tools.console import Error
from tools.files import walk
from tools.layout import Layout
from tools.ship import export, series

MESA = {
    "src/util/meson.build": "files('u.c')\n",
    "src/util/u.c": "int u;\n",
    "src/driver/meson.build": "files('d.c')\n",
    "docs/envvars.rst": "Core\n----\n\nNIR passes environment variables\n---\n",
}
OURS = {
    "src/util/gpu_av/meson.build": "files(\n  'core.c',\n  'more.c',\n)\n",
    "src/util/gpu_av/more.c": "int more;\n",
    "src/util/gpu_av/core.c": "int core;\n",
    "src/util/gpu_av/hooks.h": '#include "inner.h"\n',
    "src/util/gpu_av/inner.h": "int inner;\n",
    "src/util/gpu_av/core.c.orig": "left by patch\n",
    "src/driver/d_gpu_av.c": '#include "d_gpu_av.h"\n',
    "src/driver/d_gpu_av.h": "int d;\n",
    "src/notes/README": "Nothing names this.\n",
}
HOOKS = (
    ("hook", "src/util/u.c", '#include "gpu_av/hooks.h"\n'),
    ("core", "src/util/meson.build", "subdir('gpu_av')\n"),
    ("driver", "src/driver/meson.build", "files('d_gpu_av.c')\n"),
)
SERIES = """
[x: core]
files = src/util/gpu_av/{meson.build,core.*}

[x: more]
body = Why.
files = src/util/*

[x: driver]
files = src/driver/*.c
"""
USAGE = """
| word | turns on |
| --- | --- |
| `time` | [shader time](#time) |

| variable | meaning |
| --- | --- |
| `MESA_GPU_AV_X=a\\|b` | Takes `a`s. |
| `GPU_AV_CACHE` | The launcher's. |
"""


class Small(TestCase):
    def setUp(self):
        super().setUp()
        self.layout, self.tree = self.checkout("a checkout", MESA)
        for name, text in {**OURS, "docs/usage.md": USAGE, "patches/series.ini": SERIES}.items():
            write(self.layout.checkout / name, text)
        for name, file, line in HOOKS:
            write(self.tree.path / file, MESA[file] + line)
            patches.refresh(self.tree, self.layout.patches, name, (file,), f"x: {name}\n\nWhy: é.")
        self.fork = self.root / "a fork"

    def test_each_file_comes_with_its_commit_and_brings_its_headers(self):
        export.export(self.layout, self.fork, None)
        commits = git(self.fork, "rev-list", "--reverse", "upstream..").split()
        names = [git(self.fork, "show", "--format=", "--name-only", id).split() for id in commits]
        self.assertEqual(
            [[name.removeprefix("src/") for name in commit] for commit in names],
            [
                ["util/gpu_av/hooks.h", "util/gpu_av/inner.h", "util/u.c"],
                ["util/gpu_av/core.c", "util/gpu_av/meson.build", "util/meson.build"],
                ["util/gpu_av/meson.build", "util/gpu_av/more.c"],
                ["driver/d_gpu_av.c", "driver/d_gpu_av.h", "driver/meson.build"],
                ["notes/README"],
                ["docs/envvars.rst"],
            ],
        )
        listed = git(self.fork, "show", f"{commits[1]}:src/util/gpu_av/meson.build")
        self.assertEqual(listed, "files(\n  'core.c',\n)\n")
        first = git(self.fork, "log", "-1", "--format=%an <%ae>%n%B", commits[0])
        self.assertRegex(first, r"^Ada <ada@example.org>\nx: hook\n\nWhy: é.\n\nGenerated-by: ")
        self.assertEqual(git(self.fork, "status", "--porcelain", "--ignored"), "")
        git(self.fork, "fsck")

        envvars = (self.fork / "docs/envvars.rst").read_text()
        self.assertIn("   ``time``\n      shader time\n", envvars)
        self.assertIn(
            ".. envvar:: MESA_GPU_AV_X\n\n   ``MESA_GPU_AV_X=a|b``\n      Takes ``a``\\s.\n\nNIR",
            envvars,
        )

        export.export(self.layout, self.root / "again", None)
        self.assertEqual(git(self.root / "again", "rev-parse", "HEAD").strip(), commits[-1])

    def test_a_series_that_does_not_fit_is_explained(self):
        for pattern, old, new in (
            ('names "src/driver/.*there is no such file', "driver/*.c", "driver/*.cc"),
            ('has "x: kore", but no later patch', "x: core", "x: kore"),
            ("cannot read patches/series.ini", "[x: core]", "x"),
        ):
            write(self.layout.patches / "series.ini", SERIES.replace(old, new))
            with self.assertRaisesRegex(Error, pattern):
                export.export(self.layout, self.fork, None)

    def test_nothing_is_overwritten_or_left_out(self):
        kept = write(self.fork / "kept", "mine")
        with self.assertRaisesRegex(Error, "a fork exists and is not an empty directory"):
            export.export(self.layout, self.fork, None)
        self.assertEqual(list(self.fork.iterdir()), [kept])

        write(self.tree.path / "src/util/u.c", "edited")
        with self.assertRaisesRegex(Error, "no patch has the edits of:\n  src/util/u.c"):
            export.export(self.layout, self.root / "other", None)
        self.assertFalse((self.root / "other").exists())


class Real(unittest.TestCase):
    def test_the_fork_is_the_tree_that_is_built(self):
        with tempfile.TemporaryDirectory() as name:
            fork, mesa = Path(name), Layout.of(PROJECT).mesa
            result = subprocess.run([PROJECT / "gpu-av", "export", fork], capture_output=True)
            self.assertEqual(result.returncode, 0, result.stderr)

            ours = {str(Path(e.path).relative_to(PROJECT)) for e in walk(PROJECT / "src")}
            hooked = set(git(mesa, "diff", "--name-only", "upstream").split())
            changed = set(git(fork, "diff", "--name-only", "upstream", "HEAD").split())
            sources = {file for file in ours if file.endswith((".c", ".h", ".cpp", ".build"))}
            self.assertLessEqual(sources | hooked, changed)
            for file in changed - {"docs/envvars.rst"}:
                e2e = file.removeprefix("src/gpu_av/")
                source = PROJECT / e2e if e2e.startswith("tests/e2e/") else mesa / file
                self.assertEqual((fork / file).read_bytes(), source.read_bytes(), file)

            # Mesa's rules for a message, and a size that a person can review.
            for commit in git(fork, "rev-list", "upstream..").split():
                message = git(fork, "log", "-1", "--format=%B", commit)
                self.assertRegex(message, r"^[\w/,-]+: \S.*[^.\n]\n\n")
                self.assertIsNone(re.search(r".{76}", message), message)
                self.assertNotIn(series.REST, message)
                rows = git(fork, "show", "--format=", "--numstat", commit).splitlines()
                added = sum(int(row.split()[0]) for row in rows if "/tests/" not in row)
                self.assertLessEqual(added, 2500, message)
