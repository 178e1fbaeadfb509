# SPDX-License-Identifier: MIT
"""Coverage of lines and branches, as a tracefile of LCOV."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..console import Error
from . import sources
from .profile import Code
from .run import Run
from .words import base_name, counted, visible


@dataclass
class _File:
    hits: Counter[int] = field(default_factory=Counter)
    arms: dict[tuple[int, int], Counter[int]] = field(default_factory=dict)  # by line and branch

    def records(self) -> Iterator[str]:
        taken: list[int] = []
        for (line, branch), arms in sorted(self.arms.items()):
            reached = any(arms.values())
            for arm, count in sorted(arms.items()):
                yield f"BRDA:{line},{branch},{arm},{count if reached else '-'}"
            taken += arms.values()
        yield f"BRF:{len(taken)}"
        yield f"BRH:{sum(map(bool, taken))}"
        yield from (f"DA:{line},{hits}" for line, hits in sorted(self.hits.items()))
        yield f"LF:{len(self.hits)}"
        yield f"LH:{sum(map(bool, self.hits.values()))}"


@dataclass(frozen=True)
class Coverage:
    tracefile: str
    copies: dict[Path, str]  # of the source that only the logs have, since genhtml needs files
    notes: list[str]


def _by_file(code: Code) -> dict[str, tuple[_File, dict[int, str]]]:
    """Return the coverage of each of a shader's files, and the text that its records give."""
    files: dict[str, tuple[_File, dict[int, str]]] = {}
    for where, line in code.lines.items():
        if where.line:
            covered, known = files.setdefault(where.file, (_File(), {}))
            # A line of which the optimizer has removed some copies has work but no hits.
            covered.hits[where.line] = line.hits or int(line.instructions > 0)
            if line.source:
                known[where.line] = line.source

    for (where, index), arms in code.branches.items():
        if where.line:
            covered, _ = files.setdefault(where.file, (_File(), {}))
            covered.arms[where.line, index] = arms
            # LCOV has no branch on a line without a count.
            covered.hits.setdefault(where.line, arms.total())
    return files


def _copy_name(file: str, text: str) -> Path:
    """Shaders may give one name to different texts."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return Path(digest, re.sub(r"[^\w.+-]", "_", base_name(file))[-60:].lstrip(".") or "shader")


def build(run: Run, output: Path, directory: Path | None) -> Coverage:
    files: dict[str, _File] = {}
    copies: dict[Path, str] = {}
    missing: set[str] = set()
    codes = [code for profile in run.profiles.values() for code in profile.codes.values()]
    for code in codes:
        for file, (covered, known) in _by_file(code).items():
            text = run.sources.get(code.digest, {}).get(file, "")
            path = sources.on_disk(file, known, directory or Path())
            if not path and text:
                path = Path(f"{output.resolve()}.src", _copy_name(file, text))
                copies[path] = text
            if not path:
                missing.add(file or code.digest)

            merged = files.setdefault(str(path or file or code.digest), _File())
            merged.hits.update(covered.hits)
            for branch, arms in covered.arms.items():
                merged.arms.setdefault(branch, Counter()).update(arms)
    if not files:
        raise Error(
            "--lcov: the logs have no source lines; run with MESA_GPU_AV=counts, "
            "and compile SPIR-V with debug information"
        )

    notes = []
    if not any(profile.has_counts for profile in run.profiles.values()):
        notes.append("without MESA_GPU_AV=counts, the logs may lack branches and unrun lines")
    if bare := sum(not any(where.line for where in code.lines) for code in codes):
        notes.append(f"{counted(bare, 'shader')} without source lines left out")
    if missing:
        notes.append(
            f"{counted(len(missing), 'source file')} missing or edited since, "
            f"such as {min(missing)}; --source DIR says where to look"
        )
    rows = (
        row
        for name, covered in sorted(files.items())
        for row in ("TN:", f"SF:{visible(name)}", *covered.records(), "end_of_record")
    )
    return Coverage("".join(f"{row}\n" for row in rows), copies, notes)
