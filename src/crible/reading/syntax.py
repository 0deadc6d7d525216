"""Source files as tree-sitter trees, and places in them as findings."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from tree_sitter import Language, Node, Parser, Tree

from crible.model.source import SourceFile
from crible.reading.places import place

_GRAMMARS = {
    "python": ("tree_sitter_python", "language"),
    "java": ("tree_sitter_java", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}


@dataclass(frozen=True, slots=True)
class Parsed:
    source: SourceFile
    language: str
    """`python`, `java`, `javascript` or `typescript`."""
    grammar: Language
    data: bytes
    tree: Tree
    lines: list[str]

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode()

    def place(self, node: Node) -> dict[str, Any]:
        """The fields of a finding that stands on `node`, but for its anchor."""
        (row, column), (end_row, end_column) = node.start_point, node.end_point
        line = self.lines[row].encode(errors="replace")  # tree-sitter's columns count bytes
        start = len(line[:column].decode(errors="ignore"))
        end = len(line[: end_column if end_row == row else None].decode(errors="ignore"))
        return place(self.source.path, self.lines, row + 1, end_row + 1, (start, end))


@cache
def grammar(name: str) -> Language:
    module, function = _GRAMMARS[name]
    return Language(getattr(import_module(module), function)())


def parse(source: SourceFile, language: str) -> Parsed:
    tsx = language == "typescript" and source.name.endswith(".tsx")
    chosen = grammar("tsx" if tsx else language)
    data = source.text.encode(errors="replace")
    tree = Parser(chosen).parse(data)
    return Parsed(source, language, chosen, data, tree, source.text.split("\n"))
