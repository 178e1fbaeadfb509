# SPDX-License-Identifier: MIT
"""The pinned source tarballs, and getting them."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import apt, process
from .console import Error, bullets, say
from .layout import locked


@dataclass(frozen=True)
class Source:
    package: str  # Debian's source package
    version: str
    file: str  # its name in the downloads directory
    sha256: str
    suites: tuple[str, ...]  # Debian's, in the order to try them
    url: str = ""  # the last resort


MESA = Source(
    package="mesa",
    version="26.1.6",
    file="mesa_26.1.6.orig.tar.xz",
    sha256="5296b88a0f1e012e2cb9ada150a2bbadf728ca81e5a4fb2ab43c83a4d2158606",
    suites=("trixie-backports", "forky", "sid"),
    url="https://archive.mesa3d.org/mesa-26.1.6.tar.xz",
)

GLSLANG = Source(
    package="glslang",
    version="15.1.0",
    file="glslang_15.1.0+1.4.309.0.orig.tar.gz",
    sha256="180f17ea51e6b71bf57b9e0fea78ba3ecd76e3ec8e4c91f0771b922eb22bf4b2",
    suites=("trixie",),
)

# A program, to install ruff with.
MICROMAMBA = Source(
    package="micromamba",
    version="2.3.2",
    file="micromamba-2.3.2-0.tar.bz2",
    sha256="5512233cdd8564a671626081026dc861537a963baa06706baab08fac6f3bb9d2",
    suites=(),
    url="https://conda.anaconda.org/conda-forge/linux-64/micromamba-2.3.2-0.tar.bz2",
)


def _verify(source: Source, file: Path) -> None:
    try:
        found = hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError as error:
        raise Error(f"cannot read {file}: {error.strerror}") from error
    if found != source.sha256:
        raise Error(
            f"{file} is not {source.package} {source.version}: "
            f"its SHA-256 is {found}, not {source.sha256}"
        )


def _download_url(url: str, directory: Path) -> Path:
    # Imported here because it would double the start-up time of every other command.
    import http.client
    import urllib.request

    file = directory / url.rpartition("/")[2]
    try:
        with urllib.request.urlopen(url, timeout=60) as response, file.open("wb") as output:
            shutil.copyfileobj(response, output)
    except (OSError, http.client.HTTPException) as error:
        raise Error(str(error)) from error
    return file


def fetch(source: Source, downloads: Path, named: Path | None = None) -> Path:
    """Return a verified tarball: the one named, an earlier download, or a new one."""
    if named is not None:
        _verify(source, named)
        return named

    origins: dict[str, Callable[[Path], Path]] = {
        f"Debian {suite}": partial(apt.download_source, source.package, suite, source.sha256)
        for suite in source.suites
    }
    if source.url:
        origins[source.url] = partial(_download_url, source.url)

    tarball = downloads / source.file
    with locked(downloads):
        if tarball.exists():
            try:
                _verify(source, tarball)
                return tarball
            except Error as error:
                say(f"{error}; downloading it again")

        # An interruption leaves this directory behind, and apt continues what it finds there.
        unfinished = downloads / f"{source.file}.partial"
        failures = []
        for origin, download in origins.items():
            say(f"downloading {source.package} {source.version} from {origin}")
            unfinished.mkdir(exist_ok=True)
            try:
                file = download(unfinished)
                _verify(source, file)
            except Error as error:
                failures.append(f"{origin}: {str(error).splitlines()[-1]}")
                continue
            file.replace(tarball)
            shutil.rmtree(unfinished)
            return tarball

    where = source.url or f"{source.file} from a Debian mirror"
    raise Error(
        f"cannot download {source.package} {source.version}:{bullets(failures)}\n"
        f"Download {where} (SHA-256 {source.sha256}) and save it as {tarball}"
    )


def unpack(tarball: Path, directory: Path) -> None:
    """Replace the directory with the tarball's top one."""
    if directory.exists():
        shutil.rmtree(directory)
    directory.mkdir(parents=True)
    process.capture(
        ["tar", "-xf", tarball, "-C", directory, "--strip-components=1", "--no-same-owner"]
    )
