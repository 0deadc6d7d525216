"""What one step of the search is asked, and what it answers. Both are plain, cacheable data."""

import marshal
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from crible.reading.flows.project import Question

FunctionId = tuple[str, int]
Site = tuple[int, int, int, int]
Toward = tuple[FunctionId, ...]
"""The functions through which a word leads to a sink."""


class Task(NamedTuple):
    path: str
    words: tuple[tuple[str, Toward], ...]


class Sighting(NamedTuple):
    """Something seen at a sink."""

    rule_id: str
    path: str
    site: Site
    outcome: str
    function: FunctionId | None
    """The data is a parameter of this function: where that has callers, they decide instead."""
    presumed: bool
    steps: tuple[tuple[str, int, str], ...]


@dataclass(slots=True)
class Report:
    sightings: dict[tuple[Any, ...], Sighting] = field(default_factory=dict)
    wanted: dict[tuple[str, str], set[FunctionId]] = field(default_factory=dict)
    """The words whose users are to be analysed next, each with the file that defines it."""
    called: set[FunctionId] = field(default_factory=set)
    dead: set[tuple[str, int]] = field(default_factory=set)
    """The lines of sinks in branches that are never taken."""
    gaps: list[tuple[str, int, str]] = field(default_factory=list)
    places: dict[tuple[str, Site], tuple[str, tuple[int, int]]] = field(default_factory=dict)
    """The anchor and the span of each sink that may be reported."""
    asked: dict[Question, Any] = field(default_factory=dict)

    def want(self, word: str, path: str, toward: Iterable[FunctionId]) -> None:
        self.wanted.setdefault((word, path), set()).update(toward)

    def to_bytes(self) -> bytes:
        sightings = [*map(tuple, self.sightings.values())]
        return marshal.dumps(
            (sightings, self.wanted, self.called, self.dead, self.gaps, self.places, self.asked)
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Report":
        sightings, *rest = marshal.loads(data)
        return cls({one[:-1]: Sighting(*one) for one in sightings}, *rest)
