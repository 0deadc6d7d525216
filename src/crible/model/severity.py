"""How bad a finding is, and how sure we are of it: two separate scales."""

from collections.abc import Iterable
from typing import Literal, get_args

Severity = Literal["critical", "high", "medium", "low", "info"]
Confidence = Literal["high", "medium", "low"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)

RANK: dict[str, int] = {severity: rank for rank, severity in enumerate(reversed(SEVERITIES))}


def reaches(severity: Severity, threshold: str) -> bool:
    """Whether `severity` is at or above `threshold`. Nothing reaches `none`."""
    return threshold != "none" and RANK[severity] >= RANK[threshold]


def worst(severities: Iterable[Severity]) -> Severity:
    return max(severities, key=RANK.__getitem__, default="info")
