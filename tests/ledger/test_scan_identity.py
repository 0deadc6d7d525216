"""A scanner's finding keeps its decision while it is the same code, and only then."""

from dataclasses import replace

import pytest

from tests.ledger.shop import SQL, evals, vulnerable

CODE = "import os\neval(x)\nprint('done')\n"
TWINS = "def load():\n  eval(x)\n  log('loaded')\n\ndef run():\n  eval(x)\n  log('ran')\n"


def statuses(saved):
    return [(f.file_path, f.line_start, f.status) for f in saved.findings]


@pytest.fixture
def dismissed(shop):
    [finding] = shop.scan({"src/a.py": CODE}).findings
    shop.dismiss(finding)
    return finding


@pytest.mark.parametrize(
    ("files", "scope"),
    [
        ({"src/a.py": "# header\n\n\n" + CODE.replace("eval(x)", "eval( x )")}, {}),
        ({"lib/renamed.py": "# header\n" + CODE}, {}),
        ({"a.py": CODE}, {"prefix": "src/"}),
        ({"src/b.py": CODE}, {"whole": False, "removed": frozenset({"src/a.py"})}),
    ],
    ids=["moved and reformatted", "renamed", "from another folder", "renamed, in a partial scan"],
)
def test_a_decision_follows_its_finding(shop, dismissed, files, scope):
    saved = shop.scan(files, **scope)
    assert [(f.id, f.status) for f in saved.findings] == [(dismissed.id, "false_positive")]
    assert saved.fixed_proposals == 0
    assert shop.tracked(dismissed).finding.file_path == scope.get("prefix", "") + next(iter(files))


@pytest.mark.parametrize(
    ("files", "scope"),
    [
        ({"src/a.py": CODE.replace("eval(x)", "eval(request.body)")}, {}),
        ({"src/a.py": CODE, "src/copy.py": CODE}, {}),
        ({"src/copy.py": CODE}, {"whole": False}),
        ({"src/copy.py": CODE}, {"excluded": frozenset({"src/a.py"})}),
        ({"web/view.py": "x = request.body\neval(x)\nreturn page\n"}, {}),
    ],
    ids=["changed", "copied", "copy scanned alone", "original excluded", "other code"],
)
def test_changed_or_copied_code_inherits_no_dismissal(shop, dismissed, files, scope):
    saved = shop.scan(files, **scope)
    assert [f.file_path for f in saved.findings if f.status == "open"] == [list(files)[-1]]


def test_a_copy_above_the_dismissed_line_is_the_open_one(shop, dismissed):
    saved = shop.scan({"src/a.py": "x = input()\neval(x)\nlog(x)\n" + CODE})
    assert statuses(saved) == [("src/a.py", 2, "open"), ("src/a.py", 5, "false_positive")]
    assert len({f.finding.fingerprint for f in shop.findings()}) == 2


def test_a_scan_of_only_what_is_new_does_not_take_a_copy_for_the_original(shop, dismissed):
    result = evals({"src/a.py": CODE + "x = input()\neval(x)\n"}, whole=False)
    only_new = replace(result, findings=result.findings[1:], stats={"since": "main"})
    saved = shop.save(only_new, branch="main")
    assert statuses(saved) == [("src/a.py", 5, "open")]
    assert saved.fixed_proposals == 0


@pytest.mark.parametrize("text", [TWINS, "a\neval(x)\neval(x)\nb\n"], ids=["apart", "adjacent"])
def test_deleting_a_dismissed_twin_leaves_the_other_open(shop, text):
    first, second = shop.scan({"a.py": text}).findings
    shop.dismiss(first)
    saved = shop.scan({"a.py": text.replace("eval(x)\n", "", 1)})
    assert [(f.id, f.status) for f in saved.findings] == [(second.id, "open")]
    assert [p.finding_id for p in shop.proposals()] == [first.id]


def test_deleting_an_open_twin_leaves_the_other_dismissed(shop):
    first, second = shop.scan({"a.py": TWINS}).findings
    shop.dismiss(second)
    assert [f.id for f in shop.scan({"a.py": TWINS.replace("eval(x)", "", 1)}).findings] == [
        second.id
    ]
    assert [p.finding_id for p in shop.proposals()] == [first.id]


def test_a_dismissal_does_not_wait_for_the_same_line_to_come_back_elsewhere(shop, dismissed):
    shop.scan({"src/a.py": "pass\n"})
    assert shop.scan({"src/a.py": "x = input()\neval(x)\n"}).findings[0].status == "open"


def test_a_file_renamed_on_one_branch_is_one_finding_on_both(shop, dismissed):
    shop.scan({"src/b.py": CODE}, branch="feature")
    assert shop.scan({"src/a.py": CODE}, whole=False).findings[0].id == dismissed.id


def test_outside_a_repository_the_folder_of_a_scan_is_inferred(shop):
    before = shop.save(evals({"src/a.py": CODE, "tools/b.py": "eval(y)"}))
    after = shop.save(evals({"a.py": CODE}))
    assert after.findings[0] == replace(before.findings[0], new=False)
    assert after.fixed_proposals == 0


def test_an_advisory_that_gains_an_alias_keeps_its_decision(shop):
    [finding] = shop.save(vulnerable("PYSEC-2026-1")).findings
    shop.dismiss(finding)
    [again] = shop.save(vulnerable("GHSA-aaaa-bbbb-cccc CVE-2026-1 PYSEC-2026-1")).findings
    assert (again.id, again.status) == (finding.id, "false_positive")
    assert shop.save(vulnerable("PYSEC-2026-1", version="3.2.2")).findings[0].status == "open"


def test_two_advisories_that_turn_out_to_be_one_keep_the_open_finding(shop):
    one, other = shop.save(vulnerable("PYSEC-2026-1", "CVE-2026-1")).findings
    shop.dismiss(one)
    assert [f.id for f in shop.save(vulnerable("PYSEC-2026-1 CVE-2026-1")).findings] == [other.id]


def test_a_later_scan_raises_a_severity_and_never_lowers_it(shop):
    seen = [shop.save(vulnerable("CVE-2026-1", severity=s)) for s in ("low", "critical", "medium")]
    assert [saved.findings[0].severity for saved in seen] == ["low", "critical", "critical"]
    assert shop.gate(fail_on="critical").blocking_findings == 1


def test_a_dismissal_in_one_vetted_package_is_not_one_in_another(shop):
    def vet(target):
        options = {"details": {"target": target}}
        return shop.save(evals({"setup.py": CODE}), review_type="vet", options=options).findings[0]

    shop.dismiss(vet("pypi:one"))
    assert (vet("pypi:other").status, vet("pypi:one").status) == ("open", "false_positive")


LEAD = SQL | {"title": "Use of eval", "cwe": "CWE-94", "file_path": "src/a.py", "line_start": 2}


def test_a_lead_that_an_assistant_confirms_is_one_finding_in_either_order(shop):
    [reviewed] = shop.review(LEAD | {"evidence": "eval(x)"}).findings
    assert shop.scan({"src/a.py": CODE}).findings[0].id == reviewed.id
    assert shop.review(LEAD | {"title": "Code runs", "evidence": "eval(x)"}).new_findings == 0
    assert shop.open == 1


@pytest.mark.parametrize("planted", [{"evidence": "eval(x)", "severity": "info"}, {"evidence": ""}])
def test_what_an_assistant_had_dismissed_in_advance_absorbs_no_real_finding(shop, planted):
    shop.dismiss(*shop.review(LEAD | planted).findings)
    shop.scan({"src/a.py": CODE})
    assert not shop.gate().passed
