"""PyPI's order (PEP 440), with a place for the older versions that do not follow it."""

import re

from packaging.version import InvalidVersion, Version

_LEADING_NUMBERS = re.compile(r"v?([0-9]+(?:\.[0-9]+)*)")


def key(version: str) -> tuple[Version, int, str] | None:
    # A local build such as 1.13.0+cpu has the flaws of the release that it was built from.
    public = version.partition("+")[0]
    try:
        return Version(public), 0, ""
    except InvalidVersion:
        release = _LEADING_NUMBERS.match(public)
        # As setuptools once did, read an unknown suffix (0.3.2d) as coming before the release.
        return (Version(release[1]), -1, public[release.end() :]) if release else None


def is_valid(version: str) -> bool:
    place = key(version)
    return place is not None and place[1] == 0
