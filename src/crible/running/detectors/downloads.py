"""Code that is downloaded and run with no chance to look at it."""

from collections import Counter
from collections.abc import Iterator

from crible.model.finding import Finding
from crible.running.detectors.behaviour import Behaviour
from crible.running.facts import Facts
from crible.running.flows import Channel, Contact
from crible.running.records import Execution
from crible.running.replay.paths import joined
from crible.running.replay.processes import CUT_MARK

DOWNLOAD_RUN = Behaviour(
    "TRACE-007",
    "high",
    "CWE-494",
    "Download it to a file, check its signature or its hash, and read it before it runs.",
)

MIN_MATCHED_CHARS = 2
MAX_FILES_OF_A_DOWNLOADER = 5
"""A process that writes more is a package manager, which checks what it fetches."""


def detect(facts: Facts) -> Iterator[Finding]:
    if not facts.flows.contacts:
        return
    files_written = Counter(a.pid for a in facts.plantings if not a.path.startswith("/dev/"))
    for run in facts.executions:
        if contact := _piped(facts, run) or _inlined(facts, run):
            yield DOWNLOAD_RUN.finding(
                f"Download piped to a shell or interpreter ({run.name})",
                f"What {facts.actor(contact.pid, contact.id)} fetches from {contact.peer} goes "
                f"straight into {run.name}. Whoever controls that server or the way to it runs "
                "code here.",
                [contact.id, run.id],
            )
        elif (saved := _saved(facts, run)) and files_written[
            saved[1].pid
        ] <= MAX_FILES_OF_A_DOWNLOADER:
            path, contact = saved
            yield DOWNLOAD_RUN.finding(
                "Runs a file that it has just downloaded",
                f"{facts.actor(contact.pid, contact.id)} wrote {path} after reading from "
                f"{contact.peer}, and the file was then run.",
                [contact.id, run.id],
                severity="medium",
                confidence="medium",
            )


def _piped(facts: Facts, run: Execution) -> Contact | None:
    """`curl | sh`, also through filters, and `sh <(curl)`."""
    flows, script = facts.flows, run.script
    channels: list[Channel | None] = []
    if script and script.kind == "input":
        channels = [flows.channel(run.stdin)]
    elif (
        script and script.kind == "file" and script.text.startswith(("/dev/fd/", "/proc/self/fd/"))
    ):
        channels = [t.stream_id for t in facts.transfers if t.pid == run.pid and t.kind == "pipe"]
        channels += [flows.channel(e.stdout) for e in _started_beside(facts, run)]
    for channel in channels:
        if not isinstance(channel, int) or channel in flows.internet:
            continue
        for pid in flows.pipeline(channel, upstream=True):
            if (
                pid != run.pid
                and (contact := flows.first_contact.get(pid))
                and _passes_on(facts, pid, run)
            ):
                return contact
    return None


def _started_beside(facts: Facts, run: Execution) -> list[Execution]:
    """A process substitution is started by the shell that then runs the reader."""
    parent = facts.process[run.pid].parent
    near = {p.pid for p in (*facts.children.get(parent, ()), *facts.children.get(run.pid, ()))}
    return [e for e in facts.executions if e.pid in near and e.pid != run.pid]


def _passes_on(facts: Facts, pid: int, run: Execution) -> bool:
    """A parent that feeds its child may have been on the network for quite another reason."""
    if pid not in facts.lineage(run.pid) or run.stdin is None:
        return True
    fed = [p.data for p in facts.payloads(run.stdin, "write", 1) if p.pid == pid]
    heard = _heard(facts, pid)
    unreadable = any(b"\x17\x03\x03" in data or cut for data, cut in heard)
    return bool(fed and heard) and (unreadable or any(fed[0][:40] in data for data, _ in heard))


def _inlined(facts: Facts, run: Execution) -> Contact | None:
    """`sh -c "$(curl)"`, and a program that hands what it received to `system`."""
    script = run.script
    if not script or script.kind != "inline" or len(script.text) < MIN_MATCHED_CHARS:
        return None
    code, flows = script.text.removesuffix(CUT_MARK).strip().encode(), facts.flows
    for pid in facts.lineage(run.pid)[:2]:
        if pid in flows.first_contact and any(
            _is_body(code, *heard) for heard in _heard(facts, pid)
        ):
            return flows.first_contact[pid]
        for contact in flows.first_contact.values():
            if contact.id < run.id and facts.process[contact.pid].parent == pid:
                fetcher = facts.running(contact.pid, contact.id)
                output = facts.payloads(fetcher.stdout or 0, "write", 1) if fetcher else []
                if any(_is_body(code, p.data, p.cut) for p in output):
                    return contact
    return None


def _heard(facts: Facts, pid: int) -> list[tuple[bytes, bool]]:
    streams = {use.channel for use in facts.flows.received_by(pid) if isinstance(use.channel, int)}
    return [(p.data, p.cut) for stream in sorted(streams) for p in facts.payloads(stream, "read")]


def _is_body(code: bytes, data: bytes, cut: bool) -> bool:
    body = (data.partition(b"\r\n\r\n")[2] if data.startswith(b"HTTP/") else data).strip()
    return bool(body) and (body.startswith(code) or (cut and code.startswith(body)))


def _saved(facts: Facts, run: Execution) -> tuple[str, Contact] | None:
    flows, script = facts.flows, run.script
    sources: list[Channel | None] = [run.program]
    if script:
        sources.append(joined(run.folder, script.text) if script.kind == "file" else None)
        sources.append(flows.channel(run.stdin) if script.kind == "input" else None)
    for path in (source for source in sources if isinstance(source, str)):
        for write in flows.writers.get(path, ()):
            fetched = any(use.first_id < write.last_id for use in flows.received_by(write.pid))
            if fetched and write.first_id < run.id and write.pid in flows.first_contact:
                return path, flows.first_contact[write.pid]
    return None
