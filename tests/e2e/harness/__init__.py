# SPDX-License-Identifier: MIT
"""All that a test imports.  README.md shows how to write one."""

from .case import Case
from .descriptors import Array, Descriptor, Inline, Set, Type
from .errors import Failure, Skip
from .expect import ABSENT, PRESENT, at_least, between
from .gpu import Gpu
from .pipelines import Input, Pipeline
from .resources import U64, Buffer, Format, floats, pack
from .shader import Shader

__all__ = [
    "ABSENT",
    "PRESENT",
    "U64",
    "Array",
    "Buffer",
    "Case",
    "Descriptor",
    "Failure",
    "Format",
    "Gpu",
    "Inline",
    "Input",
    "Pipeline",
    "Set",
    "Shader",
    "Skip",
    "Type",
    "at_least",
    "between",
    "floats",
    "pack",
]
