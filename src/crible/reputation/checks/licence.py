"""May it be used at all?"""

import re

from crible.model.vetting import Check, Question
from crible.reputation.facts import Facts, known

_LICENCE_FILE = re.compile(r"(?:^|/)(?:(?:un)?licen[cs]e|copying)[^/]*$", re.IGNORECASE)

QUESTION = Question(
    "licence",
    "VET-025",
    "No licence",
    "Ask its author for one: without it, you have no right to use the code.",
)
NEEDS = ("repository",)


def judge(facts: Facts) -> Check:
    repository = known(facts.repository)
    if repository.licence == "NOASSERTION":
        return QUESTION.ok("a licence that GitHub does not recognise: read it", licence="other")
    if repository.licence:
        return QUESTION.ok(repository.licence, licence=repository.licence)
    contents = known(repository.contents)
    if path := next(filter(_LICENCE_FILE.search, contents.paths), None):
        return QUESTION.ok(f"stated in {path}", licence="other")
    if re.search(r"\blicen[cs]e", contents.readme, re.IGNORECASE):
        return QUESTION.ok("stated only in the README", licence="other")
    return QUESTION.concern(f"{repository.name} has no licence", licence=None)
