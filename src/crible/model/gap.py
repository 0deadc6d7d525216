"""What could not be examined."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True, order=True)
class Gap:
    """A blocking gap changes the exit code. An expected limit is only listed."""

    subject: str
    reason: str
    blocking: bool = False

    def to_json(self) -> dict[str, Any]:
        return {"subject": self.subject, "reason": self.reason, "blocking": self.blocking}
