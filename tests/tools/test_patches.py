# SPDX-License-Identifier: MIT
"""Hooks travelling from one developer's Mesa tree, through patches/, to another's."""

import re
import shutil
import subprocess
from unittest import mock

from fixtures import TestCase, git, script, write

from tools import patches
from tools.console import Error

LINES = "".join(f"{number}\n" for number in range(20))
MESA = {"src/a.c": LINES, "src/b.c": LINES, "src/c.c": LINES}
MESSAGE = "nir: add a hook\n\nThe pass needs it — always."


class Developer:
    def __init__(self, layout, tree):
        self.directory, self.tree = layout.patches, tree

    def edit(self, name, text):
        return write(self.tree.path / name, text)

    def read(self, name):
        return (self.tree.path / name).read_text()

    def refresh(self, into=None, *files, message=None):
        patches.refresh(self.tree, self.directory, into, files, message)

    def series(self):
        return {path.name: path.read_text() for path in sorted(self.directory.iterdir())}

    def pull(self, other):
        shutil.rmtree(self.directory, ignore_errors=True)
        shutil.copytree(other.directory, self.directory)
        patches.apply(self.tree, self.directory)


class PatchTestCase(TestCase):
    def setUp(self):
        super().setUp()
        self.ada = Developer(*self.checkout("ada", MESA))
        self.ada.edit("src/a.c", LINES + "hook a\n")
        self.ada.edit("src/b.c", LINES + "hook b\n")
        self.ada.refresh("first", "src/a.c", "src/b.c", message=MESSAGE)


class Refresh(PatchTestCase):
    def test_git_am_takes_the_patch(self):
        _, tree = self.checkout("upstream", MESA)
        git(tree.path, "am", self.ada.directory / "0001-first.patch")
        self.assertEqual(git(tree.path, "log", "-1", "--format=%an %B").strip(), f"Ada {MESSAGE}")
        self.assertEqual((tree.path / "src/a.c").read_text(), LINES + "hook a\n")

    def test_diff_is_rewritten_and_the_message_kept(self):
        header = self.ada.series()["0001-first.patch"].partition("\n---\n")[0]
        self.ada.edit("src/a.c", LINES + "better hook\n")
        self.ada.refresh()
        text = self.ada.series()["0001-first.patch"]
        self.assertTrue(text.startswith(f"{header}\n---\n"))
        self.assertEqual(re.findall(r"(?m)^\+\w.*", text), ["+better hook", "+hook b"])

    def test_without_edits_nothing_changes(self):
        before = self.ada.series()
        self.ada.refresh()
        self.assertEqual(self.ada.series(), before)

    def test_file_in_no_patch_is_an_error(self):
        self.ada.edit("src/c.c", "hook\n")
        self.ada.edit("src/new.c", "new\n")
        with self.assertRaisesRegex(Error, r"in no patch:\n  src/c.c\n  src/new.c\n.*--into"):
            self.ada.refresh()

    def test_links_and_python_caches_are_not_edits(self):
        (self.ada.tree.path / "src/ours.c").symlink_to(self.root / "gitconfig")
        self.ada.edit("src/__pycache__/generator.pyc", "")
        self.assertEqual(self.ada.tree.edited_files(), {"src/a.c", "src/b.c"})

    def test_file_moves_to_a_new_patch(self):
        self.ada.refresh("second", str(self.ada.tree.path / "src/b.c"), message="util: hook")
        series = self.ada.series()
        self.assertNotIn("b.c", series["0001-first.patch"])
        self.assertIn("+hook b", series["0002-second.patch"])

    def test_file_joins_a_patch_and_the_rest_are_listed(self):
        self.ada.edit("src/c.c", "hook c\n")
        self.ada.edit("src/new.c", "new\n")
        self.ada.refresh("0001-first", "src/c.c")
        self.assertIn("+hook c", self.ada.series()["0001-first.patch"])
        self.assertIn("still in no patch:\n  src/new.c", self.messages())
        patches.apply(self.ada.tree, self.ada.directory)
        self.assertEqual(self.ada.read("src/new.c"), "new\n")

    def test_two_patches_share_a_file(self):
        hooked = self.ada.read("src/a.c")
        self.ada.edit("src/a.c", f"fix\n{hooked}")
        self.ada.refresh("0000-fix", "src/a.c", message="util: fix")
        self.ada.edit("src/a.c", f"fix\n{hooked}more\n")
        self.ada.refresh()

        fix, first = self.ada.series().values()
        self.assertEqual(re.findall(r"^\+\w.*", fix, re.MULTILINE), ["+fix"])
        self.assertIn("+more", first)
        self.assertNotIn("+fix", first)
        self.assertEqual(patches.unsaved(self.ada.tree), set())

        self.ada.edit("src/a.c", f"fix\n{hooked}less\n")
        with self.assertRaisesRegex(Error, "touch lines that 0001-first.patch changes"):
            self.ada.refresh("fix", "src/a.c")

    def test_patch_with_nothing_left_is_removed(self):
        self.ada.edit("src/a.c", LINES)
        self.ada.edit("src/b.c", LINES)
        self.ada.refresh()
        self.assertEqual(self.ada.series(), {})

    def test_interruption_while_moving_a_file_loses_no_hook(self):
        real = patches._write

        def interrupted(tree, patch, *trees):
            if "second" in patch.path.name:
                raise KeyboardInterrupt
            return real(tree, patch, *trees)

        with (
            mock.patch.object(patches, "_write", interrupted),
            self.assertRaises(KeyboardInterrupt),
        ):
            self.ada.refresh("second", "src/b.c", message="util: hook")
        self.ada.refresh("second", "src/b.c", message="util: hook")
        self.assertIn("+hook b", self.ada.series()["0002-second.patch"])

    def test_bad_requests_are_explained_and_change_nothing(self):
        before = self.ada.series()
        for pattern, arguments, message in (
            ('no patch "frist" .*0001-first.*--message', ("frist", "src/a.c"), None),
            ("src/c.c is not a changed file", ("first", "src/c.c"), None),
            ("cannot name a patch", ("../x", "src/a.c"), "x"),
            ("message is empty", ("second", "src/a.c"), " "),
            ("name the files", ("second",), "x"),
        ):
            with self.assertRaisesRegex(Error, pattern):
                self.ada.refresh(*arguments, message=message)
        self.assertEqual(self.ada.series(), before)


