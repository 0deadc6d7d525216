"""One-time links: to make the first administrator, to open `--local`, and to set a password."""

from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from crible.accounts.changes import changing
from crible.accounts.secrets import digest_of, new_secret
from crible.accounts.tables import links
from crible.errors import NotFound
from crible.ledger.audit import Act
from crible.ledger.database import Ledger

Purpose = Literal["setup", "local", "password"]

LIFETIMES: dict[Purpose, timedelta] = {
    "setup": timedelta(days=1),
    "local": timedelta(hours=1),
    "password": timedelta(days=3),
}


def new_code(ledger: Ledger, purpose: Purpose) -> str:
    with changing(ledger, "") as act:
        return issue(act, purpose)


def is_valid(ledger: Ledger, purpose: Purpose, code: str) -> bool:
    with ledger.reading() as db:
        return bool(db.execute(links.select().where(_live(purpose, code, ledger.now()))).first())


def require_valid(ledger: Ledger, purpose: Purpose, code: str) -> None:
    if not is_valid(ledger, purpose, code):
        raise _spent(purpose)


def issue(act: Act, purpose: Purpose, user_id: int | None = None) -> str:
    code = new_secret()
    act.db.execute(links.delete().where(links.c.expires_at <= act.at))
    row = {"digest": digest_of(code), "purpose": purpose, "user_id": user_id}
    act.db.execute(links.insert(), row | {"expires_at": act.at + LIFETIMES[purpose]})
    return code


def spend(act: Act, purpose: Purpose, code: str) -> int | None:
    """Returns the user that the link was made for, if any."""
    spending = links.delete().where(_live(purpose, code, act.at)).returning(links.c.user_id)
    if not (row := act.db.execute(spending).first()):
        raise _spent(purpose)
    user_id: int | None = row.user_id
    return user_id


def withdraw(act: Act, purpose: Purpose, user_id: int | None = None) -> None:
    act.db.execute(links.delete().filter_by(purpose=purpose, user_id=user_id))


def _live(purpose: Purpose, code: str, now: datetime) -> sa.ColumnElement[bool]:
    return sa.and_(
        links.c.digest == digest_of(code), links.c.purpose == purpose, links.c.expires_at > now
    )


def _spent(purpose: Purpose) -> NotFound:
    remedy = "Ask an administrator" if purpose == "password" else "Start `crible serve` again"
    return NotFound("this link has been used, or has expired", f"{remedy} for a new one.")
