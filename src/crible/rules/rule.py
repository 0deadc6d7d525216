"""A rule, and a set of them, as the scanner receives them."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from crible.model.finding import Finding, Kind
from crible.model.severity import Confidence, Severity

Engine = Literal["code", "flow", "config", "regex"]
ENGINES: tuple[Engine, ...] = get_args(Engine)


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    path: str = ""
    """A file name, where the rule's first language does not settle it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    id: str
    title: str
    description: str
    recommendation: str
    severity: Severity
    confidence: Confidence
    cwe: str
    owasp: str
    languages: tuple[str, ...]
    """Programming languages, or kinds of configuration file such as `dockerfile`."""
    engine: Engine
    match: dict[str, Any]
    """The table named after the engine. That engine checks and compiles it."""
    hit: tuple[Example, ...]
    miss: tuple[Example, ...]
    pack: str

    @property
    def kind(self) -> Kind:
        return "config" if self.engine == "config" else "code"

    def finding(self, **where: Any) -> Finding:
        """This rule's finding. `where` gives its place and may override any other field."""
        stated: dict[str, Any] = {
            "rule_id": self.id,
            "kind": self.kind,
            "title": self.title,
            "description": self.description,
            "recommendation": self.recommendation,
            "severity": self.severity,
            "confidence": self.confidence,
            "cwe": self.cwe,
            "owasp": self.owasp,
        }
        return Finding(**stated | where)


@dataclass(frozen=True, slots=True)
class FlowModel:
    """A pack's `[[source]]`, `[[sink]]` or the like, which the flow engine checks and compiles."""

    table: str
    languages: tuple[str, ...]
    fields: dict[str, Any]
    pack: str


@dataclass(frozen=True, slots=True)
class RuleError:
    """A pack or a rule that does not load. It stops nothing else."""

    pack: str
    rule_id: str | None
    message: str


@dataclass(frozen=True, slots=True, eq=False)
class RuleSet:
    rules: tuple[Rule, ...] = ()
    flow_models: tuple[FlowModel, ...] = ()
    errors: tuple[RuleError, ...] = ()
    digest: str = ""
    """Changes with any pack's text, so that caches can be keyed on it."""

    def of(self, engine: Engine) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.engine == engine)
