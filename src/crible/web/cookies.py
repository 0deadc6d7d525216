"""Cookies that a route asks for, and that go out with whatever response it gives."""

from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from crible.web.service import public_url

_PENDING = "crible.cookies"


def read_cookie(request: Request, name: str) -> str:
    """What this request has set, or else what it came with."""
    if pending := request.scope.get(_PENDING, {}).get(name):
        return str(pending[0])
    return request.cookies.get(_full_name(request, name), "")


def set_cookie(request: Request, name: str, value: str, lasts: timedelta | None = None) -> None:
    """An empty value removes it."""
    carrier = Response()
    carrier.set_cookie(
        _full_name(request, name),
        value,
        max_age=(int(lasts.total_seconds()) if lasts else None) if value else 0,
        secure=is_https(request),
        httponly=True,
        samesite="lax",
    )
    request.scope[_PENDING][name] = (value, carrier.headers["set-cookie"])


def collect_cookies(scope: Scope) -> dict[str, tuple[str, str]]:
    """Name to value and header. It fills while the request is served."""
    pending: dict[str, tuple[str, str]] = scope.setdefault(_PENDING, {})
    return pending


def is_https(request: Request) -> bool:
    return public_url(request).lower().startswith("https:")


def _full_name(request: Request, name: str) -> str:
    """A browser lets no sibling domain set a `__Host-` cookie."""
    return f"{'__Host-' if is_https(request) else ''}crible_{name}"
