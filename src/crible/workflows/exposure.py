"""Which projects hold this package, or a package that this advisory affects?"""

import json
import re
from dataclasses import replace
from datetime import date

import sqlalchemy as sa

from crible.ecosystems.names import ecosystem_named
from crible.ecosystems.purls import from_purl
from crible.ledger import arguments
from crible.ledger.access import in_sight
from crible.ledger.database import Ledger
from crible.ledger.ids import FINDING
from crible.ledger.inventory import search_name
from crible.ledger.standing import status_on
from crible.ledger.statements import AnyRow, AnySelect, count
from crible.ledger.tables import (
    claims,
    finding_advisories,
    findings,
    inventories,
    packages,
    presences,
    projects,
)
from crible.model.caller import Caller
from crible.model.exposure import Exposure, Holding

MAX_QUERY_CHARS = 500

_ADVISORY_ID = re.compile(r"GHSA(-\w{4}){3}|[A-Z]{2,12}(-[A-Z]{2,8})?-(19|20)\d\d-[\w:-]+", re.I)
_NAME_AND_VERSION = re.compile(r"(.+?)(?:\s*(?:@|==|\s)\s*([^@\s]+))?")


def find_exposure(
    ledger: Ledger, caller: Caller, query: str, limit: int = 100, offset: int = 0
) -> Exposure:
    """`query` is an advisory's id or alias, `[ecosystem:]name[@version]`, or a package URL."""
    query = " ".join(arguments.text("query", query, MAX_QUERY_CHARS, required=True).split())
    limit, offset = arguments.paging(limit, offset)
    visible = in_sight(caller)
    with ledger.reading() as db:
        # A few packages are named like an advisory.
        holders = _holders(query).where(visible)
        is_advisory = bool(_ADVISORY_ID.fullmatch(query)) and not db.scalar(
            holders.exists().select()
        )
        found = _affected(query, ledger.today()).where(visible) if is_advisory else holders
        rows = db.execute(found.limit(limit).offset(offset))
        matches = tuple(map(_affected_holding if is_advisory else _holding, rows))
        everything = found.order_by(None).subquery()
        total = count(db, everything)
        listed = sa.exists().where(inventories.c.project_id == projects.c.id)
        return Exposure(
            query=query,
            kind="advisory" if is_advisory else "package",
            projects=tuple(sorted(db.scalars(sa.select(everything.c.project).distinct()))),
            matches=matches,
            total=total,
            next_offset=offset + limit if offset + limit < total else None,
            projects_searched=count(db, projects, visible, listed),
            projects_without_inventory=count(db, projects, visible, ~listed),
        )


def _package_in(query: str) -> tuple[str | None, str, str]:
    """Ecosystem, name and version, as far as they are given."""
    if query.lower().startswith("pkg:"):
        purl = from_purl(query)
        return purl.ecosystem or purl.type, purl.name, purl.version
    start, _, rest = query.partition(":")
    ecosystem = ecosystem_named(start) if rest else None
    parts = _NAME_AND_VERSION.fullmatch(rest if ecosystem else query)
    assert parts
    name, version = parts[1].strip(), parts[2] or ""
    if name.count(":") == 2 and not version:  # Maven's own `group:artifact:version`.
        name, _, version = name.rpartition(":")
    return ecosystem, name, version


def _holders(query: str) -> AnySelect:
    ecosystem, name, version = _package_in(query)
    conditions = [packages.c.search_name == search_name(name)]
    if ":" in name:
        conditions.append(sa.func.lower(packages.c.name) == name.lower())
    if ecosystem:
        conditions.append(packages.c.ecosystem == ecosystem)
    if version:
        conditions.append(packages.c.version == version)
    columns = (
        projects.c.name.label("project"),
        *inventories.c["branch", "file_path"],
        *packages.c["ecosystem", "name", "version"],
    )
    rows = packages.join(inventories).join(projects)
    return sa.select(*columns).select_from(rows).where(*conditions).distinct().order_by(*columns)


def _holding(row: AnyRow) -> Holding:
    return replace(Holding(**row._asdict()), branch=row.branch or None)


def _affected(advisory_id: str, today: date) -> AnySelect:
    """Whatever was decided of them: a package that is accepted is still held."""
    rows = (
        finding_advisories.join(findings)
        .join(projects)
        .join(presences)
        .join(claims, claims.c.digest == findings.c.claim)
    )
    return (
        sa.select(
            projects.c.name.label("project"),
            *presences.c["branch", "scanned_path"],
            *findings.c["id", "severity"],
            status_on(today),
            claims.c.body,
        )
        .select_from(rows)
        .where(finding_advisories.c.advisory_id == advisory_id.upper())
        .where(presences.c.scanned_path.is_not(None), ~presences.c.gone)
        .where(~findings.c.scanner.startswith("vet:"))
        .order_by(projects.c.name, presences.c.branch, findings.c.id)
    )


def _affected_holding(row: AnyRow) -> Holding:
    package = json.loads(row.body).get("package", {})
    return Holding(
        project=row.project,
        branch=row.branch or None,
        file_path=row.scanned_path or None,
        ecosystem=package.get("ecosystem"),
        name=package.get("name"),
        version=package.get("version"),
        finding_id=FINDING.id(row.id),
        status=row.status,
        severity=row.severity,
    )
