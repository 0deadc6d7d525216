"""Cuts a stored report and a SARIF log into pages that are each whole documents."""

from dataclasses import replace
from typing import Any

from crible.mcp_server.paging import PAGE_CHARS, abridged, leading, position
from crible.model.report import Report

_HEAD_CHARS = PAGE_CHARS * 3 // 4
_FINDINGS_CHARS = PAGE_CHARS * 3 // 4
_PROSE = ("description", "evidence", "recommendation")


def json_page(report: Report, offset: int) -> dict[str, Any]:
    """Coverage comes with the first page alone."""
    head = replace(report, findings=(), coverage=None if offset else report.coverage).to_json()
    shown = leading((each.to_json() for each in report.findings[offset:]), _FINDINGS_CHARS)
    place = position("findings", offset, len(shown), len(report.findings))
    return abridged(head, _HEAD_CHARS) | {"findings": shown} | place


def markdown_page(report: Report, offset: int) -> dict[str, Any]:
    """The same findings and texts as on the JSON page."""
    from crible.render.report_markdown import report_markdown

    page = json_page(report, offset)
    findings = tuple(
        replace(kept, finding=replace(kept.finding, **{n: cut.get(n, "") for n in _PROSE}))
        for kept, cut in zip(report.findings[offset:], page["findings"], strict=False)
    )
    shown = replace(
        report,
        heading=replace(report.heading, summary=page["summary"], scope=page["scope"] or ""),
        findings=findings,
        coverage=None if offset else report.coverage,
    )
    return {
        "report_id": report.id,
        "project": report.heading.project,
        "markdown": abridged(report_markdown(shown), 2 * PAGE_CHARS),
        **position("findings", offset, len(findings), len(report.findings)),
    }


def sarif_page(log: dict[str, Any], offset: int) -> dict[str, Any]:
    """Valid SARIF, with only its own results' rules. Where it stands is in `properties`."""
    run = log["runs"][0]
    driver, results = run["tool"]["driver"], run["results"]
    rules = {rule["id"]: rule for rule in driver["rules"]}
    named: set[str] = set()

    def with_rule(result: dict[str, Any]) -> dict[str, Any]:
        is_first = result["ruleId"] not in named
        named.add(result["ruleId"])
        return {"result": result, "rule": rules[result["ruleId"]] if is_first else None}

    pairs = leading(map(with_rule, results[offset:]), PAGE_CHARS)
    shown_rules = [pair["rule"] for pair in pairs if pair["rule"]]
    index = {rule["id"]: number for number, rule in enumerate(shown_rules)}
    shown = [pair["result"] | {"ruleIndex": index[pair["result"]["ruleId"]]} for pair in pairs]
    place = position("results", offset, len(shown), len(results))
    if "left_out" in place:
        place["left_out"] += " Do not upload one page: `crible report sarif` writes the whole log."
    run = run | {
        "tool": {"driver": driver | {"rules": shown_rules}},
        "invocations": [*map(_brief, run["invocations"])],
        "results": shown,
    }
    return log | {"runs": [run], "properties": place}


def _brief(invocation: dict[str, Any]) -> dict[str, Any]:
    notes = invocation["toolExecutionNotifications"]
    shown = leading(notes, PAGE_CHARS // 8)
    if more := len(notes) - len(shown):
        shown.append({"level": "note", "message": {"text": f"{more:,} more were left out."}})
    return invocation | {"toolExecutionNotifications": shown}
