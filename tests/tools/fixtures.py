# SPDX-License-Identifier: MIT
"""The checkout, and small stand-ins for it and for Mesa."""

import hashlib
import io
import os
import subprocess
import tarfile
import tempfile
import unittest
from contextlib import redirect_stderr
from pathlib import Path
from unittest import mock

from tools import mesa_tree, sources
from tools.layout import Layout

PROJECT = Path(__file__).resolve().parents[2]

needs_debug_build = unittest.skipUnless(
    os.environ.get("BUILD") == str(Layout.of(PROJECT).build("debug")), "not the debug build"
)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def git(directory, *arguments):
    return subprocess.run(
        ["git", "-C", directory, *arguments], check=True, capture_output=True, text=True
    ).stdout


def make_tarball(path, files):
    """Write a release of these files, and return the pin for it."""
    version = sources.MESA.version
    with tarfile.open(path, "w:xz") as archive:
        for name, text in {"VERSION": f"{version}\n", **files}.items():
            member = tarfile.TarInfo(f"mesa-{version}/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    return sources.Source("mesa", version, "mesa_1.orig.tar.xz", sha256, suites=())


class TestCase(unittest.TestCase):
    """Gives each test an empty directory, a cache and a git identity, and collects messages."""

    def enter(self, context):
        value = context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)
        return value

    def setUp(self):
        self.root = Path(self.enter(tempfile.TemporaryDirectory())).resolve()
        self.root.chmod(0o755)  # apt reads as a user of its own
        self.stderr = self.enter((self.root / "stderr").open("a"))
        self.enter(redirect_stderr(self.stderr))

        config = write(self.root / "gitconfig", "[user]\nname = Ada\nemail = ada@example.org\n")
        kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        kept |= {"GPU_AV_CACHE": str(self.root / "cache"), "GIT_CONFIG_GLOBAL": str(config)}
        self.enter(mock.patch.dict(os.environ, kept, clear=True))

    def messages(self):
        return (self.root / "stderr").read_text()

    def checkout(self, name, mesa_files):
        """Return the layout and the unpacked Mesa tree of a new, empty checkout."""
        (self.root / name).mkdir()
        layout = Layout.of(self.root / name)
        tarball = self.root / "mesa.tar.xz"
        source = make_tarball(tarball, mesa_files)
        return layout, mesa_tree.ensure(layout.mesa, source, layout.downloads, tarball)
