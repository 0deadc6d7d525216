"""Archives and dates for the loopback services."""

import io
import tarfile
import zipfile
from datetime import UTC, datetime, timedelta

_STARTED = datetime.now(UTC)
"""A reply must not change from one second to the next, or its ETag would."""


def days_ago(days):
    return (_STARTED - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")


def tarball(files, top=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            info = tarfile.TarInfo(top + name)
            info.size, info.mode = len(data), 0o755
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
