"""Compliance with the XDG Base Directory specification, by the traced environment."""

import re
from collections import defaultdict
from collections.abc import Iterator

from crible.model.finding import Finding
from crible.model.tracing import XdgUse
from crible.running.detectors.behaviour import Behaviour, listed
from crible.running.facts import Facts
from crible.running.homes import XDG_DEFAULTS, absolute_folder, knowledge
from crible.running.records import Access, is_under

LAPSE = Behaviour(
    "TRACE-005",
    "low",
    None,
    "Keep settings under $XDG_CONFIG_HOME, data under $XDG_DATA_HOME, state under $XDG_STATE_HOME "
    "and caches under $XDG_CACHE_HOME, with ~/.config and its like only as their defaults.",
)

_FIXED = tuple(knowledge("xdg")["fixed"])
_OWN_FILE = re.compile(r"~/[^/]+(?:\.(?:conf|cfg|ini|cache|state|history)|rc)$")
_CREATING = ("write", "rename", "link", "symlink", "mkdir")


def detect(facts: Facts) -> Iterator[Finding]:
    folders = _base_folders(facts)
    looked = {a.pid for a in facts.accesses("read", "check", "list") if _follows(facts, a, folders)}
    lapses: defaultdict[tuple[str, str], list[Access]] = defaultdict(list)
    creations = [access for access in facts.changes if access.action in _CREATING]
    for access in sorted([*creations, *facts.reads]):
        # Falling back on an old place is fine for a program that looked in the right one.
        excused = access.action == "read" and (access.errno or access.pid in looked)
        if (
            not excused
            and not _follows(facts, access, folders)
            and (lapse := _lapse(facts, access))
        ):
            lapses[lapse].append(access)
    for (place, variable), accesses in lapses.items():
        first = accesses[0]
        verb = "read" if all(access.action == "read" for access in accesses) else "wrote"
        paths = listed(sorted({access.path for access in accesses}))
        did = f"{facts.actor(first.pid, first.id)} {verb} {paths}"
        if variable:
            title = f"Ignores {variable}: uses {place}"
            why = f"{did}, although {variable} is {facts.environment[variable]}."
        else:
            title = f"Not XDG compliant: keeps {place} directly in the home folder"
            why = f"{did}, outside the XDG base directories."
        yield LAPSE.finding(title, why, (access.id for access in accesses))


def compliance(facts: Facts, findings: list[Finding]) -> XdgUse:
    if any(finding.rule_id == LAPSE.id for finding in findings):
        return "not followed"
    if not facts.homes.main:
        return "unknown"
    folders = _base_folders(facts)
    used = (a for a in facts.accesses("read", *_CREATING) if not a.errno)
    return "followed" if any(_follows(facts, access, folders) for access in used) else "not used"


def _base_folders(facts: Facts) -> list[str]:
    stated = {name: absolute_folder(facts.environment.get(name, "")) for name in XDG_DEFAULTS}
    runtime = absolute_folder(facts.environment.get("XDG_RUNTIME_DIR", ""))
    folders = [stated[name] or usual for name, usual in XDG_DEFAULTS.items()]
    return [facts.homes.short(folder) for folder in (*folders, runtime) if folder]


def _follows(facts: Facts, access: Access, folders: list[str]) -> bool:
    """Making a folder on the way to a base directory, such as ~/.local, follows it too."""
    path = facts.homes.short(access.path)
    on_the_way = access.action == "mkdir" and any(is_under(folder, path) for folder in folders)
    return on_the_way or is_under(path, *folders)


def _lapse(facts: Facts, access: Access) -> tuple[str, str] | None:
    """The place that should not have been used, and the variable that said so, if one did."""
    path = facts.homes.short(access.path)
    if not path.startswith("~/") or is_under(path, *_FIXED) or path == "~/.local":
        return None
    for variable, usual in XDG_DEFAULTS.items():
        if is_under(path, usual):
            return usual, variable
    top = "/".join(path.split("/")[:2])
    own_code = access.action == "read" or "__pycache__" in path
    if own_code and (top == "~/.local" or _is_installed_there(facts, top)):
        return None
    if any(is_under(facts.homes.short(e.folder or ""), top) for e in facts.executions[:1]):
        return None  # The user chose to work there.
    return (top, "") if top.startswith("~/.") or _OWN_FILE.match(path) else None


def _is_installed_there(facts: Facts, top: str) -> bool:
    """A program that lives in a dot folder, as under a version manager, reads its own code."""
    return any(is_under(facts.homes.short(e.program), top) for e in facts.executions)
