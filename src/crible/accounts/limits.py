"""Limits on how often something may be tried. They are counted in the ledger, for all workers."""

import ipaddress
import math
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from crible.accounts.secrets import digest_of
from crible.accounts.tables import attempts
from crible.errors import CribleError
from crible.ledger.audit import Act
from crible.text import counted

_IPV6_SUBSCRIBER_BITS = 64


class TooMany(CribleError):
    """A limit on tries has been reached."""

    def __init__(self, cause: str, wait: timedelta) -> None:
        self.seconds = math.ceil(wait.total_seconds())
        minutes = math.ceil(self.seconds / 60)
        super().__init__(cause, f"Try again in {counted(minutes, 'minute')}.")


@dataclass(frozen=True, slots=True)
class Limit:
    what: str
    most: int
    within: timedelta

    def spend(self, act: Act, *keys: str) -> int:
        """Counts one try, or refuses it. `act` is from `changing`. Returns the try's number."""
        bucket = self._bucket(keys)
        act.db.execute(attempts.delete().where(attempts.c.counts_until <= act.at))
        made, first_ends = act.db.execute(
            sa.select(sa.func.count(), sa.func.min(attempts.c.counts_until)).where(
                attempts.c.bucket == bucket
            )
        ).one()
        if made >= self.most:
            raise TooMany(f"too many {self.what}", first_ends - act.at)
        row = {"bucket": bucket, "counts_until": act.at + self.within}
        number: int = act.db.execute(attempts.insert().returning(attempts.c.id), row).scalar_one()
        return number

    def forget(self, act: Act, *keys: str) -> None:
        act.db.execute(attempts.delete().where(attempts.c.bucket == self._bucket(keys)))

    def _bucket(self, keys: tuple[str, ...]) -> str:
        """Hashed, since people type their password for their name."""
        return digest_of(repr((self.what, *keys)))


def refund(act: Act, tries: list[int]) -> None:
    act.db.execute(attempts.delete().where(attempts.c.id.in_(tries)))


def subscriber(address: str) -> str:
    """What a limit by address counts by. One IPv6 subscriber has a whole network of addresses."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    network = ipaddress.IPv6Network((int(parsed), _IPV6_SUBSCRIBER_BITS), strict=False)
    return str(parsed.ipv4_mapped or network)
