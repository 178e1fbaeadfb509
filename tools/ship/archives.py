# SPDX-License-Identifier: MIT
"""An installation as a tarball that unpacks anywhere, and as a Debian package under /usr."""

import email.parser
import gzip
import hashlib
import os
import tempfile
from pathlib import Path

from .. import drivers, packages, process
from ..console import say
from ..files import walk
from ..packages import Need
from ..version import version
from .install import NAME, Contents, stage

_TOOLS = (Need("program", "dpkg-deb", "dpkg"), Need("program", "dpkg-shlibdeps", "dpkg-dev"))

# The Vulkan loader, which no driver links to, and what the launcher needs.
_DEPENDS = ("libvulkan1", "python3 (>= 3.10)", *(need.package for need in packages.HTML_REPORT))

_DESCRIPTION = """\
Mesa with GPU-assisted validation and shader profiling
 Finds, blocks and explains shaders' bad accesses, and times shaders.
 .
 Its drivers ({drivers}) are private:
 only a program that is started with "gpu-av run" uses them."""


def _is_elf(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def _depends(root: Path, files: list[Path], env: process.Environment) -> str:
    """Return the packages that the files need.  dpkg-shlibdeps wants a source package's layout."""
    (root.parent / "control").write_text(f"Source: {NAME}\n\nPackage: {NAME}\nArchitecture: any\n")
    binaries = [file for file in files if _is_elf(file)]
    private = sorted({f"-l{file.parent}" for file in binaries})
    command: process.Command = ["dpkg-shlibdeps", "-O", *private, *binaries]
    found = process.capture(command, env, root.parent.parent).strip().partition("=")[2].split(", ")
    named = {need.split()[0] for need in found if need}
    return ", ".join(filter(None, found + [n for n in _DEPENDS if n.split()[0] not in named]))


def _maintainer(contents: Contents) -> str:
    with min(contents.layout.patches.glob("*.patch")).open(errors="replace") as patch:
        return str(email.parser.HeaderParser().parse(patch)["From"])


def _write_deb(contents: Contents, root: Path, level: int, env: process.Environment) -> Path:
    """Package the tree, which has the installation in usr/."""
    for page in list(root.glob("usr/share/man/*/*")):
        compressed = page.with_name(f"{page.name}.gz")
        page.rename(compressed)
        compressed.write_bytes(gzip.compress(compressed.read_bytes(), mtime=0))
    files = sorted(Path(entry.path) for entry in walk(root) if not entry.is_symlink())

    control = root / "DEBIAN"
    control.mkdir()
    has_gl = any(drivers.by_name(name).gallium for name in contents.names)
    fields = {
        "Package": NAME,
        "Version": version(contents.layout),
        "Architecture": process.capture(["dpkg", "--print-architecture"], env).strip(),
        "Maintainer": _maintainer(contents),
        "Installed-Size": str(sum(file.stat().st_size // 1024 + 1 for file in files)),
        "Depends": _depends(root, files, env),
        "Suggests": "vulkan-tools" + (", libegl1, libgl1" if has_gl else ""),
        "Section": "devel",
        "Priority": "optional",
        "Description": _DESCRIPTION.format(drivers=", ".join(contents.names)),
    }
    (control / "control").write_text("".join(f"{key}: {text}\n" for key, text in fields.items()))
    sums = (
        f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.relative_to(root)}\n"
        for file in files
    )
    (control / "md5sums").write_text("".join(sums))
    for path in (root, control, *control.iterdir()):
        path.chmod(0o755 if path.is_dir() else 0o644)

    deb = root.with_name(f"{NAME}_{fields['Version']}_{fields['Architecture']}.deb")
    process.capture(["dpkg-deb", "--root-owner-group", "-Zxz", f"-z{level}", "-b", root, deb], env)
    return deb


def write(contents: Contents, directory: Path, level: int) -> None:
    """Write the packages, and print their paths.  Each appears whole or not at all."""
    directory = directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    env = {"PATH": packages.search_path(), "XZ_OPT": f"-{level} -T0"}

    def publish(package: Path) -> None:
        print(package.replace(directory / package.name), flush=True)

    with tempfile.TemporaryDirectory(prefix=".gpu-av-", dir=directory) as name:
        top = Path(name) / f"{NAME}-{version(contents.layout)}-{os.uname().machine}"
        stage(contents, top)
        tarball = top.with_name(f"{top.name}.tar.xz")
        options = ["--owner=0", "--group=0", "--numeric-owner", "--sort=name"]
        process.capture(["tar", *options, "-cJf", tarball.name, top.name], env, top.parent)
        publish(tarball)

        if not Path("/etc/debian_version").exists():  # which derivatives have too
            say("no .deb: its dependencies can be worked out only on a system that uses dpkg")
            return
        packages.ensure(_TOOLS)
        root = Path(name) / "debian" / NAME
        root.mkdir(parents=True)
        top.rename(root / "usr")
        publish(_write_deb(contents, root, level, env))
