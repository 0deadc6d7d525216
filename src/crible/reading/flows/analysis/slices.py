"""The part of a function that feeds some of its calls, for a quick first look at it.

A slice has no conditions, and so no guards: it shows all that the function could show, and more.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from crible.reading.flows import form
from crible.reading.flows.form import NOTHING, THIS, Node

MAX_LAMBDA_BYTES = 80

_EITHER = form.Undecided()
_MAY_RAISE = form.Choice([(_EITHER, form.Jump("raise"))], NOTHING)


class _Statement(NamedTuple):
    reads: set[str]
    changes: set[str]
    holds: set[int]
    """The sought positions that lie within it."""


def sliced(body: Node, positions: Sequence[int]) -> Node | None:
    """None where the function must be run whole, as when an inner function has a position."""
    statements: dict[int, _Statement | None] = {}

    def describe(node: Node) -> bool:
        statements[id(node)] = _described(node, positions)
        return False

    _pruned(body, describe)
    pending = {key: one for key, one in statements.items() if one}
    if len(pending) < len(statements):
        return None
    kept = {key for key, one in pending.items() if one.holds}
    if set().union(*(pending[key].holds for key in kept)) != set(positions):
        return None
    changers: dict[str, list[int]] = {}
    for key, one in pending.items():
        for name in one.changes:
            changers.setdefault(name, []).append(key)
    added = set(kept)
    while added:
        names = set().union(*(pending[key].reads for key in added))
        added = {key for name in names for key in changers.pop(name, ())} - kept
        kept |= added
    return _pruned(body, lambda node: id(node) in kept)


def _pruned(node: Node, keeps: Callable[[Node], bool], in_try: bool = False) -> Node:
    """The same control flow, with only the statements and tests that `keeps` accepts."""

    def inner(part: Node) -> Node:
        return _pruned(part, keeps, in_try)

    def test(part: Node) -> Node:
        return form.Undecided([part]) if keeps(part) else _EITHER

    if isinstance(node, form.Block):
        nodes = [one for one in map(inner, node.nodes) if one is not NOTHING]
        return form.Block(nodes) if nodes else NOTHING
    if isinstance(node, form.Choice):
        branches = [(test(condition), inner(body)) for condition, body in node.branches]
        otherwise = inner(node.otherwise)
        is_idle = all(one is _EITHER and body is NOTHING for one, body in branches)
        return NOTHING if is_idle and otherwise is NOTHING else form.Choice(branches, otherwise)
    if isinstance(node, form.Loop):
        return form.Loop(test(node.test), inner(node.body), inner(node.step), inner(node.otherwise))
    if isinstance(node, form.Switch):
        cases = [(None if one is None else test(one), inner(body)) for one, body in node.cases]
        return form.Switch(cases)
    if isinstance(node, form.Try):
        body, final = _pruned(node.body, keeps, True), node.final and inner(node.final)
        return form.Try(body, [*map(inner, node.handlers)], inner(node.otherwise), final)
    if isinstance(node, form.Jump) or node is NOTHING:
        return node
    if keeps(node):
        return form.Block([node, _MAY_RAISE]) if in_try else node
    if isinstance(node, form.Return) and not node.resumes:
        return form.Return(NOTHING, node.site)
    return NOTHING


def _described(statement: Node, positions: Sequence[int]) -> _Statement | None:
    described = _Statement(set(), set(), set())
    pending: list[object] = [statement]
    for node in pending:
        if isinstance(node, form.Function) and node.site[1] - node.site[0] > MAX_LAMBDA_BYTES:
            return None  # What it reads and changes is not known until it is lowered.
        if isinstance(node, form.Function):
            pending.append(node.code.body)
            described.changes.update(
                _variable(call.callee) for call in form.calls_in(node.code.body)
            )
        if not isinstance(node, tuple | list) or isinstance(node, form.Const):
            continue
        if isinstance(node, form.Name) or (isinstance(node, form.Member) and _is_this(node.owner)):
            described.reads.add(_variable(node))
            continue
        if isinstance(node, form.Call | form.Assign):
            described.reads.update(_aliases(node))
            described.holds.update(form.within(positions, node.site))
            described.changes.update(map(_variable, _changed_by(node, node is statement)))
        pending += node
    described.changes.discard("")
    return described


def _changed_by(node: form.Call | form.Assign, is_whole: bool) -> list[Node]:
    """What it assigns or makes an alias of. A call made for its effect may change any input."""
    if isinstance(node, form.Assign):
        value = node.value.value if isinstance(node.value, form.Typed) else node.value
        return [node.target, value] if isinstance(value, form.Name) else [node.target]
    receiver = node.callee.owner if isinstance(node.callee, form.Member) else NOTHING
    return [receiver, *node.arguments] if is_whole else []


def _aliases(node: form.Call | form.Assign) -> list[str]:
    """A further name for an object, through which it may be changed."""
    changed = _changed_by(node, is_whole=False)
    return [_variable(changed[0])] if isinstance(node, form.Assign) and changed[1:] else []


def _is_this(node: Node) -> bool:
    return isinstance(node, form.Name) and node.name == THIS


def _variable(node: Node) -> str:
    """The variable, or the field of `this`, that an expression is a part of."""
    while isinstance(node, form.Member | form.Index | form.Call):
        if isinstance(node, form.Member) and _is_this(node.owner):
            return node.name
        node = node.callee if isinstance(node, form.Call) else node.owner
    return node.name if isinstance(node, form.Name) and node.name != THIS else ""
