"""Was it published by somebody new? That is how a hand-over or a takeover shows."""

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known

QUESTION = Question(
    "publisher",
    "VET-015",
    "A new publisher",
    "Find out who the publisher is, and read what changed.",
)
NEEDS = ("project",)


def judge(facts: Facts) -> Check:
    project, release = known(facts.project), known(facts.release)
    if release.publisher is None:
        return QUESTION.unavailable("the index does not say who published it")
    earlier = project.before(release.version)
    if facts.previous:
        earlier = [*project.before(facts.previous.version), facts.previous]
    told = {"publisher": release.publisher}
    named = [each for each in earlier if each.publisher]
    if not named:
        return QUESTION.ok(f"{release.publisher}; no earlier publisher is known", **told)
    last = named[-1]
    if any(each.publisher == release.publisher for each in named):
        return QUESTION.ok(f"{release.publisher}, who has published it before", **told)
    if release.built_in and f"/{release.built_in.lower()}" in last.repository.lower():
        return QUESTION.ok(f"now published by the workflow of {release.built_in}", **told)
    summary = f"{release.publisher} is a new publisher; {last.version} came from {last.publisher}"
    return QUESTION.concern(summary, **told, earlier_publisher=last.publisher)
