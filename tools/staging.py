# SPDX-License-Identifier: MIT
"""The links that show Meson our files inside the staging tree and at their Mesa paths."""

import os
from pathlib import Path

from .console import Error
from .files import walk
from .layout import Layout

_TOP_LEVEL = ("meson.build", "meson.options", "tests", "examples", "bench")


def _link(link: Path, target: Path) -> None:
    if link.is_symlink():
        if link.readlink() == target:
            return
    elif link.exists() and not (link.is_file() and link.read_bytes() == target.read_bytes()):
        raise Error(
            f"{link} should be a link to {target}, but has other contents.  If it is one of "
            "Mesa's files, change it with a hook instead; if an editor replaced the link, "
            "move the file over the checkout's"
        )
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def link_files(layout: Layout) -> None:
    for name in _TOP_LEVEL:
        _link(layout.source / name, layout.checkout / name)

    ours = layout.checkout / "src"
    wanted = {Path(entry.path) for entry in walk(ours)}
    for link in [Path(entry.path) for entry in walk(layout.mesa / "src") if entry.is_symlink()]:
        target = link.readlink()
        if target.is_relative_to(ours) and target not in wanted:
            link.unlink()
            if not any(link.parent.iterdir()):
                os.removedirs(link.parent)

    names = sorted(target.relative_to(layout.checkout) for target in wanted)
    for path in names:
        _link(layout.mesa / path, layout.checkout / path)

    # "git status" in the Mesa tree then shows the hooks and nothing else.
    exclude = layout.mesa / ".git" / "info" / "exclude"
    exclude.parent.mkdir(exist_ok=True)
    exclude.write_text("".join(f"/{path}\n" for path in names))
