# SPDX-License-Identifier: MIT
"""What changed between two runs, and whether that should fail a CI job."""

from dataclasses import dataclass, field

from .changes import Change, Comparison
from .findings import Finding
from .matching import SITE_IDENTITIES, match
from .profile import Profile
from .run import Run
from .sessions import ABORTED, NOTHING_CHECKED
from .words import counted


@dataclass
class Diff:
    old: Run
    threshold: float | None
    changes: list[Change] = field(default_factory=list)
    new_findings: list[Finding] = field(default_factory=list)
    fixed_findings: list[Finding] = field(default_factory=list)
    kept_findings: int = 0
    gaps: list[str] = field(default_factory=list)  # those of the new run that fail a threshold
    # Why the figures say nothing about the shaders.  A threshold then fails: it could not have.
    obstacles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unlisted_errors: int = 0

    @property
    def tally(self) -> str:
        new, fixed = len(self.new_findings), len(self.fixed_findings)
        return f"{new:,} new, {fixed:,} fixed, {self.kept_findings:,} unchanged"

    @property
    def cost_tally(self) -> str:
        verdicts = [change.verdict for change in self.changes]
        words = ["slower", "faster"] * any(change.measure.is_time for change in self.changes)
        words += ["more", "less"] * any(not change.measure.is_time for change in self.changes)
        return ", ".join(f"{verdicts.count(word):,} {word}" for word in words) or self.tally

    def failures(self) -> list[str]:
        if self.threshold is None:
            return []
        failures = self.gaps + [
            f"the runs do not compare: {obstacle}" for obstacle in self.obstacles
        ]
        failures += [
            f"{'slower' if change.measure.is_time else f'more {change.measure.name}'} "
            f"by over {self.threshold:g}%: {change.describe()}"
            for change in self.changes
            if change.exceeds(self.threshold)
        ]
        sites = [finding.first for finding in self.new_findings]
        failures += [f"new error: {site.name}" for site in sites if site.severity == "error"]
        if self.unlisted_errors:
            failures.append(f"{counted(self.unlisted_errors, 'error')} could not be compared")
        return failures


def _unlike(old: Profile, new: Profile) -> list[str]:
    obstacles = []
    if (True in old.with_checks) != (True in new.with_checks):
        obstacles.append("only one run's figures include checks")
    if old.has_counts != new.has_counts:
        obstacles.append("only one run has counts")
    elif not new.has_counts and old.has_timed_lines != new.has_timed_lines:
        obstacles.append("only one run was timed by line")
    return obstacles


def _compare_costs(old: Run, new: Run, diff: Diff) -> None:
    diff.obstacles = [f"{run.title} has no records" for run in (old, new) if not run.records]
    cut_short = any(gap.name == ABORTED for gap in old.gaps() + new.gaps())
    for unit in sorted(old.profiles.keys() | new.profiles.keys()):
        if unit not in old.profiles or unit not in new.profiles:
            side = "old" if unit in old.profiles else "new"
            diff.obstacles.append(f"only the {side} run has a profile in {unit}")
            continue
        before, after = old.profiles[unit], new.profiles[unit]
        comparison = Comparison(before, after, cut_short)
        diff.changes += comparison.changes()
        diff.obstacles += _unlike(before, after)
        diff.notes += filter(None, [comparison.note])
        if comparison.by_counts and (before.uncounted or after.uncounted):
            diff.notes.append("some shaders have times but no counts, and are not compared")

    if old.profiles and not diff.obstacles and all(c.percent is None for c in diff.changes):
        diff.obstacles.append("they have no shader in common, and their totals do not compare")
    if (threshold := diff.threshold) is not None and (
        doubtful := sum(threshold < (c.percent or 0) <= c.noise for c in diff.changes)
    ):
        diff.notes.append(
            f"{counted(doubtful, 'time')} grew by over {threshold:g}%, but within the noise; "
            "MESA_GPU_AV=counts has none"
        )


def _compare_findings(old: Run, new: Run, diff: Diff) -> None:
    """A finding is new if one of its sites is, and fixed if all of them are gone."""
    _, gone, added = match(
        old.findings.ranked(), new.findings.ranked(), SITE_IDENTITIES, one_to_one=True
    )
    gone_keys, added_keys = ({site.key for site in sites} for sites in (gone, added))
    findings = new.findings.grouped()
    diff.new_findings = [f for f in findings if any(site.key in added_keys for site in f.sites)]
    diff.kept_findings = len(findings) - len(diff.new_findings)
    absent = [f for f in old.findings.grouped() if all(site.key in gone_keys for site in f.sites)]

    # A finding is not fixed by not looking for it.
    if new.gaps() and not old.gaps():
        reason = new.gaps()[0].name
    else:
        reason, switched_off = "the check was off", old.sessions.checks - new.sessions.checks
        diff.fixed_findings = [f for f in absent if f.first.check not in switched_off]
    if unknown := len(absent) - len(diff.fixed_findings):
        diff.notes.append(f"{counted(unknown, 'old finding')} not looked for: {reason}")


def compare(old: Run, new: Run, threshold: float | None) -> Diff:
    diff = Diff(old, threshold, unlisted_errors=new.findings.unlisted["error"])
    _compare_costs(old, new, diff)
    _compare_findings(old, new, diff)

    # A game that CI always ends with a signal has the same gap in both runs.
    usual = {gap.name for gap in old.gaps()} - {NOTHING_CHECKED}
    diff.gaps = [str(gap) for gap in new.gaps() if gap.name not in usual]
    if old.sessions.drivers != new.sessions.drivers:
        diff.notes.append("the runs used different drivers")
    diff.notes += [f"the runs do not compare: {obstacle}" for obstacle in diff.obstacles]
    return diff
