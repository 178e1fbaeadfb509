# SPDX-License-Identifier: MIT
"""Set-up and building.  Every step can be interrupted, and is skipped once it is done."""

import configparser
import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from . import drivers, glslang, mesa_tree, packages, patches, process, sources, staging
from .console import Error, say
from .files import stamps, walk
from .layout import Layout, locked
from .variants import Variant

_RECORD = "gpu-av-built.json"


def environment(layout: Layout) -> dict[str, str]:
    """Return the environment for Meson, ninja and the tests."""
    env = drivers.switched_off(os.environ)
    env.pop("LD_PRELOAD", None)
    env["PATH"] = glslang.add_to_path(layout, packages.search_path())
    env["CCACHE_DIR"] = str(layout.cache / "ccache")
    return env


def _set_up(layout: Layout, tarball: Path | None) -> None:
    packages.ensure(packages.BUILD)
    tree = mesa_tree.ensure(layout.mesa, sources.MESA, layout.downloads, tarball)
    glslang.ensure(layout)
    patches.apply(tree, layout.patches)
    staging.link_files(layout)


def _configure(layout: Layout, variant: Variant, env: process.Environment) -> None:
    """Configure unless these options are in force.  Ninja sees to edits of meson.build files."""
    directory = layout.build(variant.name)
    options = variant.options
    if (directory / "build.ninja").exists():
        given = configparser.ConfigParser(delimiters="=", interpolation=None)
        given.read(directory / "meson-private" / "cmd_line.txt")
        if all(given.get("options", name, fallback=None) == options[name] for name in options):
            return
    say(f"configuring {directory}")
    arguments = [f"-D{name}={value}" for name, value in options.items()]
    process.capture(["meson", "setup", "--reconfigure", directory, layout.source, *arguments], env)


def _fingerprint(files: Iterable["os.PathLike[str]"]) -> str:
    return hashlib.sha256(os.fsencode("\n".join(stamps(files)))).hexdigest()


def _checkout_state(layout: Layout) -> str:
    files: list[os.PathLike[str]] = [*layout.checkout.glob("meson.*")]
    for name in ("src", "patches", "tools", "examples", "tests/executor"):
        files += walk(layout.checkout / name)
    return _fingerprint(files)


def _mesa_state(layout: Layout) -> str:
    return _fingerprint(walk(layout.mesa))


def _built_from(directory: Path, state: str) -> list[str]:
    """Return the targets that were built from the sources in this state."""
    try:
        targets: list[str] = json.loads((directory / _RECORD).read_text())[state]
    except (OSError, ValueError, KeyError):
        return []
    return [target for target in targets if (directory / target).exists()]


def build(layout: Layout, variant: Variant, targets: list[str], tarball: Path | None) -> None:
    """Set up what is missing, then build these ninja targets."""
    directory = layout.build(variant.name)
    if layout.installed:
        if missing := [Path(name).name for name in targets if not (directory / name).exists()]:
            raise Error(f"the installation in {layout.checkout} has no {', '.join(missing)}")
        return
    with locked(layout.work):
        # Each state is taken before it is used, so that an edit during the build counts as new.
        state = _checkout_state(layout)
        _set_up(layout, tarball)
        state += _mesa_state(layout)

        env = environment(layout)
        _configure(layout, variant, env)
        if not process.show(["ninja", "-C", directory, *targets], env):
            raise Error(f"the {variant.name} build failed")
        built = sorted({*_built_from(directory, state), *targets})
        (directory / _RECORD).write_text(json.dumps({state: built}))


def build_if_stale(
    layout: Layout, variant: Variant, targets: list[str], tarball: Path | None
) -> None:
    """Build unless no source has changed: a test that needs neither ninja nor the lock."""
    state = _checkout_state(layout) + _mesa_state(layout)
    if not set(targets) <= set(_built_from(layout.build(variant.name), state)):
        build(layout, variant, targets, tarball)
