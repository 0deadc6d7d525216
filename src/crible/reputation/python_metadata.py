"""A Python distribution's own description of itself: METADATA, PKG-INFO and requirement lines."""

from collections.abc import Iterable
from email.message import Message
from email.parser import HeaderParser

from packaging.requirements import Requirement as Parsed

from crible.errors import InvalidInput
from crible.model.targets import github_address
from crible.reputation.facts import Requirement
from crible.text import shorten

_SOURCE_LABELS = ("source", "code", "repo", "github", "home")


def headers(text: str) -> Message:
    return HeaderParser().parsestr(text)


def requirements(lines: Iterable[object], extras: tuple[str, ...] = ()) -> tuple[Requirement, ...]:
    """Those that apply on this machine, with these extras."""
    found = []
    for line in map(str, lines):
        try:
            parsed = Parsed(line)
            marker = parsed.marker
            applies = not marker or any(marker.evaluate({"extra": e}) for e in ("", *extras))
        except (ValueError, KeyError, RecursionError) as error:
            raise InvalidInput(f"the requirement {shorten(line, 60)} is malformed") from error
        if applies:
            wanted = tuple(sorted(parsed.extras))
            found.append(Requirement(parsed.name, str(parsed.specifier), wanted, parsed.url or ""))
    return tuple(found)


def project_urls(metadata: Message) -> dict[str, str]:
    pairs = (str(line).partition(",") for line in metadata.get_all("Project-URL", []))
    return {label: url.strip() for label, _, url in pairs} | {"home": str(metadata["Home-page"])}


def claimed_repository(urls: dict[str, str], github_url: str) -> str:
    """The link that is most likely to be the source, and not a sponsor's page."""

    def rank(label: str) -> int:
        fitting = (n for n, word in enumerate(_SOURCE_LABELS) if word in label.lower())
        return next(fitting, len(_SOURCE_LABELS))

    for label in sorted(urls, key=rank):
        try:
            target = github_address(urls[label], github_url)
        except InvalidInput:
            continue
        if target and not target.name.startswith(("sponsors/", "orgs/")):
            return urls[label]
    return ""
