"""Schemas that validate input: what they declare a number or a choice holds no free text."""

from collections.abc import Callable, Sequence

from crible.reading.flows.analysis.marks import NO_MARKS
from crible.reading.flows.analysis.selectors import Call
from crible.reading.flows.analysis.values import Value, number

HARMLESS = "harmless"
"""The tag of a schema's field that admits no free text."""


def less_numbers(value: Value, schemas: Sequence[Value]) -> Value:
    """The input, less the harmless fields of these schemas."""
    fields = {
        key: number()
        for schema in schemas
        for key, field in (schema.fields or {}).items()
        if HARMLESS in field.tags
    }
    return value.with_fields((value.fields or {}) | fields) if fields else value


def _validate(call: Call) -> Value:
    schema = call.input(0)
    return number() if HARMLESS in schema.tags else less_numbers(call.input(1), [schema])


BEHAVIOURS: dict[str, Callable[[Call], Value]] = {
    "validate": _validate,
    "try-validate": lambda call: Value(NO_MARKS).with_fields({"data": _validate(call)}),
}
