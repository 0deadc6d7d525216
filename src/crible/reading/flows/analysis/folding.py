"""Computing with constants: operators, and the methods of texts in all three languages."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from crible.reading.flows.analysis.values import Value, constant, list_of
from crible.reading.flows.form import Constant

MAX_MAGNITUDE = 2**31
"""Past this, Java's integers wrap and Python's could be made to fill the memory."""

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "&": operator.and_, "|": operator.or_,
    "**": operator.pow, "<<": operator.lshift, ">>": operator.rshift,
    "^": operator.xor, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


def _substring(text: str, start: int, end: int | None = None) -> str:
    if start < 0 or (end is not None and end < start):
        raise ValueError("the languages differ here")
    return text[start:end]


def _split(text: str, separator: str | None = None) -> list[str]:
    if separator and not set(separator).isdisjoint(r"\[]|*+?()^$"):
        raise ValueError("Java reads a regular expression")
    return text.split(separator)


_METHODS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("lower", "toLowerCase"), lambda text, *_: text.lower()),
    **dict.fromkeys(("upper", "toUpperCase"), lambda text, *_: text.upper()),
    **dict.fromkeys(("strip", "trim"), str.strip),
    **dict.fromkeys(("length", "len"), len),
    **dict.fromkeys(("indexOf", "find"), str.find),
    **dict.fromkeys(("charAt", "at"), lambda text, position: text[position]),
    **dict.fromkeys(("[:]", "slice"), lambda text, *bounds: text[slice(*(*bounds, None)[:3])]),
    **dict.fromkeys(("int", "parseInt"), lambda text: int(text)),
    **dict.fromkeys(("str", "String", "toString", "intern"), lambda text: text + ""),
    "isEmpty": lambda text: text == "",
    "equalsIgnoreCase": lambda text, other: text.lower() == other.lower(),
    "substring": _substring,
    "split": _split,
}


def fold_operator(symbol: str, left: Constant, right: Constant, family: str) -> Constant:
    """The result, or None where it is not computed."""
    if not isinstance(left, int | float) or not isinstance(right, int | float):
        return None
    if symbol in ("/", "%") and family != "python" and (left < 0 or right < 0):
        return None  # They round toward zero, and Python toward minus infinity.
    if symbol in ("**", "<<", ">>") and not (0 <= left < MAX_MAGNITUDE and 0 <= right < 32):
        return None
    if symbol == "/" and family == "java" and type(left) is type(right) is int:
        symbol = "//"
    try:
        result = _OPERATORS[symbol](left, right)
    except (KeyError, ArithmeticError, TypeError):
        return None
    return result if abs(result) < MAX_MAGNITUDE else None


def fold_call(name: str, inputs: Sequence[Value]) -> Value | None:
    if name not in _METHODS or not inputs or any(len(one.options) != 1 for one in inputs):
        return None
    try:
        result = _METHODS[name](*(one.options[0] for one in inputs))
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError):
        return None
    return list_of([*map(constant, result)]) if isinstance(result, list) else constant(result)
