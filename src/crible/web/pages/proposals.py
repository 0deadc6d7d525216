"""The queue. A form names a proposal, never its finding, so that a replaced one is refused."""

from functools import partial

from fastapi import APIRouter, Request, Response

from crible.errors import CribleError, InvalidInput
from crible.model.tracking import FindingFilter
from crible.triage.proposals import StaleProposal, apply_proposals, reject_proposals
from crible.web.pages.decisions import EXPIRING_DAYS
from crible.web.pages.drawing.addresses import PageNumber, page_of
from crible.web.pages.drawing.rendering import render, see
from crible.web.pages.forms import Text, Ticked, day_in, selection
from crible.web.service import Served
from crible.web.visitors import SignedIn, approver, safe_next
from crible.workflows.findings import list_findings
from crible.workflows.overview import project_names

router = APIRouter(prefix="/proposals")


@router.get("")
def queue(
    request: Request,
    service: Served,
    person: SignedIn,
    project: str = "",
    proposed: str = "",
    severity: str = "",
    page: PageNumber = 1,
) -> Response:
    ledger, caller, project = service.ledger, person.caller, project.strip()
    find = partial(list_findings, ledger, caller)
    wanted = FindingFilter(
        project=project, proposed=True, proposed_status=proposed, severity=severity
    )
    return render(
        request,
        "proposals",
        page=page_of(partial(find, wanted), page),
        expiring=find(FindingFilter(project=project, expires_within=EXPIRING_DAYS), limit=1).total,
        names=project_names(ledger, caller),
    )


@router.post("/apply")
def apply(
    request: Request,
    service: Served,
    person: SignedIn,
    proposal: Ticked,
    reason: Text = "",
    expires_on: Text = "",
    next: Text = "/proposals",
) -> Response:
    try:
        expiry = day_in(expires_on)
        applied = apply_proposals(
            service.ledger, approver(person), selection(proposal), expiry, reason.strip()
        )
    except (InvalidInput, StaleProposal) as error:
        return _again(request, error, proposal, next, reason=reason, expires_on=expires_on)
    return see(safe_next(next), "applied", applied)


@router.post("/reject")
def reject(
    request: Request,
    service: Served,
    person: SignedIn,
    proposal: Ticked,
    reason: Text = "",
    expires_on: Text = "",
    next: Text = "/proposals",
) -> Response:
    try:
        rejected = reject_proposals(service.ledger, approver(person), selection(proposal), reason)
    except (InvalidInput, StaleProposal) as error:
        return _again(request, error, proposal, next, reason=reason, expires_on=expires_on)
    return see(safe_next(next), "rejected", rejected)


def _again(
    request: Request, error: CribleError, ids: list[str], back: str, **typed: str
) -> Response:
    stale = isinstance(error, StaleProposal)
    return render(
        request,
        "answer_again",
        refused=error,
        status=409 if stale else 400,
        ids=[] if stale else ids,
        typed=typed,
        here=safe_next(back),
    )
