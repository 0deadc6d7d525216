"""Building the application costs more than most tests, so those of a module share one."""

import itertools
import sqlite3
from contextlib import closing

import pytest

from crible.ledger.location import default_file
from crible.ledger.tables import counters
from tests.ledger.databases import Clock
from tests.web.serving import serving

_REVISIONS = itertools.count(1_000, 1_000)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    """The server, and a copy of its ledger while that is still empty."""
    private = {"home": str(tmp_path_factory.mktemp("site")), "database_url": "", "offline": True}
    with serving(Clock(), **private) as site, closing(sqlite3.connect(":memory:")) as empty:
        with closing(sqlite3.connect(default_file(site.service.settings))) as ledger:
            ledger.backup(empty)
        yield site, empty


@pytest.fixture
def site(shared_site, home, monkeypatch):
    site, empty = shared_site
    with closing(sqlite3.connect(default_file(site.service.settings))) as ledger:
        empty.backup(ledger)
    with site.ledger.writing() as db:  # The server keeps guidance until the revision changes.
        db.execute(counters.insert(), {"name": "team_revision", "value": next(_REVISIONS)})
    site.clock.now = Clock().now
    monkeypatch.setenv("CRIBLE_HOME", site.service.settings.home)
    return site


@pytest.fixture
def admin(site):
    site.user("admin", admin=True)
    return site.browser("admin")


@pytest.fixture
def triager(site):
    site.user("triager", shop="triager")
    return site.browser("triager")
