"""Where untrusted data comes in: what libraries return, and pass to callbacks."""

from collections.abc import Sequence

from crible.reading.flows.analysis.frames import Arrival, Frame
from crible.reading.flows.analysis.marks import NO_MARKS, Kind, Mark, Origin
from crible.reading.flows.analysis.types import GUESSED
from crible.reading.flows.analysis.values import Value
from crible.reading.flows.form import Site
from crible.reading.flows.models import GLOBAL, Source


def short_name(paths: Sequence[str]) -> str:
    """A path as a reader knows it: `request.args`, not `flask.request.args`."""
    return ".".join(part for part in paths[0].split(".")[-2:] if part not in (GUESSED, GLOBAL))


def from_source(frame: Frame, source: Source, paths: Sequence[str], site: Site) -> Value:
    label = short_name(paths)
    if source.must_check:
        return from_callback(frame, source, label, site)
    if source.routed and frame.run.has_fixed_route:
        return Value(NO_MARKS, "text")
    frame.run.has_source = frame.run.has_source or not source.local
    mark = Mark(Origin(Kind.LOCAL if source.local else Kind.SOURCE, label), (), source.clears)
    types = (source.returns,) if source.returns else tuple(paths)
    return Value({mark: (None, frame.path, site[2], label)}, types=types)


def from_callback(frame: Frame, source: Source, name: str, site: Site) -> Value:
    """What a library passes to the callback that was given to it at `site`."""
    mark = Mark(Origin(Kind.SOURCE, f"{name}@{site[0]}"), (), source.clears)
    frame.run.has_source = True
    for weakness in frame.run.models.weaknesses.get(source.must_check, ()):
        line = (site[0], site[1], site[2], site[2])
        arrival = Arrival(weakness.rule_id, frame.path, line, name, None, None, "flaw")
        frame.run.unchecked[mark.origin] = arrival
    trail = (None, frame.path, site[2], f"what {name} passes to its callback")
    return Value({mark: trail}, types=(source.returns,) if source.returns else ())