class Apply(PatchTestCase):
    def setUp(self):
        super().setUp()
        self.bo = Developer(*self.checkout("bo", MESA))
        self.bo.pull(self.ada)

    def ada_changes_a(self):
        self.ada.edit("src/a.c", LINES + "better hook\n")
        self.ada.refresh()

    def test_fresh_tree_gets_the_hooks(self):
        self.assertEqual(self.bo.read("src/a.c"), LINES + "hook a\n")

    def test_only_files_that_change_are_written(self):
        unchanged = self.bo.tree.path / "src/b.c"
        before = unchanged.stat()
        self.ada_changes_a()
        self.bo.pull(self.ada)
        self.assertEqual(self.bo.read("src/a.c"), LINES + "better hook\n")
        after = unchanged.stat()
        self.assertEqual((after.st_ino, after.st_mtime_ns), (before.st_ino, before.st_mtime_ns))

    def test_edits_to_other_files_survive(self):
        self.bo.edit("src/b.c", "mine\n")
        self.bo.edit("src/c.c", "mine\n")
        self.ada_changes_a()
        self.bo.pull(self.ada)
        self.assertEqual((self.bo.read("src/b.c"), self.bo.read("src/c.c")), ("mine\n", "mine\n"))

    def test_conflict_is_refused_with_steps_that_resolve_it(self):
        self.bo.edit("src/a.c", "mine\n" + LINES + "hook a\n")
        self.ada_changes_a()
        with self.assertRaisesRegex(Error, "in no patch:\n  src/a.c") as caught:
            self.bo.pull(self.ada)
        with self.assertRaises(Error):
            self.bo.refresh()
        self.assertEqual(self.bo.read("src/a.c"), "mine\n" + LINES + "hook a\n")
        self.assertEqual(self.bo.series(), self.ada.series())

        for step in str(caught.exception).rpartition(":\n")[2].splitlines():
            if step.strip() == "./gpu-av patches":
                self.bo.refresh()
            else:
                subprocess.run(step, shell=True, cwd=self.root, check=True, capture_output=True)
        self.assertEqual(self.bo.read("src/a.c"), "mine\n" + LINES + "better hook\n")

    def test_same_edit_on_both_sides_is_no_conflict(self):
        self.bo.edit("src/a.c", LINES + "better hook\n")
        self.ada_changes_a()
        self.bo.pull(self.ada)
        self.bo.refresh()
        self.assertEqual(self.bo.series(), self.ada.series())

    def test_files_are_added_and_deleted_and_dropping_the_patch_undoes_it(self):
        script(self.ada.tree.path / "bin/new.sh", "true")
        (self.ada.tree.path / "src/c.c").unlink()
        self.ada.refresh("second", "bin/new.sh", "src/c.c", message="bin: replace c")
        self.bo.pull(self.ada)
        self.assertTrue((self.bo.tree.path / "bin/new.sh").stat().st_mode & 0o100)
        self.assertFalse((self.bo.tree.path / "src/c.c").exists())

        (self.ada.directory / "0002-second.patch").unlink()
        self.bo.pull(self.ada)
        self.assertEqual(self.bo.tree.edited_files(), {"src/a.c", "src/b.c"})

    def test_bad_patches_are_named(self):
        good = self.ada.series()["0001-first.patch"]
        for pattern, text in (
            ("0002-bad.patch is not a valid patch", "not a patch\n"),
            ("0002-bad.patch does not apply", good),
            ("0002-bad.patch does not apply", re.sub(r"src/([ab])\.c", r"src/no-\1.c", good)),
        ):
            write(self.ada.directory / "0002-bad.patch", text)
            with self.assertRaisesRegex(Error, pattern):
                self.bo.pull(self.ada)
