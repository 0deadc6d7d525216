"""Brings a database to this release's schema. Alembic is loaded only when there is work to do."""

import threading
from pathlib import Path

import sqlalchemy as sa

from crible.errors import Unavailable
from crible.version import __version__

MIGRATIONS = Path(__file__).with_name("migrations")
VERSION_TABLE = "crible_schema"

_POSTGRES_LOCK = int.from_bytes(b"crible")
_one_thread_at_a_time = threading.Lock()  # Alembic keeps its context in a global.


def revisions() -> list[str]:
    """Oldest first. A migration's file name starts with its revision."""
    return sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))


def is_current(db: sa.Connection) -> bool:
    if not sa.inspect(db).has_table(VERSION_TABLE):
        return False
    stored = db.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE)))
    known = revisions()
    if stored is not None and stored not in known:
        raise Unavailable(
            f"the ledger has schema {stored}, and Crible {__version__} knows up to {known[-1]}",
            "A newer Crible wrote it: upgrade Crible. Nothing was changed.",
        )
    return bool(stored == known[-1])


def migrate(db: sa.Connection) -> None:
    """Runs in the caller's write transaction, so that a failed migration leaves no trace."""
    from alembic import command
    from alembic.config import Config

    if db.dialect.name == "postgresql":
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
    if is_current(db):  # Another process did it while this one waited.
        return
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _one_thread_at_a_time:
        command.upgrade(config, "head")
