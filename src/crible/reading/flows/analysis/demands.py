"""After a run: which of the calls and variables that it left out could change its result."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from crible.reading.flows.analysis.frames import Arrival, Run
from crible.reading.flows.analysis.marks import Kind
from crible.reading.flows.analysis.values import Class
from crible.reading.flows.facts import words_of
from crible.reading.flows.limits import MAX_IDLE_STEPS, MAX_TRACING_STEPS, SMALL_FUNCTION_BYTES
from crible.reading.flows.models import EVERYDAY


def is_at_stake(run: Run) -> bool:
    """Whether the run has seen something to report, or something that decides about a hint."""
    return bool(run.unchecked or any(_matters(run, arrival) for arrival in run.arrivals))


def _matters(run: Run, arrival: Arrival) -> bool:
    if run.focus.is_provisional and arrival.mark and arrival.mark.origin.kind == Kind.PARAMETER:
        return False
    is_hinted = arrival.outcome == "open" and (arrival.path, arrival.site[2]) in run.focus.hints
    return is_hinted or arrival.outcome in ("flaw", "lead")


def next_demands(run: Run) -> tuple[set[Hashable], int]:
    """What to look into next, and the steps that the starting point may take in all."""
    if run.unchecked or any(one.mark and one.outcome == "flaw" for one in run.arrivals):
        # Any call may hold the guard, or the constant, that rules the flaw out.
        return run.demanded | run.callees | run.skipped.keys(), MAX_TRACING_STEPS
    if run.has_source or is_at_stake(run):
        origins = {one.mark.origin for one in run.arrivals if one.mark and _matters(run, one)}
        guards = {function for function, given in run.skipped.items() if given & origins}
        return run.demanded | run.callees | guards, MAX_IDLE_STEPS * (3 if run.has_source else 1)
    sources = {key for key in run.demanded if _may_give_source(run, key)}
    return run.callees | sources, MAX_IDLE_STEPS // (3 if run.focus.toward else 1)


def _may_give_source(run: Run, key: Any) -> bool:
    """Whether it was given something like a request, or its text names one.

    A small function may only pass on what another one reads, so for it the whole file counts.
    """
    if key in run.given_requests:
        return True
    files, path = run.symbols.files, key[0]
    text = files.data(path)
    if isinstance(key[1], str) and key[1]:  # A field, which any ancestor may set.
        ancestors = run.symbols.lineage(Class(path, key[1]))[0]
        text = b" ".join(files.data(home) for home in dict.fromkeys(one.path for one in ancestors))
    if isinstance(key[1], int) and (number := files.outline(path).piece_at(key[1])) is not None:
        start, end = files.outline(path).pieces[number][:2]
        text = text[start:end] if end - start > SMALL_FUNCTION_BYTES else text
    return _has_any(text, frozenset(run.models.source_owners))


@lru_cache(256)
def _has_any(text: bytes, words: frozenset[str]) -> bool:
    return not {word.encode() for word in words - EVERYDAY}.isdisjoint(words_of(text))
