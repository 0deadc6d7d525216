"""The one way out to the network, so that `--offline` holds everywhere."""

import httpx2

from crible.errors import Unavailable
from crible.settings import Settings
from crible.version import __version__

TIMEOUT_SECONDS = 20


def open_client(settings: Settings) -> httpx2.Client:
    """A client that follows redirects. It drops `Authorization` when one leaves the origin."""
    if settings.offline:
        raise Unavailable("offline: no look-up was tried")
    return httpx2.Client(
        follow_redirects=True,
        timeout=TIMEOUT_SECONDS,
        headers={"User-Agent": f"crible/{__version__}"},
    )


def open_confidential_client(url: str, timeout: float = TIMEOUT_SECONDS) -> httpx2.Client:
    """For a service that the user named, and so reached even offline. It follows no redirect.

    Loopback is never reached through a proxy, which would see plain HTTP.
    """
    return httpx2.Client(
        timeout=timeout,
        headers={"User-Agent": f"crible/{__version__}"},
        trust_env=url.lower().startswith("https:"),
    )
