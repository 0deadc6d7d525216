"""How a model did on the scenarios of `eval`."""

from dataclasses import asdict, dataclass, field
from typing import Any

from crible.model.answer import Usage

NO_MODEL_LABEL = "no model"


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    scenario: str
    faults: list[str]
    answer: str
    notes: list[str]
    usage: Usage

    @property
    def passed(self) -> bool:
        return not self.faults


@dataclass(frozen=True, slots=True)
class Scores:
    model: str
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def passes(self) -> int:
        return sum(attempt.passed for attempt in self.attempts)

    @property
    def usage(self) -> Usage:
        total = Usage()
        for attempt in self.attempts:
            total.add(attempt.usage)
        return total

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "passes": self.passes,
            "usage": asdict(self.usage),
            "scenarios": [asdict(each) | {"passed": each.passed} for each in self.attempts],
        }
