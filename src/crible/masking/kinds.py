"""The kinds of secret and their patterns, read from `kinds.toml` and compiled on first use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import re2
import tomli

from crible.model.severity import Severity


@dataclass(frozen=True, slots=True)
class Kind:
    id: str
    name: str
    severity: Severity


@dataclass(frozen=True, slots=True)
class Pattern:
    kind: Kind
    expression: str
    clue: str
    """What the first pass looks for: the expression, or a part of it."""
    form: str
    """Empty where the expression matches the secret itself. Otherwise it matches what leads up to
    the secret, and this names the syntax: `assignment`, `option` and so on."""
    loose: bool
    """Reason enough to mask, but not to raise a finding."""


@cache
def patterns() -> tuple[Pattern, ...]:
    document = tomli.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))
    found = []
    for table in document["kind"]:
        kind = Kind(table["id"], table["name"], table["severity"])
        found += [_shape(kind, shape, loose=False) for shape in table.get("shapes", ())]
        found += [_shape(kind, shape, loose=True) for shape in table.get("loose", ())]
        for form, lead in table.get("leads", {}).items():
            expression = lead.replace("<name>", document["name"])
            found.append(Pattern(kind, expression, expression, form, False))
    return tuple(found)


def kinds() -> list[Kind]:
    return list(dict.fromkeys(pattern.kind for pattern in patterns()))


def matches(text: str, *, loose: bool) -> Iterator[tuple[Pattern, Any]]:
    """Every match of every pattern. One pass picks the few patterns worth running at all."""
    # One byte for each character keeps RE2's offsets valid in `text`, with nothing to convert.
    data = text.encode("ascii", "replace")
    for number in sorted(_all_at_once().Match(data) or ()):
        pattern = patterns()[number]
        if loose or not pattern.loose:
            for match in _compiled(pattern.expression).finditer(data):
                yield pattern, match


def _shape(kind: Kind, shape: str | dict[str, str], *, loose: bool) -> Pattern:
    if isinstance(shape, str):
        return Pattern(kind, shape, shape, "", loose)
    return Pattern(kind, shape["shape"], shape["clue"], "", loose)


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return options


@cache
def _compiled(expression: str) -> Any:
    return re2.compile(expression.encode(), _options())


@cache
def _all_at_once() -> Any:
    expressions = re2.Set.SearchSet(_options())
    for pattern in patterns():
        expressions.Add(pattern.clue.encode())
    expressions.Compile()
    return expressions
