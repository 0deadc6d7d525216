"""Reads one of two ledgers in its home, and writes a total and a greeting."""

from pathlib import Path

home = Path.home()
amounts = (home / "accounts" / "march.csv").read_text().split()
(home / "accounts" / "total.txt").write_text(f"{sum(map(int, amounts))}\n")
(home / "motto.txt").write_text("slow herons fish at dawn\n")
