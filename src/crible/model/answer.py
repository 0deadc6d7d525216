"""An answer to a question: what code computed, and apart from it, what a model added."""

from dataclasses import asdict, dataclass, field
from typing import Any

from crible.model.finding import Finding
from crible.model.result import SCHEMA
from crible.model.severity import reaches
from crible.model.tracing import TraceResult
from crible.model.vetting import EXIT_CODES, VERDICTS, Verdict, Vetting


@dataclass(slots=True)
class Usage:
    requests: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def add(self, other: "Usage") -> None:
        for name, value in asdict(other).items():
            setattr(self, name, getattr(self, name) + value)


@dataclass(eq=False, slots=True)
class Lookup:
    """One use of a tool by the model."""

    tool: str
    request: str
    reply: str = ""
    failed: bool = False


@dataclass(slots=True, kw_only=True)
class Commentary:
    """The model's part. `text` has been through grounding, and is empty if nothing was left."""

    model: str = ""
    text: str = ""
    notes: list[str] = field(default_factory=list)
    """Why there is no text, or what was taken out of it."""
    lookups: list[Lookup] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model or None,
            "synthesis": self.text or None,
            "notes": self.notes,
            "tool_calls": [
                {"tool": each.tool, "request": each.request, "failed": each.failed}
                for each in self.lookups
            ],
            "usage": asdict(self.usage),
        }


@dataclass(slots=True, kw_only=True)
class Advice:
    """The answer of `ask`."""

    question: str
    vettings: list[Vetting] = field(default_factory=list)
    """Of the targets that the question names."""
    further: list[Vetting] = field(default_factory=list)
    """Of those that the model went on to look at."""
    advisories: list[str] = field(default_factory=list)
    """A few lines on each advisory that the question names."""
    unchecked: list[str] = field(default_factory=list)
    """What the question names but code could not look at, with the reason."""
    commentary: Commentary = field(default_factory=Commentary)
    recommendation: Verdict | None = None
    recommended: str = ""
    """The target that the model's recommendation is about. Empty for all of them."""

    @property
    def verdict(self) -> Verdict | None:
        """The worst of the computed verdicts."""
        verdicts = [vetting.verdict for vetting in self.vettings or self.further]
        if self.unchecked:
            verdicts.append("unknown")
        return min(verdicts, key=VERDICTS.index, default=None)

    def exit_code(self) -> int:
        if self.verdict:
            return EXIT_CODES[self.verdict]
        return 0 if self.advisories or self.commentary.text else EXIT_CODES["unknown"]

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "question": self.question,
            "verdict": self.verdict,
            "vettings": [vetting.to_json() for vetting in (*self.vettings, *self.further)],
            "advisories": self.advisories,
            "unchecked": self.unchecked,
            "recommendation": self.recommendation,
            "recommended": self.recommended or None,
        } | self.commentary.to_json()


@dataclass(slots=True, kw_only=True)
class TraceAnswer:
    """One answer of `trace chat`."""

    question: str
    report: TraceResult
    commentary: Commentary

    @property
    def serious(self) -> list[Finding]:
        """The findings that are shown whatever the model says."""
        return [each for each in self.report.findings if reaches(each.severity, "medium")]

    def to_json(self) -> dict[str, Any]:
        asked = {"schema": SCHEMA, "question": self.question, "report": self.report.to_json()}
        return asked | self.commentary.to_json()
