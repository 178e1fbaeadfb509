# SPDX-License-Identifier: MIT
"""Getting and unpacking the tarball, from a mirror and an archive that are local directories."""

import dataclasses
import shutil
from unittest import mock

from fixtures import TestCase, git, make_tarball, write

from tools import apt, mesa_tree, sources
from tools.console import Error


class SourceTestCase(TestCase):
    def setUp(self):
        super().setUp()
        self.tarball = self.root / "release.tar.xz"
        self.source = make_tarball(self.tarball, {"src/a.c": "a\n", ".gitignore": "*.c\n"})
        self.downloads = self.root / "downloads"
        self.mirror = self.root / "mirror"
        archive = f"[trusted=yes] copy:{self.mirror}"
        self.enter(mock.patch.object(apt, "system_archive", return_value=archive))


class Fetch(SourceTestCase):
    def fetch(self, named=None, **changes):
        return sources.fetch(dataclasses.replace(self.source, **changes), self.downloads, named)

    def assert_downloaded(self, file):
        self.assertEqual(file, self.downloads / self.source.file)
        self.assertEqual(file.read_bytes(), self.tarball.read_bytes())

    def publish(self, suite, versions):
        """List source packages in the mirror's suite, given each version's checksum."""
        if not shutil.which("apt-get"):
            self.skipTest("needs apt")
        (self.mirror / "pool").mkdir(parents=True, exist_ok=True)
        records = ""
        for version, sha256 in versions.items():
            name = f"mesa_{version}.orig.tar.xz"
            shutil.copy(self.tarball, self.mirror / "pool" / name)
            records += (
                f"Package: mesa\nBinary: mesa\nVersion: {version}-1~bpo1\nDirectory: pool\n"
                f"Checksums-Sha256:\n {sha256} {self.tarball.stat().st_size} {name}\n\n"
            )
        write(self.mirror / "dists" / suite / "main/source/Sources", records)

    def test_named_tarball_is_used_in_place(self):
        self.assertEqual(self.fetch(self.tarball), self.tarball)

    def test_named_tarball_with_other_contents_is_refused(self):
        with self.assertRaisesRegex(Error, f"other is not mesa .* not {self.source.sha256}"):
            self.fetch(write(self.root / "other", "other"), url=self.tarball.as_uri())

    def test_named_tarball_that_is_missing_is_named(self):
        with self.assertRaisesRegex(Error, "cannot read .*absent: No such file"):
            self.fetch(self.root / "absent")

    def test_debian_version_is_chosen_by_checksum(self):
        self.publish("one", {"1": self.source.sha256, "2": "0" * 64})
        self.assert_downloaded(self.fetch(suites=("one",)))

    def test_suites_that_are_gone_or_have_moved_on_are_passed_over(self):
        self.publish("newer", {"2": "0" * 64})
        self.publish("good", {"1": self.source.sha256})
        self.assert_downloaded(self.fetch(suites=("gone", "newer", "good")))

    def test_release_archive_is_the_last_resort(self):
        self.publish("newer", {"2": "0" * 64})
        self.assert_downloaded(self.fetch(suites=("newer",), url=self.tarball.as_uri()))

    def test_download_is_kept(self):
        self.fetch(url=self.tarball.as_uri())
        self.assert_downloaded(self.fetch())

    def test_damaged_download_is_replaced(self):
        write(self.downloads / self.source.file, "damaged")
        self.assert_downloaded(self.fetch(url=self.tarball.as_uri()))

    def test_download_with_other_contents_is_not_kept(self):
        with self.assertRaisesRegex(Error, "its SHA-256 is"):
            self.fetch(url=write(self.root / "other", "other").as_uri())
        self.assertFalse((self.downloads / self.source.file).exists())

    def test_failure_says_what_to_download_and_where_to_put_it(self):
        url = (self.root / "absent.tar.xz").as_uri()
        with self.assertRaises(Error) as caught:
            self.fetch(suites=("gone",), url=url)
        self.assertIn("Debian gone:", str(caught.exception))
        self.assertIn(f"Download {url}", str(caught.exception))
        self.assertIn(f"save it as {self.downloads / self.source.file}", str(caught.exception))


class Unpack(SourceTestCase):
    def ensure(self, name="mesa"):
        return mesa_tree.ensure(self.root / name, self.source, self.downloads, self.tarball)

    def test_every_file_is_in_the_tag(self):
        files = git(self.ensure().path, "ls-tree", "-r", "--name-only", "upstream")
        self.assertEqual(files.split(), [".gitignore", "VERSION", "src/a.c"])

    def test_commit_is_the_same_for_every_user(self):
        first = git(self.ensure("first").path, "rev-parse", "HEAD")
        write(self.root / "gitconfig", "[user]\nname = Bo\n[commit]\ngpgSign = true\n")
        self.assertEqual(git(self.ensure("second").path, "rev-parse", "HEAD"), first)

    def test_existing_tree_keeps_its_edits(self):
        file = write(self.ensure().path / "src/a.c", "edited\n")
        self.ensure()
        self.assertEqual(file.read_text(), "edited\n")

    def test_interrupted_unpacking_leaves_no_tree_and_resumes(self):
        interrupt = mock.patch.object(mesa_tree.MesaTree, "git", side_effect=KeyboardInterrupt)
        with interrupt, self.assertRaises(KeyboardInterrupt):
            self.ensure()
        self.assertFalse((self.root / "mesa").exists())
        self.assertEqual((self.ensure().path / "src/a.c").read_text(), "a\n")

    def test_tree_of_another_release_is_refused(self):
        write(self.ensure().path / "VERSION", "25.0.0\n")
        with self.assertRaisesRegex(Error, "holds Mesa 25.0.0"):
            self.ensure()
