"""Web addresses to which something confidential is sent."""

import ipaddress
from urllib.parse import urlsplit

from crible.errors import InvalidInput

MAX_URL_CHARS = 2_000


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def web_address(written: str, what: str) -> str:
    """`what` names the setting or the flag, for the refusal."""
    url = written.strip()
    try:
        parts = urlsplit(url)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole or len(url) > MAX_URL_CHARS or not url.isprintable() or {" ", "\\"} & set(url):
        raise InvalidInput(f"{what} is not a web address", "Write it like https://crible.example.")
    if "@" in parts.netloc:
        raise InvalidInput(f"{what} must not hold a name or a password")
    return url


def confidential_address(written: str, what: str) -> str:
    url = web_address(written, what)
    parts = urlsplit(url)
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise InvalidInput(f"{what} must use https", "Plain HTTP is for loopback only.")
    return url
