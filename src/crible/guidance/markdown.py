"""Guidance written in Markdown, read into the same tables as its TOML form."""

import re
from typing import Any

import yaml

from crible.errors import InvalidInput

MAX_FRONT_MATTER_CHARS = 10_000

_RULER = re.compile(r"^---[ \t]*$", re.MULTILINE)
_TITLE = re.compile(r"# +(.*)")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_ID_AND_TITLE = r"[`*\[]*([A-Za-z][A-Za-z0-9-]{0,80}-[0-9]+)\b[`*\]]*[ :.—–-]*(.*)"
_ITEM = re.compile(rf"(?:#{{2,6}}|[-*+] +\[[ xX]\]) +{_ID_AND_TITLE}")
_HEADING = re.compile(r"#{2,6} +(.*)")
_FIELD = re.compile(r"(?:[-*+] +)?\**(look[ _]for|verify|cwe|owasp)\** ?:(?:\*\*)?(.*)", re.I)


def read_markdown(text: str) -> dict[str, Any]:
    """The front matter, with the first heading as `title` and the rest as `text`."""
    table, body = _split_front_matter(text.replace("\xa0", " ").strip())
    first, _, rest = body.strip().partition("\n")
    if title := _TITLE.fullmatch(first):
        return {"title": title[1], "text": rest.strip()} | table
    return {"text": body.strip()} | table


def read_items(text: str) -> tuple[str, list[dict[str, str]]]:
    """A checklist's description, and a table for each `## ID Title` or `- [ ] ID Title`."""
    description: list[str] = []
    sections: list[dict[str, list[str]]] = []
    lines, fence = description, ""
    for line in text.split("\n"):
        if marker := _FENCE.match(line):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
        if not fence and (named := _opening(line)):
            lines = []
            sections.append(named | {"look_for": lines})
        elif not fence and sections and (field := _FIELD.match(line.strip())):
            lines = sections[-1].setdefault(field[1].lower().replace(" ", "_"), [])
            lines.append(field[2].strip())
        else:
            lines.append(line)
    tables = [{key: "\n".join(part).strip() for key, part in s.items()} for s in sections]
    # A heading with no id and nothing under it only groups the items that follow.
    items = [t for t in tables if any(value for key, value in t.items() if key != "title")]
    return "\n".join(description).strip(), items


def _opening(line: str) -> dict[str, list[str]]:
    if item := _ITEM.match(line):
        return {"id": [item[1]], "title": [item[2]]}
    heading = _HEADING.match(line)
    return {"title": [heading[1]]} if heading else {}


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    if not _RULER.match(text):
        return {}, text
    parts = _RULER.split(text, maxsplit=2)
    if len(parts) < 3:
        raise InvalidInput("the front matter has no closing `---`")
    if len(parts[1]) > MAX_FRONT_MATTER_CHARS:
        raise InvalidInput(f"the front matter is over {MAX_FRONT_MATTER_CHARS:,} characters")
    try:
        table = yaml.load(parts[1], yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InvalidInput(
            f"the front matter is not valid YAML{f' at line {mark.line + 1}' if mark else ''}",
            'Put quotes around values that hold `*` or `:`, as in files: ["*.py"].',
        ) from error
    if not isinstance(table, dict):
        raise InvalidInput("the front matter must be lines of `key: value`")
    return {key.lower(): value for key, value in table.items()}, parts[2]
