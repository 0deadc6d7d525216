"""The tables of people and of what they sign in with. A change here needs a migration."""

import sqlalchemy as sa

from crible.ledger.columns import Moment, Text
from crible.ledger.tables import identifier, metadata, reference, required


def _optional_user() -> sa.Column[int]:
    return reference("user_id", "users", nullable=True)


users = sa.Table(
    "users",
    metadata,
    identifier(),
    required("name", unique=True),
    # Empty for someone who has none yet, or who signs in through OpenID Connect.
    required("password_hash"),
    # The provider's issuer and its id for the person. Unlike a name, it is never given to another.
    sa.Column("subject", Text, unique=True),
    required("admin", sa.Boolean),
    required("admin_by_group", sa.Boolean),
    required("disabled", sa.Boolean),
    required("created_at", Moment),
    sa.Column("last_sign_in", Moment),
)

roles = sa.Table(
    "roles",
    metadata,
    reference("user_id", "users", primary_key=True),
    reference("project_id", "projects", primary_key=True),
    # Each sign-in replaces what groups gave, and leaves what an administrator gave.
    required("by_group", sa.Boolean, primary_key=True),
    required("role"),
)

sessions = sa.Table(
    "sessions",
    metadata,
    identifier(),
    required("digest", unique=True),
    # Null under `crible serve --local`.
    _optional_user(),
    required("created_at", Moment),
    required("last_seen", Moment),
    required("address"),
    required("browser"),
    sa.Index("sessions_of_user", "user_id"),
)

tokens = sa.Table(
    "tokens",
    metadata,
    identifier(),
    required("digest", unique=True),
    required("hint"),
    required("label"),
    required("kind"),
    _optional_user(),
    required("closes_fixed", sa.Boolean),
    required("created_by"),
    required("created_at", Moment),
    required("expires_at", Moment),
    sa.Column("revoked_at", Moment),
    sa.Column("last_used_at", Moment),
)

token_projects = sa.Table(
    "token_projects",
    metadata,
    reference("token_id", "tokens", primary_key=True),
    reference("project_id", "projects", primary_key=True),
)

links = sa.Table(
    "links",
    metadata,
    required("digest", primary_key=True),
    required("purpose"),
    _optional_user(),
    required("expires_at", Moment),
)

enrollments = sa.Table(
    "enrollments",
    metadata,
    identifier(),
    required("project"),
    required("requested_by"),
    required("token"),
    required("address"),
    required("requested_at", Moment),
    required("state"),
    required("decided_by"),
)

# One row for each try that still counts against a limit.
attempts = sa.Table(
    "attempts",
    metadata,
    identifier(),
    required("bucket"),
    required("counts_until", Moment),
    sa.Index("attempts_of_bucket", "bucket"),
)
