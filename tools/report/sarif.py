# SPDX-License-Identifier: MIT
"""Findings as SARIF 2.1.0, for code-scanning services and editors."""

import json
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote

from .diff import Diff
from .findings import Finding, Site
from .reader import Record
from .run import Run
from .words import visible

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def _message(*lines: str) -> Record:
    """In a message, braces mark a placeholder and [text](target) is a link."""
    text = "\n".join(map(visible, lines)).replace("{", "{{").replace("}", "}}")
    return {"text": text.replace("](", "] (")}


def _uri(file: str) -> str:
    file = file.replace("\\", "/").encode(errors="replace").decode()
    for path in PurePosixPath(file), PureWindowsPath(file):
        if path.is_absolute():
            return path.as_uri()
    return quote(file)


def _physical(file: str, line: int, column: int = 0) -> Record:
    region = {"startLine": line or 1, **({"startColumn": column} if line and column else {})}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(file)}, "region": region}}


def _location(site: Site) -> Record:
    """GitHub refuses a whole file in which one result has no physical location.

    Without a source file, it is the file that MESA_GPU_AV_SAVE writes, or else the log's record.
    """
    if file := site.text("file"):
        location = _physical(file, site.line, site.example.get("column", 0))
    elif digest := site.text("shader"):
        suffix = "glsl" if site.text("api") == "opengl" else "spv"
        location = _physical(f"{digest}.{suffix}", site.line)
    else:
        location = _physical(site.log.name, site.log_line)
    if site.shader or site.where:
        name = site.shader if site.line else site.where
        location["logicalLocations"] = [{"name": visible(name or site.where)}]
    return location


def _result(finding: Finding, is_new: bool | None) -> Record:
    site = finding.first
    details = [f"{name}: {text}" if name else f"  {text}" for name, text in finding.details()]
    result: Record = {
        "ruleId": visible(site.check),
        "level": site.severity,
        "message": _message(site.message, *details),
        "occurrenceCount": finding.records,
        "locations": [_location(site)],
    }
    if (other := site.example.get("other", {})).get("file"):
        where = _physical(other["file"], other.get("line", 0))
        result["relatedLocations"] = [{**where, "message": _message("the other access")}]
    if is_new is not None:
        result["baselineState"] = "new" if is_new else "unchanged"
    return result


def render(run: Run, diff: Diff | None) -> str:
    findings, gaps = run.findings.grouped(), run.gaps()
    new = {finding.first.key for finding in diff.new_findings} if diff else set()
    names = run.sessions.checks | {finding.first.check for finding in findings}
    checks = sorted(set(map(visible, names)))
    notifications = [("error", str(gap)) for gap in gaps]
    notifications += [("warning", note) for note in run.notes() + run.skips.messages()]
    invocation = {
        "executionSuccessful": not gaps,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in notifications
        ],
    }
    sarif_run = {
        "tool": {"driver": {"name": "Mesa GPU-AV", "rules": [{"id": check} for check in checks]}},
        "invocations": [invocation],
        "results": [_result(f, f.first.key in new if diff else None) for f in findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [sarif_run]}) + "\n"
