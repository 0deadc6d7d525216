"""What `crible doctor` says of one part of the installation."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Diagnosis:
    part: str
    state: Literal["ok", "absent", "broken"]
    """`absent` is for what was never set up, and only some commands need."""
    summary: str
    remedy: str = ""
