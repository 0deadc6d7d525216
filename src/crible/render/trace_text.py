"""A trace report for a terminal: one screen on what it did, then the findings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import commonpath

from crible.model.finding import Finding
from crible.model.tracing import TraceResult
from crible.render import trace_story as story
from crible.render.style import Pen
from crible.render.terminal import render_finding, severity_counts, wrapped
from crible.text import counted, printable, shorten

MARGIN = 11
MAX_LINES_OF_A_KIND = 4
MAX_FINDINGS_OF_A_RULE = 3
MAX_PREVIEW_CHARS = 40


def render_trace(result: TraceResult, pen: Pen, everything: bool = False) -> str:
    story_lines = [
        line
        for label, items in _sections(result, pen.width - MARGIN, everything)
        for line in _section(label, items, pen)
    ]
    spots = [f"{gap.subject}: {gap.reason}" for gap in result.gaps]
    found = severity_counts(result.findings, pen) or pen(
        "nothing to worry about in what was seen", "good"
    )
    closing = [*_section("Not seen", spots, pen), pen("Found".ljust(MARGIN), "strong") + found]
    blocks = [
        "\n".join(story_lines),
        *_findings(result.findings, pen, everything),
        "\n".join(closing),
    ]
    return "\n\n".join(blocks)


def _sections(result: TraceResult, width: int, everything: bool) -> Iterator[tuple[str, list[str]]]:
    def short(path: str) -> str:
        return _short(result, path)

    def lines(items: Sequence[str]) -> list[str]:
        if everything or len(items) <= MAX_LINES_OF_A_KIND + 1:
            return list(items)
        return [
            *items[:MAX_LINES_OF_A_KIND],
            f"and {len(items) - MAX_LINES_OF_A_KIND:,} more (--all)",
        ]

    def packed(items: Sequence[str]) -> list[str]:
        return list(items) if everything else _packed(items, 2 * width - 40)

    yield "Ran", [result.command_line if everything else shorten(result.command_line, width)]
    yield "", [story.overview(result)]
    if everything:
        tree = story.process_tree(result)
        yield (
            "Processes",
            [f"{'· ' * depth}{story.command_of(p)} ({p.ending})" for depth, p in tree],
        )
    else:
        started = Counter((p.program or "?").rpartition("/")[2] for p in result.processes[1:])
        yield "Started", packed([name + f" ×{n}" * (n > 1) for name, n in started.most_common()])
    own = result.files_read if everything else story.own_reads(result)
    routine = len(result.files_read) - len(own)
    yield (
        "Read",
        [
            *packed([*map(short, own)]),
            *[counted(routine, "system or library file")] * bool(routine),
        ],
    )
    passing = story.passing_files(result)
    written = lines(_written(result, everything))
    yield "Wrote", written or ["nothing that remains" if passing else "no file"]
    yield "Temporary", packed([*map(short, passing)])
    yield "Deleted", packed([*map(short, story.older_deletions(result))])
    yield (
        "Refused",
        packed([f"{short(path)} ({why})" for path, why in result.files_refused.items()]),
    )
    yield "Network", lines([*map(story.peer_words, story.telling_peers(result))]) or ["none"]
    yield "Names", packed(result.names)
    yield "XDG", [story.XDG_WORDS[result.xdg]] if result.xdg.endswith("followed") else []


def _short(result: TraceResult, path: str) -> str:
    """From the nearer of the home and the working folder."""
    starts = [(result.home or "", "~"), (result.folder or "", ".")]
    for folder, sign in sorted(starts, key=lambda start: -len(start[0])):
        if folder and path.startswith(folder + "/"):
            return sign + path[len(folder) :]
    return path


def _written(result: TraceResult, everything: bool) -> list[str]:
    most = len(result.files_left) if everything else MAX_LINES_OF_A_KIND + 1
    return [
        _short(result, group[0]) + _preview(result, group[0])
        if len(group) == 1
        else f"{counted(len(group), 'file')} under {_short(result, commonpath(group) + '/')}"
        for group in _by_folder(result.files_left, most)
    ]


def _by_folder(paths: list[str], most: int) -> list[list[str]]:
    """Split the paths by folder for as long as that gives at most `most` groups."""
    if len(paths) <= most:
        return [[path] for path in paths]
    waiting = [[p for p in paths if p.startswith("/")], *([p] for p in paths if p[:1] != "/")]
    waiting = [group for group in waiting if group]
    groups: list[list[str]] = []
    while waiting:
        group = waiting.pop(0)
        parts = defaultdict(list)
        folder = commonpath(group).rstrip("/")
        for path in group:
            parts[path[len(folder) + 1 :].partition("/")[0]].append(path)
        if len(parts) > 1 and (not folder or len(groups) + len(waiting) + len(parts) <= most):
            waiting += parts.values()
        else:
            groups.append(group)
    return sorted(groups)


def _section(label: str, items: list[str], pen: Pen) -> list[str]:
    lines = [line for item in items for line in wrapped(printable(item), pen, MARGIN)]
    return [pen(label.ljust(MARGIN), "strong") + line[MARGIN:] for line in lines[:1]] + lines[1:]


def _packed(items: Sequence[str], room: int) -> list[str]:
    shown: list[str] = []
    for item in items:
        room -= len(item) + 2
        if shown and room < 0:
            return [f"{', '.join(shown)} and {len(items) - len(shown):,} more"]
        shown.append(item)
    return [", ".join(shown)] if shown else []


def _preview(result: TraceResult, path: str) -> str:
    if not (written := result.contents.get(path)):
        return ""
    readable = written.text and "\\x" not in written.text and "\0" not in written.text
    start = f': "{shorten(written.text, MAX_PREVIEW_CHARS)}"' if readable else ""
    return f" ({story.size(written.bytes)}){start}"


def _findings(findings: list[Finding], pen: Pen, everything: bool) -> list[str]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.severity, finding.rule_id].append(finding)
    blocks = []
    for group in groups.values():
        in_full = group if everything else group[:MAX_FINDINGS_OF_A_RULE]
        blocks += [render_finding(_fitted(finding, pen, everything), pen) for finding in in_full]
        rest = group[len(in_full) :]
        brief = [f"  also: {f.title} (#{f.syscall_ids[-1]})" for f in rest[:MAX_LINES_OF_A_KIND]]
        if len(rest) > len(brief):
            brief.append(f"  and {len(rest) - len(brief):,} more (--all)")
        blocks[-1] = "\n".join([blocks[-1], *map(pen, brief)])
    return blocks


def _fitted(finding: Finding, pen: Pen, everything: bool) -> Finding:
    """Each quoted call on one line, cut before its result."""
    lines = []
    for line in finding.evidence.split("\n"):
        call, equals, outcome = line.rpartition(") = ")
        lines.append(shorten(call, max(pen.width - len(outcome) - 9, 40)) + equals + outcome)
    return finding if everything else replace(finding, evidence="\n".join(lines))
