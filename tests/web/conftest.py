from tests.ledger.databases import database_url
from tests.web.serving import clock, live, site

__all__ = ["clock", "database_url", "live", "site"]
