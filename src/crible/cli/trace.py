"""`crible trace`: questioning a trace. The commands that make one are in `trace_recording`."""

from pathlib import Path

import click

from crible.cli import options, trace_chat, trace_recording
from crible.cli.console import emit, pen_for, say, warn
from crible.running.queries import DEFAULT_LIMITS, QueryLimits, query, schema_text, worked_examples

database_argument = click.argument("database", metavar="DB", type=click.Path(path_type=Path))


@click.group("trace", commands=[*trace_recording.COMMANDS, trace_chat.command])
def command() -> None:
    """Record what a program really does, and question the record.

    \b
    Examples:
      crible trace run -o build.db -- make
      crible trace run --sandbox -- sh install.sh
      crible trace report build.db
      crible trace sql build.db "SELECT path FROM files WHERE written"
    """


@command.command()
@database_argument
@options.formats("text", "json", "markdown", "html", "sarif")
@click.option("--all", "everything", is_flag=True, help="List every process, file and finding.")
@options.fail_on
@options.allow_gaps
@options.save
@options.project
@options.author
def report(
    database: Path,
    form: str,
    output: Path | None,
    everything: bool,
    fail_on: str | None,
    allow_gaps: bool,
    save: bool,
    project: str | None,
    author: str | None,
) -> None:
    """Say what the program did, why it died, and whether to worry.

    \b
    Examples:
      crible trace report trace.db
      crible trace report trace.db --format html --output trace.html
    """
    from crible.render.trace import render_as
    from crible.workflows.trace_report import capabilities_of, report_trace

    settings = options.current_settings(fail_on=fail_on)
    result = report_trace(database)
    result.fail_on = settings.fail_on
    emit(render_as(form, result, pen_for(output), everything), output)
    if save:
        from crible.cli.saving import save_to_ledger

        save_to_ledger(
            result,
            settings,
            review_type="trace",
            project=project,
            author=author,
            folder=Path.cwd(),
            summary=result.headline,
            details={"target": result.command_line, "capabilities": capabilities_of(database)},
        )
    click.get_current_context().exit(result.exit_code(settings.fail_on, allow_gaps))


@command.command()
@database_argument
@click.argument("statement", metavar="QUERY")
@options.formats("text", "json", "csv")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=DEFAULT_LIMITS.seconds,
    show_default=True,
    metavar="SECONDS",
    help="Give up on the query after this long.",
)
@click.option(
    "--max-rows",
    type=click.IntRange(1),
    default=DEFAULT_LIMITS.rows,
    show_default=True,
    metavar="N",
    help="Give at most this many rows.",
)
@click.option(
    "--max-bytes",
    type=click.IntRange(1),
    default=DEFAULT_LIMITS.bytes,
    show_default=True,
    metavar="N",
    help="Give at most this much text.",
)
def sql(
    database: Path,
    statement: str,
    form: str,
    output: Path | None,
    timeout: float,
    max_rows: int,
    max_bytes: int,
) -> None:
    """Run one read-only SQL query. `crible trace schema` lists the tables.

    \b
    Examples:
      crible trace sql trace.db "SELECT DISTINCT address, port FROM connections"
      crible trace sql trace.db "SELECT * FROM search WHERE raw LIKE '%.ssh%'" --format json
    """
    from crible.render.trace_rows import rows_csv, rows_table

    rows = query(database, statement, QueryLimits(seconds=timeout, rows=max_rows, bytes=max_bytes))
    if form == "json":
        emit(rows.to_json(), output)
    else:
        emit(rows_csv(rows) if form == "csv" else rows_table(rows, pen_for(output)), output)
    if rows.truncated:
        warn(f"The answer stops at {rows.truncated}. Raise --max-rows or --max-bytes for more.")
    for note in rows.notes:
        say(note, "note")


@command.command()
def schema() -> None:
    """Print a trace's tables, and a query for each usual question."""
    examples = (f"-- {question}\n{statement}" for question, statement in worked_examples())
    emit("\n\n".join((schema_text(), *examples)))
