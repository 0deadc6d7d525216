"""After a run: which of the calls and variables that it left out could change its result."""

from collections.abc import Hashable

from crible.reading.flows.analysis.frames import Run
from crible.reading.flows.limits import MAX_IDLE_STEPS, MAX_TRACING_STEPS


def next_demands(run: Run) -> tuple[set[Hashable], int]:
    """What to look into next, and the steps that the starting point may take in all."""
    reached = [arrival for arrival in run.arrivals if arrival.mark]
    if run.unchecked or any(arrival.outcome == "flaw" for arrival in reached):
        # Any call may hold the guard, or the constant, that rules the flaw out.
        return run.demanded | run.callees | run.skipped.keys(), MAX_TRACING_STEPS
    at_stake = {
        arrival.mark.origin
        for arrival in reached
        if arrival.mark
        if arrival.outcome == "lead" or (arrival.path, arrival.site[2]) in run.focus.hints
    }
    guards = {function for function, given in run.skipped.items() if given & at_stake}
    if (
        at_stake
        or run.has_source
        or any(not one.mark for one in run.arrivals if one.outcome == "flaw")
    ):
        allowance = MAX_IDLE_STEPS * (2 if run.has_source else 1)
        return run.demanded | run.callees | guards, allowance
    return run.callees | {key for key in run.demanded if _may_give_source(run, key)}, MAX_IDLE_STEPS


def _may_give_source(run: Run, key: Hashable) -> bool:
    """Whether its file names a source, or it was given something like a request."""
    path = key[0] if isinstance(key, tuple) else ""
    return key in run.given_requests or bool(run.symbols.names_source(path))
