"""Have its own maintainers yanked, deprecated or archived it?"""

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known
from crible.text import shorten

MAX_REASON_CHARS = 300

QUESTION = Question(
    "withdrawn",
    "VET-013",
    "Withdrawn by its maintainers",
    "Take the release or the package that they point to.",
)
NEEDS = ("project",)


def judge(facts: Facts) -> Check:
    project, release = known(facts.project), known(facts.release)
    if release.withdrawn:
        summary = f"{release.version} is {shorten(release.withdrawn, MAX_REASON_CHARS)}"
        return QUESTION.concern(summary)
    if project.status:
        return QUESTION.concern(f"the project is {project.status}", status=project.status)
    if release.published is None:  # A mirror that drops the dates drops this as well.
        return QUESTION.unavailable("the index passes on too little to tell")
    return QUESTION.ok("neither yanked nor deprecated")
