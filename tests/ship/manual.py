# SPDX-License-Identifier: MIT
"""The commands and the output that the manual's pages show."""

import re
from collections.abc import Iterator

from fixtures import PROJECT

_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_INDENTED = re.compile(r"^ {4,}.*", re.MULTILINE)
_COMMAND = re.compile(r"(?:^|[\s(])(\./|\S*/bin/|)gpu-av (?=([a-z-].*))")


def pages() -> dict[str, str]:
    """Return the text of each page, by its path in the checkout."""
    files = sorted(PROJECT.glob("**/*.md"))
    return {str(file.relative_to(PROJECT)): file.read_text() for file in files}


def blocks(text: str) -> list[str]:
    """Return the lines of the page's blocks of code, with continued lines joined."""
    text = text.replace("\\\n", " ")
    found = _FENCED.findall(text) + _INDENTED.findall(_FENCED.sub("", text))
    return "\n".join(found).splitlines()


def spans(text: str) -> list[str]:
    """Return the code in the page's sentences and tables."""
    found = re.findall(r"`([^`]+)`", _FENCED.sub("", text).replace("\\|", "|"))
    return [" ".join(span.split()) for span in found]


def commands(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each gpu-av command: how it is called, and the rest of its line."""
    for line in lines:
        for match in _COMMAND.finditer(line):
            yield match[1], match[2]
