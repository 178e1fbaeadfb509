# SPDX-License-Identifier: MIT
"""The work directory, and the links to our files in it."""

import os

from fixtures import TestCase, git, write

from tools import staging
from tools.console import Error
from tools.layout import Layout


class Links(TestCase):
    def setUp(self):
        super().setUp()
        self.layout, _ = self.checkout("checkout", {"src/util/theirs.c": "theirs\n"})
        self.file = write(self.layout.checkout / "src/util/gpu_av/ours.c", "ours\n")
        self.link = self.layout.mesa / "src/util/gpu_av/ours.c"
        staging.link_files(self.layout)

    def test_each_file_is_linked_at_its_mesa_path(self):
        self.assertEqual(self.link.readlink(), self.file)
        self.assertFalse(self.link.parent.is_symlink())
        self.assertEqual(git(self.layout.mesa, "status", "--short"), "")

    def test_stale_link_goes_with_its_directory(self):
        self.file.unlink()
        staging.link_files(self.layout)
        self.assertEqual(os.listdir(self.layout.mesa / "src/util"), ["theirs.c"])

    def test_mesas_own_links_stay(self):
        alias = self.layout.mesa / "src/util/alias.c"
        alias.symlink_to("theirs.c")
        staging.link_files(self.layout)
        self.assertEqual(alias.read_text(), "theirs\n")

    def test_link_that_an_editor_replaced_is_not_overwritten(self):
        self.link.unlink()
        write(self.link, "edited\n")
        with self.assertRaisesRegex(Error, "ours.c should be a link"):
            staging.link_files(self.layout)
        self.assertEqual(self.link.read_text(), "edited\n")

    def test_file_of_mesas_cannot_be_shadowed(self):
        write(self.layout.checkout / "src/util/theirs.c", "ours\n")
        with self.assertRaisesRegex(Error, "theirs.c .* with a hook"):
            staging.link_files(self.layout)


class Places(TestCase):
    def test_checkouts_share_the_cache_but_not_the_work_directory(self):
        first, second = Layout.of(self.root / "a/clone"), Layout.of(self.root / "b/clone")
        self.assertEqual(first.downloads, second.downloads)
        self.assertNotEqual(first.work, second.work)

    def test_cache_follows_xdg(self):
        del os.environ["GPU_AV_CACHE"]
        os.environ["XDG_CACHE_HOME"] = str(self.root / "xdg")
        self.assertEqual(Layout.of(self.root).cache, self.root / "xdg/mesa-gpu-av")
