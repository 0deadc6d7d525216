"""Does it say where it was built? Few releases do, so only losing that is a concern."""

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known

QUESTION = Question(
    "provenance",
    "VET-016",
    "Provenance was dropped",
    "Ask the maintainers why: a stolen token publishes without it.",
)
NEEDS = ("project",)


def judge(facts: Facts) -> Check:
    project, release = known(facts.project), known(facts.release)
    if release.attested:
        where = f" in {release.built_in}" if release.built_in else ""
        summary = f"the index holds an attestation of its build{where}"
        return QUESTION.ok(summary, attested=True, built_in=release.built_in or None)
    last = facts.previous or next(reversed(project.before(release.version)), None)
    if last and last.attested:
        summary = f"{last.version} has an attestation of its build, and {release.version} has none"
        return QUESTION.concern(summary, attested=False)
    if release.attested is None:
        return QUESTION.unavailable("the index does not pass on attestations")
    return QUESTION.ok("no attestation, as before", attested=False)
