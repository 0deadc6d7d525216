"""One call to an API from outside the package."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tree_sitter import Node

from crible.reading.capabilities.journal import Journal, Spot
from crible.reading.capabilities.values import (
    Arguments,
    Namespace,
    Value,
)

if TYPE_CHECKING:
    from crible.reading.capabilities.reader import Reader


@dataclass(frozen=True, slots=True)
class Call:
    reader: "Reader"
    name: str
    arguments: Arguments
    node: Node
    scope: Namespace

    @property
    def journal(self) -> Journal:
        return self.reader.journal

    @property
    def spot(self) -> Spot:
        return self.reader.spot(self.node)

    @property
    def first(self) -> Value:
        return self.arguments.at(0, "args", "file", "path", "url", "name", "key")

    def result(self, *marks: str) -> Value:
        """An object that only its origin names."""
        result = Value(apis=(f"{self.name}()",)).marked(*marks)
        return self.handed_on(result)

    def handed_on(self, result: Value) -> Value:
        """Node's APIs give their result to a function among the arguments."""
        functions = [value._replace(apis=()) for value in self.arguments.values if value.objects]
        self.reader.call_back(Arguments(functions), result, self.node, self.scope)
        return result
