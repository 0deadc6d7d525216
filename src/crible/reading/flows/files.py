"""The outlines, texts and lowered pieces of files, loaded when the analysis asks for them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from crible.model.source import SourceFile
from crible.reading.flows.form import Node
from crible.reading.flows.languages.angular import lower_template
from crible.reading.flows.languages.pieces import lower_piece
from crible.reading.flows.languages.properties import read_properties
from crible.reading.flows.outline import Outline
from crible.reading.flows.project import Project, Question

KEPT_FILES = 1_000
KEPT_PIECES = 5_000


class Shelf:
    """What one process has loaded so far. It forgets the oldest, so that memory stays bounded."""

    def __init__(self, project: Project, read: Callable[[str], str | None]) -> None:
        self.project = project
        self.read = read
        self.data = lru_cache(KEPT_FILES)(self._data)
        self.outline = lru_cache(KEPT_FILES)(self._outline)
        self.properties = lru_cache(KEPT_FILES)(self._properties)
        self.piece = lru_cache(KEPT_PIECES)(self._piece)

    def _data(self, path: str) -> bytes:
        return (self.read(path) or "").encode(errors="replace")

    def _outline(self, path: str) -> Outline:
        facts = self.project.files.get(path)
        return Outline.from_bytes(facts.outline) if facts and facts.outline else Outline()

    def _properties(self, path: str) -> dict[str, str]:
        return read_properties(SourceFile(path, self.read(path) or ""))

    def _piece(self, path: str, number: int) -> Node:
        outline = self.outline(path)
        piece = outline.pieces[number]
        if piece.role != "template":
            return lower_piece(path, self.project.files[path].language, self.data(path), piece)
        if piece.end:
            inline = self.data(path)[piece.start : piece.end]
            return lower_template(inline, piece.start, piece.row, path, piece.owner)
        template = next(name for name, owner in outline.templates.items() if owner == piece.owner)
        data = self.data(template) if template in self.project.files else b""
        return lower_template(data, 0, 0, template, piece.owner)


class Files:
    """One analysis's view of the shelf, which notes everything that its result rests on."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._outlines: dict[str, Outline] = {}
        self.asked: dict[Question, Any] = {}

    def ask(self, *question: str) -> Any:
        answer = self.asked[question] = self._shelf.project.ask(question)
        return answer

    def outline(self, path: str) -> Outline:
        if (outline := self._outlines.get(path)) is None:
            outline = self._outlines[path] = self._shelf.outline(path)
            for used in (path, *outline.templates):
                self.ask("content", used)
        return outline

    def data(self, path: str) -> bytes:
        return self._shelf.data(path) if self.ask("content", path) else b""

    def piece(self, path: str, number: int) -> Node:
        return self._shelf.piece(path, number)

    def properties(self, path: str) -> dict[str, str]:
        self.ask("content", path)
        return self._shelf.properties(path)
