"""How many people have noticed it? Stars can be bought, so they never decide alone."""

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, Repository, known
from crible.text import counted

STARS_OF_REAL_USE = 100

QUESTION = Question(
    "popularity",
    "VET-020",
    "Little use",
    "Read the code before you depend on it.",
)
NEEDS = ("repository",)


def judge(facts: Facts) -> Check:
    repository = known(facts.repository)
    if repository.stars is None or repository.forks is None:
        return QUESTION.unavailable("GitHub gave no counts")
    summary = f"{counted(repository.stars, 'star')}, {counted(repository.forks, 'fork')}"
    if repository.fork_of:
        summary += f"; itself a fork of {repository.fork_of}"
    return QUESTION.ok(summary, stars=repository.stars, forks=repository.forks)


def is_used(repository: Repository) -> bool:
    return (repository.stars or 0) >= STARS_OF_REAL_USE
