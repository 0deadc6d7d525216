"""Is the repository that it claims really its own? Anybody can borrow one for its stars."""

from crible.model.vetting import Check, Question
from crible.reputation.facts import Contents, Facts, Release, Repository, known

QUESTION = Question(
    "source",
    "VET-017",
    "The repository is not its own",
    "Judge the package by its own files, not by that repository.",
)
NEEDS = ("project",)


def judge(facts: Facts) -> Check:
    release = known(facts.release)
    if not facts.repository:
        return QUESTION.unavailable("it names no repository on GitHub")
    repository = known(facts.repository)
    told = {"repository": repository.name}
    if reason := disowned(facts):
        return QUESTION.concern(reason, **told)
    if release.built_in:
        return QUESTION.ok(f"built in {repository.name}, as its attestation says", **told)
    if (facts.ecosystem, facts.name) in known(repository.contents).packages:
        return QUESTION.ok(f"{repository.name} declares this package", **told)
    return QUESTION.unavailable(f"no manifest in {repository.name} settles it", **told)


def disowned(facts: Facts) -> str:
    """Why the repository is somebody else's. Empty if nothing shows that."""
    repository, release = facts.repository, facts.release
    if not isinstance(repository, Repository) or not isinstance(release, Release):
        return ""
    if release.built_in:
        own = release.built_in.lower() in (repository.name.lower(), repository.asked_as.lower())
        return "" if own else f"claims {repository.name}, but was built in {release.built_in}"
    # Well-known packages are often generated, and then no manifest has their name.
    if not isinstance(repository.contents, Contents) or facts.is_popular:
        return ""
    names = [name for kind, name in repository.contents.packages if kind == facts.ecosystem]
    scope = facts.name.partition("/")[0] + "/"
    if not names or any(name == facts.name or name.startswith(scope) for name in names):
        return ""
    return f"claims {repository.name}, which makes {names[0]} and not {facts.name}"
