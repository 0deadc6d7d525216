"""Which findings count as open on a given day. Expiry and reopening are derived, never written."""

from collections.abc import Mapping
from datetime import date

import sqlalchemy as sa

from crible.ledger.access import Project
from crible.ledger.ids import FINDING
from crible.ledger.tables import findings, presences
from crible.model.severity import SEVERITIES
from crible.model.tracking import BriefFinding, Status

# `fixed_after_report` is 0 unless the latest decision is `fixed`, which a later sighting undoes.
NOT_FIXED = findings.c.last_report_id > findings.c.fixed_after_report
SEEN_SINCE_FIXED = presences.c.last_report_id > findings.c.fixed_after_report


def is_open(today: date) -> sa.ColumnElement[bool]:
    return NOT_FIXED & (findings.c.expires_on.is_(None) | (findings.c.expires_on <= today))


def status_on(today: date) -> sa.Label[Status]:
    return sa.case((is_open(today), "open"), else_=findings.c.decided_status).label("status")


def counts_on(project: Project, branch: str) -> sa.ColumnElement[bool]:
    """Seen on that branch, the default one or none. With no branch, every finding counts."""
    return seen_on(branch, "", *project.default_branches) if branch else sa.true()


def seen_on(*branches: str) -> sa.Exists:
    """One that came back after a fix counts only where it did."""
    there = (presences.c.finding_id == findings.c.id) & presences.c.branch.in_(branches)
    return sa.exists().correlate(findings).where(there, SEEN_SINCE_FIXED | ~NOT_FIXED)


def worst_open(
    db: sa.Connection,
    project: Project,
    today: date,
    branch: str,
    counts: Mapping[str, int],
    limit: int,
) -> tuple[BriefFinding, ...]:
    """Asked one severity at a time, so that the index gives the order and nothing is sorted."""
    f = findings.c
    query = (
        sa.select(f.id, f.title, f.file_path, f.line_start)
        .where(f.project_id == project.id, is_open(today), counts_on(project, branch))
        .order_by(f.id)
    )
    found: list[BriefFinding] = []
    for severity in SEVERITIES:
        if wanted := min(counts[severity], limit - len(found)):
            found += (
                BriefFinding(FINDING.id(id_), title, severity, "open", path or None, line)
                for id_, title, path, line in db.execute(
                    query.where(f.severity == severity).limit(wanted)
                )
            )
    return tuple(found)
