"""A file's table of contents: enough to find a definition, and to parse that alone."""

import marshal
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

EXPORTED = "exports."
"""Leads the names under which a JavaScript module offers its members."""
DEFAULT_EXPORT = EXPORTED + "default"
CONSTRUCTOR = "constructor"
TEMPLATE = "<template>"
MALFORMED = (IndexError, KeyError, ValueError)
"""A tree with syntax errors can lack any child that the grammar otherwise promises."""


class Piece(NamedTuple):
    """One statement of a module, or one member of a class."""

    start: int
    end: int
    row: int
    owner: str
    role: str
    """`script` statements run together, in order. A `definition`, and a class's `member` or
    `static` member, stands alone. A `template` is the HTML of an Angular component."""


class ClassOutline(NamedTuple):
    bases: list[str]
    decorators: list[str]
    members: dict[str, list[int]]
    """Each name, and the pieces that define it."""


@dataclass(slots=True)
class Outline:
    pieces: list[Piece] = field(default_factory=list)
    names: dict[str, list[int]] = field(default_factory=dict)
    """Each variable and function of the module, and the pieces that give it its value."""
    classes: dict[str, ClassOutline] = field(default_factory=dict)
    """By qualified name, as in `Outer.Inner`."""
    imports: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each alias, with its module and its member there. An empty module is this one."""
    stars: list[str] = field(default_factory=list)
    """The modules or packages whose every name is imported."""
    package: str = ""
    pipes: dict[str, str] = field(default_factory=dict)
    """The name of each Angular pipe, and its class."""
    templates: dict[str, str] = field(default_factory=dict)
    """The path of each Angular template that has its own file, and its component."""
    _order: list[tuple[int, int]] = field(default_factory=list)

    def add(
        self,
        node: Node,
        names: Iterable[str],
        role: str,
        owner: str = "",
        first: Node | None = None,
    ) -> None:
        """Record `node`, from `first` on, as the piece that defines `names`."""
        table = self.classes[owner].members if owner else self.names
        for name in names:
            table.setdefault(name, []).append(len(self.pieces))
        first = first or node
        self.pieces.append(
            Piece(first.start_byte, node.end_byte, first.start_point[0], owner, role)
        )

    def piece_at(self, position: int) -> int | None:
        """The piece that holds a byte."""
        if not self._order:
            self._order = sorted((one.start, n) for n, one in enumerate(self.pieces) if one.end)
        index = bisect_right(self._order, (position, len(self.pieces))) - 1
        number = self._order[index][1] if index >= 0 else None
        return number if number is not None and position < self.pieces[number].end else None

    def to_bytes(self) -> bytes:
        classes = {name: tuple(outline) for name, outline in self.classes.items()}
        rest = (self.imports, self.stars, self.package, self.pipes, self.templates)
        return marshal.dumps(([*map(tuple, self.pieces)], self.names, classes, rest))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outline":
        pieces, names, classes, rest = marshal.loads(data)
        classes = {name: ClassOutline(*outline) for name, outline in classes.items()}
        return cls([*map(Piece._make, pieces)], names, classes, *rest)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def bare_name(node: Node) -> str:
    """A type, a base or a decorator as a dotted name, less its arguments."""
    text = text_of(node).lstrip("@")
    for bracket in "(<[":
        text = text.partition(bracket)[0]
    return "".join(text.split())
