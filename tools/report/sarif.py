# SPDX-License-Identifier: MIT
"""Findings as SARIF 2.1.0, for code-scanning services and editors."""

import json
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote

from .diff import Diff
from .findings import Site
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


def _physical(record: Record) -> Record:
    if not record.get("file"):
        return {}
    physical: Record = {"artifactLocation": {"uri": _uri(record["file"])}}
    if record.get("line"):
        region = physical["region"] = {"startLine": record["line"]}
        if record.get("column"):
            region["startColumn"] = record["column"]
    return {"physicalLocation": physical}


def _result(site: Site, is_new: bool | None) -> Record:
    details = [f"{name}: {text}" for name, text in site.details()]
    result: Record = {
        "ruleId": visible(site.check),
        "level": site.severity,
        "message": _message(site.message, *details),
        "occurrenceCount": site.records,
    }
    location = _physical(site.example)
    if site.shader or site.where:
        name = site.shader if site.line else site.where
        location["logicalLocations"] = [{"name": visible(name or site.where)}]
    if location:
        result["locations"] = [location]
    if other := _physical(site.example.get("other", {})):
        result["relatedLocations"] = [{**other, "message": _message("the other access")}]
    if is_new is not None:
        result["baselineState"] = "new" if is_new else "unchanged"
    return result


def render(run: Run, diff: Diff | None) -> str:
    sites = run.findings.ranked()
    new = {site.key for site in diff.new_sites} if diff else set()
    checks = sorted({visible(check) for check in run.checks | {site.check for site in sites}})
    invocation = {
        "executionSuccessful": bool(run.records),
        "toolExecutionNotifications": [
            {"level": "warning", "message": _message(note)}
            for note in run.notes() + run.skips.messages()
        ],
    }
    sarif_run = {
        "tool": {"driver": {"name": "Mesa GPU-AV", "rules": [{"id": check} for check in checks]}},
        "invocations": [invocation],
        "results": [_result(site, site.key in new if diff else None) for site in sites],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [sarif_run]}) + "\n"
