# SPDX-License-Identifier: MIT
"""An installation: the launcher, and what runs of a build directory.

The drivers keep the paths that they have in a build directory.  So their run paths hold, the
launcher selects them as it does in a checkout, and no loader finds them by itself.  No file
names the prefix.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import build, drivers, loader
from ..console import Error, say
from ..files import walk
from ..layout import INSTALLED, INSTALLED_BUILD, Layout, locked
from ..variants import DEBUG, RELEASE, Variant
from ..version import version
from . import interface

NAME = "mesa-gpu-av"
PRIVATE = "lib/gpu-av"
_LAUNCHER = "bin/gpu-av"
_LAUNCHER_TARGET = f"../{PRIVATE}/gpu-av"
_DOCS = f"share/doc/{NAME}"
_MANUAL_PAGE = "share/man/man1/gpu-av.1"
_COMPLETION = "share/bash-completion/completions/gpu-av"


@dataclass(frozen=True)
class Contents:
    layout: Layout
    variant: Variant
    names: tuple[str, ...]  # of the drivers
    parser: argparse.ArgumentParser  # the installation's own
    tarball: Path | None


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--driver",
        action="append",
        choices=drivers.INSTALLABLE,
        help="only this one; repeat it for more, the default first (default: all)",
    )
    command.add_argument(
        "--variant",
        choices=[RELEASE.name, DEBUG.name],
        default=RELEASE.name,
        help="default: %(default)s",
    )


def usable_drivers(asked: Sequence[str]) -> tuple[str, ...]:
    """Return these drivers, then any others that their files make up."""
    files = {file for name in asked for file in drivers.by_name(name).files}
    names = dict.fromkeys([*asked, *drivers.INSTALLABLE])
    return tuple(name for name in names if files.issuperset(drivers.by_name(name).files))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def _copy_tree(source: Path, target: Path) -> None:
    for entry in walk(source):
        _copy(Path(entry.path), target / Path(entry.path).relative_to(source))


def _relocated(manifest: Path) -> str:
    """Return a manifest that names the library beside it."""
    data = json.loads(manifest.read_text())
    name = os.path.basename(data["ICD"]["library_path"])
    # Vulkan's loader starts from the manifest.  glvnd has the directory on the library path.
    data["ICD"]["library_path"] = f"./{name}" if "api_version" in data["ICD"] else name
    return json.dumps(data, indent=4) + "\n"


def _stage_drivers(contents: Contents, target: Path) -> None:
    layout, chosen = contents.layout, [drivers.by_name(name) for name in contents.names]
    demo = [drivers.DEMO] if drivers.LAVAPIPE_WITHOUT_GL in chosen else []
    targets = sorted({name for driver in chosen for name in driver.targets})
    build.build_if_stale(layout, contents.variant, targets + demo, contents.tarball)

    with locked(layout.work):
        for name in {name for driver in chosen for name in driver.files}.union(demo):
            file = layout.build(contents.variant.name) / name
            if file.suffix == ".json":
                _write(target / name, _relocated(file))
                continue
            _copy(file, target / name)
            for link in file.parent.iterdir():  # the soname
                if link.is_symlink() and link.readlink() == Path(file.name):
                    (target / name).with_name(link.name).symlink_to(file.name)
        for file in (layout.mesa / drivers.DRIRC).glob("*.conf"):
            _copy(file, target / file.relative_to(layout.source))


def _stage_docs(layout: Layout, target: Path) -> None:
    _copy(layout.checkout / "README.md", target / "README.md")
    _copy_tree(layout.checkout / "docs", target / "docs")
    _copy_tree(layout.mesa / "licenses", target / "licenses")
    licences = (layout.checkout / "LICENSE", layout.mesa / "docs" / "license.rst")
    _write(target / "copyright", "\n\n".join(file.read_text("utf-8") for file in licences))


def stage(contents: Contents, prefix: Path) -> None:
    """Build what is missing, and write an installation where nothing is yet."""
    checkout, private = contents.layout.checkout, prefix / PRIVATE
    _stage_drivers(contents, private / INSTALLED_BUILD)
    _copy(checkout / "gpu-av", private / "gpu-av")
    _copy_tree(checkout / "tools", private / "tools")
    about = {"version": version(contents.layout), "variant": contents.variant.name}
    _write(private / INSTALLED, json.dumps({**about, "drivers": contents.names}) + "\n")

    (prefix / _LAUNCHER).parent.mkdir()
    (prefix / _LAUNCHER).symlink_to(_LAUNCHER_TARGET)
    page = interface.manual_page(contents.parser, checkout / "docs", version(contents.layout))
    _write(prefix / _MANUAL_PAGE, page)
    _write(prefix / _COMPLETION, interface.completion(contents.parser))
    _stage_docs(contents.layout, prefix / _DOCS)

    # For every user, whatever the umask of the checkout and of this command.
    for path in (prefix, *prefix.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def _check_prefix(prefix: Path) -> None:
    loader.check_path(prefix)
    launcher = prefix / _LAUNCHER
    for path, is_ours in (
        (prefix / PRIVATE, (prefix / PRIVATE / INSTALLED).exists()),
        (launcher, launcher.is_symlink() and launcher.resolve().with_name(INSTALLED).exists()),
    ):
        if path.exists() and not is_ours:
            raise Error(f"{path} is not part of an earlier installation; nothing was installed")


def install(contents: Contents, prefix: Path) -> None:
    """Install, replacing an earlier installation whole.  Programs that run on it are unharmed."""
    prefix = prefix.expanduser().resolve()  # a shell leaves the tilde in --prefix=~/.local
    _check_prefix(prefix)
    prefix.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".gpu-av-", dir=prefix) as name:
        staged = Path(name)
        stage(contents, staged)
        for part in (PRIVATE, _DOCS, _MANUAL_PAGE, _COMPLETION):
            target = prefix / part
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_dir():
                shutil.rmtree(target)
            shutil.move(staged / part, target)

    # Either of bin/ and lib/ may be a link to somewhere else.
    launcher = prefix / _LAUNCHER
    launcher.parent.mkdir(exist_ok=True)
    launcher.unlink(missing_ok=True)
    launcher.symlink_to(os.path.relpath(prefix / PRIVATE / "gpu-av", launcher.parent.resolve()))
    say(f"installed {launcher}, with {', '.join(contents.names)}")
