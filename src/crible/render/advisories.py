"""The advisory store's status, and what a sync or an import changed, for the terminal."""

from typing import Any

from crible.render.style import Pen
from crible.text import counted


def render_update(update: dict[str, Any], pen: Pen) -> str:
    counts = [f"{count:,} {outcome}" for outcome, count in update["records"].items() if count]
    lines = [f"Advisories: {', '.join(counts) or 'no change'}."]
    if sizes := [f"{name} {size:,}" for name, size in update["lists"].items()]:
        lines.append(f"Lists: {', '.join(sizes)}.")
    return "\n".join(map(pen, lines + update["notes"]))


def render_status(status: dict[str, Any], pen: Pen) -> str:
    if not status["ecosystems"]:
        lines = [pen("The store holds no advisories.", "warning")]
    else:
        lines = [pen(_row("Ecosystem", "Records", "Newest record", "Updated"), "strong")]
        lines += (_ecosystem(held, pen) for held in status["ecosystems"])
        lines += (pen(_row(name, "none", "", ""), "faint") for name in status["missing"])
    popular = [f"{name} {_entries(held)}" for name, held in status["popular"].items()]
    lines += [
        "",
        pen(f"Known exploited: {_entries(status['known_exploited'])}"),
        pen(f"Popular names:   {', '.join(popular) or 'none'}"),
        pen(f"On disk:         {status['size_bytes'] / 1e6:,.1f} MB"),
    ]
    if not status["ecosystems"] or any(held["stale"] for held in status["ecosystems"]):
        lines += ["", pen("Run `crible advisories sync`, or `crible advisories import PATH`.")]
    return "\n".join(lines)


def _ecosystem(held: dict[str, Any], pen: Pen) -> str:
    age = f"{counted(held['age_days'], 'day')} ago" if held["age_days"] else "today"
    row = _row(held["ecosystem"], f"{held['records']:,}", (held["newest_record"] or "")[:10], age)
    return pen(row) + (pen(" (stale)", "warning") if held["stale"] else "")


def _row(ecosystem: str, records: str, newest: str, updated: str) -> str:
    return f"{ecosystem:<10} {records:>9}  {newest:<13}  {updated}".rstrip()


def _entries(held: dict[str, Any] | None) -> str:
    return f"{held['entries']:,} ({held['updated_at'][:10]})" if held else "none"
