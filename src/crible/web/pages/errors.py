"""The page for a request that cannot be met."""

from contextlib import suppress

from fastapi import Request, Response

from crible.errors import CribleError, Unavailable
from crible.web.pages.drawing.rendering import render, render_bare
from crible.web.visitors import known_visitor


def error_page(request: Request, status: int, error: CribleError | None = None) -> Response:
    """It needs the ledger only for the menu, and does without when that is what failed."""
    if status < 500 and known_visitor(request):
        with suppress(Unavailable):
            return render(request, "error", refused=error, status=status, code=status)
    return render_bare(request, "error", refused=error, status=status, code=status)
