"""The team server: users, sessions, tokens, enrollment, the webhook's outbox and shared jobs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create_people()
    _create_credentials()
    _create_requests()
    _create_shared_work()


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _create(
    table: str,
    *parts: Any,
    key: tuple[str, ...] = ("id",),
    unique: tuple[str, ...] = (),
    owners: tuple[str, ...] = (),
) -> None:
    op.create_table(
        table,
        *parts,
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
        *(sa.UniqueConstraint(column, name=f"uq_{table}_{column}") for column in unique),
        *(
            sa.ForeignKeyConstraint([f"{of}_id"], [f"{of}s.id"], name=f"fk_{table}_{of}_id")
            for of in owners
        ),
    )


def _create_people() -> None:
    _create(
        "users",
        *_required(ID, "id"),
        *_required(sa.Text, "name", "password_hash"),
        *_optional(sa.Text, "subject"),
        *_required(sa.Boolean, "admin", "admin_by_group", "disabled"),
        *_required(sa.DateTime, "created_at"),
        *_optional(sa.DateTime, "last_sign_in"),
        unique=("name", "subject"),
    )
    _create(
        "roles",
        *_required(ID, "user_id", "project_id"),
        *_required(sa.Boolean, "by_group"),
        *_required(sa.Text, "role"),
        key=("user_id", "project_id", "by_group"),
        owners=("user", "project"),
    )


def _create_credentials() -> None:
    _create(
        "sessions",
        *_required(ID, "id"),
        *_optional(ID, "user_id"),
        *_required(sa.Text, "digest", "address", "browser"),
        *_required(sa.DateTime, "created_at", "last_seen"),
        unique=("digest",),
        owners=("user",),
    )
    op.create_index("sessions_of_user", "sessions", ["user_id"])
    _create(
        "tokens",
        *_required(ID, "id"),
        *_optional(ID, "user_id"),
        *_required(sa.Text, "digest", "hint", "label", "kind", "created_by"),
        *_required(sa.Boolean, "closes_fixed"),
        *_required(sa.DateTime, "created_at", "expires_at"),
        *_optional(sa.DateTime, "revoked_at", "last_used_at"),
        unique=("digest",),
        owners=("user",),
    )
    _create(
        "token_projects",
        *_required(ID, "token_id", "project_id"),
        key=("token_id", "project_id"),
        owners=("token", "project"),
    )
    _create(
        "links",
        *_required(sa.Text, "digest", "purpose"),
        *_optional(ID, "user_id"),
        *_required(sa.DateTime, "expires_at"),
        key=("digest",),
        owners=("user",),
    )


def _create_requests() -> None:
    _create(
        "enrollments",
        *_required(ID, "id"),
        *_required(sa.Text, "project", "requested_by", "token", "address", "state", "decided_by"),
        *_required(sa.DateTime, "requested_at"),
    )
    _create(
        "attempts",
        *_required(ID, "id"),
        *_required(sa.Text, "bucket"),
        *_required(sa.DateTime, "counts_until"),
    )
    op.create_index("attempts_of_bucket", "attempts", ["bucket"])


def _create_shared_work() -> None:
    _create(
        "deliveries",
        *_required(ID, "id"),
        *_required(sa.Text, "event", "project", "data", "state", "outcome"),
        *_required(sa.Integer, "attempts"),
        *_required(sa.DateTime, "created_at", "due_at"),
    )
    op.create_index("deliveries_due", "deliveries", ["state", "due_at"])
    _create(
        "jobs",
        *_required(sa.Text, "name", "holder", "outcome"),
        *_required(sa.Boolean, "requested"),
        *_optional(sa.Boolean, "succeeded"),
        *_optional(sa.DateTime, "leased_until", "finished_at"),
        key=("name",),
    )
    _create(
        "advisory_pieces",
        sa.Column("position", ID, nullable=False, autoincrement=False),
        *_required(sa.Text, "edition"),
        *_required(sa.LargeBinary, "data"),
        key=("position",),
    )
