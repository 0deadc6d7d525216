"""`crible admin`: what an administrator does from a shell on the ledger's machine."""

import click

from crible.cli import admin_guidance


@click.group("admin")
def command() -> None:
    """Administer the ledger.

    \b
    Examples:
      crible admin guidance add security/
    """


command.add_command(admin_guidance.command)
