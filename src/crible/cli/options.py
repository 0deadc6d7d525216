"""The flags that several commands share, so that each is spelled and explained once."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from crible.cli.console import can_ask, warn
from crible.model.severity import SEVERITIES
from crible.settings import Settings, load_settings
from crible.text import printable

F = TypeVar("F", bound=Callable[..., Any])


def formats(*names: str) -> Callable[[F], F]:
    """`--format` (the first name is the default) and `--output`, as `form` and `output`."""
    form = click.option(
        "--format",
        "form",
        type=click.Choice(names, case_sensitive=False),
        default=names[0],
        show_default=True,
        help="The form of the result.",
    )
    output = click.option(
        "--output",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write the result to this file instead of stdout.",
    )
    return lambda command: form(output(command))


fail_on = click.option(
    "--fail-on",
    type=click.Choice((*SEVERITIES, "none"), case_sensitive=False),
    help="Exit with 1 for a finding at or above this severity.  [default: high]",
)
allow_gaps = click.option(
    "--allow-gaps", is_flag=True, help="Exit with 0, not 2, when something could not be checked."
)
offline = click.option("--offline", is_flag=True, help="Try no look-up over the network.")
model = click.option(
    "--model", metavar="PROVIDER:MODEL", help="The model to ask, or none.  [default: CRIBLE_MODEL]"
)
save = click.option("--save", is_flag=True, help="Store the result in the ledger.")
project = click.option(
    "--project", metavar="NAME", help="The ledger's project.  [default: the repository's name]"
)
server = click.option(
    "--server", metavar="URL", help="Use this team's server, with the token in CRIBLE_TOKEN."
)
author = click.option("--author", metavar="NAME", help="Who the stored report is from.")


def current_settings(**flags: Any) -> Settings:
    """The working folder's settings, under those `flags` that the user gave."""
    given = {name: value for name, value in flags.items() if value not in (None, False)}
    return replace(load_settings(consent=_ask_for_trust), **given)


def _ask_for_trust(file: Path, names: list[str]) -> bool:
    listed = ", ".join(names)
    question = printable(f"{file} sets {listed}. Trust this file as it is now?")
    if can_ask() and click.confirm(question, err=True):
        return True
    warn(f"{file} is not trusted; left out: {listed}. To allow it: crible trust {file}")
    return False
