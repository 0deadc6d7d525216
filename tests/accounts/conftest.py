import pytest

from tests.ledger.databases import clock, database_url, ledger
from tests.web.serving import cheap_hashes

__all__ = ["clock", "database_url", "ledger"]


@pytest.fixture(autouse=True)
def _cheap_hashes():
    with cheap_hashes():
        yield
