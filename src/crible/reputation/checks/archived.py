"""Has its repository been archived, or moved?"""

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known

QUESTION = Question(
    "archived",
    "VET-024",
    "The repository is archived",
    "Expect no fixes. Look for a maintained replacement.",
)
NEEDS = ("repository",)


def judge(facts: Facts) -> Check:
    repository = known(facts.repository)
    if repository.archived is None:
        return QUESTION.unavailable("GitHub did not say")
    moved = repository.name.lower() != repository.asked_as.lower()
    told = {"archived": repository.archived, "moved_from": repository.asked_as if moved else None}
    if repository.archived:
        return QUESTION.concern(f"{repository.name} is archived", **told)
    move = f"; {repository.asked_as} has moved to {repository.name}" if moved else ""
    return QUESTION.ok(f"not archived{move}", **told)
