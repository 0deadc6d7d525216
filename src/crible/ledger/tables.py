"""The ledger's tables as they are today. A change here needs a migration."""

from typing import Any

import sqlalchemy as sa

from crible.ledger.columns import Id, Moment, Rank, Text

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


def _id() -> sa.Column[int]:
    return sa.Column("id", Id, primary_key=True)


def _required(name: str, kind: Any = Text, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _reference(name: str, table: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, Id, sa.ForeignKey(f"{table}.id"), nullable=False, **options)


projects = sa.Table(
    "projects",
    metadata,
    _id(),
    _required("name", unique=True),
    _required("default_branch"),
    _required("created_at", Moment),
    sa.Column("last_report_at", Moment),
    sa.Column("last_scan_at", Moment),
    _required("last_scan_blocking_gaps", sa.Integer, server_default="0"),
)

reports = sa.Table(
    "reports",
    metadata,
    _id(),
    _reference("project_id", "projects"),
    _required("origin"),
    _required("review_type"),
    _required("risk_level", Rank),
    _required("repository"),
    _required("branch"),
    _required("commit_sha"),
    _required("reviewer"),
    _required("author"),
    _required("submitted_by"),
    _required("created_at", Moment),
    # A digest of the sender's label and its key, and one of what was sent under that key.
    sa.Column("idempotency_key", Text),
    _required("content_digest"),
    _required("findings_by_severity"),
    _required("summary"),
    _required("scope"),
    # JSON: coverage, gaps, warnings and details.
    _required("body"),
    sa.UniqueConstraint("project_id", "idempotency_key"),
    sa.Index("reports_of_project", "project_id", "id"),
)

# What was said of a finding, less its place, as JSON. A thousand unchanged scans share one row.
claims = sa.Table("claims", metadata, _required("digest", primary_key=True), _required("body"))

findings = sa.Table(
    "findings",
    metadata,
    _id(),
    _reference("project_id", "projects"),
    _required("origin"),
    # The tool whose scans keep this row up to date. Empty while only assistants have seen it.
    _required("scanner"),
    _required("repository"),
    _required("gone", sa.Boolean),
    _required("fingerprint"),
    _required("anchor"),
    _required("surroundings"),
    _required("rule_id"),
    _required("kind"),
    _required("title"),
    _required("severity", Rank),
    _required("file_path"),
    sa.Column("line_start", sa.Integer),
    sa.Column("line_end", sa.Integer),
    _required("claim"),
    _required("search"),
    _required("first_report_id", Id),
    _required("last_report_id", Id),
    _required("first_seen", Moment),
    _required("last_seen", Moment),
    # The latest decision, copied here by triage and written by nothing else.
    sa.Column("decision_id", Id),
    _required("decided_status", server_default="open"),
    sa.Column("expires_on", sa.Date),
    _required("fixed_after_report", Id, server_default="0"),
    sa.Index(
        "findings_standing",
        "project_id",
        "severity",
        "id",
        "expires_on",
        "fixed_after_report",
        "last_report_id",
    ),
    sa.Index("findings_by_expiry", "expires_on"),
)

sightings = sa.Table(
    "sightings",
    metadata,
    _reference("report_id", "reports", primary_key=True),
    _required("position", sa.Integer, primary_key=True),
    _reference("finding_id", "findings"),
    _required("severity", Rank),
    _required("file_path"),
    sa.Column("line_start", sa.Integer),
    sa.Column("line_end", sa.Integer),
    _required("claim"),
    sa.Index("sightings_of_finding", "finding_id", "report_id"),
    sqlite_with_rowid=False,
)

# The branches that a finding was seen on; the empty name stands for a report that gave none.
presences = sa.Table(
    "presences",
    metadata,
    _reference("finding_id", "findings", primary_key=True),
    _required("branch", primary_key=True),
    _required("last_report_id", Id),
    # Where its scanner last saw it on this branch. Null if only an assistant did.
    sa.Column("scanned_path", Text),
    _required("gone", sa.Boolean),
    sqlite_with_rowid=False,
)

finding_advisories = sa.Table(
    "finding_advisories",
    metadata,
    _reference("finding_id", "findings", primary_key=True),
    _required("advisory_id", primary_key=True),
    sa.Index("findings_of_advisory", "advisory_id"),
)

proposals = sa.Table(
    "proposals",
    metadata,
    _id(),
    _reference("project_id", "projects"),
    _reference("finding_id", "findings"),
    _required("status"),
    _required("reason"),
    _required("proposed_by"),
    _required("proposed_at", Moment),
    _required("state"),
    # The last report that had seen the finding at the time.
    _required("after_report", Id),
    # The scan that filed it, and the last complete scan of the default branch that agreed.
    sa.Column("filed_by_report", Id),
    sa.Column("confirmed_by_report", Id),
    sa.Index("proposals_of_project", "project_id", "state"),
    sa.Index("proposals_of_finding", "finding_id"),
    sa.Index(
        "one_pending_proposal",
        "finding_id",
        unique=True,
        sqlite_where=sa.text("state = 'pending'"),
        postgresql_where=sa.text("state = 'pending'"),
    ),
)

decisions = sa.Table(
    "decisions",
    metadata,
    _id(),
    _reference("finding_id", "findings"),
    _required("status"),
    _required("reason"),
    _required("approver"),
    _required("decided_at", Moment),
    sa.Column("expires_on", sa.Date),
    _required("after_report", Id),
    sa.Index("decisions_of_finding", "finding_id"),
)

# Counts of findings that are open, or will be from `opens_on`, redone with each save and decision.
tallies = sa.Table(
    "tallies",
    metadata,
    _reference("project_id", "projects", primary_key=True),
    _required("branch", primary_key=True),
    _required("severity", Rank, primary_key=True),
    _required("opens_on", sa.Date, primary_key=True),
    _required("findings", sa.Integer),
)

daily_totals = sa.Table(
    "daily_totals",
    metadata,
    _reference("project_id", "projects", primary_key=True),
    _required("day", sa.Date, primary_key=True),
    _required("open_findings", sa.Integer),
)

# One manifest or lockfile, as the last scan of a branch found it.
inventories = sa.Table(
    "inventories",
    metadata,
    _id(),
    _reference("project_id", "projects"),
    _required("branch"),
    _required("repository"),
    _required("file_path"),
    _required("scanned_at", Moment),
    _required("digest"),
    # JSON: the advisories that the file's ignore comments hid from that scan.
    _required("hidden"),
    sa.Index("inventories_of_project", "project_id", "branch"),
)

packages = sa.Table(
    "packages",
    metadata,
    _reference("inventory_id", "inventories", primary_key=True),
    _required("position", sa.Integer, primary_key=True),
    _required("search_name"),
    _required("ecosystem"),
    _required("name"),
    _required("version"),
    _required("line", sa.Integer),
    sa.Column("direct", sa.Boolean),
    _required("dev", sa.Boolean),
    _required("via"),
    sa.Index("packages_by_name", "search_name"),
)

team_documents = sa.Table(
    "team_documents",
    metadata,
    _required("kind", primary_key=True),
    _required("name", primary_key=True),
    _required("text"),
    _required("enabled", sa.Boolean),
    _required("updated_at", Moment),
    _required("updated_by"),
)

built_ins_off = sa.Table(
    "built_ins_off",
    metadata,
    _required("kind", primary_key=True),
    _required("identifier", primary_key=True),
)

settings = sa.Table("settings", metadata, _required("name", primary_key=True), _required("value"))

counters = sa.Table(
    "counters", metadata, _required("name", primary_key=True), _required("value", Id)
)

# Triggers refuse every change to a row of this table.
audit_log = sa.Table(
    "audit_log",
    metadata,
    _id(),
    _required("at", Moment),
    _required("actor"),
    _required("action"),
    sa.Column("project", Text),
    _required("subject"),
    _required("details"),
    sa.Index("audit_of_project", "project", "id"),
)
