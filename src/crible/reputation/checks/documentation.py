"""Can a newcomer find out what it is and how to use it?"""

import re

from crible.model.vetting import Check, Question
from crible.reputation.checks.popularity import is_used
from crible.reputation.facts import Facts, known
from crible.text import counted

_USAGE = re.compile(
    r"```|\.\. code|>>> |\b(?:usage|quick ?start|getting started|examples?)\b", re.I
)
_CHANGELOG = re.compile(r"(?:^|/)(?:change(?:s|log)|history|news|release(?:s|[-_]?notes))\b", re.I)
_DOCS = re.compile(r"(?:docs?|documentation|website|src/site)/", re.IGNORECASE)
_LABELS = {"usage": "usage examples", "changelog": "changelog", "docs_site": "docs site"}

QUESTION = Question(
    "documentation",
    "VET-027",
    "No documentation",
    "Read the code before you depend on it.",
)
NEEDS = ("repository",)


def judge(facts: Facts) -> Check:
    repository = known(facts.repository)
    contents = known(repository.contents)
    words = len(contents.readme.split())
    has = {
        "usage": _USAGE.search(contents.readme) is not None,
        "changelog": any(map(_CHANGELOG.search, contents.paths)),
        "docs_site": bool(repository.homepage) or any(map(_DOCS.match, contents.paths)),
    }
    if not words and not any(has.values()) and not is_used(repository):
        return QUESTION.concern("no README and no other documentation", readme_words=0, **has)
    readme = f"a README of {counted(words, 'word')}" if words else "no README"
    parts = [label if has[key] else f"no {label}" for key, label in _LABELS.items()]
    return QUESTION.ok(", ".join([readme, *parts]), readme_words=words, **has)
