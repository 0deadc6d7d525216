"""Has anybody had time to look? Most malicious releases are found within days."""

from datetime import date

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known

COOLING_DAYS = 7

QUESTION = Question(
    "age",
    "VET-012",
    "A very recent release",
    "Wait a few days, or take the release before it.",
)
NEEDS = ("project", "repository")


def judge(facts: Facts) -> Check:
    released, first = _days(facts)
    if not released:
        return QUESTION.unavailable("no date of release is given")
    age = max((facts.today - released).days, 0)
    told = {"released": str(released), "first_release": str(first)}
    if age < COOLING_DAYS:
        return QUESTION.concern(f"released on {released}, under {COOLING_DAYS} days ago", **told)
    return QUESTION.ok(f"released on {released}; the first known release was on {first}", **told)


def _days(facts: Facts) -> tuple[date | None, date | None]:
    if facts.project:
        return known(facts.release).published, min(known(facts.project).days, default=None)
    repository = known(facts.repository)
    days = {tag.name: tag.published for tag in known(repository.releases) if tag.published}
    return days.get(repository.ref), min(days.values(), default=None)
