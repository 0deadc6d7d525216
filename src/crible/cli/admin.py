"""`crible admin`: what an administrator does from a shell on the ledger's machine."""

import click

from crible.cli import admin_guidance, admin_ledger, admin_tokens, admin_users


@click.group("admin")
def command() -> None:
    """Administer the ledger.

    \b
    Examples:
      crible admin user add ada --role admin
      crible admin token add shop-ci --project shop
      crible admin guidance add security/
    """


command.add_command(admin_users.command)
command.add_command(admin_users.recover)
command.add_command(admin_tokens.command)
command.add_command(admin_guidance.command)
command.add_command(admin_ledger.default_branch)
command.add_command(admin_ledger.copy)
command.add_command(admin_ledger.share_advisories)
