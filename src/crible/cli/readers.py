"""Where a gate, a trend or an export is read: in this machine's ledger, or on a team's server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from crible.cli import options
from crible.ledger.database import Ledger, open_ledger
from crible.model.caller import LOCAL
from crible.model.posture import Gate
from crible.model.trend import Trend
from crible.settings import Settings
from crible.workflows import exports, posture


class Reader(Protocol):
    def gate(self, project: str | None, report_id: str | None, **query: Any) -> Gate: ...

    def trend(self, project: str, **query: Any) -> Trend: ...

    def sarif(self, project: str | None, report_id: str | None, **query: Any) -> dict[str, Any]: ...


@dataclass(frozen=True, slots=True)
class _OwnLedger:
    ledger: Ledger

    def gate(self, project: str | None, report_id: str | None, **query: Any) -> Gate:
        return posture.check_gate(self.ledger, LOCAL, project, report_id=report_id, **query)

    def trend(self, project: str, **query: Any) -> Trend:
        return posture.get_trend(self.ledger, LOCAL, project, **query)

    def sarif(self, project: str | None, report_id: str | None, **query: Any) -> dict[str, Any]:
        return exports.export_sarif(
            self.ledger, LOCAL, project=project, report_id=report_id, **query
        )


@contextmanager
def opened_reader(server: str | None) -> Iterator[tuple[Reader, Settings]]:
    """An empty `server`, as an unset variable gives, is refused and not taken for "none"."""
    settings = options.current_settings()
    if server is not None:
        from crible.workflows.team_server import TeamServer

        yield TeamServer(server, settings), settings
        return
    with open_ledger(settings) as ledger:
        yield _OwnLedger(ledger), settings
