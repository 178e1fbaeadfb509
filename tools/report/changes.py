# SPDX-License-Identifier: MIT
"""How the counts or times of two runs differ, and how much of that may be noise."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from .cost import Cost, Measure, summed
from .matching import SHADER_IDENTITIES, match
from .profile import Profile, Shader
from .reader import COUNTS

# Times of identical runs differ by this much, and a shader's by this share of the whole run.
_NOISE_PERCENT = 10.0
_NOISE_SHARE = 0.01


class Figure(NamedTuple):
    """A side is None where its run lacks the subject."""

    old: float | None = None
    new: float | None = None
    per: str = ""
    compares: bool = True
    # The new run's frames for each of the old one's.  Work at start-up does not grow with them
    # and the rest does, so only a change that holds either way counts.
    length: float = 1

    @property
    def percent(self) -> float | None:
        if self.old is None or self.new is None or not self.compares:
            return None
        if not self.old:
            return math.inf if self.new else 0
        either = [(self.new - old) * 100 / old for old in (self.old, self.old * self.length)]
        return sorted([0, *either])[1]


def signed(percent: float) -> str:
    if percent == math.inf:
        return "from none"
    return f"{percent:+.1f}%" if abs(percent) >= 0.05 or not percent else f"{percent:+.1g}%"


@dataclass(frozen=True)
class Change:
    subject: str
    measure: Measure
    each: Figure
    total: Figure
    noise: float  # in percent
    is_summary: bool = False

    @property
    def _decisive(self) -> Figure:
        """An increase in either figure outweighs a decrease in the other."""
        known = [figure for figure in (self.each, self.total) if figure.percent is not None]
        worse = [figure for figure in known if (figure.percent or 0) > self.noise]
        return max(worse or known, key=lambda f: abs(f.percent or 0), default=Figure())

    @property
    def percent(self) -> float | None:
        return self._decisive.percent

    @property
    def verdict(self) -> str:
        if (percent := self.percent) is None:
            is_new, is_gone = self.total.old is None, self.total.new is None
            return "new" if is_new else "gone" if is_gone else "unknown"
        words = ("slower", "faster") if self.measure.is_time else ("more", "less")
        return "same" if abs(percent) <= self.noise else words[percent < 0]

    def exceeds(self, percent: float) -> bool:
        return (self.percent or 0) > max(percent, self.noise)

    def describe(self) -> str:
        figure = self._decisive
        old, new = (self.measure.text(value or 0) for value in (figure.old, figure.new))
        per = f" {figure.per}" if figure.per else ""
        return f"{self.subject}: {signed(figure.percent or 0)}, from {old} to {new}{per}"


def _subject(old: list[Shader], new: list[Shader]) -> str:
    group = new or old
    subject = group[0].title
    if len(group) > 1:
        kind = "of that name" if group[0].code.is_named else "without a name"
        subject += f" and {len(group) - 1:,} more {kind}"
    if old and new and {s.code.digest for s in old} != {s.code.digest for s in new}:
        subject += ", edited"
    return subject


class Comparison:
    def __init__(self, old: Profile, new: Profile, cut_short: bool) -> None:
        self._old, self._new = old, new
        self._totals = old.total, new.total
        self.by_counts = old.has_counts and new.has_counts
        self._measures = list(map(Measure, COUNTS)) if self.by_counts else [new.time]

        # Frames tell how long a run was.  Without them, whole runs are taken for the same job.
        self._frames = old.frames.count, new.frames.count
        self._has_frames = all(self._frames) and max(self._frames) > 1
        self._same_length = not cut_short and not (self._has_frames and len(set(self._frames)) > 1)

    @property
    def note(self) -> str:
        if self._same_length:
            return ""
        if not self._has_frames:
            return "a run without frames was cut short, so totals are not compared"
        old, new = self._frames
        return f"the runs have {old:,} and {new:,} frames, which hides small changes in totals"

    def _noise(self, measure: Measure, old: Cost) -> float:
        if not measure.is_time:
            return 0
        if not old.cycles:
            return math.inf
        return max(_NOISE_PERCENT, 100 * _NOISE_SHARE * self._totals[0].cycles / old.cycles)

    def _total(self, old: float | None, new: float | None) -> Figure:
        if self._same_length or not self._has_frames:
            return Figure(old, new, "in all", self._same_length)
        before, after = self._frames
        return Figure(old, new, f"in {before:,} and {after:,} frames", length=after / before)

    def _shader_change(self, old: list[Shader], new: list[Shader], measure: Measure) -> Change:
        before, after = (summed(shader.cost for shader in group) for group in (old, new))
        values = measure.of(before) if old else None, measure.of(after) if new else None
        each = Figure(
            measure.of(before) / before.hits if before.hits else None,
            measure.of(after) / after.hits if after.hits else None,
            "an invocation",
            # For the same frames, fewer invocations that cost more may well be a gain.
            compares=not (self._has_frames and self._same_length),
        )
        total = self._total(*values)
        return Change(_subject(old, new), measure, each, total, self._noise(measure, before))

    def _whole_change(self, measure: Measure) -> Change:
        total = self._total(*map(measure.of, self._totals))
        noise = self._noise(measure, self._totals[0])
        return Change("all shaders", measure, Figure(), total, noise, is_summary=True)

    def _median_frame(self) -> Change:
        medians = (profile.frames.shader_time.percentile(50) for profile in (self._old, self._new))
        figure, time = Figure(next(medians), next(medians)), self._new.time
        noise = self._noise(time, self._totals[0])
        return Change("the median frame", time, figure, Figure(), noise, is_summary=True)

    def changes(self) -> list[Change]:
        old, new = (list(profile.shaders.values()) for profile in (self._old, self._new))
        pairs, gone, added = match(old, new, SHADER_IDENTITIES, one_to_one=False)
        pairs += [([], [shader]) for shader in added]
        pairs += [([shader], []) for shader in gone]
        first = self._measures[0]
        pairs.sort(key=lambda pair: -max(sum(first.of(s.cost) for s in side) for side in pair))

        changes = [self._whole_change(measure) for measure in self._measures]
        # Frames have no counts, and only their time shows that fewer of them did more work each.
        if self._has_frames and not (self.by_counts and self._same_length):
            changes.append(self._median_frame())
        changes += [self._shader_change(*pair, m) for pair in pairs for m in self._measures]
        # Instructions stand for a shader, and its other counts show where they changed.
        return [c for c in changes if c.measure in (first, self._new.time) or c.percent]
