"""How many people work on it, and how much rests on one of them?"""

from crible.model.vetting import Check, Question
from crible.reputation.checks.popularity import is_used
from crible.reputation.facts import Facts, known

ACTIVE_DAYS = 365
REGULAR_MONTHS = 3
LONE_SHARE = 0.95

QUESTION = Question(
    "contributors",
    "VET-022",
    "It rests on one person",
    "Read the code, or prefer a project that more people keep alive.",
)
NEEDS = ("repository",)


def judge(facts: Facts) -> Check:
    repository = known(facts.repository)
    people = known(repository.contributors)
    if not people:
        return QUESTION.unavailable("GitHub lists no contributor")
    years = [
        {week: n for week, n in person.commits.items() if (facts.today - week).days <= ACTIVE_DAYS}
        for person in people
    ]
    totals = [sum(year.values()) for year in years if year]
    regular = sum(len({(w.year, w.month) for w in year}) >= REGULAR_MONTHS for year in years)
    share = max(totals) / sum(totals) if totals else 0
    told = {"active": len(totals), "regular": regular, "top_share": round(share, 2)}
    summary = f"{len(totals)} active in the last year, {regular} of them regularly"
    if totals:
        summary += f"; the busiest made {share:.0%} of the commits"
    alone = len(people) == 1 or share >= LONE_SHARE
    if alone and not is_used(repository) and not facts.is_popular:
        return QUESTION.concern(f"one person, and little use: {summary}", **told)
    return QUESTION.ok(summary, **told)
