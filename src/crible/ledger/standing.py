"""Which findings count as open on a given day. Expiry and reopening are derived, never written."""

from datetime import date, timedelta

import sqlalchemy as sa

from crible.ledger.access import Project
from crible.ledger.ids import FINDING
from crible.ledger.statements import upsert
from crible.ledger.tables import daily_totals, findings, presences, projects, proposals, tallies
from crible.model.posture import PORTFOLIO_TREND_DAYS, Posture, risk_score
from crible.model.severity import SEVERITIES
from crible.model.tracking import BriefFinding

# `fixed_after_report` is 0 unless the latest decision is `fixed`, which a later sighting undoes.
NOT_FIXED = findings.c.last_report_id > findings.c.fixed_after_report
_ALWAYS = date(1970, 1, 1)


def is_open(today: date) -> sa.ColumnElement[bool]:
    return NOT_FIXED & (findings.c.expires_on.is_(None) | (findings.c.expires_on <= today))


def status_on(today: date) -> sa.Label[str]:
    return sa.case((is_open(today), "open"), else_=findings.c.decided_status).label("status")


def counts_on(project: Project, branch: str) -> sa.ColumnElement[bool]:
    """Seen on that branch, the default one or none. One that came back counts where it did."""
    if not branch:
        return sa.true()
    return (
        sa.exists()
        .correlate(findings)
        .where(
            presences.c.finding_id == findings.c.id,
            presences.c.branch.in_([branch, "", *project.default_branches]),
            (presences.c.last_report_id > findings.c.fixed_after_report) | ~NOT_FIXED,
        )
    )


def open_counts(db: sa.Connection, project: Project, today: date, branch: str) -> dict[str, int]:
    query = (
        sa.select(findings.c.severity, sa.func.count())
        .where(findings.c.project_id == project.id, is_open(today), counts_on(project, branch))
        .group_by(findings.c.severity)
    )
    return {**dict.fromkeys(SEVERITIES, 0), **dict(db.execute(query).all())}


def worst_open(
    db: sa.Connection, project: Project, today: date, branch: str, limit: int
) -> tuple[BriefFinding, ...]:
    f = findings.c
    query = (
        sa.select(f.id, f.title, f.severity, f.file_path, f.line_start)
        .where(f.project_id == project.id, is_open(today), counts_on(project, branch))
        .order_by(f.severity.desc(), f.id)
    )
    return tuple(
        BriefFinding(
            FINDING.id(r.id), r.title, r.severity, "open", r.file_path or None, r.line_start
        )
        for r in db.execute(query.limit(limit))
    )


def recount(db: sa.Connection, project: Project, today: date) -> None:
    """Redo the tallies that `postures` reads. Whatever changes a finding must end with this."""
    f = findings.c
    counted = (
        sa.select(
            f.project_id, f.severity, sa.func.coalesce(f.expires_on, _ALWAYS), sa.func.count()
        )
        .where(f.project_id == project.id, NOT_FIXED)
        .group_by(f.project_id, f.severity, f.expires_on)
    )
    mine = tallies.c.project_id == project.id
    db.execute(tallies.delete().where(mine))
    db.execute(tallies.insert().from_select(tallies.c.keys(), counted))
    total = db.scalar(
        sa.select(sa.func.sum(tallies.c.findings)).where(mine, tallies.c.opens_on <= today)
    )
    row = {"project_id": project.id, "day": today, "open_findings": total or 0}
    db.execute(upsert(db, daily_totals, "open_findings"), row)


def postures(db: sa.Connection, which: sa.ColumnElement[bool], today: date) -> list[Posture]:
    """One query, whose cost grows with the number of projects and not with their findings."""
    month_ago = (
        sa.select(daily_totals.c.open_findings)
        .where(daily_totals.c.project_id == projects.c.id)
        .where(daily_totals.c.day <= today - timedelta(PORTFOLIO_TREND_DAYS))
        .order_by(daily_totals.c.day.desc())
        .limit(1)
    )
    pending = sa.select(sa.func.count()).where(
        proposals.c.project_id == projects.c.id, proposals.c.state == "pending"
    )
    sums = [sa.func.sum(tallies.c.findings).filter(tallies.c.severity == s) for s in SEVERITIES]
    query = (
        sa.select(
            *sums,
            projects,
            month_ago.scalar_subquery().label("month_ago"),
            pending.scalar_subquery().label("pending"),
        )
        .select_from(projects)
        .outerjoin(tallies, (tallies.c.project_id == projects.c.id) & (tallies.c.opens_on <= today))
        .where(which)
        .group_by(projects.c.id)
        .order_by(projects.c.name)
    )
    found = []
    for row in db.execute(query):
        counts: dict[str, int] = {severity: row[n] or 0 for n, severity in enumerate(SEVERITIES)}
        found.append(
            Posture(
                project=row.name,
                open_findings_total=sum(counts.values()),
                open_findings_by_severity=counts,
                risk_score=risk_score(counts),
                open_findings_month_ago=row.month_ago or 0,
                pending_proposals=row.pending,
                default_branch=row.default_branch or None,
                last_report_at=row.last_report_at,
                last_scan_at=row.last_scan_at,
                last_scan_blocking_gaps=row.last_scan_blocking_gaps,
            )
        )
    return found
