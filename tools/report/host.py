# SPDX-License-Identifier: MIT
"""All that the report takes from the launcher."""

import importlib
import importlib.util
import site

from ..console import Error, say

__all__ = ["Error", "ensure_html_libraries", "say"]


def ensure_html_libraries() -> None:
    if all(importlib.util.find_spec(name) for name in ("jinja2", "pygments")):
        return

    from .. import packages

    packages.ensure(packages.HTML_REPORT)
    # Python left the directory off its path if this was the first package in it.
    for directory in site.getsitepackages():
        site.addsitedir(directory)
    importlib.invalidate_caches()
