"""`crible report`: reads the ledger. No command here decides on a finding."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import click

from crible.cli import options
from crible.cli.console import emit, pen_for, say, warn
from crible.cli.readers import opened_reader
from crible.cli.saving import heading_for, saved_in_words
from crible.ledger.database import Ledger, open_ledger
from crible.model.caller import LOCAL
from crible.model.report import REVIEW_TYPES
from crible.model.severity import SEVERITIES, Severity
from crible.model.tracking import STATUSES, FindingFilter
from crible.model.trend import GRANULARITIES
from crible.render import report as render
from crible.render.report_markdown import report_markdown
from crible.render.trend import render_trend, trend_markdown
from crible.settings import Settings
from crible.workflows import exports, findings, reports
from crible.workflows.exposure import find_exposure

_SEVERITY = click.Choice(SEVERITIES, case_sensitive=False)
_named_project = click.argument("name", metavar="[PROJECT]", required=False)
_branch = click.option("--branch", metavar="NAME", help="Only what counts on this branch.")
_offset = click.option("--offset", default=0, metavar="N", help="Skip this many.")
_limit = click.option("--limit", default=50, show_default=True, metavar="N", help="At most 100.")
_report = click.option(
    "--report", "--report-id", "report_id", metavar="ID", help="Go by this report, not a project."
)


@contextmanager
def _opened() -> Iterator[tuple[Ledger, Settings]]:
    settings = options.current_settings()
    with open_ledger(settings) as ledger:
        yield ledger, settings


def _project(settings: Settings, name: str | None, flag: str | None) -> str:
    return name or flag or heading_for(settings, Path.cwd()).project


@click.group("report")
def command() -> None:
    """Read the ledger: reports, the gate, the trend and exports.

    The project is the working folder's unless one is named.

    \b
    Examples:
      crible scan --save
      crible report gate --branch main
      crible report show R-12 --format markdown
    """


@command.command("list")
@click.option("--project", metavar="NAME", help="Only this project's.")
@click.option("--risk-level", type=_SEVERITY, help="Only those of this risk level.")
@click.option(
    "--review-type",
    "--type",
    type=click.Choice(REVIEW_TYPES, case_sensitive=False),
    metavar="TYPE",
    help=f"One of {', '.join(REVIEW_TYPES)}.",
)
@click.option("--author", metavar="NAME", help="Only this author's.")
@_limit
@_offset
@options.formats("text", "json")
def list_(form: str, output: Path | None, **filters: Any) -> None:
    """List the reports of all projects, newest first."""
    with _opened() as (ledger, _):
        page = reports.list_reports(ledger, LOCAL, **filters)
    emit(
        page.to_json("reports") if form == "json" else render.render_reports(page, pen_for(output)),
        output,
    )


@command.command()
@click.argument("report_id", metavar="ID")
@click.option("--all", "everything", is_flag=True, help="Show every finding, not only the worst.")
@options.formats("text", "markdown", "json", "sarif")
def show(report_id: str, everything: bool, form: str, output: Path | None) -> None:
    """Show one report, with each finding's status of today."""
    with _opened() as (ledger, _):
        if form == "sarif":
            emit(exports.export_sarif(ledger, LOCAL, report_id=report_id), output)
            return
        report = reports.get_report(ledger, LOCAL, report_id)
    if form == "text":
        emit(render.render_report(report, pen_for(output), everything), output)
    else:
        emit(report.to_json() if form == "json" else report_markdown(report), output)


@command.command("findings")
@_named_project
@options.project
@click.option(
    "--status",
    type=click.Choice((*STATUSES, "any")),
    default="open",
    show_default=True,
    help="As of today.",
)
@click.option("--severity", type=_SEVERITY, help="Only those of this severity.")
@click.option("--search", metavar="WORDS", help="In the title, path, rule, CWE or advisory ids.")
@click.option("--proposed", is_flag=True, default=None, help="Only those with a pending proposal.")
@_branch
@_limit
@_offset
@options.formats("text", "json")
def findings_(
    name: str | None,
    project: str | None,
    status: str,
    limit: int,
    offset: int,
    form: str,
    output: Path | None,
    **filters: Any,
) -> None:
    """List a project's findings across its reports, worst first."""
    with _opened() as (ledger, settings):
        project = _project(settings, name, project)
        wanted = FindingFilter(
            project=project, status=None if status == "any" else status, **filters
        )
        page = findings.list_findings(ledger, LOCAL, wanted, limit=limit, offset=offset)
    emit(
        page.to_json("findings")
        if form == "json"
        else render.render_findings(page, pen_for(output)),
        output,
    )


