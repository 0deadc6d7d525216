"""Is anybody still working on it?"""

from datetime import date

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, Repository, known
from crible.text import counted

RECENT_DAYS = 90
ABANDONED_DAYS = 2 * 365
SILENT_DAYS = 3 * 365

QUESTION = Question(
    "activity",
    "VET-021",
    "Abandoned",
    "Expect no fixes. Look for a maintained replacement.",
)
NEEDS = ("project", "repository")


def judge(facts: Facts) -> Check:
    if isinstance(facts.repository, Repository) or not facts.project:
        return _by_commits(known(facts.repository), facts.today)
    last = max(known(facts.project).days, default=None)
    if last is None:
        return QUESTION.unavailable("the index gives no dates")
    # With no commits to see, a much-used package that has been quiet may simply be finished.
    if (facts.today - last).days > SILENT_DAYS and not facts.is_popular:
        return QUESTION.concern(f"looks abandoned: no release since {last}", last_release=str(last))
    return QUESTION.ok(f"last release on {last}", last_release=str(last))


def _by_commits(repository: Repository, today: date) -> Check:
    days = [commit.day for commit in known(repository.commits)]
    if not days:
        return QUESTION.unavailable("the latest commits are all by bots")
    recent = sum((today - day).days <= RECENT_DAYS for day in days)
    told = {"last_commit": str(max(days)), "recent_commits": recent}
    if (today - max(days)).days > ABANDONED_DAYS:
        return QUESTION.concern(f"looks abandoned: no commit since {max(days)}", **told)
    at_least = "at least " if recent == len(days) else ""
    rhythm = f"{at_least}{counted(recent, 'commit')} in {RECENT_DAYS} days"
    return QUESTION.ok(f"{rhythm}, the last on {max(days)}", **told)
