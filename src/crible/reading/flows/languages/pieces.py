"""From a piece of a file to the intermediate form, parsing that piece alone."""

from tree_sitter import Parser

from crible.reading.flows.form import Node
from crible.reading.flows.languages.java import JavaLowering
from crible.reading.flows.languages.lowering import Lowering
from crible.reading.flows.languages.python import PythonLowering
from crible.reading.flows.languages.script import ScriptLowering
from crible.reading.flows.outline import Piece
from crible.reading.syntax import grammar

_LOWERINGS: dict[str, type[Lowering]] = {
    "python": PythonLowering,
    "java": JavaLowering,
    "javascript": ScriptLowering,
    "typescript": ScriptLowering,
}


def lower_piece(path: str, language: str, data: bytes, piece: Piece) -> Node:
    in_class = language != "python" and piece.role in ("member", "static")
    opening, closing = (b"class _{", b"\n;}") if in_class else (b"", b"\n")
    tsx = language == "typescript" and path.lower().endswith(".tsx")
    text = opening + data[piece.start : piece.end] + closing
    tree = Parser(grammar("tsx" if tsx else language)).parse(text)
    lowering = _LOWERINGS[language](path, piece.owner, piece.start - len(opening), piece.row)
    return lowering.piece(tree.root_node)
