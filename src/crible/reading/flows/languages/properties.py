"""The keys and values of a Java project's `.properties` and `application.yml` files."""

import re

from crible.model.source import SourceFile

_PROPERTY = re.compile(r"^[ \t]*([^#!\s=:][^\s=:]*)[ \t]*[=: ][ \t]*(.*)$", re.MULTILINE)
_YAML_LINE = re.compile(r"^( *)([\w.-]+):(?: +([^#\n]*))?", re.MULTILINE)
_YAML_NAME = re.compile(r"(application|bootstrap)[\w-]*\.ya?ml")


def holds_properties(source: SourceFile) -> bool:
    return source.name.endswith(".properties") or bool(_YAML_NAME.fullmatch(source.name))


def read_properties(source: SourceFile) -> dict[str, str]:
    if source.name.endswith(".properties"):
        return {key: value.strip() for key, value in _PROPERTY.findall(source.text)}
    properties = {}
    parents: list[tuple[int, str]] = []
    for indent, key, value in _YAML_LINE.findall(source.text):
        while parents and parents[-1][0] >= len(indent):
            parents.pop()
        key = f"{parents[-1][1]}.{key}" if parents else key
        if value := value.strip():
            properties[key] = value.strip("'\"")
        else:
            parents.append((len(indent), key))
    return properties
