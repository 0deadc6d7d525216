"""The tables through which a server's replicas share work. A change here needs a migration."""

import sqlalchemy as sa

from crible.ledger.columns import Id, Moment
from crible.ledger.tables import identifier, metadata, required

# The webhook's outbox. A row is written in the transaction of the report that it tells of.
deliveries = sa.Table(
    "deliveries",
    metadata,
    identifier(),
    required("event"),
    required("project"),
    required("data"),
    required("created_at", Moment),
    required("state"),
    required("attempts", sa.Integer),
    required("due_at", Moment),
    required("outcome"),
    sa.Index("deliveries_due", "state", "due_at"),
)

# Work that one worker of all does at a time. Its lease ends by itself if that worker dies.
jobs = sa.Table(
    "jobs",
    metadata,
    required("name", primary_key=True),
    required("requested", sa.Boolean),
    required("holder"),
    sa.Column("leased_until", Moment),
    sa.Column("finished_at", Moment),
    sa.Column("succeeded", sa.Boolean),
    required("outcome"),
)

# The advisory store's file, in compressed pieces, for replicas that share no disk.
advisory_pieces = sa.Table(
    "advisory_pieces",
    metadata,
    required("position", Id, primary_key=True, autoincrement=False),
    required("edition"),
    required("data", sa.LargeBinary),
)
