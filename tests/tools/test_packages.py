# SPDX-License-Identifier: MIT
"""Finding and installing what the system lacks, with a PATH that holds only mocks."""

import os
import shutil
from unittest import mock

from fixtures import TestCase, script

from tools import apt, glslang, packages
from tools.console import Error
from tools.layout import Layout
from tools.packages import Need

MESON = Need("program", "meson", "meson", "1.4")
BISON = Need("program", "bison", "bison")

# Logs its arguments and any private sources, and "installs" the programs waiting in ../pool.
APT_GET = """
here=${0%/*}
echo "$*" >> "$here/../apt.log"
for word; do
   case $word in
   indextargets)
      echo "stable http://vendor.invalid/apt/"
      echo "bookworm-security http://security.invalid/"
      echo "bookworm http://mirror.invalid/debian/" ;;
   -oDir::Etc::SourceList=*) cat "${word#*=}" >> "$here/../apt.log" ;;
   meson | bison) cp "$here/../pool/$word" "$here" ;;
   esac
done
"""


class Install(TestCase):
    def setUp(self):
        super().setUp()
        self.bin = script(self.root / "bin/apt-get", APT_GET).parent
        for program in ("env", "cat", "cp"):
            (self.bin / program).symlink_to(shutil.which(program))
        script(self.root / "pool/meson", "echo 1.10.0")
        script(self.root / "pool/bison", "true")
        os.environ["PATH"] = str(self.bin)
        self.enter(mock.patch.object(packages, "search_path", return_value=str(self.bin)))
        self.release = self.enter(mock.patch.object(apt, "debian_release", return_value="bookworm"))
        self.system = self.enter(mock.patch("platform.freedesktop_os_release", return_value={}))
        self.user = self.enter(mock.patch.object(os, "geteuid", return_value=0))

    def log(self):
        log = self.root / "apt.log"
        return log.read_text() if log.exists() else ""

    def test_nothing_missing_does_nothing(self):
        script(self.bin / "meson", "echo 1.10.0")
        packages.ensure((MESON,))
        self.assertEqual((self.log(), self.messages()), ("", ""))

    def test_missing_program_is_announced_and_installed(self):
        packages.ensure((BISON,))
        self.assertIn("installing with apt-get: bison", self.messages())
        self.assertRegex(self.log(), r"(?m)^-qy install .* bison$")

    def test_old_program_comes_from_backports_on_the_system_mirror(self):
        script(self.bin / "meson", "echo 1.0.1")
        packages.ensure((MESON,))
        self.assertIn("http://mirror.invalid/debian/ bookworm-backports main", self.log())
        self.assertRegex(self.log(), "-oDir::Etc::SourceList=.* -t bookworm-backports meson")

    def test_debian_13_needs_no_backports(self):
        self.release.return_value = "trixie"
        packages.ensure((MESON,))
        self.assertRegex(self.log(), r"(?m)^-qy install .* meson$")
        self.assertNotIn("backports", self.log())

    def test_user_goes_through_sudo(self):
        self.user.return_value = 1000
        script(self.bin / "sudo", 'echo "sudo ran" >&2; exec "$@"')
        packages.ensure((BISON,))
        self.assertRegex(self.messages(), "through sudo: bison\nsudo ran")

    def test_user_without_sudo_is_told_the_commands(self):
        self.user.return_value = 1000
        with self.assertRaisesRegex(Error, "no sudo.*install bison; .*-t bookworm-backports meson"):
            packages.ensure((BISON, MESON))

    def test_failed_installation_is_an_error(self):
        script(self.bin / "apt-get", "exit 100")
        with self.assertRaisesRegex(Error, "apt-get failed.*apt-get install bison"):
            packages.ensure((BISON,))

    def test_package_that_is_still_too_old_is_an_error(self):
        script(self.root / "pool/meson", "echo 1.3.2")
        with self.assertRaisesRegex(Error, "too old after installing:\n  program meson 1.4"):
            packages.ensure((MESON,))

    def test_derivative_tries_the_same_packages_without_backports(self):
        self.release.return_value = None
        self.system.return_value = {"ID": "linuxmint", "ID_LIKE": "ubuntu debian"}
        packages.ensure((MESON, BISON))
        self.assertRegex(self.log(), r"(?m)^-qy install .* bison meson$")
        self.assertNotIn("backports", self.log())

    def test_other_distribution_gets_a_list(self):
        self.release.return_value = None
        script(self.bin / "pkg-config", "echo 2.4.99")
        with self.assertRaisesRegex(Error, "bison.*\n.*library libdrm 2.4.121 or later"):
            packages.ensure((BISON, Need("library", "libdrm", "libdrm-dev", "2.4.121")))
        self.assertEqual(self.log(), "")


class GlslangOnPath(TestCase):
    def setUp(self):
        super().setUp()
        self.layout = Layout.of(self.root)
        self.old = self.glslang(self.root / "old", "12.0.0")
        self.new = self.glslang(self.root / "new", "16.1.0")
        self.own = self.layout.cache / "glslang-15.1.0" / "bin"

    def glslang(self, directory, version):
        script(directory / "glslangValidator", f"echo 'Glslang Version: 11:{version}'")
        return str(directory)

    def test_left_alone_if_we_built_none(self):
        self.assertEqual(glslang.add_to_path(self.layout, self.old), self.old)

    def test_ours_goes_ahead_of_an_old_one(self):
        self.glslang(self.own, "15.1.0")
        self.assertEqual(glslang.add_to_path(self.layout, self.old), f"{self.own}:{self.old}")

    def test_ours_never_goes_ahead_of_a_new_one(self):
        self.glslang(self.own, "15.1.0")
        path = f"{self.new}:{self.old}"
        self.assertEqual(glslang.add_to_path(self.layout, path), path)
