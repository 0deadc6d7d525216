"""Who can publish it? One person is a concern only where few others are watching."""

from crible.model.vetting import Check, Question
from crible.reputation.checks.popularity import is_used
from crible.reputation.facts import Facts, known
from crible.text import counted

QUESTION = Question(
    "maintainers",
    "VET-014",
    "One maintainer, and little use",
    "Read the code, or prefer a package that more people depend on.",
)
NEEDS = ("project",)


def judge(facts: Facts) -> Check:
    project = known(facts.project)
    if project.maintainers is None:
        return QUESTION.unavailable("the index does not say who maintains it")
    told = {"maintainers": list(project.maintainers), "organisation": project.organisation or None}
    if project.organisation:
        return QUESTION.ok(f"owned by the organisation {project.organisation}", **told)
    people = counted(len(project.maintainers), "maintainer")
    if len(project.maintainers) > 1:
        return QUESTION.ok(people, **told)
    if facts.is_popular or (facts.repository and is_used(known(facts.repository))):
        return QUESTION.ok(f"{people}, but widely used", **told)
    return QUESTION.concern(f"{people}, and no sign that it is widely used", **told)
