"""An Angular template, lowered as one more method of its component."""

import re
from collections.abc import Iterator

from tree_sitter import Node as Syntax
from tree_sitter import Parser

from crible.reading.flows import form
from crible.reading.flows.form import Node
from crible.reading.flows.languages.script import ScriptLowering
from crible.reading.flows.outline import TEMPLATE, field_text, text_of
from crible.reading.syntax import grammar

PIPE = "|"
"""Leads the name under which a pipe is called."""
MAX_BINDING_BYTES = 1_000

_BINDING = re.compile(
    rb"""(?P<name>[\[(*][\w.()\[\]-]{1,60})\s{0,8}=\s{0,8}(?:"(?P<a>[^"]{0,%d})"|'(?P<b>[^']{0,%d})')"""
    rb"""|\{\{(?P<c>[^{}]{0,%d})\}\}|@(?P<block>for|if|else if)\s{0,8}\((?P<d>[^{}]{0,%d})\)"""
    % ((MAX_BINDING_BYTES,) * 4)
)
_LOOP = re.compile(rb"\s*(?:let\s+)?(\w+)\s+of\s")
_ALIAS = re.compile(rb"\bas\s+(\w+)")
_PIPE_ARGUMENTS = re.compile(rb"(?<!\|)(\|\s*\w+)(\s*:[^|)]*)")
_REFERENCE = re.compile(rb"\s#(\w+)")


def lower_template(data: bytes, start: int, row: int, path: str, owner: str) -> Node:
    """`data` is the template, which stands in the file `path` from the given byte and row on."""
    site = (start, start + len(data), row + 1, row + 1)
    elements = [name.decode() for name in _REFERENCE.findall(data)]

    def code() -> form.Code:
        element = form.Member(form.Name("Template"), "element", site)
        steps: list[Node] = [form.Assign(form.Name(name), element, site, True) for name in elements]
        steps += _bindings(data, start, row, path, {*elements, "$event"})
        return form.Code([], form.Block(steps))

    method = form.Function(TEMPLATE, path, site, code, owner=owner, binds="instance")
    return form.Assign(form.Name(TEMPLATE), method, site, declares=True)


def _bindings(data: bytes, start: int, row: int, path: str, names: set[str]) -> Iterator[Node]:
    parser = Parser(grammar("typescript"))
    counted = 0
    for found in _BINDING.finditer(data):
        group = next(name for name in "abcd" if found[name] is not None)
        text, at, name = found[group], found.start(group), found["name"] or b""
        row += data.count(b"\n", counted, at)
        counted = at
        variable = None
        if not name.startswith(b"("):
            loop = _LOOP.match(text)
            variable = loop or _ALIAS.search(text)
            text = _expression(text, loop.end() if loop else 0)
        lowering = _TemplateLowering(path, "", start + at, row)
        lowering.variables = names
        root = parser.parse(text).root_node
        value, site = lowering.inner(root), lowering.site(root)
        if variable:
            names.add(variable[1].decode())
            value = form.Element(value) if variable.re is _LOOP else value
            yield form.Assign(form.Name(variable[1].decode()), value, site, declares=True)
        elif name.startswith(b"[("):
            yield form.Assign(value, form.Member(form.Name("Template"), "input", site), site)
        else:
            yield value


def _expression(text: bytes, start: int) -> bytes:
    """What TypeScript's grammar can read of a binding, with every byte left in its place."""
    text = _ALIAS.split(text.partition(b";")[0])[0]
    text = re.sub(rb"[^\n]", b" ", text[:start]) + text[start:]
    return _PIPE_ARGUMENTS.sub(lambda pipe: pipe[1] + b" " * len(pipe[2]), text)


class _TemplateLowering(ScriptLowering):
    variables: set[str]

    def on_identifier(self, node: Syntax) -> Node:
        name, site = text_of(node), self.site(node)
        if name == "$event":
            return form.Member(form.Name("Template"), "event", site)
        if name in self.variables:
            return form.Name(name)
        return form.Member(form.Name(form.THIS), name, site)

    def on_binary_expression(self, node: Syntax) -> Node:
        if field_text(node, "operator") != PIPE:
            return self.binary(node)
        pipe, value = field_text(node, "right"), self.field(node, "left")
        if pipe == "async":
            return form.Call(form.Member(value, "toPromise", self.site(node)), [], self.site(node))
        callee = form.Member(form.Name(PIPE + pipe), "transform", self.site(node))
        return form.Call(callee, [value], self.site(node))
