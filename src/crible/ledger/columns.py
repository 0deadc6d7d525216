"""Column types that behave the same on SQLite and PostgreSQL."""

import re
from datetime import UTC, datetime

import sqlalchemy as sa

from crible.model.severity import RANK, SEVERITIES, Severity

# PostgreSQL refuses NUL in text, and neither driver can encode half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_BY_RANK = {RANK[severity]: severity for severity in SEVERITIES}

# SQLite numbers rows by itself only in a column declared as INTEGER.
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def storable(text: str) -> str:
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


class Text(sa.TypeDecorator[str]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and storable(value)


class Moment(sa.TypeDecorator[datetime]):
    """Stored in UTC with no zone, since SQLite would drop it."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Rank(sa.TypeDecorator[Severity]):
    """A severity, stored as a number so that the database can compare and sort it."""

    impl = sa.SmallInteger
    cache_ok = True

    def process_bind_param(self, value: Severity | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else RANK[value]

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> Severity | None:
        return None if value is None else _BY_RANK[value]
