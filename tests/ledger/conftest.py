import pytest

from tests.ledger.databases import clock, database_url, ledger
from tests.ledger.shop import Shop

__all__ = ["clock", "database_url", "ledger", "shop"]


@pytest.fixture
def shop(ledger):
    return Shop(ledger)
