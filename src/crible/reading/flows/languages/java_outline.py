"""The outline of a Java file."""

from tree_sitter import Node

from crible.reading.flows.outline import (
    CONSTRUCTOR,
    ClassOutline,
    Outline,
    bare_name,
    field_text,
    text_of,
)

CLASS_KINDS = frozenset(
    {"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"}
)
LOOSE_CLASS = "<snippet>"
"""Holds the methods of a snippet that has no class around them."""


def outline_java(root: Node) -> Outline:
    outline = Outline()
    pending = [(root, "")]
    for body, owner in pending:
        for node in body.named_children:
            kind = node.type
            if kind in CLASS_KINDS:
                pending += _class(outline, node, owner)
            elif kind in ("enum_body_declarations", "ERROR"):
                pending.append((node, owner))
            elif owner:
                _member(outline, node, owner)
            else:
                _top(outline, node)
    return outline


def _top(outline: Outline, node: Node) -> None:
    if node.type == "package_declaration":
        outline.package = text_of(node.named_children[-1])
    elif node.type == "import_declaration" and node.named_child_count:
        name = text_of(node.named_children[0])
        if node.named_children[-1].type == "asterisk":
            outline.stars.append(name)
        else:
            outline.imports[name.rpartition(".")[2]] = (name, "")
    elif node.type == "method_declaration":
        outline.classes.setdefault(LOOSE_CLASS, ClassOutline([], [], {}))
        _member(outline, node, LOOSE_CLASS)
    elif not node.type.endswith("comment"):
        outline.add(node, _declared(node), "script")


def _class(outline: Outline, node: Node, owner: str) -> list[tuple[Node, str]]:
    name = f"{owner}.{field_text(node, 'name')}" if owner else field_text(node, "name")
    bases = ["Enum"] if node.type == "enum_declaration" else []
    decorators = []
    for child in node.named_children:
        if child.type == "superclass":
            bases += map(bare_name, child.named_children)
        elif child.type in ("super_interfaces", "extends_interfaces"):
            bases += map(bare_name, child.named_children[-1].named_children)
        elif child.type == "modifiers":
            decorators = [bare_name(a) for a in child.named_children if "annotation" in a.type]
    outline.classes[name] = ClassOutline(bases, decorators, {})
    components = node.child_by_field_name("parameters")
    for component in components.named_children if components else ():
        if component.type == "formal_parameter":  # With a semicolon, it reads as a field.
            outline.add(component, [field_text(component, "name")], "member", name)
    body = node.child_by_field_name("body")
    return [(body, name)] if body else []


def _member(outline: Outline, node: Node, owner: str) -> None:
    kind = node.type
    if kind == "method_declaration":
        outline.add(node, [method_key(field_text(node, "name"))], "member", owner)
    elif kind == "constructor_declaration":
        outline.add(node, [CONSTRUCTOR], "member", owner)
    elif kind in ("field_declaration", "constant_declaration"):
        first = node.children[0]
        static = first.type == "modifiers" and any(c.type == "static" for c in first.children)
        role = "static" if static or kind == "constant_declaration" else "member"
        outline.add(node, _declared(node), role, owner)
    elif kind in ("static_initializer", "block"):
        outline.add(node, [], "member", owner)


def _declared(node: Node) -> list[str]:
    return [field_text(one, "name") for one in node.children_by_field_name("declarator")]


def method_key(name: str) -> str:
    """Java lets a field and a method share a name, so methods are filed under another one."""
    return name + "()"
