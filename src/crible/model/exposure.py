"""Which projects hold a package, or a package that an advisory affects."""

from dataclasses import dataclass
from typing import Literal

from crible.model.record import Record
from crible.model.severity import Severity
from crible.model.tracking import Status


@dataclass(frozen=True, slots=True, kw_only=True)
class Holding(Record):
    project: str
    branch: str | None
    file_path: str | None
    ecosystem: str | None
    name: str | None
    version: str | None
    finding_id: str | None = None
    status: Status | None = None
    severity: Severity | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Exposure(Record):
    query: str
    kind: Literal["package", "advisory"]
    projects: tuple[str, ...]
    """All of them, however `matches` is paged."""
    matches: tuple[Holding, ...]
    total: int
    next_offset: int | None
    projects_searched: int
    projects_without_inventory: int
    """No saved scan lists their packages, so nothing can be said of them."""
