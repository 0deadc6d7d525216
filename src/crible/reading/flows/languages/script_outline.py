"""The outline of a JavaScript or TypeScript file."""

import posixpath
import re

from tree_sitter import Node

from crible.reading.flows.outline import (
    CONSTRUCTOR,
    DEFAULT_EXPORT,
    EXPORTED,
    TEMPLATE,
    ClassOutline,
    Outline,
    Piece,
    bare_name,
    field_text,
    text_of,
)

CLASS_KINDS = ("class_declaration", "abstract_class_declaration", "class")
_SILENT = ("comment", "type_alias_declaration", "ambient_declaration", "hash_bang_line")
_PROTOTYPE = re.compile(r"([\w$]+)\.prototype\.([\w$]+)")
_EXPORT = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
_ALSO_EXPORTED = re.compile(rb"\(?(?:exports\s*=\s*)?module\.exports\s*=")
_FIRST_NAME = re.compile(r"[A-Za-z_$][\w$]*")


def outline_script(root: Node, path: str) -> Outline:
    outline = Outline()
    pending = root.named_children[::-1]
    while pending:
        node = pending.pop()
        if node.type == "ERROR":
            pending += reversed(node.named_children)
        elif node.type == "import_statement":
            _import(outline, node)
        elif node.type == "export_statement":
            _export(outline, node, path)
        else:
            _statement(outline, node, node, path)
    return outline


def exported_name(target: str) -> str | None:
    """The variable that stands for a CommonJS export, if `target` is one."""
    if found := _EXPORT.fullmatch(target):
        return EXPORTED + (found[1] or "default")
    return None


def _source(node: Node) -> str:
    return field_text(node, "source")[1:-1]


def _import(outline: Outline, node: Node) -> None:
    module = _source(node)
    for clause in node.named_children:
        for child in clause.named_children if clause.type.startswith("import_") else ():
            if child.type == "identifier":
                whole = _source(clause)
                outline.imports[text_of(child)] = (whole, "") if whole else (module, "default")
            elif child.type == "namespace_import":
                outline.imports[text_of(child.named_children[0])] = (module, "")
            elif child.type == "named_imports":
                for one in child.named_children:
                    name = field_text(one, "name")
                    outline.imports[field_text(one, "alias") or name] = (module, name)


def _export(outline: Outline, node: Node, path: str) -> None:
    default = any(child.type in ("default", "=") for child in node.children)
    if declaration := node.child_by_field_name("declaration"):
        _statement(outline, declaration, node, path)
        if default:
            outline.imports[DEFAULT_EXPORT] = ("", field_text(declaration, "name"))
    elif default:
        _assigned(outline, node, node.named_children[-1], [DEFAULT_EXPORT], path)
    elif (clause := node.named_children[0]).type == "export_clause":
        for one in clause.named_children:
            name = field_text(one, "name")
            outline.imports[EXPORTED + (field_text(one, "alias") or name)] = (_source(node), name)
    elif clause.type == "namespace_export":
        outline.imports[EXPORTED + text_of(clause.named_children[0])] = (_source(node), "")
    elif _source(node):
        outline.stars.append(_source(node))


def _statement(outline: Outline, node: Node, whole: Node, path: str) -> None:
    kind = node.type
    if kind in CLASS_KINDS or kind == "interface_declaration":
        _class(outline, node, whole, field_text(node, "name"), path)
    elif kind == "enum_declaration":
        outline.classes[field_text(node, "name")] = ClassOutline(["Enum"], [], {})
    elif kind.endswith("function_declaration"):
        outline.add(node, [field_text(node, "name")], "definition")
    elif kind in ("lexical_declaration", "variable_declaration"):
        declarators = [one for one in node.named_children if one.type == "variable_declarator"]
        names = [name for one in declarators for name in _bound(one.child_by_field_name("name"))]
        value = declarators[0].child_by_field_name("value") if len(declarators) == 1 else None
        _assigned(outline, node, value or node, names, path)
        if len(names) == 1 and exported_name(text_of(value).partition(" =")[0]) == DEFAULT_EXPORT:
            outline.imports[DEFAULT_EXPORT] = ("", names[0])
        if value and names and _ALSO_EXPORTED.match(value.text or b""):
            outline.imports[DEFAULT_EXPORT] = ("", names[0])
    elif kind == "expression_statement" and node.named_child_count:
        _expression(outline, node, path)
    elif kind not in _SILENT:
        outline.add(node, [], _role(node))


