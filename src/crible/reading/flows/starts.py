"""Where to start in a file: the pieces whose text uses a word in a way that may matter."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from crible.reading.flows.analysis.frames import Focus
from crible.reading.flows.files import Files
from crible.reading.flows.mentions import occurrences
from crible.reading.flows.models import EVERYDAY, GLOBAL, Models
from crible.reading.flows.outline import DEFAULT_EXPORT, EXPORTED, TEMPLATE, Outline
from crible.reading.flows.reports import FunctionId, Reach, Report, Steps, Task, Way

MAX_ALIAS_BYTES = 300
MAX_LINE_BYTES = 200

_WORD = re.compile(r"[\w$]+")
_OPENING = rb"\s*(?:<[^<>()]{0,80}>)?(?:\?\.)?\("
_AFTER = {
    "call": re.compile(_OPENING + rb"\s*[^\s)]|\s*(?:\.call\(|\.apply\(|`)"),
    "bare call": re.compile(_OPENING + rb"|\s*=(?!=)"),
    "assign": re.compile(rb"(?:\[[^\n]{0,120}?\]|\.\w+)?\s*\+?=(?!=)"),
    "reference": re.compile(_OPENING + rb"|\s*[`,)};]|\.(?:call|apply|bind)\("),
    "value": re.compile(rb"\s*\)"),
}
_RECEIVER = re.compile(rb"([\w$]+|[)\]])\s*[?!]?\.\s*$")
_DECLARED = re.compile(rb"([\w$]+)[?!]?\s*(?:[:=,;)}]|from\b|$)")
_ASSIGNED = re.compile(rb"([\w$]+)\s*=(?!=)")


def starting_points(
    files: Files, models: Models, task: Task, report: Report
) -> Iterator[tuple[list[int], Focus]]:
    outline, data = files.outline(task.path), files.data(task.path)
    words = _with_aliases(outline, data, dict(task.words), report, task.path)
    own = dict(task.words) if task.at_sinks else {}
    lowered = data.lower()
    carriers = cache(lambda owners: _carriers(data, owners))
    starts: dict[int, dict[int, set[str]]] = {}
    for word in words:
        uses = models.triggers[word] if word in own else {("reference", ()): {""}}
        uses = {
            key: uses[key]
            for key in uses
            if not key[1] or any(cue.encode() in lowered for cue in key[1])
        }
        for start, end in occurrences(data, word) if uses else ():
            number = outline.piece_at(start)
            if number is None:
                continue
            role = outline.pieces[number].role
            if role == "template" or any(
                _is_used(data, start, end, use)
                and (
                    word not in EVERYDAY
                    or "" in owners
                    or _is_owned(data, start, word, owners, carriers)
                )
                for (use, _), owners in uses.items()
            ):
                starts.setdefault(-1 if role == "script" else number, {}).setdefault(
                    start, set()
                ).add(word)
        for template, owner in outline.templates.items() if word not in own else ():
            if any(occurrences(files.data(template), word)):
                number = outline.classes[owner].members[TEMPLATE][0]
                starts.setdefault(number, {}).setdefault(0, set()).add(word)
    script = [number for number, piece in enumerate(outline.pieces) if piece.role == "script"]
    for number, by_position in sorted(starts.items()):
        yield (
            script if number < 0 else [number],
            _focus(by_position, words)._replace(hints=task.hints),
        )


def _focus(by_position: Mapping[int, set[str]], words: Mapping[str, Way]) -> Focus:
    used = frozenset().union(*by_position.values())
    toward = frozenset(function for word in used for function in words[word].toward)
    reaches: dict[FunctionId, list[tuple[Reach, Steps]]] = {}
    for word in sorted(used):
        for reach, steps in words[word].reaches:
            reaches.setdefault(reach[0], []).append((reach, steps))
    return Focus(toward, used, tuple(by_position), reaches)


def _line_before(data: bytes, position: int) -> bytes:
    return data[max(position - MAX_LINE_BYTES, 0) : position].rpartition(b"\n")[2]


def _is_used(data: bytes, start: int, end: int, use: str) -> bool:
    line = _line_before(data, start).lstrip()
    if use == "returned":
        return line.startswith(b"@")
    if line.startswith((b"# ", b"// ", b"* ", b"import ", b"from ")) or line.endswith(b"def "):
        return False
    is_passed = line.endswith(b"::") or (line.endswith(b"(") and _AFTER["value"].match(data, end))
    return bool(_AFTER[use].match(data, end) or (is_passed and use != "assign" and b"." in line))


def _is_owned(
    data: bytes,
    start: int,
    word: str,
    owners: set[str],
    carriers: Callable[[frozenset[str]], set[bytes]],
) -> bool:
    before = data[max(start - MAX_LINE_BYTES, 0) : start]
    names = carriers(frozenset(owners))
    receiver = _RECEIVER.search(before[-60:])
    if receiver is None:
        return GLOBAL in owners or word.encode() in names
    if receiver[1] not in (b")", b"]"):
        return receiver[1].lstrip(b"_#") in names or receiver[1] in names
    return not names.isdisjoint(re.findall(rb"[\w$]+", before))


def _carriers(data: bytes, owners: Iterable[str]) -> set[bytes]:
    """The owners' names, and the variables that are declared or assigned next to one of them."""
    named = {owner for owner in owners if owner != GLOBAL}
    direct = {name for line in _lines_with(data, named) for name in _DECLARED.findall(line)}
    further = _lines_with(
        data, {name.decode(errors="replace") for name in direct if name != b"self"}
    )
    indirect = {name for line in further for name in _ASSIGNED.findall(line)[:1]}
    return {owner.encode() for owner in named} | direct | indirect


def _lines_with(data: bytes, words: Iterable[str]) -> set[bytes]:
    return {
        _line_before(data, start) + data[start : start + MAX_LINE_BYTES].partition(b"\n")[0]
        for word in words
        for start, _ in occurrences(data, word)
    }


def _with_aliases(
    outline: Outline, data: bytes, words: dict[str, Way], report: Report, path: str
) -> dict[str, Way]:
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
            for word in [one for one in words if one.encode() in text]:
                if any(
                    not _AFTER["bare call"].match(text, end) for _, end in occurrences(text, word)
                ):
                    words[name] = words[word]
                    if b"export" in data[max(piece.start - 8, 0) : piece.start + 16]:
                        report.want(name.removeprefix(EXPORTED), path, words[word])
    return words
