from tests.ledger.conftest import clock, database_url, ledger, shop

__all__ = ["clock", "database_url", "ledger", "shop"]
