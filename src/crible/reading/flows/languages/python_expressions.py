"""Python's expressions, lowered."""

from itertools import pairwise

from tree_sitter import Node as Syntax

from crible.reading.flows import form
from crible.reading.flows.form import NOTHING, Node
from crible.reading.flows.languages.lowering import Lowering, children, comparison, unescape
from crible.reading.flows.outline import CONSTRUCTOR, field_text, text_of

_SEQUENCES = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}
)


class PythonExpressions(Lowering):
    receiver = ""
    """What the method being lowered calls its receiver."""
    shared: frozenset[str] = frozenset()
    """The names that it declares `global` or `nonlocal`."""

    def bind(self, target: Syntax | None, value: Node, at: Syntax) -> Node:
        """An assignment to any target, unpacking included."""
        if target and target.type == "as_pattern_target":
            target = next(iter(children(target)), target)
        if target is None or target.type not in _SEQUENCES:
            lowered = self.lower(target)
            local = isinstance(lowered, form.Name) and lowered.name not in self.shared
            return form.Assign(lowered, value, self.site(at), local)
        keep, whole = self.temporary(value, target)
        steps = [keep]
        parts = children(target)
        after_star = False
        for position, part in enumerate(parts):
            if "splat" in part.type:
                after_star = True
                rest = form.Gather([], form.Element(whole))
                steps.append(self.bind(part.named_children[0], rest, at))
            else:
                key = form.Const(position - len(parts) if after_star else position)
                steps.append(self.bind(part, form.Index(whole, key, self.site(at)), at))
        return form.Block(steps)

    def on_identifier(self, node: Syntax) -> Node:
        name = text_of(node)
        return form.Name(form.THIS if name == self.receiver else name)

    def on_string(self, node: Syntax) -> Node:
        opening, *pieces = node.named_children
        prefix = text_of(opening).lower()
        parts: list[Node] = []
        for piece in pieces:
            if piece.type == "interpolation":
                parts.append(self.field(piece, "expression"))
            elif piece.type == "string_content":
                text = text_of(piece) if "r" in prefix else unescape(text_of(piece))
                doubled = "f" in prefix
                parts.append(
                    form.Const(text.replace("{{", "{").replace("}}", "}") if doubled else text)
                )
        if "f" in prefix or len(parts) > 1:
            return form.Concat(parts)
        return parts[0] if parts else form.Const("")

    def on_concatenated_string(self, node: Syntax) -> Node:
        return form.Concat(self.each(node))

    def on_attribute(self, node: Syntax) -> Node:
        owner, name = self.field(node, "object"), field_text(node, "attribute")
        return form.Member(owner, CONSTRUCTOR if name == "__init__" else name, self.site(node))

    def on_subscript(self, node: Syntax) -> Node:
        owner, site = self.field(node, "value"), self.site(node)
        key, *more = node.children_by_field_name("subscript")
        if more:
            return form.Index(owner, form.ListOf([*map(self.lower, (key, *more))]), site)
        if key.type != "slice":
            return form.Index(owner, self.lower(key), site)
        bounds: list[Node] = [NOTHING]
        for child in key.children:
            if child.type == ":":
                bounds.append(NOTHING)
            else:
                bounds[-1] = self.lower(child)
        return form.Call(form.Member(owner, "[:]", site), bounds, site)

    def on_call(self, node: Syntax) -> Node:
        callee = self.field(node, "function")
        if isinstance(callee, form.Name) and callee.name == "super":
            return form.Super()
        listed = node.child_by_field_name("arguments")
        arguments: list[Node] = []
        keywords = []
        lone = listed and listed.type == "generator_expression"
        for argument in [listed] if listed and lone else children(listed):
            if argument.type == "keyword_argument":
                keywords.append((field_text(argument, "name"), self.field(argument, "value")))
            elif argument.type == "dictionary_splat":
                keywords.append(("**", self.inner(argument)))
            else:
                arguments.append(self.lower(argument))
        return form.Call(callee, arguments, self.site(node), keywords)

    def on_list_splat(self, node: Syntax) -> Node:
        return form.Spread(self.inner(node))

    def on_list(self, node: Syntax) -> Node:
        return form.ListOf(self.each(node))

    def on_dictionary(self, node: Syntax) -> Node:
        return form.MapOf([self._entry(entry) for entry in children(node)])

    def _entry(self, node: Syntax) -> tuple[Node | None, Node]:
        if node.type == "pair":
            return self.field(node, "key"), self.field(node, "value")
        return None, self.inner(node)

    def on_list_comprehension(self, node: Syntax) -> Node:
        body, *clauses = children(node)
        steps = [
            self.bind(one.child_by_field_name("left"), form.Element(self.field(one, "right")), one)
            if one.type == "for_in_clause"
            else self.inner(one)
            for one in clauses
        ]
        if body.type != "pair":
            return form.Gather(steps, self.lower(body))
        return form.Element(form.Gather(steps, form.MapOf([self._entry(body)])))

    def on_comparison_operator(self, node: Syntax) -> Node:
        operators = [one.type for one in node.children_by_field_name("operators")]
        pairs = zip(operators, pairwise(self.each(node)), strict=False)
        tests = [comparison(operator, left, right) for operator, (left, right) in pairs]
        return tests[0] if len(tests) == 1 else form.Logic("and", tests)

    def on_not_operator(self, node: Syntax) -> Node:
        return form.Not(self.field(node, "argument"))

    def on_unary_operator(self, node: Syntax) -> Node:
        return self.unary(field_text(node, "operator"), self.field(node, "argument"))

    def on_conditional_expression(self, node: Syntax) -> Node:
        match self.each(node):
            case [value, test, otherwise]:
                return form.Choice([(test, value)], otherwise)
            case parts:
                return form.Carry(parts)

    def on_named_expression(self, node: Syntax) -> Node:
        return self.bind(node.child_by_field_name("name"), self.field(node, "value"), node)

    def on_yield(self, node: Syntax) -> Node:
        value = self.inner(node)
        delegates = any(child.type == "from" for child in node.children)
        return form.Return(form.Element(value) if delegates else value, self.site(node), True)

    on_tuple = on_set = on_expression_list = on_list
    on_set_comprehension = on_generator_expression = on_list_comprehension
    on_dictionary_comprehension = on_list_comprehension
    on_binary_operator = on_boolean_operator = Lowering.binary
    on_integer = on_float = Lowering.number
    on_none = on_ellipsis = Lowering.ignore
    on_await = Lowering.inner
