# SPDX-License-Identifier: MIT
"""Installations and packages of the debug build, which the other tests have just used."""

import json
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from fixtures import PROJECT, needs_debug_build, write

from tools import cli, drivers
from tools.layout import Layout
from tools.ship import install, interface

NARROW = ("--variant", "debug", "--driver", "lavapipe-vulkan")
WITH_GL = ("--variant", "debug", "--driver", "lavapipe")

# Makes an OpenGL ES context through EGL's surfaceless platform, and lists what that has loaded.
CONTEXT = """
import ctypes
egl = ctypes.CDLL("libEGL.so.1")
egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(egl.eglGetPlatformDisplay(0x31DD, None, None))
assert egl.eglInitialize(display, None, None)
assert egl.eglCreateContext(display, None, None, (ctypes.c_int * 3)(0x3098, 2, 0x3038))
print(open("/proc/self/maps").read())
"""


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@needs_debug_build
class Shipped(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name).resolve()

    def launch(self, *arguments, status=0):
        command = [PROJECT / "gpu-av", *arguments]
        result = subprocess.run(command, capture_output=True, text=True, umask=0o077)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def installed(self, prefix, *arguments, status=0, **variables):
        """Run an installation's launcher, with nothing of the tests' environment."""
        env = {"PATH": "/usr/bin:/bin", "HOME": str(self.root / "home"), **variables}
        command = [prefix / "bin/gpu-av", *arguments]
        result = subprocess.run(command, env=env, cwd="/", capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def check_demo(self, prefix):
        """The demo's bug is caught, by the installation's own driver, and no file appears."""
        before, log = set(prefix.rglob("*")), self.root / "log"
        result = self.installed(prefix, "demo", MESA_GPU_AV_LOG=str(log), LD_DEBUG="files")
        records = [json.loads(line) for line in log.read_text().splitlines()]
        page = self.root / "report.html"
        self.installed(prefix, "report", log, "--html", page)
        self.assertIn("update.comp:29", page.read_text())
        log.unlink()
        errors = [(r["check"], r["file"]) for r in records if r["type"] == "error"]
        self.assertEqual(errors, [("buffer-bounds", "update.comp")])
        self.assertRegex(result.stderr, rf"init: {re.escape(str(prefix))}/.*_lvp\.so")
        for text in (str(Layout.of(PROJECT).work), str(PROJECT / "tools"), "never used"):
            self.assertNotIn(text, result.stderr)
        self.assertEqual(set(prefix.rglob("*")), before)

    def test_installation_is_replaced_and_moved(self):
        first, prefix = self.root / "first", self.root / "a prefix"
        theirs = write(first / "lib/theirs", "kept")
        self.launch("install", "--prefix", first, *NARROW)
        stale = write(first / "lib/gpu-av/tools/stale.py", "")
        self.launch("install", "--prefix", first, *NARROW)
        self.assertEqual((theirs.exists(), stale.exists()), (True, False))
        first.rename(prefix)
        self.check_demo(prefix)

        demo = prefix / "lib/gpu-av/drivers" / drivers.DEMO
        self.assertIn("error: buffer-bounds", self.installed(prefix, "run", "--", demo).stderr)
        self.assertEqual(self.installed(prefix, "run", "--", demo, MESA_GPU_AV="0").stderr, "")
        elsewhere = self.installed(
            prefix, "run", "env", "VK_DRIVER_FILES=/none", "vulkaninfo", status=1
        )
        self.assertIn("never used our drivers", elsewhere.stderr)

        exports = self.installed(prefix, "env").stdout
        manifest = output("sh", "-c", f'{exports}printf %s "$VK_DRIVER_FILES"')
        self.assertTrue(Path(manifest).is_relative_to(prefix) and Path(manifest).exists())
        self.assertIn("invalid choice", self.installed(prefix, "build", status=2).stderr)
        lacking = self.installed(prefix, "env", "--driver", "radv", status=2)
        self.assertRegex(lacking.stderr, "choose from '?lavapipe-vulkan")

        prefix.rename(self.root / "a:b")
        self.assertIn('at its ":"', self.installed(self.root / "a:b", "demo", status=1).stderr)

    def test_opengl_comes_from_the_installation(self):
        first, prefix = self.root / "first", self.root / "a prefix"
        self.launch("install", "--prefix", first, *WITH_GL)
        first.rename(prefix)
        result = self.installed(prefix, "run", "--", "python3", "-c", CONTEXT)
        self.assertNotIn("never used", result.stderr)
        loaded = set(re.findall(r" (/.*/lib(?:gallium|EGL_mesa|gbm).*)", result.stdout))
        self.assertEqual([Path(file).is_relative_to(prefix) for file in loaded], [True] * 3)

    def test_files_of_others_are_never_replaced(self):
        for name in ("bin/gpu-av", "lib/gpu-av/file"):
            prefix = self.root / name[:3]
            theirs = write(prefix / name, "kept")
            result = self.launch("install", "--prefix", prefix, *NARROW, status=1)
            self.assertIn("is not part of an earlier installation", result.stderr)
            self.assertEqual([file for file in prefix.rglob("*") if file.is_file()], [theirs])
            self.assertEqual(theirs.read_text(), "kept")

    @unittest.skipUnless(Path("/etc/debian_version").exists(), "no dpkg")
    def test_packages(self):
        result = self.launch("package", self.root / "out put", "--level", "0", *WITH_GL)
        tarball, deb = map(Path, result.stdout.splitlines())
        self.assertEqual(set((self.root / "out put").iterdir()), {tarball, deb})

        output("tar", "-xf", tarball, "-C", self.root)
        self.check_demo(self.root / tarball.name.removesuffix(".tar.xz"))
        output("dpkg-deb", "-x", deb, self.root / "deb")
        self.check_demo(self.root / "deb/usr")

        depends = output("dpkg-deb", "-f", deb, "Depends")
        for name in ("libc6 ", "libllvm", "libvulkan1", "python3 ", "python3-jinja2"):
            self.assertIn(name, depends)
        self.assertNotRegex(depends, "mesa|gbm|gallium")
        for row in output("dpkg-deb", "-c", deb).splitlines():
            mode, owner, _, _, _, path = row.split()[:6]
            self.assertEqual((owner, mode[7]), ("root/root", "r"), row)
            self.assertTrue("gpu-av" in path or mode[0] == "d", row)


class Interface(unittest.TestCase):
    parser = cli.make_parser(drivers.INSTALLABLE)

    def complete(self, line):
        words = ["gpu-av", *line.split(" ")]
        script = f"""{interface.completion(self.parser)}
            COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
            _gpu_av {shlex.join([words[0], words[-1], words[-2]])}
            echo "${{COMPREPLY[*]}}"
        """
        return output("bash", "-c", script).split()

    def test_completion(self):
        self.assertLessEqual({"demo", "run", "env"}, set(self.complete("")))
        self.assertNotIn("build", self.complete(""))
        self.assertEqual(self.complete("run --d"), ["--driver"])
        self.assertEqual(self.complete("run --driver r"), ["radv"])
        self.assertEqual(self.complete("run "), [])
        self.assertIn("printenv", self.complete("run --driver zink -- printe"))
        self.assertEqual(self.complete("run -- ls --d"), [])

    def test_manual_page_has_each_command_option_and_variable(self):
        page = interface.manual_page(self.parser, PROJECT / "docs", "1")
        command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=2000n"]
        result = subprocess.run(command, input=page, capture_output=True, text=True, check=True)
        self.assertEqual(result.stderr, "")
        for name in self.complete(""):
            section = result.stdout.partition(f"\n   gpu-av {name}\n")[2]
            for option in set(self.complete(f"{name} --")) - {"--help"}:
                self.assertIn(option, section)
            self.assertIn(f"gpu-av {name} [-h]", section)
        self.assertIn("MESA_GPU_AV_ON_ERROR=continue|abort|exit:N", result.stdout)

    def test_drivers_that_come_for_free_are_offered(self):
        self.assertEqual(install.usable_drivers(["radv"]), ("radv", "zink-gpu"))
        self.assertEqual(
            install.usable_drivers(["zink", "zink"]),
            ("zink", "lavapipe", "lavapipe-vulkan", "zink-gpu"),
        )
