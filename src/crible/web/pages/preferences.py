"""Language and theme. They belong to a browser, so they work before signing in too."""

from fastapi import APIRouter, Response

from crible.web.pages.drawing.languages import LANGUAGE_COOKIE, LANGUAGES
from crible.web.pages.drawing.rendering import THEME_COOKIE, THEMES, see
from crible.web.visitors import safe_next

_KEPT_SECONDS = 365 * 24 * 3600

router = APIRouter()


@router.get("/preferences")
def choose(language: str = "", theme: str = "", next: str = "/") -> Response:
    response = see(safe_next(next))
    if language in LANGUAGES:
        response.set_cookie(LANGUAGE_COOKIE, language, _KEPT_SECONDS, httponly=True)
    if theme in THEMES:
        response.set_cookie(THEME_COOKIE, theme, _KEPT_SECONDS, httponly=True)
    return response
