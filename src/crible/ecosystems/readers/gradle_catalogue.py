"""Gradle's version catalogues, such as `libs.versions.toml`."""

from typing import Any

from crible.ecosystems.documents.shapes import Table, as_table, table_at, text_at
from crible.ecosystems.documents.toml_text import load_toml, mentions
from crible.ecosystems.manifest import TRANSITIVE_UNKNOWN, Entry, Malformed, Manifest, Read
from crible.ecosystems.maven_specs import maven_entry
from crible.model.source import SourceFile


def read(source: SourceFile, files: Read) -> Manifest:
    document = load_toml(source.text)
    where = mentions(source.text)
    start = where.line("[libraries]")
    versions = table_at(document, "versions")
    entries = [
        _entry(alias, library, versions, where.line(alias, start))
        for alias, library in table_at(document, "libraries", start).items()
    ]
    return Manifest(entries=entries, limits=[TRANSITIVE_UNKNOWN] if entries else [])


def _entry(alias: str, value: Any, versions: Table, line: int) -> Entry:
    library = {"module": value} if isinstance(value, str) else as_table(value, alias, line)
    module = text_at(library, "module", line)
    parts = module.split(":") if module else [text_at(library, k, line) for k in ("group", "name")]
    if len(parts) < 2 or not all(parts):
        raise Malformed(f"`{alias}` names no group and artifact", line)
    version = library.get("version", "".join(parts[2:3]))
    if isinstance(version, dict) and "ref" in version:
        version = versions.get(text_at(version, "ref", line), "")
    entry = maven_entry(parts[0], parts[1], _chosen(version, line), line)
    entry.keys = (entry.name,)
    return entry


def _chosen(version: Any, line: int) -> str:
    """Of a rich version, the one that Gradle takes where nothing else has a say."""
    if isinstance(version, str):
        return version.rpartition("!!")[2] or version
    rich = as_table(version, "version", line)
    stated = [text_at(rich, key, line) for key in ("strictly", "require", "prefer")]
    single = (text for text in stated if text and maven_entry("", "", text, line).version)
    return next(single, "") or next(filter(None, stated), "")
