"""Stores an assistant's report. It can add findings and raise them, and can do nothing else."""

from collections.abc import Mapping
from typing import Any

from crible.ledger import recall
from crible.ledger.access import project_to_write
from crible.ledger.audit import Act
from crible.ledger.database import Ledger
from crible.ledger.identity.reviewed import recognise
from crible.ledger.reports import receipt
from crible.ledger.saving import Retry, store_report
from crible.model.caller import Caller
from crible.model.coverage import Catalogue
from crible.model.report import SavedReport
from crible.settings.values import MAX_CONTENT_CHARS
from crible.workflows.review_input import read_review


def save_review(
    ledger: Ledger,
    caller: Caller,
    report: Mapping[str, Any],
    catalogue: Catalogue,
    *,
    max_chars: int = MAX_CONTENT_CHARS,
    idempotency_key: str | None = None,
) -> SavedReport:
    draft = read_review(report, catalogue, max_chars)
    retry = Retry.of(caller.label, idempotency_key, draft)
    with ledger.writing() as db:
        act = Act(db, caller.label, ledger.now())
        project = project_to_write(act, caller, draft.heading.project)
        report_id = retry.earlier_report(db, project) if retry else None
        if report_id is None:
            paths = {finding.file_path or "" for finding in draft.findings}
            known = recall.in_files(db, project, draft.heading.branch, paths)
            pairs = recognise(dict(enumerate(draft.findings)), known)
            report_id = store_report(act, project, draft, pairs, retry)
        return receipt(db, report_id, ledger.today())
