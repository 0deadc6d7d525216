"""A scan's result in the form that was asked for."""

from pathlib import Path

from crible.cli.console import emit, pen_for, warn
from crible.model.result import Result

FORMATS = ("text", "json", "sarif", "markdown", "cyclonedx")


def show_result(
    result: Result,
    form: str,
    output: Path | None,
    *,
    folder: str = "",
    everything: bool = False,
    allow_gaps: bool = False,
) -> None:
    for warning in result.warnings:
        warn(warning)
    match form:
        case "json":
            emit(result.to_json(), output)
        case "sarif":
            from crible.render.sarif import to_sarif

            emit(to_sarif(result), output)
        case "cyclonedx":
            from crible.render.cyclonedx import to_cyclonedx

            emit(to_cyclonedx(result), output)
        case "markdown":
            from crible.render.markdown import to_markdown

            emit(to_markdown(result), output)
        case _:
            from crible.render.terminal import render_result

            pen = pen_for(output)
            text = render_result(
                result, pen, folder=folder, everything=everything, allow_gaps=allow_gaps
            )
            emit(text, output)
