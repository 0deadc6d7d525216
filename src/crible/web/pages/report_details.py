"""What a vetting or a trace adds to its report. Any client can send it, so its shape is checked."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from crible.model.vetting import CAPABILITIES, OUTCOMES, CapabilityName, Outcome, Phase, Verdict


class Evidence(BaseModel):
    detail: str
    file_path: str | None = None
    line: int | None = None


class Capability(BaseModel):
    name: CapabilityName
    phase: Phase
    seen: str = "read"
    new: bool | None = None
    evidence: list[Evidence] = []


class Check(BaseModel):
    id: str
    outcome: Outcome
    summary: str
    subject: str = ""


class Details(BaseModel):
    target: str = ""
    previous: str | None = Field(None, alias="from")
    verdict: Verdict | None = None
    capabilities: list[Capability] | None = None
    """None where nobody looked for any."""
    checks: list[Check] = []


def read_details(stored: dict[str, Any]) -> Details | None:
    """None if they are not what `vet` and `trace` write."""
    try:
        details = Details.model_validate(stored)
    except ValidationError:
        return None
    details.checks.sort(key=lambda check: OUTCOMES.index(check.outcome))
    if details.capabilities:
        details.capabilities.sort(key=lambda capability: CAPABILITIES.index(capability.name))
    return details
