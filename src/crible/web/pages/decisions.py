"""Deciding on findings, one or many, and the decisions that are about to expire."""

from functools import partial

from fastapi import APIRouter, Request, Response

from crible.errors import InvalidInput
from crible.model.tracking import FindingFilter
from crible.triage.decisions import decide
from crible.web.pages.drawing.addresses import PageNumber, page_of
from crible.web.pages.drawing.rendering import render, see
from crible.web.pages.forms import Text, Ticked, day_in, selection
from crible.web.service import Served
from crible.web.visitors import SignedIn, approver, safe_next
from crible.workflows.findings import list_findings
from crible.workflows.overview import project_names

EXPIRING_DAYS = 30

router = APIRouter()


@router.post("/decisions")
def make_decision(
    request: Request,
    service: Served,
    person: SignedIn,
    finding: Ticked,
    status: Text = "",
    reason: Text = "",
    expires_on: Text = "",
    next: Text = "/findings",
) -> Response:
    back = safe_next(next)
    try:
        decided = decide(
            service.ledger, approver(person), selection(finding), status, reason, day_in(expires_on)
        )
    except InvalidInput as error:
        typed = {"status": status, "reason": reason, "expires_on": expires_on}
        return render(request, "decide_again", refused=error, ids=finding, typed=typed, here=back)
    return see(back, "decided", decided)


@router.get("/expiring")
def expiring(
    request: Request,
    service: Served,
    person: SignedIn,
    project: str = "",
    days: int = EXPIRING_DAYS,
    page: PageNumber = 1,
) -> Response:
    ledger, caller = service.ledger, person.caller
    wanted = FindingFilter(project=project.strip(), expires_within=days)
    found = page_of(partial(list_findings, ledger, caller, wanted), page)
    return render(request, "expiring", page=found, days=days, names=project_names(ledger, caller))
