"""`crible serve`."""

import threading
import webbrowser
from dataclasses import replace

import click

from crible.accounts import links, users
from crible.cli import options
from crible.cli.console import can_ask, emit, warn
from crible.errors import InvalidInput
from crible.ledger.database import open_ledger
from crible.model.address import is_loopback
from crible.settings import Settings
from crible.web.serving import check_settings, listening, serve

DEFAULT_PORT = 8000

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"0 takes any free one.  [default: {DEFAULT_PORT}; 0 with --local]",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=1,
    metavar="N",
    show_default=True,
    help="Processes that answer requests.",
)
@click.option("--local", is_flag=True, help="For you alone: open the queue, with no account.")
@options.offline
def command(host: str, port: int | None, workers: int, local: bool, offline: bool) -> None:
    """Serve the web pages, REST under /api/v1 and MCP at /mcp.

    The first start prints a one-time link with which to create the administrator.

    \b
    Examples:
      crible serve --local
      crible serve
      CRIBLE_DATABASE_URL=postgresql://crible@db.example/crible crible serve --workers 4
    """
    settings = _for_host(options.current_settings(offline=offline), host, local)
    check_settings(settings)
    with listening(host, (0 if local else DEFAULT_PORT) if port is None else port) as listener:
        url = settings.public_url.rstrip("/") or _url(host, listener.getsockname()[1])
        if local:
            _open_queue(settings, url)
        else:
            _announce(settings, url)
        serve(listener, settings, workers, local)


def _for_host(settings: Settings, host: str, local: bool) -> Settings:
    if local and not is_loopback(host):
        raise InvalidInput("--local listens on loopback only", "Leave out --host, or --local.")
    if local:
        return replace(settings, public_url="", allowed_hosts="", trusted_proxies="")
    if not is_loopback(host) and not settings.public_url.lower().startswith("https:"):
        warn(
            "passwords and tokens will cross the network in the clear; put a TLS proxy in front, "
            "and set CRIBLE_PUBLIC_URL to its https address"
        )
    return replace(settings, allowed_hosts=f"{settings.allowed_hosts} {host}")


def _url(host: str, port: int) -> str:
    host = _EVERY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _announce(settings: Settings, url: str) -> None:
    with open_ledger(settings) as ledger:
        code = None if users.has_admin(ledger) else links.new_code(ledger, "setup")
    emit(f"Crible is at {url}, with MCP at /mcp and REST under /api/v1.")
    if code:
        emit(f"Create the first administrator. This link works once:\n\n  {url}/setup?code={code}")


def _open_queue(settings: Settings, url: str) -> None:
    with open_ledger(settings) as ledger:
        link = f"{url}/local?code={links.new_code(ledger, 'local')}"
    emit(f"Your proposals are at this link, which works once:\n\n  {link}\n\nCtrl-C stops Crible.")
    if can_ask():  # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
