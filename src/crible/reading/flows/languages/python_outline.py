"""The outline of a Python file."""

from collections.abc import Iterator

from tree_sitter import Node

from crible.reading.flows.outline import (
    CONSTRUCTOR,
    ClassOutline,
    Outline,
    bare_name,
    field_text,
    text_of,
)

_IMPORTS = ("import_statement", "import_from_statement")
_NESTING = frozenset(
    {
        *("block", "if_statement", "elif_clause", "else_clause", "try_statement", "ERROR"),
        *("except_clause", "finally_clause", "with_statement", "for_statement", "while_statement"),
    }
)


def outline_python(root: Node) -> Outline:
    outline = Outline()
    pending = [(root, "")]
    for body, owner in pending:
        for node in body.named_children:
            kind = node.type
            if kind in ("function_definition", "class_definition", "decorated_definition"):
                pending += _definition(outline, node, owner)
            elif kind in _IMPORTS:
                _imports(outline, node)
            elif kind != "comment":
                names = []
                for inner in _statements(node):
                    if inner.type == "class_definition":
                        pending += _definition(outline, inner, owner)
                    elif inner.type in _IMPORTS:
                        _imports(outline, inner)
                    else:
                        names += _bound(inner)
                if names or not owner:
                    outline.add(node, dict.fromkeys(names), "member" if owner else "script", owner)
    return outline


def imported(node: Node) -> Iterator[tuple[str, str, str]]:
    """Each alias that an import statement binds, with its module and its member there."""
    module = "".join(field_text(node, "module_name").split())
    for name in node.children_by_field_name("name"):
        alias = field_text(name, "alias")
        written = field_text(name, "name") if alias else text_of(name)
        if module:
            yield alias or written, module, written
        else:
            top = written.partition(".")[0]
            yield alias or top, written if alias else top, ""


def _imports(outline: Outline, node: Node) -> None:
    for alias, module, member in imported(node):
        outline.imports.setdefault(alias, (module, member))
    if node.children[-1].type == "wildcard_import":
        outline.stars.append(field_text(node, "module_name"))


def _definition(outline: Outline, node: Node, owner: str) -> list[tuple[Node, str]]:
    """Record a function or a class, and give the body that is still to be outlined."""
    definition = node.child_by_field_name("definition") or node
    name = field_text(definition, "name")
    if definition.type == "function_definition":
        names = [name, CONSTRUCTOR] if name == "__init__" else [name]
        outline.add(node, names, "member" if owner else "definition", owner)
        return []
    name = f"{owner}.{name}" if owner else name
    listed = definition.child_by_field_name("superclasses")
    bases = listed.named_children if listed else ()
    kinds = ("identifier", "attribute", "subscript")
    decorators = [bare_name(child) for child in node.children if child.type == "decorator"]
    described = ClassOutline([bare_name(b) for b in bases if b.type in kinds], decorators, {})
    outline.classes.setdefault(name, described)
    body = definition.child_by_field_name("body")
    return [(body, name)] if body else []


def _statements(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in _NESTING:
            pending += reversed(node.named_children)
        else:
            yield node.child_by_field_name("definition") or node


def _bound(statement: Node) -> list[str]:
    """The variables that a statement assigns, or may change through a method or a subscript."""
    if statement.type == "function_definition":
        return [field_text(statement, "name")]
    if statement.type != "expression_statement" or not statement.named_child_count:
        return []
    node: Node | None = statement.named_children[0]
    if node and node.type == "call":
        callee = node.child_by_field_name("function")
        owner = callee.child_by_field_name("object") if callee else None
        return [text_of(owner)] if owner and owner.type == "identifier" else []
    targets = []
    while node and node.type.endswith("assignment") and (left := node.child_by_field_name("left")):
        if left.type in ("subscript", "attribute"):
            targets += left.named_children[:1]
        else:
            targets += left.named_children or [left]
        node = node.child_by_field_name("right")
    return [text_of(target) for target in targets if target.type == "identifier"]
