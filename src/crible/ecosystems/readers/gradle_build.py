"""`build.gradle` and `build.gradle.kts`, as far as they are literal. Nothing is evaluated."""

import posixpath
import re
from collections.abc import Iterator

from crible.ecosystems.documents.lines import numbered
from crible.ecosystems.manifest import TRANSITIVE_UNKNOWN, Entry, Index, Manifest, Read
from crible.ecosystems.maven_specs import expand, is_for_development, maven_entry
from crible.model.source import SourceFile

_TEXT_OR_COMMENT = re.compile(r"""("[^"\n]*+"?|'[^'\n]*+'?)|//.*|/\*(?s:.*?)(?:\*/|\Z)""")
_CONFIGURATION = (
    r"\b(?=\w{0,60}?(?i:implementation|api|compile|runtime|classpath|processor|kapt|ksp|only|"
    r"provided|shadow)\b)(\w++)"
)
_QUOTED = r"""["'][^"'\n]*+["']"""
_ARGUMENT = rf"(?:\w++\s*+[:=]\s*+(?:{_QUOTED}|[\w.]++)|{_QUOTED})"
_DECLARATION = re.compile(
    rf"""{_CONFIGURATION}["']?[ \t]*+(?:\(\s*+)?(?:(?:enforcedP|p)latform[ \t(]++)?"""
    rf"({_ARGUMENT}(?>\s*+,\s*+{_ARGUMENT})*+)"
)
_COORDINATES = re.compile(r"""["']([\w.${}-]++):([\w.${}-]++)(?::([^:@"'\s]*+))?[^"'\s]*+["']""")
_NAMED = re.compile(r"""\b(group|name|version)\s*+[:=]\s*+(?:["']([^"'\n]*+)["']|([\w.]++))""")
_ASSIGNMENT = re.compile(
    r"""\b(\w++)(?:["']\])?(?:: String)?[ \t]*+(?:=|["'],)[ \t]*+"""
    r"""["']([^"'\n]*+)["'](?![ \t]*+[+.])"""
)
_PROPERTY = re.compile(r"^[ \t]*+([\w.-]++)[ \t]*+[=:][ \t]*+(\S++)", re.MULTILINE)
_QUALIFIER = re.compile(r"\$\{(?>(?:rootProject|project|ext)\.)++")
_REPOSITORY = re.compile(r"""\bmaven\s*+[({][^{}]{0,200}?["'](https?://[^"'\n]++)["']""", re.DOTALL)


def read(source: SourceFile, files: Read) -> Manifest:
    code = _TEXT_OR_COMMENT.sub(lambda m: m[1] or "\n" * m[0].count("\n"), source.text)
    code = _QUALIFIER.sub("${", code)
    variables = _inherited_properties(source.path, files) | dict(_ASSIGNMENT.findall(code))
    manifest = Manifest(indexes=[Index(m[1], line) for line, m in numbered(_REPOSITORY, code)])
    for last_line, found in numbered(_DECLARATION, code):
        first_line = last_line - found[2].count("\n")
        for entry in _entries(found[2], first_line, variables):
            entry.dev = found[1] == "classpath" or is_for_development(found[1])
            entry.keys = (entry.name,)
            manifest.entries.append(entry)
    if manifest.entries or "dependencies" in code:
        manifest.limits += ["only literal declarations are read", TRANSITIVE_UNKNOWN]
    return manifest


def _entries(arguments: str, first_line: int, variables: dict[str, str]) -> Iterator[Entry]:
    named = {key: text or f"${{{name}}}" for key, text, name in _NAMED.findall(arguments)}
    if "group" in named and "name" in named:
        stated = [(1, (named["group"], named["name"], named.get("version", "")))]
    else:
        stated = [(n, (m[1], m[2], m[3] or "")) for n, m in numbered(_COORDINATES, arguments)]
    for line, parts in stated:
        group, artifact, version = (expand(part, variables) for part in parts)
        # A text that ends in a dot is being joined to something that is not literal.
        version = "" if version.endswith(".") else version
        yield maven_entry(group, artifact, version, first_line + line - 1)


def _inherited_properties(path: str, files: Read) -> dict[str, str]:
    """What the `gradle.properties` of this folder and those above it set. The nearest wins."""
    properties: dict[str, str] = {}
    while path.strip("/"):
        path = posixpath.dirname(path)
        text = files(posixpath.join(path, "gradle.properties")) or ""
        properties = dict(_PROPERTY.findall(text)) | properties
    return properties
