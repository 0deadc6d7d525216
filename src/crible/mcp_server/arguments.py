"""A tool's arguments: from its function's signature to a schema, and to refusals that help."""

import inspect
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from crible.errors import InvalidInput
from crible.text import printable, shorten

MAX_PROBLEMS_NAMED = 10


def about(description: str, one_of: Sequence[str] = ()) -> Any:
    """Describes an argument. `one_of` is only advertised: the workflow checks it, in any case."""
    choices: dict[str, Any] = {"enum": list(one_of)} if one_of else {}
    return Field(description=description, json_schema_extra=choices)


class Arguments:
    """The parameters of `function` after the first, less the `hidden` ones."""

    def __init__(self, function: Callable[..., Any], hidden: Collection[str] = ()) -> None:
        _, *parameters = inspect.signature(function, eval_str=True).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters
            if each.name not in hidden and each.kind is not each.VAR_KEYWORD
        }
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        config = ConfigDict(extra="allow" if takes_any else "forbid", coerce_numbers_to_str=True)
        self._model = create_model(function.__name__, __config__=config, **fields)
        schema = self._model.model_json_schema(schema_generator=_PlainSchema)
        del schema["title"]
        self.schema: dict[str, Any] = _inlined(schema, schema.pop("$defs", {}))

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        stated = {name: self._unpacked(name, v) for name, v in given.items() if v is not None}
        try:
            return dict(self._model.model_validate(stated))
        except ValidationError as error:
            problems = error.errors()[:MAX_PROBLEMS_NAMED]
            raise InvalidInput(" ".join(map(self._explained, problems))) from error

    def _unpacked(self, name: str, value: Any) -> Any:
        """Some clients send a list or an object as a text that holds its JSON."""
        expected = self.schema["properties"].get(name, {}).get("type")
        if isinstance(value, str) and expected in ("array", "object"):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        return value

    def _explained(self, problem: Mapping[str, Any]) -> str:
        field = printable(shorten(".".join(map(str, problem["loc"])), 100))
        if problem["type"] == "missing":
            return f"`{field}` is required."
        if problem["type"] == "extra_forbidden":
            known = ", ".join(self.schema["properties"]) or "none"
            return f"`{field}` is not an argument of this tool, which takes: {known}."
        return f"`{field}`: {problem['msg']}."


class _PlainSchema(GenerateJsonSchema):
    """An optional argument is one that may be left out: several model APIs refuse `null` types."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        if schema.get("default") in (None, "", ()):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    """Some clients refuse `$ref` and `$defs`."""
    if isinstance(node, list):
        return [_inlined(child, definitions) for child in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    return {key: _inlined(child, definitions) for key, child in node.items() if key != "$ref"}
