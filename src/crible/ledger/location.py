"""Where the ledger is. Light enough to ask before SQLAlchemy is loaded."""

from pathlib import Path

from crible.settings import Settings


def default_file(settings: Settings) -> Path:
    return settings.data_dir / "ledger.db"


def ledger_exists(settings: Settings) -> bool:
    """False until something has been stored, for work that should not create a ledger."""
    return bool(settings.database_url) or default_file(settings).is_file()
