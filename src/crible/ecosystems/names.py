"""The ecosystems, as OSV spells them, and when two package names are the same package."""

import re

PYPI = "PyPI"
NPM = "npm"
MAVEN = "Maven"
GO = "Go"
CRATES = "crates.io"
ECOSYSTEMS = (PYPI, NPM, MAVEN, GO, CRATES)

GIT = "GIT"
"""OSV's name for records about a repository rather than a package."""

_BY_WORD = {name.lower(): name for name in (*ECOSYSTEMS, GIT)} | {
    "python": PYPI,
    "gradle": MAVEN,
    "golang": GO,
    "cargo": CRATES,
    "crates": CRATES,
}
_SEPARATORS = re.compile(r"[-_.]+")


def ecosystem_named(word: str) -> str | None:
    return _BY_WORD.get(word.strip().lower())


def canonical_name(ecosystem: str, name: str) -> str:
    """PyPI ignores case and separators (PEP 503). Elsewhere `JSONStream` is not `jsonstream`."""
    return _SEPARATORS.sub("-", name).lower() if ecosystem == PYPI else name
