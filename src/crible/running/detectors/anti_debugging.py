"""Looking for a debugger or a tracer, which lets a program behave well while it is watched."""

import re
from collections.abc import Iterator

from crible.model.finding import Finding
from crible.running.detectors.behaviour import Behaviour
from crible.running.facts import Facts
from crible.running.records import Access
from crible.running.replay.paths import joined

ANTI_DEBUGGING = Behaviour(
    "TRACE-013",
    "medium",
    "CWE-506",
    "Do not take this trace for all that it does: it may have seen the tracer and held back.",
)

QUICK_EXIT_CALLS = 30

_STATUS = re.compile(r"/proc/(?:self|thread-self|\d+)(?:/task/\d+)?/status$")
_SAYS_SO = re.compile(r"(?i)debugg|tracer|traced\b|being watched")
_DEBUGGERS = frozenset({"gdb", "lldb", "lldb-server", "strace", "ltrace", "rr", "dlv"})


def detect(facts: Facts) -> Iterator[Finding]:
    for id_, pid, name, arguments in facts.calls("ptrace", "prctl"):
        actor = facts.actor(pid, id_)
        if name == "ptrace" and actor not in _DEBUGGERS and _occupies(facts, pid, arguments):
            yield ANTI_DEBUGGING.finding(
                "Anti-debugging: tests for a tracer with ptrace",
                f"{actor} tried to trace itself, which fails only when it is already traced.",
                [id_],
            )
        elif re.match(r"PR_SET_DUMPABLE, (?:SUID_DUMP_DISABLE|0)\b", arguments):
            yield ANTI_DEBUGGING.finding(
                "Anti-debugging: shuts debuggers out",
                f"{actor} made itself undumpable. Programs that hold keys do so too.",
                [id_],
                severity="low",
                confidence="low",
            )
    for access in (a for a in facts.reads if not a.errno and _STATUS.match(a.path)):
        sign = _seeks_tracer(facts, access)
        # With an imported log, the program's code was never at hand to clear it.
        if sign or facts.meta["mode"] == "import":
            yield ANTI_DEBUGGING.finding(
                f"Anti-debugging: {'looks' if sign else 'may look'} for a tracer in its own status",
                f"{facts.actor(access.pid, access.id)} read {access.path}, whose TracerPid line "
                f"gives a debugger away{f', and {sign}' if sign else ''}.",
                [access.id],
                subject="status",
                severity=None if sign else "low",
                confidence="medium" if sign else "low",
            )


def _occupies(facts: Facts, pid: int, arguments: str) -> bool:
    """A process has one tracer at most, so tracing oneself or one's parent detects another."""
    request, _, rest = arguments.partition(", ")
    if request in ("PTRACE_ATTACH", "PTRACE_SEIZE"):
        return facts.meta["sandbox"] or rest.split(",")[0] in map(str, facts.lineage(pid))
    return request == "PTRACE_TRACEME"


def _seeks_tracer(facts: Facts, access: Access) -> str | None:
    """That file also holds memory use, which is what ordinary programs want from it."""
    naming = facts.host_facts("names-tracer")
    for pid in facts.lineage(access.pid)[:2]:
        if run := facts.running(pid, access.id):
            files = {run.program, *(joined(run.folder, word) for word in run.arguments)}
            if files & naming or any("TracerPid" in word for word in run.argv):
                return "its code names that line"
    said = (p for name in ("stdout", "stderr") for p in facts.written_to(name))
    if any(p.id > access.id and _SAYS_SO.search(p.text) and "Umask" not in p.text for p in said):
        return "it then spoke of a debugger"
    process = facts.process[access.pid]
    if process.exit_code and process.last_syscall_id - access.id < QUICK_EXIT_CALLS:
        return "it gave up at once"
    return None
