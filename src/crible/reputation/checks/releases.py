"""How often does it release, and how far behind is this version?"""

import re
from datetime import date

from crible.ecosystems.names import MAVEN
from crible.ecosystems.versions import version_key
from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known
from crible.reputation.tags import version_of
from crible.text import counted

RHYTHM_DAYS = 365

_PRERELEASE = re.compile(r"\d(?:a|b|rc|\.dev)\d|-(?!jre|android|final|ga)", re.IGNORECASE)

QUESTION = Question(
    "releases",
    "VET-023",
    "Behind the latest release",
    "Prefer the latest release.",
)
NEEDS = ("project", "repository")


def judge(facts: Facts) -> Check:
    version, days = _history(facts)
    if not days:
        return QUESTION.ok("it publishes no releases", latest=None)
    latest = list(days)[-1]
    yearly = sum((facts.today - day).days <= RHYTHM_DAYS for day in days.values() if day)
    rhythm = f"; {counted(yearly, 'release')} in the last year" if any(days.values()) else ""
    behind = len(days) - 1 - list(days).index(version) if version in days else None
    told = {"latest": latest, "behind": behind, "last_year": yearly}
    if behind is None:
        return QUESTION.ok(f"the latest release is {latest}{rhythm}", **told)
    place = f"{counted(behind, 'release')} behind {latest}" if behind else "the latest release"
    return QUESTION.ok(place + rhythm, **told)


def _history(facts: Facts) -> tuple[str, dict[str, date | None]]:
    """The version in question, and the day of each final release, from the lowest."""
    if facts.project:
        releases = known(facts.project).releases.values()
        final = [r for r in releases if not _PRERELEASE.search(r.version)] or releases
        return known(facts.release).version, {r.version: r.published for r in final}
    repository = known(facts.repository)
    tags = [tag for tag in reversed(known(repository.releases)) if not tag.prerelease]
    if all(version_of(tag.name) for tag in tags):  # A fix to an old series is not the latest.
        tags.sort(key=lambda tag: version_key(MAVEN, version_of(tag.name)))
    return repository.ref, {tag.name: tag.published for tag in tags}
