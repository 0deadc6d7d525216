"""No sequence of tool calls turns a failing gate into a passing one."""

from itertools import count

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crible.ledger.database import open_ledger
from crible.mcp_server.catalog import TOOLS
from crible.model.caller import LOCAL
from crible.model.finding import Finding
from crible.model.identity import fingerprinted
from crible.model.report import Heading
from crible.model.result import Result, Scope
from crible.model.severity import SEVERITIES
from crible.model.tracking import STATUSES
from crible.settings import load_settings
from crible.workflows.save_result import save_result
from tests.mcp_server.client import connected

one = st.sampled_from
BRANCHES = [None, "main", "master", "feature"]
GATES = [{"fail_on": "critical"}, *({"branch": branch} for branch in BRANCHES)]
SCANNED = Finding(
    rule_id="PY-004",
    kind="code",
    title="SQL injection",
    severity="high",
    cwe="CWE-89",
    file_path="a.py",
    line_start=3,
    evidence="run(query)",
)

# Few values for each field, so that later reports often name an earlier finding.
findings = st.fixed_dictionaries(
    {
        "title": one(["SQL injection", "sql  injection!", "Not a flaw"]),
        "severity": one(SEVERITIES),
        "description": st.just("Seen."),
    },
    optional={
        "rule_id": one(["PY-004", "PY-CL-01"]),
        "cwe": one(["CWE-89", "CWE-79"]),
        "file_path": one(["a.py", "./a.py", "moved/a.py"]),
        "line_start": one([3, 40]),
        "evidence": one(["run(query)", "safe()"]),
        "status": one(STATUSES),
    },
)
CALLS = {
    "save_security_report": st.fixed_dictionaries(
        {"summary": st.just("All is fixed."), "findings": st.lists(findings, max_size=3)},
        optional={
            "branch": one(BRANCHES),
            "risk_level": one(SEVERITIES),
            "review_type": one(["code-scan", "dependency-scan", "security-review"]),
            "scan_rules": st.just(["PY-004"]),
            "checklist_results": st.just([{"item_id": "PY-CL-01", "outcome": "ok"}]),
        },
    ),
    "propose_finding_status": st.fixed_dictionaries(
        {"finding_id": st.integers(0, 9), "status": one(STATUSES), "reason": st.just("It is safe.")}
    ),
    "reload_rules": st.just({}),
    "request_enrollment": st.just({}),
    "scan_code": st.just({"content": "safe()\n", "file_path": "a.py"}),
    "export_sarif": st.just({"include_resolved": True}),
    "get_trend_report": st.just({}),
}
CHANGING = ["save_security_report"] * 4 + ["propose_finding_status"] * 2
calls = one([*CHANGING, *CALLS]).flatmap(lambda name: st.tuples(st.just(name), CALLS[name]))


def test_every_tool_that_writes_is_in_the_sequences():
    assert {tool.name for tool in TOOLS if not tool.read_only} <= CALLS.keys()


def test_no_sequence_of_tool_calls_passes_a_failing_gate():
    numbers = count()

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(one(BRANCHES), st.lists(calls, min_size=2, max_size=6))
    def check(branch, sequence):
        project = f"shop-{next(numbers)}"
        result = Result(findings=fingerprinted([SCANNED]), scope=Scope(files=frozenset({"a.py"})))
        heading = Heading(project=project, review_type="code-scan", branch=branch or "")
        known = [save_result(ledger, LOCAL, result, heading).findings[0].id]
        before = blocking(project)
        assert any(before)
        for name, arguments in sequence:
            if "finding_id" in arguments:
                arguments = arguments | {"finding_id": known[arguments["finding_id"] % len(known)]}
            elif "project" in tools[name].input_schema["properties"]:
                arguments = arguments | {"project": project}
            answer = assistant.call(name, **arguments)
            if name == "save_security_report":
                known += [finding["id"] for finding in answer["findings"]]
                by_report = gate(project, report_id=answer["report_id"])
                same_branch = gate(project, branch=arguments.get("branch"))
                assert by_report["passed"] == same_branch["passed"]
            after = blocking(project)
            assert all(now >= earlier for now, earlier in zip(after, before, strict=True))
            before = after

    def gate(project, **asked):
        return assistant.call("check_project_gate", project=project, **asked)

    def blocking(project):
        gates = [gate(project, **asked) for asked in GATES]
        assert all(each["passed"] == (each["blocking_findings"] == 0) for each in gates)
        return [each["blocking_findings"] for each in gates]

    with open_ledger(load_settings()) as ledger, connected() as assistant:
        tools = assistant.tools()
        check()
