"""The packages that each project holds, by branch and file, as the last scan of each found them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from crible.ledger.access import Project
from crible.ledger.audit import Act
from crible.ledger.identity.reach import Reach
from crible.ledger.statements import batches, insert_all
from crible.ledger.tables import inventories, packages, projects
from crible.model.finding import Finding
from crible.model.identity import digest
from crible.model.package import Package

IDLE_BRANCH_DAYS = 30
_MAX_INDEXED_CHARS = 300  # PostgreSQL cannot index a long text.


@dataclass(frozen=True, slots=True)
class Checkout:
    """One branch of one repository of a project."""

    project: str
    branch: str
    repository: str

    @property
    def files(self) -> sa.ColumnElement[bool]:
        return sa.and_(
            inventories.c.project_id == projects.c.id,
            projects.c.name == self.project,
            inventories.c.branch == self.branch,
            inventories.c.repository == self.repository,
        )


def search_name(name: str) -> str:
    """What every spelling of a name shares. Of Maven's `group:artifact`, the artifact."""
    return re.sub(r"[-_.]+", "-", name.rpartition(":")[2].lower())[:_MAX_INDEXED_CHARS]


def replace_inventory(
    act: Act,
    project: Project,
    branch: str,
    found: Iterable[Package],
    ignored: Iterable[Finding],
    reach: Reach,
) -> None:
    """A file that the scan did not reach, or could not read, keeps its earlier packages."""
    by_file: dict[str, list[Package]] = defaultdict(list)
    hidden: dict[str | None, list[str]] = defaultdict(list)
    for package in found:
        by_file[reach.prefix + package.file_path].append(package)
    for finding in ignored:
        hidden[finding.file_path] += finding.advisory_ids
    digests = {path: digest(*map(repr, held), *hidden[path]) for path, held in by_file.items()}
    unchanged, outdated = [], []
    for row in act.db.execute(inventories.select().filter_by(project_id=project.id, branch=branch)):
        if not reach.is_same_repository(row.repository):
            continue
        if digests.get(row.file_path) == row.digest:
            unchanged.append(row.id)
            by_file.pop(row.file_path, None)
        elif row.file_path in digests or reach.is_settled(row.file_path, despite_limits=True):
            outdated.append(row.id)
    for batch in batches(outdated):
        act.db.execute(packages.delete().where(packages.c.inventory_id.in_(batch)))
        act.db.execute(inventories.delete().where(inventories.c.id.in_(batch)))
    latest = {"scanned_at": act.at, "repository": reach.repository}
    for batch in batches(unchanged):
        act.db.execute(inventories.update().where(inventories.c.id.in_(batch)), latest)
    for path, held in by_file.items():
        file = {"file_path": path, "digest": digests[path], "hidden": json.dumps(hidden[path])}
        _add(act.db, latest | file | {"project_id": project.id, "branch": branch}, held)


def _add(db: sa.Connection, file: dict[str, Any], held: Sequence[Package]) -> None:
    inventory_id = db.execute(inventories.insert().returning(inventories.c.id), file).scalar_one()
    rows = [
        {
            "inventory_id": inventory_id,
            "position": position,
            "search_name": search_name(package.name),
            "ecosystem": package.ecosystem,
            "name": package.name,
            "version": package.version,
            "line": package.line,
            "direct": package.direct,
            "dev": package.dev,
            "via": json.dumps(package.via),
        }
        for position, package in enumerate(held)
    ]
    insert_all(db, packages, rows)


def checkouts(db: sa.Connection, now: datetime) -> list[Checkout]:
    """Those still in use. Nothing says that a branch was merged, but its scans stop."""
    keys = (*projects.c["id", "name", "default_branch"], *inventories.c["branch", "repository"])
    query = sa.select(*keys, sa.func.max(inventories.c.scanned_at).label("scanned_at"))
    rows = db.execute(query.join_from(projects, inventories).group_by(*keys).order_by(*keys)).all()
    default = {row for row in rows if row.branch in Project(*row[:3]).default_branches}
    with_default = {row.id for row in default}
    return [
        Checkout(row.name, row.branch, row.repository)
        for row in rows
        if row.id not in with_default
        or row in default
        or now - row.scanned_at < timedelta(IDLE_BRANCH_DAYS)
    ]


def packages_of(db: sa.Connection, checkout: Checkout) -> list[Package]:
    p = packages.c
    query = (
        sa.select(
            p.ecosystem, p.name, p.version, inventories.c.file_path, p.line, p.direct, p.dev, p.via
        )
        .where(checkout.files, p.inventory_id == inventories.c.id)
        .order_by(inventories.c.file_path, p.position)
    )
    return [
        Package(ecosystem, name, version, path, line, direct, dev, tuple(json.loads(via)))
        for ecosystem, name, version, path, line, direct, dev, via in db.execute(query)
    ]


def hidden_in(db: sa.Connection, checkout: Checkout) -> set[tuple[str | None, str]]:
    """Each file and advisory that an ignore comment hid."""
    rows = db.execute(
        sa.select(inventories.c.file_path, inventories.c.hidden).where(checkout.files)
    )
    return {(path, name) for path, hidden in rows for name in json.loads(hidden)}
