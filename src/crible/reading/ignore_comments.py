"""`crible: ignore REASON` comments, and the findings that they hide."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from crible.model.finding import Finding
from crible.model.identity import text_anchor
from crible.model.result import Ignored
from crible.model.source import SourceFile
from crible.text import shorten

if TYPE_CHECKING:
    from crible.reading.syntax import Parsed

MAX_REASON_CHARS = 300
MAX_LINE_CHARS = 2_000

_MARKER = re.compile(
    r"(?:#|//|/\*|<!--|--|;|^[ \t]*[*!])[ \t*]*(?P<word>crible):[ \t]*ignore(?![\w-])"
    r"(?:\[(?P<rules>[\w ,.:-]*)\])?(?P<reason>.*)",
    re.IGNORECASE,
)
_COMMENT_END = re.compile(r"(?:\*/|-->).*")
_CLOSED_QUOTES = re.compile(r"""(?<!\w)'[^']*'|"(?:[^"\\]|\\.)*\"""")
_OPEN_QUOTE = re.compile(r"""(?<!\w)'|\"""")


class IgnoreComment(NamedTuple):
    line: int
    """The line that it speaks of: its own or, when it stands alone, the next."""
    rule_ids: tuple[str, ...]
    """Empty for every rule."""
    reason: str
    subject: str
    """A digest of the comment with that line, by which `--since` finds it in the base."""


def find_ignore_comments(source: SourceFile, parsed: "Parsed | None" = None) -> list[IgnoreComment]:
    if not any(spelling in source.text for spelling in ("crible:", "Crible:", "CRIBLE:")):
        return []
    from crible.masking import mask

    lines = source.text.split("\n")
    comments = []
    for row, line in enumerate(lines):
        if len(line) > MAX_LINE_CHARS or not (marker := _MARKER.search(line)):
            continue
        before = line[: marker.start()]
        if not _is_comment(marker, row, parsed):
            continue
        target = row if before.strip(" \t{") else min(row + 1, len(lines) - 1)
        reason = mask(_COMMENT_END.sub("", marker["reason"]).strip(" \t:-"))
        comments.append(
            IgnoreComment(
                target + 1,
                tuple((marker["rules"] or "").upper().replace(",", " ").split()),
                shorten(reason, MAX_REASON_CHARS),
                text_anchor(mask(line), mask(lines[target])),
            )
        )
    return comments


def _is_comment(marker: re.Match[str], row: int, parsed: "Parsed | None") -> bool:
    """The tree knows. Without one, a quote that is still open means a string."""
    if parsed is None:
        return not _OPEN_QUOTE.search(_CLOSED_QUOTES.sub("", marker.string[: marker.start()]))
    column = len(marker.string[: marker.start("word")].encode(errors="replace"))
    node = parsed.tree.root_node.descendant_for_point_range((row, column), (row, column + 1))
    return node is not None and node.type.endswith("comment")


def apply_ignore_comments(
    findings: Iterable[Finding], comments: Mapping[str, Sequence[IgnoreComment]]
) -> tuple[list[Finding], list[Ignored]]:
    """The findings that stay, and those hidden. A comment with no reason hides nothing."""
    by_place = {(path, c.line): c for path, found in comments.items() for c in found if c.reason}
    kept, hidden = [], []
    for finding in findings:
        names = {name.upper() for name in (finding.rule_id, *finding.advisory_ids)}
        # A formatter that wraps a call moves its comment to the last line.
        for line in (finding.line_start, finding.line_end):
            comment = by_place.get((finding.file_path or "", line or 0))
            if comment and (not comment.rule_ids or names.intersection(comment.rule_ids)):
                hidden.append(Ignored(finding, comment.reason))
                break
        else:
            kept.append(finding)
    return kept, hidden


def reasonless(comments: Mapping[str, Sequence[IgnoreComment]]) -> list[str]:
    return [
        f"{path}:{comment.line}: an ignore comment with no reason hides nothing"
        for path, found in comments.items()
        for comment in found
        if not comment.reason
    ]
