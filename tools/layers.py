# SPDX-License-Identifier: MIT
"""Who may use whom among our C files.  src/gpu_av/README.md says what each layer is for."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath

_CORE, _PASSES = "src/gpu_av", "src/compiler/nir/gpu_av"

# What the rest of Mesa includes, and so any layer of the passes may.
_INTERFACE = f"{_PASSES}/nir_gpu_av*.h"
_INTERFACE_FILES = ("nir_gpu_av.h", "nir_gpu_av_hooks.h", "nir_gpu_av_probes.h")

# Each layer may use those that it names, and all that they may.  Front ends may use any.
_BELOW: dict[str, tuple[str, ...]] = {
    f"{_CORE}/base": (),
    f"{_CORE}/abi": (f"{_CORE}/base",),
    f"{_CORE}/shader": (f"{_CORE}/abi",),
    f"{_CORE}/output": (f"{_CORE}/shader",),
    f"{_CORE}/results": (f"{_CORE}/output",),
    _INTERFACE: (),
    f"{_PASSES}/analysis": (f"{_CORE}/abi", _INTERFACE),
    f"{_PASSES}/emit": (f"{_PASSES}/analysis",),
    f"{_PASSES}/profile": (f"{_PASSES}/emit", f"{_CORE}/shader"),
    f"{_PASSES}/checks": (f"{_PASSES}/emit",),
    f"{_PASSES}/inputs": (f"{_PASSES}/checks",),
    _PASSES: (f"{_PASSES}/checks", f"{_PASSES}/profile", f"{_CORE}/output"),
}

LARGEST_CIRCLE = 3

_NOT_CODE = re.compile(r'/\*.*?\*/|"(?:[^"\\\n]|\\.)*"', re.DOTALL)
# In Mesa's style a function's name starts its line, and the line before has "static".
_FUNCTION = re.compile(r"^(?!static)\w.*\n(\w+)\(", re.MULTILINE)
_VARIABLE = re.compile(r"^(?!static)\w[\w *]* \**(\w+)(?:\[\w*\])? =", re.MULTILINE)


def _layer(file: PurePath) -> str:
    return _INTERFACE if file.name in _INTERFACE_FILES else str(file.parent)


def _reached(graph: Mapping[str, Iterable[str]], start: str) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        new = set(graph[pending.pop()]) - found
        found |= new
        pending += new
    return found


def _calls(sources: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Return, for each C file, the others that it uses and one name that it takes from each."""
    code = {file: _NOT_CODE.sub("", text) for file, text in sources.items() if file[-2:] != ".h"}
    owners = {
        name: file
        for file, text in code.items()
        for name in _FUNCTION.findall(text) + _VARIABLE.findall(text)
    }
    return {
        file: {
            owners[name]: name
            for name in sorted(owners.keys() & re.findall(r"\w+", text))
            if owners[name] != file
        }
        for file, text in code.items()
    }


def problems(sources: Mapping[str, str]) -> list[str]:
    """Take the text of each C file and header, by its path from the checkout."""
    headers = {PurePath(file).name: file for file in sources}
    calls = _calls(sources)
    found = []

    for file, text in sorted(sources.items()):
        layer = _layer(PurePath(file))
        if layer not in _BELOW:
            if file.startswith((_CORE, _PASSES)):
                found.append(f"{file} is in no layer; tools/layers.py lists them")
            continue
        included = (PurePath(name).name for name in re.findall(r'#\s*include "([^"]+)"', text))
        uses = {headers[name]: f"includes {name}" for name in included if name in headers}
        uses |= {other: f"uses {name}" for other, name in calls.get(file, {}).items()}
        allowed = _reached(_BELOW, layer)
        found += [
            f"{file} {how}, but {layer} may not use {_layer(PurePath(other))}"
            for other, how in uses.items()
            if _layer(PurePath(other)) not in allowed
        ]

    reached = {file: _reached(calls, file) for file in calls}
    circles = {frozenset(b for b in reached[a] if a in reached[b]) for a in calls}
    return found + sorted(
        f"these {len(circle)} files call each other in a circle: {', '.join(sorted(circle))}"
        for circle in circles
        if len(circle) > LARGEST_CIRCLE
    )