@command.command()
@_named_project
@options.project
@options.fail_on
@_branch
@_report
@options.server
@options.formats("text", "json")
def gate(
    name: str | None,
    project: str | None,
    fail_on: str | None,
    branch: str | None,
    report_id: str | None,
    server: str | None,
    form: str,
    output: Path | None,
) -> None:
    """Exit with 1 while an open finding is at or above --fail-on.

    An unknown project is an error (2), never a pass. A report only picks the project and the
    branch: every open finding of those counts.
    """
    with opened_reader(server) as (reader, settings):
        project = name or project if report_id else _project(settings, name, project)
        # Not the project's own `fail_on`: the code under review must not set the ledger's bar.
        found = reader.gate(project, report_id, fail_on=fail_on or "high", branch=branch)
    for warning in found.warnings:
        warn(warning)
    emit(found.to_json() if form == "json" else render.render_gate(found, pen_for(output)), output)
    if not found.passed and form == "text":
        where = (
            f"{server.rstrip('/')}/projects/{found.project}" if server else "crible serve --local"
        )
        say(f"Fix these, or decide on them: {where}", "help")
    click.get_current_context().exit(0 if found.passed else 1)


@command.command()
@_named_project
@options.project
@click.option("--days", default=90, show_default=True, metavar="N", help="How far to look back.")
@click.option(
    "--granularity",
    type=click.Choice(GRANULARITIES),
    default="week",
    show_default=True,
    help="The length of a period.",
)
@options.server
@options.formats("text", "markdown", "json")
def trend(
    name: str | None,
    project: str | None,
    server: str | None,
    form: str,
    output: Path | None,
    **span: Any,
) -> None:
    """Show new and fixed findings, backlog, risk score and MTTR by period."""
    with opened_reader(server) as (reader, settings):
        found = reader.trend(_project(settings, name, project), **span)
    if form == "text":
        emit(render_trend(found, pen_for(output)), output)
    else:
        emit(found.to_json() if form == "json" else trend_markdown(found), output)


@command.command()
@_named_project
@options.project
@_report
@click.option("--include-resolved", is_flag=True, help="Add decided findings, as suppressed.")
@_branch
@options.server
@options.formats("sarif", "json")
def sarif(
    name: str | None,
    project: str | None,
    server: str | None,
    form: str,
    output: Path | None,
    **which: Any,
) -> None:
    """Export open findings as SARIF 2.1.0."""
    with opened_reader(server) as (reader, settings):
        project = name or project if which["report_id"] else _project(settings, name, project)
        emit(reader.sarif(project, **which), output)


@command.command()
@_named_project
@options.project
@click.option("--author", default="", metavar="NAME", help="Who issues it.  [default: the project]")
@_branch
@options.formats("json")
def vex(
    name: str | None, project: str | None, form: str, output: Path | None, **stated: Any
) -> None:
    """Export what was decided of known vulnerabilities, as OpenVEX."""
    with _opened() as (ledger, settings):
        emit(exports.export_vex(ledger, LOCAL, _project(settings, name, project), **stated), output)


@command.command()
@click.argument("query")
@_limit
@_offset
@options.formats("text", "json")
def exposure(query: str, limit: int, offset: int, form: str, output: Path | None) -> None:
    """Find the projects that hold a package, or one that an advisory affects.

    \b
    Examples:
      crible report exposure CVE-2021-44228
      crible report exposure npm:lodash@4.17.20
    """
    with _opened() as (ledger, _):
        found = find_exposure(ledger, LOCAL, query, limit, offset)
    emit(
        found.to_json() if form == "json" else render.render_exposure(found, pen_for(output)),
        output,
    )


@command.command("import")
@click.argument("file", type=click.File("rb"))
@options.project
@options.author
@click.option("--branch", metavar="NAME", help="The branch that was checked.  [default: git's]")
@click.option(
    "--complete",
    is_flag=True,
    help="The tool checked the whole project: propose what it no longer reports as fixed.",
)
@click.option(
    "--max-severity",
    type=_SEVERITY,
    default="critical",
    help="Store nothing above this, for a tool that calls everything an error.",
)
@options.formats("text", "json")
def import_(
    file: BinaryIO,
    complete: bool,
    max_severity: Severity,
    form: str,
    output: Path | None,
    **stated: Any,
) -> None:
    """Store another tool's SARIF. Run it in the folder that the tool checked.

    \b
    Examples:
      crible report import bandit.sarif --complete
      ruff check --select S --output-format sarif | crible report import - --max-severity medium
    """
    from crible.workflows.import_sarif import MAX_SARIF_BYTES, read_sarif
    from crible.workflows.save_result import save_result

    data, here = file.read(MAX_SARIF_BYTES + 1), Path.cwd()
    name = getattr(file, "name", "<stdin>")
    results = read_sarif(data, name, here, complete=complete, at_most=max_severity)
    saved = []
    with _opened() as (ledger, settings):
        for tool, result in results.items():
            about = {"review_type": "other", "reviewer": tool, "summary": f"Imported from {tool}."}
            heading = heading_for(settings, here, **stated, **about)
            saved.append(save_result(ledger, LOCAL, result, heading, tool=tool))
    for warning in (warning for report in saved for warning in report.warnings):
        warn(warning)
    if form == "json":
        emit({"reports": [report.to_json() for report in saved]}, output)
    else:
        emit("\n".join(map(saved_in_words, saved)), output)
