"""A record's severity: from its CVSS 3 or 4 vectors, else from its database's own word."""

from collections.abc import Iterable
from functools import lru_cache

from cvss import CVSS3, CVSS4
from cvss.exceptions import CVSSError

from crible.model.severity import Severity, worst

_FLOORS: tuple[tuple[float, Severity], ...] = ((9, "critical"), (7, "high"), (4, "medium"))
_WORDS: dict[str, Severity] = {
    "critical": "critical",
    "high": "high",
    "moderate": "medium",
    "medium": "medium",
    "low": "low",
    # RustSec's notices that are not vulnerabilities.
    "unmaintained": "low",
    "notice": "low",
}


def rate(vectors: Iterable[str], words: Iterable[str]) -> tuple[Severity | None, float | None]:
    """The severity and the highest base score. Either is None where the record does not say."""
    scores = [score for vector in vectors if (score := _base_score(vector)) is not None]
    if scores:
        score = max(scores)
        return next((severity for floor, severity in _FLOORS if score >= floor), "low"), score
    stated = [_WORDS[word.lower()] for word in words if word.lower() in _WORDS]
    return (worst(stated) if stated else None), None


@lru_cache(maxsize=4096)
def _base_score(vector: str) -> float | None:
    try:
        return float((CVSS4 if vector.startswith("CVSS:4") else CVSS3)(vector.strip()).base_score)
    except CVSSError:
        return None
