"""Credential files that are read by a program that does not own them, and what follows."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from crible.model.finding import Finding
from crible.running.detectors.behaviour import Behaviour, listed
from crible.running.facts import Facts
from crible.running.flows import Contact
from crible.running.homes import PathTable, knowledge
from crible.running.records import Access, base_name
from crible.running.replay.paths import joined

READ = Behaviour(
    "TRACE-010", "medium", "CWE-522", "Find out why it needs them. If it does not, replace them."
)
READ_AND_SENT = Behaviour(
    "TRACE-011",
    "critical",
    "CWE-201",
    "If this ran outside a sandbox, treat those credentials as stolen and replace them now.",
)

MIN_STORES_SEARCHED = 3
"""Looking for this many kinds of credentials is telling, even where none exists."""

_STORES = PathTable(knowledge("credentials")["stores"])
_SCRIPT_SUFFIX = re.compile(r"(?:\.(?:py|c?js)|[\d.]+)$")


class Taking(NamedTuple):
    access: Access
    path: str
    what: str


def detect(facts: Facts) -> Iterator[Finding]:
    takings = credentials_taken(facts)
    if not takings:
        return
    first = takings[0].access
    paths = list(dict.fromkeys(taking.path for taking in takings))
    short = listed([facts.homes.short(path) for path in paths])
    found = not first.errno
    did = (
        f"{facts.actor(first.pid, first.id)} {'read' if found else 'tried to read'} {listed(paths)}"
        f" ({listed(list(dict.fromkeys(taking.what for taking in takings)))})"
    )
    calls = [taking.access.id for taking in takings]
    contact, linked = _sending(facts, takings)
    if not contact:
        title = f"{'Reads' if found else 'Searches for'} credentials: {short}"
        yield READ.finding(title, f"{did}.", calls)
        return
    doubt = "" if linked else " No path for the data was seen between the two."
    yield READ_AND_SENT.finding(
        f"{'Reads' if found else 'Searches for'} credentials, then tries to send data out: {short}",
        f"{did}. After that, {facts.actor(contact.pid, contact.id)} tried to send to "
        f"{contact.peer}.{doubt}",
        [*calls[:3], contact.id, *calls[3:]],
        severity=None if linked and found else "high",
        confidence="high" if linked else "medium",
    )


def credentials_taken(facts: Facts) -> list[Taking]:
    """Those that were read or given another name. If none was, a wide search for them."""
    takings = []
    renamings = [a for a in facts.plantings if a.action in ("link", "rename") and a.source]
    for access in sorted([*facts.reads, *renamings], key=lambda access: access.id):
        names = (access.source,) if access.source else access.names
        for path in names:
            store = _STORES.kind_of([path], facts.homes)
            made_here = facts.made.get(path, access.id + 1) <= access.id
            if store and not made_here and not _is_owner(facts, access, store):
                takings.append(Taking(access, path, store["what"]))
                break
    if read := [taking for taking in takings if not taking.access.errno]:
        return read
    refused = [taking for taking in takings if taking.access.errno == "EACCES"]
    searched = len({taking.what for taking in takings}) >= MIN_STORES_SEARCHED
    return takings if searched else [t for t in refused if t.path != "/etc/shadow"]


def holds_credentials(facts: Facts, path: str) -> bool:
    return _STORES.kind_of([path], facts.homes) is not None


def _is_owner(facts: Facts, access: Access, store: Mapping[str, Any]) -> bool:
    run = facts.running(access.pid, access.id)
    program = run.program if run else facts.process[access.pid].program or ""
    if run and run.script and run.script.kind in ("file", "module"):
        is_file = run.script.kind == "file"
        program = joined(run.folder, run.script.text) if is_file else run.script.text
    name = _SCRIPT_SUFFIX.sub("", base_name(program))
    if name in store["owners"]:
        # A file of that name from this very run is no owner, nor is a tool told to upload it.
        return program not in facts.made and not (run and _is_handed(run.arguments, access, name))
    if "libraries" not in store or name in ("curl", "git"):
        return False
    loaded = facts.first_read(access.pid, store["libraries"])
    return loaded is not None and loaded < access.id


def _is_handed(arguments: tuple[str, ...], access: Access, name: str) -> bool:
    uploads = name in ("curl", "wget", "scp") and not {"--netrc-file", "-i"} & set(arguments)
    return uploads and any(word.endswith(base_name(access.path)) for word in arguments)


def _sending(facts: Facts, takings: list[Taking]) -> tuple[Contact | None, bool]:
    """The attempt to send that follows, and whether the data had a way to get there."""
    later = [contact for contact in facts.flows.contacts if contact.id > takings[0].access.id]
    later.sort(key=lambda contact: contact.peer.endswith(":53"))
    readers = {taking.access.pid: taking.access.id for taking in reversed(takings)}
    for pid, since in readers.items() if later else ():
        holders = facts.flows.downstream(pid, since)
        for contact in later:
            if contact.id > holders.get(contact.pid, contact.id):
                return contact, True
    return next(iter(later), None), False
