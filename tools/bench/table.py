# SPDX-License-Identifier: MIT
"""The samples as a table of ratios."""

import statistics

from .measure import Mode, Samples, Workload


def _ratio(samples: Samples, off: Samples) -> float | None:
    if samples.problem:
        return None
    pairs = zip(samples.costs, off.costs, strict=False)
    return statistics.median(time / base for time, base in pairs)


def _cell(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}" if ratio < 10 else f"{ratio:,.0f}"


def render(modes: list[Mode], rows: dict[Workload, list[Samples]]) -> str:
    """Return Markdown.  The first mode is "off", and only the second has its memory shown."""
    names = [mode.name for mode in modes[1:]]
    counted = any(off.instructions for off, *_ in rows.values())
    unit = "million instructions" if counted else "ms"
    lines = [["workload", f"off, {unit}", *names, f"peak memory with {names[0]}"]]
    lines.append(["---"] * len(lines[0]))

    for title, compiles in (
        ("instructions" if counted else "run time", False),
        ("compile time", True),
    ):
        group = []
        for workload, (off, *others) in rows.items():
            if workload.compiles == compiles:
                group.append([_ratio(samples, off) for samples in others])
                memory = None if others[0].problem else others[0].peak_bytes / off.peak_bytes
                time = f"{statistics.median(off.costs) / 1e6:,.1f}"
                lines.append([workload.text, time, *map(_cell, [*group[-1], memory])])
        if group:
            means = [
                None if None in column else statistics.geometric_mean(column)
                for column in zip(*group, strict=True)
            ]
            lines.append([f"**{title}, geometric mean**", "", *map(_cell, means), ""])

    # The executor's memory says nothing of a card's.
    return "\n".join(f"| {' | '.join(line[:-1] if counted else line)} |" for line in lines)
