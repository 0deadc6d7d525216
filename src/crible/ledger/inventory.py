"""The packages that each project holds, by branch and file, as the last scan of each found them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import sqlalchemy as sa

from crible.ledger.access import Project
from crible.ledger.identity.reach import Reach
from crible.ledger.statements import batches, for_each
from crible.ledger.tables import inventories, packages, projects
from crible.model.identity import digest
from crible.model.package import Package

_MAX_INDEXED_CHARS = 300  # PostgreSQL cannot index a long text.


@dataclass(frozen=True, slots=True)
class Checkout:
    """One branch of one repository of a project."""

    project: str
    branch: str
    repository: str


def search_name(name: str) -> str:
    """What every spelling of a name shares. Of Maven's `group:artifact`, the artifact."""
    return re.sub(r"[-_.]+", "-", name.rpartition(":")[2].lower())[:_MAX_INDEXED_CHARS]


def replace_inventory(
    db: sa.Connection, project: Project, branch: str, found: Iterable[Package], reach: Reach
) -> None:
    """A file that the scan did not reach, or could not read, keeps its earlier packages."""
    by_file = defaultdict(list)
    for package in found:
        by_file[reach.prefix + package.file_path].append(replace(package, file_path=""))
    digests = {path: digest(*map(repr, listed)) for path, listed in by_file.items()}
    outdated = []
    mine = inventories.select().where(
        inventories.c.project_id == project.id, inventories.c.branch == branch
    )
    for row in db.execute(mine).all():
        if not reach.is_same_repository(row.repository):
            continue
        if digests.get(row.file_path) == row.digest:
            by_file.pop(row.file_path, None)
        elif row.file_path in digests or reach.is_settled(row.file_path, despite_limits=True):
            outdated.append(row.id)
    for batch in batches(outdated):
        db.execute(packages.delete().where(packages.c.inventory_id.in_(batch)))
        db.execute(inventories.delete().where(inventories.c.id.in_(batch)))
    place = {"project_id": project.id, "branch": branch, "repository": reach.repository}
    for path, listed in by_file.items():
        file = place | {"file_path": path, "digest": digests[path]}
        inventory_id = db.execute(
            inventories.insert().returning(inventories.c.id), file
        ).scalar_one()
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
            for position, package in enumerate(listed)
        ]
        for_each(db, packages.insert(), rows)


def checkouts(db: sa.Connection) -> list[Checkout]:
    columns = (projects.c.name, inventories.c.branch, inventories.c.repository)
    query = sa.select(*columns).join_from(projects, inventories).distinct().order_by(*columns)
    return [Checkout(*row) for row in db.execute(query)]


def packages_of(db: sa.Connection, checkout: Checkout) -> list[Package]:
    query = (
        sa.select(packages, inventories.c.file_path)
        .select_from(projects.join(inventories).join(packages))
        .where(projects.c.name == checkout.project, inventories.c.branch == checkout.branch)
        .where(inventories.c.repository == checkout.repository)
        .order_by(inventories.c.file_path, packages.c.position)
    )
    return [
        Package(
            r.ecosystem,
            r.name,
            r.version,
            r.file_path,
            r.line,
            r.direct,
            r.dev,
            (*json.loads(r.via),),
        )
        for r in db.execute(query)
    ]
