"""OSV records and exports for tests."""

import io
import json
import zipfile

CRITICAL = [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}]
MEDIUM = [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"}]


def record(id, ecosystem, name, introduced="0", fixed=None, *, events=None, versions=(), **fields):
    if events is None:
        events = [{"introduced": introduced}] + ([{"fixed": fixed}] if fixed else [])
    affected = {
        "package": {"ecosystem": ecosystem, "name": name},
        "ranges": [{"type": "ECOSYSTEM", "events": events}] if events else [],
        "versions": list(versions),
    }
    return {
        "id": id,
        "modified": "2025-01-01T00:00:00Z",
        "summary": f"A flaw in {name}",
        "affected": [affected],
    } | fields


def export(*records):
    """The bytes of an `all.zip`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for one in records:
            archive.writestr(f"{one['id']}.json", json.dumps(one))
    return buffer.getvalue()
