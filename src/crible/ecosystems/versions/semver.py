"""Semantic Versioning 2.0, the order of npm, Go and crates.io."""

import re

_VERSION = re.compile(r"[v=]?([0-9]+(?:\.[0-9]+)*)([^+]*)(?:\+.*)?")
_STRICT = re.compile(r"v?[0-9]+\.[0-9]+\.[0-9]+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?")

Key = tuple[tuple[int, ...], bool, tuple[tuple[bool, int, str], ...]]


def key(version: str) -> Key | None:
    found = _VERSION.fullmatch(version)
    if not found:
        return None
    numbers = [*map(int, found[1].split("."))]
    while numbers and not numbers[-1]:
        numbers.pop()
    labels = found[2].removeprefix("-").split(".") if found[2] else ()
    return tuple(numbers), not labels, tuple(map(_label, labels))


def is_valid(version: str) -> bool:
    return _STRICT.fullmatch(version) is not None


def _label(label: str) -> tuple[bool, int, str]:
    """Numeric labels compare as numbers, and come before any word."""
    return (False, int(label), "") if label.isascii() and label.isdigit() else (True, 0, label)
