"""The ids that users see. A letter keeps a report's from being taken for a finding's."""

import re
from dataclasses import dataclass

from crible.errors import NotFound
from crible.text import shorten


@dataclass(frozen=True, slots=True)
class Numbering:
    letter: str
    noun: str
    remedy: str

    def id(self, number: int) -> str:
        return f"{self.letter}-{number}"

    def number(self, written: str | int) -> int:
        pattern = rf"(?:{self.letter}-)?([0-9]{{1,18}})"
        if found := re.fullmatch(pattern, str(written).strip().upper()):
            return int(found[1])
        raise self.missing(str(written))

    def missing(self, written: str | int) -> NotFound:
        name = self.id(written) if isinstance(written, int) else shorten(written, 40)
        return NotFound(f"there is no {self.noun} {name}", self.remedy)


REPORT = Numbering("R", "report", "List the reports to see their ids.")
FINDING = Numbering("F", "finding", "A stored report gives each finding's id.")
PROPOSAL = Numbering("P", "proposal", "List the proposals to see their ids.")
