# SPDX-License-Identifier: MIT
"""What changed between two runs, and whether that should fail a CI job."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from .findings import Finding, Site
from .profile import Profile, Shader, Time
from .run import Run
from .sessions import NOTHING_CHECKED
from .words import base_name, counted, duration, is_made_up

_NOISE_PERCENT = 5.0
# A shader with less of the run's time than this is too short to be timed reliably.
_LEAST_SHARE = 0.01

_Item = TypeVar("_Item")
# What an item is known by, or None if it has no such name.
_Identity = Callable[[_Item], Hashable]


def _if_all(*parts: Hashable) -> Hashable:
    return parts if all(parts) else None


def _variant(shader: Shader, name: Hashable) -> Hashable:
    return (shader.code.stage, shader.entry, shader.constants, name) if name else None


# An edit changes a shader's hash.  The most telling identity is tried first.
_SHADER_IDENTITIES: list[_Identity[Shader]] = [
    lambda shader: _variant(shader, shader.code.digest),
    lambda shader: _variant(shader, _if_all(shader.name, shader.code.file)),
    lambda shader: _variant(shader, shader.name),
    lambda shader: _variant(shader, shader.code.file),
    lambda shader: _variant(shader, base_name(shader.code.file)),
    lambda shader: _if_all(shader.code.stage, shader.entry, shader.name),
    lambda shader: _if_all(shader.code.stage, shader.entry, base_name(shader.code.file)),
]


def _fault(site: Site, where: Hashable) -> Hashable:
    return (site.severity, site.check, site.text("stage"), where) if where else None


def _file(site: Site) -> str:
    """An edit changes a name that is made from the hash, so those all count as one file."""
    file = site.text("file")
    return "unnamed" if is_made_up(file, site.text("shader")) else base_name(file)


def _access_in_named_shader(site: Site) -> Hashable:
    if site.line or not site.text("name"):
        return None
    return site.text("name"), site.text("variable"), site.text("access"), site.text("binding")


# An edit moves a finding's line or rewrites it, but seldom both.
_SITE_IDENTITIES: list[_Identity[Site]] = [
    lambda site: site.key,
    lambda site: _fault(site, _if_all(_file(site), site.source)),
    lambda site: _fault(site, _if_all(base_name(site.text("file")), site.line)),
    lambda site: _fault(site, _access_in_named_shader(site)),
]


def _groups(items: Iterable[_Item], identity: _Identity[_Item]) -> dict[Hashable, list[_Item]]:
    groups: dict[Hashable, list[_Item]] = {}
    for item in items:
        groups.setdefault(identity(item), []).append(item)
    return groups


def _match(
    old: list[_Item], new: list[_Item], identities: list[_Identity[_Item]], one_to_one: bool
) -> tuple[list[tuple[list[_Item], list[_Item]]], list[_Item], list[_Item]]:
    """Return the groups that correspond, and what is left of each side."""
    pairs = []
    for identity in identities:
        olds, news = _groups(old, identity), _groups(new, identity)
        for key, after in news.items():
            if key is not None and (before := olds.get(key)):
                size = min(len(before), len(after)) if one_to_one else None
                pairs.append((before[:size], after[:size]))
        taken = {id(item) for before, after in pairs for item in before + after}
        old = [item for item in old if id(item) not in taken]
        new = [item for item in new if id(item) not in taken]
    return pairs, old, new


@dataclass(frozen=True)
class Change:
    """One figure in both runs.  A side is None where the run lacks the subject."""

    subject: str
    unit: str
    old: float | None
    new: float | None
    totals: tuple[float | None, float | None] = (None, None)
    matters: bool = True

    @property
    def percent(self) -> float | None:
        if not self.old or self.new is None:
            return None
        return (self.new - self.old) * 100 / self.old

    def slower_than(self, percent: float) -> bool:
        return self.matters and (self.percent or 0) > percent

    def describe(self) -> str:
        old, new = (duration(value or 0, self.unit) for value in (self.old, self.new))
        return f"{self.subject}: {self.percent:+.1f}%, from {old} to {new}"


def _sum(shaders: list[Shader]) -> Time:
    total = Time()
    for shader in shaders:
        total.add(shader.time)
    return total


def _shader_change(old: list[Shader], new: list[Shader], unit: str, least: float) -> Change:
    before, after = _sum(old), _sum(new)
    group = new or old
    subject = group[0].title
    if len(group) > 1:
        subject += f" and {len(group) - 1:,} more of that name"
    if old and new and {s.code.digest for s in old} != {s.code.digest for s in new}:
        subject += ", edited"

    # For each invocation, so that runs of different lengths compare.
    counts = before.invocations, after.invocations
    if (old and not counts[0]) or (new and not counts[1]):
        counts = 1, 1
    return Change(
        subject,
        unit,
        old=before.cycles / counts[0] if old else None,
        new=after.cycles / counts[1] if new else None,
        totals=(before.cycles if old else None, after.cycles if new else None),
        matters=after.cycles >= least,
    )


def _time_changes(old: Profile, new: Profile) -> list[Change]:
    pairs, gone, added = _match(
        list(old.shaders.values()), list(new.shaders.values()), _SHADER_IDENTITIES, one_to_one=False
    )
    pairs += [([], [shader]) for shader in added]
    pairs += [([shader], []) for shader in gone]
    least = new.total * _LEAST_SHARE
    changes = [_shader_change(before, after, new.unit, least) for before, after in pairs]
    changes.sort(key=lambda change: -max(total or 0 for total in change.totals))

    if old.frames.count and new.frames.count:
        before, after = (profile.frames.shader_time.percentile(50) for profile in (old, new))
        changes.insert(0, Change("shader time of the median frame", new.unit, before, after))
    return changes


@dataclass
class Diff:
    old: Run
    threshold: float | None
    changes: list[Change] = field(default_factory=list)
    new_findings: list[Finding] = field(default_factory=list)
    fixed_findings: list[Finding] = field(default_factory=list)
    kept_findings: int = 0
    gaps: list[str] = field(default_factory=list)  # those of the new run that fail a threshold
    # Why the times say nothing about the shaders.  A threshold then fails: it could not have.
    obstacles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unlisted_errors: int = 0

    def verdict(self, change: Change) -> str:
        if change.old is None or change.new is None:
            return "new" if change.old is None else "gone"
        noise = _NOISE_PERCENT if self.threshold is None else min(_NOISE_PERCENT, self.threshold)
        percent = change.percent or 0
        return "same" if abs(percent) <= noise else "slower" if percent > 0 else "faster"

    @property
    def tally(self) -> str:
        new, fixed = len(self.new_findings), len(self.fixed_findings)
        return f"{new:,} new, {fixed:,} fixed, {self.kept_findings:,} unchanged"

    @property
    def time_tally(self) -> str:
        verdicts = [self.verdict(change) for change in self.changes]
        return ", ".join(f"{verdicts.count(word):,} {word}" for word in ("slower", "faster"))

    def failures(self) -> list[str]:
        if self.threshold is None:
            return []
        failures = self.gaps + [
            f"the times do not compare: {obstacle}" for obstacle in self.obstacles
        ]
        failures += [
            f"slower by more than {self.threshold:g}%: {change.describe()}"
            for change in self.changes
            if change.slower_than(self.threshold)
        ]
        sites = [finding.first for finding in self.new_findings]
        failures += [f"new error: {site.name}" for site in sites if site.severity == "error"]
        if self.unlisted_errors:
            failures.append(f"{counted(self.unlisted_errors, 'error')} could not be compared")
        return failures


def _obstacles(old: Run, new: Run, changes: list[Change]) -> list[str]:
    obstacles = [f"{run.title} has no records" for run in (old, new) if not run.records]
    for unit in sorted(old.profiles.keys() | new.profiles.keys()):
        if unit not in old.profiles or unit not in new.profiles:
            side = "old" if unit in old.profiles else "new"
            obstacles.append(f"only the {side} run has times in {unit}")
            continue
        before, after = old.profiles[unit], new.profiles[unit]
        if (True in before.with_checks) != (True in after.with_checks):
            obstacles.append("only one run's times include checks")
        if before.has_lines != after.has_lines:
            obstacles.append("only one run was timed by line")
    if old.profiles and not obstacles and all(change.percent is None for change in changes):
        obstacles.append("the runs have no shader in common, by hash, name or file")
    return obstacles


def _compare_findings(old: Run, new: Run, diff: Diff) -> None:
    """A finding is new if one of its sites is, and fixed if all of them are gone."""
    _, gone, added = _match(
        old.findings.ranked(), new.findings.ranked(), _SITE_IDENTITIES, one_to_one=True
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
    for unit, profile in new.profiles.items():
        if unit in old.profiles:
            diff.changes += _time_changes(old.profiles[unit], profile)
    diff.obstacles = _obstacles(old, new, diff.changes)

    _compare_findings(old, new, diff)

    # A game that CI always ends with a signal has the same gap in both runs.
    usual = {gap.name for gap in old.gaps()} - {NOTHING_CHECKED}
    diff.gaps = [str(gap) for gap in new.gaps() if gap.name not in usual]
    if old.sessions.drivers != new.sessions.drivers:
        diff.notes.append("the runs used different drivers")
    diff.notes += [f"the times do not compare: {obstacle}" for obstacle in diff.obstacles]
    return diff
