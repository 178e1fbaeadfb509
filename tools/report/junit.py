# SPDX-License-Identifier: MIT
"""Findings and the threshold's verdict as JUnit XML, for the test tab of a CI system."""

from collections import Counter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from . import text
from .diff import Diff
from .run import Run
from .words import visible


class _Suite:
    def __init__(self, root: Element, name: str) -> None:
        self._element = SubElement(root, "testsuite", name=f"gpu-av.{name}")
        self._names: Counter[str] = Counter()

    def case(self, name: str) -> Element:
        # Some systems keep only the first of the cases that share a name.
        self._names[name] += 1
        if self._names[name] > 1:
            name += f" #{self._names[name]}"
        classname = self._element.attrib["name"]
        return SubElement(self._element, "testcase", classname=classname, name=visible(name))

    def fail(self, name: str, message: str, details: str = "") -> None:
        SubElement(self.case(name), "failure", message=visible(message)).text = details

    def skip(self, name: str, message: str) -> None:
        SubElement(self.case(name), "skipped", message=visible(message))

    def close(self, notes: list[str]) -> None:
        for attribute, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
            self._element.set(attribute, str(len(self._element.findall(f".//{tag}"))))
        self._element.set("skipped", str(len(self._element.findall(".//skipped"))))
        if notes:
            SubElement(self._element, "system-err").text = "\n".join(map(visible, notes))


def _add_checks(root: Element, run: Run) -> None:
    suite, findings, gaps = _Suite(root, "checks"), run.findings.grouped(), run.gaps()
    for gap in gaps:
        SubElement(suite.case(gap.name), "error", message=visible(gap.text))
    for finding in findings:
        site = finding.first
        if site.severity == "error":
            suite.fail(site.name, site.message, text.describe(finding))
        elif site.is_notice:
            suite.skip(site.name, site.message)
        else:
            SubElement(suite.case(site.name), "system-out").text = text.describe(finding)

    # A check that found nothing has passed only if it saw the whole run.
    for check in sorted(run.sessions.checks - {finding.first.check for finding in findings}):
        if gaps:
            suite.skip(check, gaps[0].name)
        else:
            suite.case(check)
    if not findings and not run.sessions.checks:
        suite.skip("checks", run.verdict)
    suite.close(run.notes() + run.skips.messages())


def _add_threshold(root: Element, diff: Diff) -> None:
    suite, name = _Suite(root, "diff"), "no slower, and no new error"
    if failures := diff.failures():
        suite.fail(name, failures[0], "\n".join(map(visible, failures)))
    else:
        suite.case(name)
    suite.close(diff.notes)


def render(run: Run, diff: Diff | None) -> str:
    root = Element("testsuites", name="gpu-av")
    _add_checks(root, run)
    if diff and diff.threshold is not None:
        _add_threshold(root, diff)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
