# SPDX-License-Identifier: MIT
"""The version of a checkout or an installation."""

import json
import os

from . import process, sources
from .layout import INSTALLED, Layout


def version(layout: Layout) -> str:
    """Return Mesa's, then the time of the checkout's last commit, so that later ones sort later."""
    if layout.installed:
        return str(json.loads((layout.checkout / INSTALLED).read_text())["version"])
    command = ["git", "log", "-1", "--format=+%cd", "--date=format-local:%Y%m%d.%H%M%S"]
    env = {**os.environ, "TZ": "UTC", "GIT_DIR": str(layout.checkout / ".git")}
    return sources.MESA.version + (process.probe(command, env) or "").strip()
