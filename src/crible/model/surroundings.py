"""What stands around a finding. It tells identical lines apart, and a rename from a copy."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from crible.model.finding import Finding
from crible.model.identity import digest

SURROUNDING_CHARS = 48
_MAX_LINES_READ = 24
_MAX_CHARS_PER_LINE = 400
_DIGEST_CHARS = 6


def with_surroundings(findings: Iterable[Finding], text: str) -> list[Finding]:
    """The findings of the file that holds `text`, each with its `surroundings`."""
    lines = text.split("\n")
    return [
        replace(f, surroundings=surroundings(lines, f.line_start, f.line_end or f.line_start))
        if f.line_start
        else f
        for f in findings
    ]


def surroundings(lines: Sequence[str], first: int, last: int) -> str:
    """Only letters and digits count, so that a formatter changes nothing."""
    above = lines[max(first - 1 - _MAX_LINES_READ, 0) : first - 1]
    before = _letters(line[-_MAX_CHARS_PER_LINE:][::-1] for line in reversed(above))
    after = _letters(line[:_MAX_CHARS_PER_LINE] for line in lines[last : last + _MAX_LINES_READ])
    return f"{digest(before)[:_DIGEST_CHARS]}:{digest(after)[:_DIGEST_CHARS]}"


def _letters(lines: Iterable[str]) -> str:
    letters = ""
    for line in lines:
        letters += "".join(filter(str.isalnum, line))
        if len(letters) >= SURROUNDING_CHARS:
            break
    return letters[:SURROUNDING_CHARS]
