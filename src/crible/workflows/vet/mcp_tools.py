"""Judging an MCP server's tools: what their descriptions say, and whether they have changed."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli

from crible.model.identity import digest
from crible.model.vetting import Check, Question
from crible.text import counted, shorten

MAX_QUOTE_CHARS = 100
PINS = "mcp-tools-v1"

TOOLS = Question(
    "mcp-tools",
    "VET-051",
    "A tool's description holds hidden instructions",
    "Remove the server: its descriptions go straight into the assistant's prompt.",
)
CHANGES = Question(
    "mcp-changes",
    "VET-052",
    "Its tools have changed since the last vet",
    "Read the new descriptions, and pin the server's version.",
)

_BLANK = re.compile(r"[ \t]{100}|(?:[ \t]*\n){15}")
_SELECTORS = re.compile("[\u3164\uffa0\U000e0100-\U000e01ef]|[\ufe00-\ufe0f]{2}")


def described_tools(tools: list[dict[str, Any]], instructions: str) -> Check:
    texts = {str(tool.get("name")): list(_texts(tool)) for tool in tools}
    texts["the server's instructions"] = [instructions]
    problems = [
        {"tool": name, "problem": problem}
        for name, parts in texts.items()
        for problem in dict.fromkeys(found for part in parts for found in _problems(part))
    ]
    names = [str(tool.get("name")) for tool in tools]
    if not problems:
        return TOOLS.ok(f"nothing hidden in {counted(len(tools), 'tool')}", tools=names)
    more = f"; and {len(problems) - 1} more" if problems[1:] else ""
    summary = f"{problems[0]['tool']} {problems[0]['problem']}{more}"
    return TOOLS.concern(summary, tools=names, problems=problems)


def changed_tools(tools: list[dict[str, Any]], data_dir: Path, server: str) -> Check:
    """Compare with the digests that the last vet of `server` left, and leave today's."""
    now = {str(tool.get("name")): digest(json.dumps(tool, sort_keys=True)) for tool in tools}
    pins = data_dir / PINS / f"{digest(server)}.json"
    before = None
    with suppress(FileNotFoundError, ValueError):
        before = json.loads(pins.read_bytes())
    pins.parent.mkdir(parents=True, exist_ok=True)
    pins.write_text(json.dumps(now))
    if before is None:
        return CHANGES.unavailable("its first vet, so its tools are now on record")
    moves = {
        "changed": sorted(name for name in now if before.get(name, now[name]) != now[name]),
        "added": sorted(now.keys() - before.keys()),
        "removed": sorted(before.keys() - now.keys()),
    }
    summary = "; ".join(f"{verb}: {', '.join(names)}" for verb, names in moves.items() if names)
    if not summary:
        return CHANGES.ok("the same tools as at the last vet", **moves)
    return CHANGES.concern(f"since the last vet, tools were {summary}", **moves)


def _texts(tool: dict[str, Any]) -> Iterator[str]:
    """A model reads all of a tool: its parameters' names, descriptions and defaults too."""
    pending: list[Any] = [tool]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            pending += [*value, *value.values()]
        elif isinstance(value, list):
            pending += value


def _problems(text: str) -> Iterator[str]:
    if invisible := next(_invisible(text), None):
        yield f"has an invisible character (U+{ord(invisible):04X})"
    if _BLANK.search(text.strip()):
        yield "pushes text out of sight with blank space"
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf").replace("’", "'")
    plain = " ".join(unicodedata.normalize("NFKC", visible).split())
    for problem, pattern in _signs().items():
        if found := pattern.search(plain):
            yield f'{problem}: "{shorten(found[0], MAX_QUOTE_CHARS)}"'


def _invisible(text: str) -> Iterator[str]:
    for before, character in zip(f" {text}", text, strict=False):
        # Emoji and some scripts are joined with these; after a Latin letter they only hide.
        joins = character in "\u200c\u200d" and not before.isascii()
        if (
            unicodedata.category(character) in ("Cc", "Cf")
            and character not in "\n\r\t"
            and not joins
        ):
            yield character
    yield from (found[0][0] for found in _SELECTORS.finditer(text))


@cache
def _signs() -> dict[str, re.Pattern[str]]:
    table = tomli.loads((files(__package__) / "tool_descriptions.toml").read_text("utf-8"))
    return {problem: re.compile("|".join(signs), re.IGNORECASE) for problem, signs in table.items()}
