# SPDX-License-Identifier: MIT
"""Numbers and names as people read them."""

import re

# What moves a terminal's cursor, breaks or reorders a line, or has no place in XML or UTF-8.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

_LONGEST_SOURCE_LINE = 400


def visible(text: str) -> str:
    """Return the text with what cannot be printed written as escapes."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def source_line(text: str) -> str:
    """Return a line of source fit to show.  A minified shader is all one line."""
    cut = " ..." if len(text) > _LONGEST_SOURCE_LINE else ""
    return text[:_LONGEST_SOURCE_LINE].rstrip().expandtabs(4) + cut


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(cycles: float, unit: str) -> str:
    """Three significant digits.  Only nanoseconds can be turned into seconds."""
    suffixes = (" ns", " us", " ms", " s") if unit == "ns" else ("", " k", " M", " G")
    step = 0
    while cycles >= 999.5 and step + 1 < len(suffixes):
        cycles /= 1000
        step += 1
    return f"{cycles:,.{(cycles < 9.995) + (cycles < 99.95)}f}{suffixes[step]}"


def base_name(path: str) -> str:
    """Shaders are often compiled on Windows."""
    return path.replace("\\", "/").rpartition("/")[2]


def is_made_up(file: str, digest: str) -> bool:
    """Whether the driver named the file, as it does for an OpenGL shader without a label."""
    return file == f"{digest}.glsl"


def shader_title(stage: str, digest: str, name: str) -> str:
    name = "" if is_made_up(name, digest) else name
    return " ".join(filter(None, [stage, "shader", digest, name and f"({name})"]))


def place(file: str, line: int, spirv_offset: int = 0) -> str:
    if line:
        return f"{file}:{line}" if file else f"line {line}"
    # As the driver's text and "spirv-dis --offsets" have it.
    return f"SPIR-V offset {spirv_offset:#010x}" if spirv_offset else file
