"""One step of the search: analyse the functions of one file that use certain words."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby

from crible.model.source import SourceFile
from crible.reading.flows.analysis.frames import Arrival, Focus, Run
from crible.reading.flows.analysis.marks import Kind, Trail
from crible.reading.flows.analysis.runs import Analysis
from crible.reading.flows.files import Files, Shelf
from crible.reading.flows.form import FunctionId, calls_in, dotted
from crible.reading.flows.mentions import occurrences
from crible.reading.flows.models import Models
from crible.reading.flows.outline import DEFAULT_EXPORT, EXPORTED, TEMPLATE, Outline
from crible.reading.flows.reports import Report, Sighting, Task, Toward
from crible.reading.syntax import anchor, parse

RECURSION_LIMIT = 20_000
"""Calls between Python functions use no C stack, and the analysis has limits of its own."""
MAX_ALIAS_BYTES = 300

_USE = re.compile(rb"\s*(?:[(\[<`,)}]|\?\.|\+?=(?!=)|\.\w)")
_CALL = re.compile(rb"\s*\(")
_WORD = re.compile(r"[\w$]+")


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def perform(shelf: Shelf, family: str, models: Models, task: Task) -> Report:
    files = Files(shelf)
    analysis, report = Analysis(files, family, models), Report()
    path, outline = task.path, files.outline(task.path)
    words = _with_aliases(outline, files.data(path), dict(task.words), report, path)
    uses = _uses(files, path, words)
    arrivals: list[Arrival] = []
    with _deep_recursion():
        for pieces, focus in _starting_points(outline, uses, words):
            run, excess = analysis.explore(path, pieces, focus)
            arrivals += [*run.arrivals, *run.unchecked.values()]
            report.called |= _called_from_outside(run)
            report.dead |= _dead_sinks(run, models)
            if excess:
                report.gaps.append((path, outline.pieces[pieces[0]].row + 1, excess))
    for arrival in arrivals:
        _note_arrival(report, arrival)
    _locate(report, shelf)
    report.asked = files.asked
    return report


def _with_aliases(
    outline: Outline, data: bytes, words: dict[str, Toward], report: Report, path: str
) -> dict[str, Toward]:
    """Add the other names that a file gives to what the words name."""
    for alias, (module, member) in outline.imports.items():
        known = member if member not in ("", "default") else "".join(_WORD.findall(module)[-1:])
        if known in words and alias != known:
            words[alias] = words[known]
            if alias.startswith(EXPORTED) and alias != DEFAULT_EXPORT:
                report.want(alias.removeprefix(EXPORTED), path, words[known])
    for name, numbers in outline.names.items():
        piece = outline.pieces[numbers[0]]
        if (
            piece.role == "script"
            and piece.end - piece.start <= MAX_ALIAS_BYTES
            and name not in words
        ):
            text = data[piece.start : piece.end]
            for word in [word for word in words if word.encode() in text]:
                if any(not _CALL.match(text, end) for _, end in occurrences(text, word)):
                    words[name] = words[word]
                    if b"export" in data[max(piece.start - 8, 0) : piece.start + 16]:
                        report.want(name.removeprefix(EXPORTED), path, words[word])
    return words


def _uses(files: Files, path: str, words: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    """Each piece that has one of the words in what looks like code, with the word and its place."""
    outline, data = files.outline(path), files.data(path)
    for word in words:
        for start, end in occurrences(data, word):
            if (number := outline.piece_at(start)) is not None:
                is_marked = data[max(start - 2, 0) : start].endswith((b"@", b"::"))
                if is_marked or _USE.match(data, end) or outline.pieces[number].role == "template":
                    yield number, start, word
        for template, owner in outline.templates.items():
            if any(occurrences(files.data(template), word)):
                yield outline.classes[owner].members[TEMPLATE][0], 0, word


def _starting_points(
    outline: Outline, uses: Iterable[tuple[int, int, str]], words: Mapping[str, Toward]
) -> Iterator[tuple[list[int], Focus]]:
    script = [number for number, piece in enumerate(outline.pieces) if piece.role == "script"]
    starts: dict[int, dict[int, set[str]]] = {}
    for number, position, word in uses:
        start = -1 if outline.pieces[number].role == "script" else number
        starts.setdefault(start, {}).setdefault(position, set()).add(word)
    for number, by_position in sorted(starts.items()):
        used = frozenset().union(*by_position.values())
        toward = frozenset(function for word in used for function in words[word])
        yield script if number < 0 else [number], Focus(toward, used, tuple(by_position))


def _called_from_outside(run: Run) -> set[FunctionId]:
    """A function that only calls itself has no known caller."""
    own = {closure.function.id for closure in run.closures if closure.scope is None}
    return run.called - own


def _dead_sinks(run: Run, models: Models) -> set[tuple[str, int]]:
    return {
        (path, call.site[2])
        for path, branch in run.dead.values()
        for call in calls_in(branch)
        if dotted(call).rpartition(".")[2] in models.triggers
    }


def _note_arrival(report: Report, arrival: Arrival) -> None:
    origin = arrival.mark.origin if arrival.mark else None
    is_open = origin and origin.kind in (Kind.PARAMETER, Kind.PRESUMED)
    function = origin.function if origin and is_open else None
    if origin and function and origin.called:
        report.want(origin.called, function[0], (function, *arrival.through))
    steps = _steps(arrival.trail) if arrival.outcome in ("flaw", "lead") else ()
    if steps:
        steps += ((arrival.path, arrival.site[2], f"reaches {arrival.name}"),)
    presumed = bool(origin and origin.kind == Kind.PRESUMED)
    key = (arrival.rule_id, arrival.path, arrival.site, arrival.outcome, function, presumed)
    sighting = Sighting(*key, steps)
    known = report.sightings.setdefault(key, sighting)
    report.sightings[key] = min(known, sighting, key=lambda one: (len(one.steps), one.steps))


def _steps(trail: Trail | None) -> tuple[tuple[str, int, str], ...]:
    """The steps of a trail, from its source on, and one to a line."""
    steps: list[tuple[str, int, str]] = []
    while trail:
        trail, path, line, note = trail
        if steps and steps[-1][:2] == (path, line):
            steps.pop()
        steps.append((path, line, note))
    return tuple(reversed(steps))


def _locate(report: Report, shelf: Shelf) -> None:
    """Work out the anchors and spans of what may be reported, which takes the whole file's tree."""
    reported = {
        (s.path, s.site) for s in report.sightings.values() if s.outcome in ("flaw", "lead")
    }
    for path, sites in groupby(sorted(reported), key=lambda place: place[0]):
        language = shelf.project.files[path].language
        parsed = (
            parse(SourceFile(path, shelf.read(path) or ""), language)
            if language != "html"
            else None
        )
        for _, site in sites:
            node = parsed and parsed.tree.root_node.descendant_for_byte_range(site[0], site[1])
            if parsed and node and node.start_byte == site[0]:
                report.places[path, site] = (anchor(parsed, node), parsed.place(node)["span"])
