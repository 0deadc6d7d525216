"""Joins the files' inspections, and adds what only the whole project shows: data flows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from crible.model.finding import Finding
from crible.model.result import Evidence
from crible.reading.cache import ScanCache
from crible.reading.excerpts import presentable_in_files
from crible.reading.inspection import Inspection, Inspector

Read = Callable[[str], str | None]


def join(
    inspections: Mapping[str, Inspection],
    inspector: Inspector,
    read: Read,
    jobs: int = 1,
    cache: ScanCache | None = None,
) -> Evidence:
    findings = [finding for one in inspections.values() for finding in one.findings]
    gaps = [gap for one in inspections.values() for gap in one.gaps]
    if not (facts := _flow_facts(inspections)):
        return Evidence(findings, gaps)
    followed = inspector.flows.check(facts, read, findings, jobs=jobs, cache=cache)
    shown = set(map(id, findings))
    kept = [finding for finding in followed.findings if id(finding) in shown]
    flows = [finding for finding in followed.findings if id(finding) not in shown]
    return Evidence(kept + presentable_in_files(flows, read), gaps + followed.gaps)


def with_imports(findings: list[Finding], inspections: Mapping[str, Inspection]) -> list[Finding]:
    """Says of each vulnerable package whether the project's own code imports it."""
    if not findings or not (facts := _flow_facts(inspections)):
        return findings
    from crible.reading.flows.imports import Imports

    imports = Imports(facts)
    return [
        replace(finding, package=replace(p, imported=imports.has(p.ecosystem, p.name)))
        if (p := finding.package)
        else finding
        for finding in findings
    ]


def _flow_facts(inspections: Mapping[str, Inspection]) -> dict[str, Any]:
    return {path: one.flow_facts for path, one in inspections.items() if one.flow_facts is not None}
