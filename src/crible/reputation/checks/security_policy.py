"""Does it say how to report a flaw? Most projects do not, so that is only stated."""

import re

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known

_POLICY = re.compile(r"(?:\.github/|docs/)?security\.(?:md|markdown|rst|adoc|txt)", re.IGNORECASE)

QUESTION = Question(
    "security-policy",
    "VET-026",
    "No security policy",
    "Find out how to reach its maintainers in private.",
)
NEEDS = ("repository",)


def judge(facts: Facts) -> Check:
    repository = known(facts.repository)
    if path := policy_in(known(repository.contents).paths):
        return QUESTION.ok(f"in {path}", policy=path)
    if known(repository.shared_policy):
        return QUESTION.ok("its owner has one for all repositories", policy="owner")
    return QUESTION.ok("none is published", policy=None)


def policy_in(paths: tuple[str, ...]) -> str | None:
    return next(filter(_POLICY.fullmatch, paths), None)
