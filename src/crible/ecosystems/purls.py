"""Package URLs (`pkg:pypi/django@4.2`), to and from OSV's ecosystems and names."""

from typing import NamedTuple

from packageurl import PackageURL

from crible.ecosystems.names import CRATES, GO, MAVEN, NPM, PYPI, canonical_name
from crible.errors import InvalidInput
from crible.text import shorten

_TYPES = {PYPI: "pypi", NPM: "npm", MAVEN: "maven", GO: "golang", CRATES: "cargo"}
_ECOSYSTEMS = {purl_type: ecosystem for ecosystem, purl_type in _TYPES.items()}


class Purl(NamedTuple):
    ecosystem: str | None
    """None for a type that has no ecosystem here."""
    type: str
    name: str
    version: str
    qualifiers: dict[str, str]


def to_purl(ecosystem: str, name: str, version: str = "") -> str:
    namespace, _, last = name.rpartition(":" if ecosystem == MAVEN else "/")
    if ecosystem == GO and version[:1].isdigit() and name != "stdlib":
        version = f"v{version}"
    purl_type = _TYPES.get(ecosystem, "generic")
    return PackageURL(purl_type, namespace or None, last or name, version or None).to_string()


def from_purl(text: str) -> Purl:
    try:
        purl = PackageURL.from_string(text.strip())
    except ValueError as error:
        raise InvalidInput(f"`{shorten(text, 80)}` is not a package URL") from error
    ecosystem = _ECOSYSTEMS.get(purl.type)
    separator = ":" if ecosystem == MAVEN else "/"
    name = f"{purl.namespace}{separator}{purl.name}" if purl.namespace else purl.name
    if ecosystem == NPM and (start := text.lower().find(purl.name, len("pkg:npm/"))) >= 0:
        # The library lowers npm names, but old ones have capitals and advisories keep them.
        name = name.removesuffix(purl.name) + text[start : start + len(purl.name)]
    version = purl.version or ""
    return Purl(
        ecosystem,
        purl.type,
        canonical_name(ecosystem or "", name),
        version.removeprefix("v") if ecosystem == GO else version,
        purl.qualifiers if isinstance(purl.qualifiers, dict) else {},
    )
