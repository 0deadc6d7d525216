"""A team's documents."""

CHECKLIST_MD = """\
---
schema: 1
domain: company
---
# Acme

## ACME-CL-01 Refunds need a second person
- Look for: Calls to `refund`.
- Verify: The approver is not the requester.
- CWE: CWE-862
"""

CHECKLIST_TOML = """\
schema = 1
domain = "company"
title = "Acme"

[[item]]
id = "ACME-CL-01"
title = "Refunds need a second person"
look_for = "Calls to `refund`."
verify = "The approver is not the requester."
cwe = "CWE-862"
"""

STANDARD_MD = """\
---
slug: logging
technologies: [structlog]
files: ["*.py"]
---
# Logging

Log events, not sentences.
"""

RULES = """\
schema = 1
languages = ["python"]

[[rule]]
id = "ACME-001"
title = "The old billing client"
severity = "high"
confidence = "high"
cwe = "CWE-477"
owasp = "A06:2021 Vulnerable and Outdated Components"
recommendation = "Use billing.Client."
hit = ["legacy_charge(1)"]
miss = ["charge(1)"]
regex = { pattern = 'legacy_charge\\(' }
"""
