"""`go.mod`, with its replacements applied."""

import re
from collections.abc import Iterator

from crible.ecosystems.manifest import TRANSITIVE_UNKNOWN, Entry, Malformed, Manifest, Read
from crible.ecosystems.names import GO
from crible.model.package import Package
from crible.model.source import SourceFile

_DIRECTIVES = {"module", "go", "toolchain", "require", "replace"}
_IGNORED = {"exclude", "retract", "tool", "godebug", "ignore"}
_TOOLCHAIN = re.compile(r"go([0-9]+\.[0-9]+\.[0-9]+)")
# Since Go 1.17, go.mod lists every module that the build needs.
_BEFORE_FULL_LISTS = re.compile(r"1\.(?:[0-9]|1[0-6])(?:\..*)?")


def read(source: SourceFile, files: Read) -> Manifest:
    manifest = Manifest()
    replacements: dict[tuple[str, ...], tuple[list[str], int]] = {}
    language = "1.16"
    for line, words, comment in _directives(source.text):
        match words:
            case ["module", name]:
                manifest.own = Package(GO, name, "", source.path)
            case ["go", stated]:
                language = stated
            case ["toolchain", stated]:
                if release := _TOOLCHAIN.match(stated):
                    manifest.entries.append(Entry(GO, "stdlib", release[1], line, direct=True))
            case ["require", name, version] if version.startswith("v"):
                direct = "indirect" not in comment
                manifest.entries.append(Entry(GO, name, version[1:], line, direct=direct))
            case ["replace", *rest] if "=>" in rest[1:3] and rest[-1] != "=>":
                arrow = rest.index("=>")
                replacements[tuple(rest[:arrow])] = rest[arrow + 1 :], line
            case _ if words[0] not in _IGNORED:
                known = words[0] in _DIRECTIVES
                raise Malformed(f"malformed `{words[0]}`" if known else "unknown directive", line)
    for entry in manifest.entries:
        exact = replacements.get((entry.name, f"v{entry.version}"))
        if replacement := exact or replacements.get((entry.name,)):
            _replace(entry, *replacement)
    if manifest.entries and _BEFORE_FULL_LISTS.fullmatch(language):
        manifest.limits.append(f"{TRANSITIVE_UNKNOWN} before Go 1.17")
    return manifest


def _replace(entry: Entry, target: list[str], line: int) -> None:
    entry.line = line
    if len(target) == 2:
        entry.name, entry.version = target[0], target[1].removeprefix("v")
    else:
        entry.origin = "local"


def _directives(text: str) -> Iterator[tuple[int, list[str], str]]:
    """Each line's words, after those of the block that it is in, and its comment."""
    block: list[str] = []
    opened = 0
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").split()]
        if words == [")"]:
            block = []
        elif words[1:] == ["("]:
            block, opened = words[:1], number
        elif words and words[1:] != ["(", ")"]:
            yield number, block + words, comment
    if block:
        raise Malformed("this block is never closed", opened)
