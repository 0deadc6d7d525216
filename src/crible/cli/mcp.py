"""`crible mcp`."""

import signal
import sys

import click

from crible.cli import options
from crible.cli.console import say


@click.command("mcp")
def command() -> None:
    """Serve MCP on stdio, for a coding assistant.

    An editor starts this command by itself, once `crible init` has added it to its settings.

    \b
    Examples:
      crible init
      claude mcp add crible -- crible mcp
    """
    from crible.mcp_server.stdio import serve

    settings = options.current_settings()
    if sys.stdin.isatty():
        say("Waiting for an MCP client on stdin. To set up an editor, run `crible init`.")
    # A thread that waits on stdin cannot be interrupted, and a save is one transaction anyway.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve(settings)
