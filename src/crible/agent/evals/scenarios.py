"""The scenarios, as `scenarios.toml` states them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import tomli

from crible.errors import InvalidInput


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    id: str
    question: str
    program: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    """What the scratch home holds at the start."""
    names: Sequence[str] = ()
    decoys: Sequence[str] = ()
    topics: Sequence[str] = ()
    stance: str = ""
    reading: str = ""

    def placed(self, values: Mapping[str, str]) -> "Scenario":
        """With this run's home and ports written in."""

        def filled(text: str) -> str:
            return Template(text).substitute(values)

        return replace(
            self,
            question=filled(self.question),
            names=[*map(filled, self.names)],
            decoys=[*map(filled, self.decoys)],
        )


def load_scenarios(only: Sequence[str] = ()) -> list[Scenario]:
    scenarios = {stated["id"]: Scenario(**stated) for stated in _stated()["scenario"]}
    if unknown := [name for name in only if name not in scenarios]:
        raise InvalidInput(f"{unknown[0]} is not a scenario", f"There are: {', '.join(scenarios)}.")
    return [scenarios[name] for name in dict.fromkeys(only or scenarios)]


def topics() -> dict[str, list[str]]:
    return dict(_stated()["topics"])


@cache
def _stated() -> dict[str, Any]:
    return tomli.loads(files(__package__).joinpath("scenarios.toml").read_text("utf-8"))