def _expression(outline: Outline, node: Node, path: str) -> None:
    value = node.named_children[0]
    targets = []
    while value.type.endswith("assignment_expression"):
        targets.append(field_text(value, "left"))
        value = value.child_by_field_name("right") or value.children[-1]
    if targets and (method := _PROTOTYPE.fullmatch(targets[0])):
        members = {CONSTRUCTOR: list(outline.names.get(method[1], ()))}
        outline.classes.setdefault(method[1], ClassOutline([], [], members))
        outline.add(node, [method[2]], "definition", method[1])
        return
    if not targets and value.type == "call_expression" and _role(node) == "script":
        targets = [target for target in [field_text(value, "function")] if "." in target]
    names = [exported_name(target) or _first_name(target) for target in targets]
    known = [name for name in names if name.startswith(EXPORTED) or name in outline.names]
    _assigned(outline, node, value, list(dict.fromkeys(known)), path)


def _first_name(target: str) -> str:
    found = _FIRST_NAME.match(target)
    return found[0] if found else ""


def _assigned(outline: Outline, node: Node, value: Node, names: list[str], path: str) -> None:
    if value.type == "class" and names:
        name = field_text(value, "name") or names[0].removeprefix(EXPORTED)
        _class(outline, value, node, name, path)
        outline.imports |= {alias: ("", name) for alias in names if alias != name}
    else:
        outline.add(node, names, _role(node))


def _role(node: Node) -> str:
    text = node.text or b""
    holds_function = b"=>" in text or b"function" in text or text.startswith(b"module.exports")
    return "definition" if holds_function else "script"


def _bound(pattern: Node | None) -> list[str]:
    names = []
    pending = [pattern] if pattern else []
    for node in pending:
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            names.append(text_of(node))
        elif inner := node.child_by_field_name("value") or node.child_by_field_name("left"):
            pending.append(inner)
        else:
            pending += node.named_children
    return names


def _class(outline: Outline, node: Node, whole: Node, name: str, path: str) -> None:
    bases: list[str] = []
    for child in node.named_children:
        if child.type in ("class_heritage", "extends_type_clause"):
            for clause in child.named_children:
                listed = clause.named_children if clause.type.endswith("_clause") else [clause]
                bases += filter(None, map(bare_name, listed))
    holders = [node] if whole == node else [whole, node]
    decorators = [d for holder in holders for d in holder.children_by_field_name("decorator")]
    outline.classes[name] = ClassOutline(bases, [*map(bare_name, decorators)], {})
    body = node.child_by_field_name("body")
    first = None  # TypeScript's grammar puts a method's decorators beside it.
    for member in body.named_children if body else ():
        if member.type == "decorator":
            first = first or member
        elif member.type.endswith(("_definition", "property_signature")):
            key = field_text(member, "name") or field_text(member, "property")
            static = any(child.type == "static" for child in member.children)
            outline.add(member, [key], "static" if static else "member", name, first)
            first = None
    for decorator in decorators:
        _angular(outline, decorator, name, path)


def _angular(outline: Outline, decorator: Node, owner: str, path: str) -> None:
    kind = bare_name(decorator)
    call = decorator.named_children[0].child_by_field_name("arguments")
    if kind not in ("Component", "Pipe") or not call or not call.named_child_count:
        return
    for pair in call.named_children[0].named_children:
        key, value = field_text(pair, "key"), pair.child_by_field_name("value")
        if value is None:
            continue
        if kind == "Pipe" and key == "name":
            outline.pipes[text_of(value)[1:-1]] = owner
        elif key == "template":
            outline.add(value, [TEMPLATE], "template", owner)
        elif key == "templateUrl":
            template = posixpath.join(posixpath.dirname(path), text_of(value)[1:-1])
            outline.templates[posixpath.normpath(template)] = owner
            outline.classes[owner].members[TEMPLATE] = [len(outline.pieces)]
            outline.pieces.append(Piece(0, 0, 0, owner, "template"))  # It is in another file.
