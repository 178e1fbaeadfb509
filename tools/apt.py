# SPDX-License-Identifier: MIT
"""Debian's archive, reached without touching the system's apt sources."""

import os
import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import process
from .console import Error

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_SUITE_ALIASES = ("oldstable", "stable", "testing", "unstable", "sid")


def _os_release() -> dict[str, str]:
    try:
        return platform.freedesktop_os_release()
    except OSError:
        return {}


def debian_release() -> str | None:
    """Return the release's code name, or None on any other distribution."""
    release = _os_release()
    return release.get("VERSION_CODENAME", "sid") if release.get("ID") == "debian" else None


def is_derivative() -> bool:
    """Whether the distribution is built on Debian, so that it may have the same packages."""
    return not {"debian", "ubuntu"}.isdisjoint(_os_release().get("ID_LIKE", "").split())


def system_archive() -> str:
    """Return the system's Debian mirror as a sources.list line has it: "[options] URI"."""
    release = debian_release()
    if release is None:
        raise Error("this system is not Debian, so apt knows no Debian mirror")
    listing = process.capture(
        ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    )
    mirrors: dict[str, str] = {}
    for line in listing.splitlines():
        suite, _, uri = line.partition(" ")
        mirrors.setdefault(suite, uri)
    # Other vendors name their suites "stable" or "bookworm" too, but only Debian has -updates.
    for suite in (f"{release}-updates", release, *_SUITE_ALIASES):
        if suite in mirrors:
            uri = mirrors[suite]
            return f"[signed-by={_KEYRING}] {uri}" if _KEYRING.exists() else uri
    raise Error(f"apt's sources name no mirror for Debian {release}")


@contextmanager
def _private_sources(lines: list[str]) -> Iterator[list[str]]:
    """Yield the options that make apt see these sources alone, their indexes fetched."""
    with tempfile.TemporaryDirectory(prefix="gpu-av-apt-") as name:
        directory = Path(name)
        directory.chmod(0o755)  # apt downloads as a user of its own
        (directory / "lists" / "partial").mkdir(parents=True)
        (directory / "parts").mkdir()
        (directory / "sources.list").write_text("".join(f"{line}\n" for line in lines))
        options = [
            f"-oDir::Etc::SourceList={directory}/sources.list",
            f"-oDir::Etc::SourceParts={directory}/parts",
            f"-oDir::State::Lists={directory}/lists",
            "-oDir::Cache::pkgcache=",
            "-oDir::Cache::srcpkgcache=",
            "-oAcquire::Languages=none",
        ]
        process.capture(["apt-get", *options, "-qq", "--error-on=any", "update"])
        yield options


def download_source(package: str, suite: str, sha256: str, directory: Path) -> Path:
    """Download the source package's file that has this checksum, and return its path."""
    with _private_sources([f"deb-src {system_archive()} {suite} main"]) as options:
        records = process.probe(["apt-cache", *options, "showsrc", "--only-source", package])
        for record in (records or "").split("\n\n"):
            rows = [line.split() for line in record.splitlines()]
            names = [row[2] for row in rows if row[:1] == [sha256]]
            if not names:
                continue
            version = next(row[1] for row in rows if row[:1] == ["Version:"])
            command = ["apt-get", *options, "-q", "source", "--download-only", "--only-source"]
            command.append("-oAPT::Sandbox::User=root")  # apt's own user cannot write there
            if not process.show([*command, f"{package}={version}"], cwd=directory):
                raise Error(f"apt-get could not download {package} {version}")
            return directory / names[0]
    raise Error(f"it does not have this version of {package}")


def _as_root(arguments: list[str]) -> bool:
    sudo = ["sudo"] if os.geteuid() != 0 else []
    return process.show([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", *arguments])


def install(packages: list[str], backports: list[str]) -> None:
    """Install packages from the system's sources, then others from its release's backports."""
    release = debian_release()
    by_hand = "; ".join(
        f"apt-get install {flags}{' '.join(names)}"
        for flags, names in (("", packages), (f"-t {release}-backports ", backports))
        if names
    )
    if os.geteuid() != 0 and not shutil.which("sudo"):
        raise Error(f"installing packages needs root, and there is no sudo; as root: {by_hand}")

    failure = Error(f"apt-get failed; to install the packages yourself, as root: {by_hand}")
    arguments = ["-qy", "install", "--no-install-recommends", "--no-remove"]
    if packages:
        # An unrelated source that is down fails the update, yet Debian's lists are then good.
        _as_root(["-qq", "update"])
        if not _as_root([*arguments, *packages]):
            raise failure
    if backports:
        archive = system_archive()
        suite = f"{release}-backports"
        with _private_sources([f"deb {archive} {name} main" for name in (release, suite)]) as extra:
            if not _as_root([*extra, *arguments, "-t", suite, *backports]):
                raise failure
