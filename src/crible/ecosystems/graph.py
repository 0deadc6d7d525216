"""Follows a lockfile's edges, to say what is direct, what pulls in the rest, and what is dev."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from crible.ecosystems.manifest import Entry, Root

MAX_VIA = 5


def trace_roots(entries: Sequence[Entry], roots: Iterable[Root]) -> None:
    """Set `direct`, `via` and, where the file did not state it, `dev`."""
    by_key: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for key in entry.keys:
            by_key[key].append(entry)
    pullers: dict[str, list[str]] = defaultdict(list)
    direct = set()
    # Production roots go first, so the first visit to an entry settles `dev`.
    for root in sorted(set(roots), key=lambda root: (root.dev, root.key)):
        if root.key not in by_key:
            continue
        direct.update(by_key[root.key])
        name = by_key[root.key][0].name
        waiting = [root.key]
        while waiting:
            key = waiting.pop()
            # Whatever is below a full key is full too, which keeps the walk linear.
            if name in pullers[key] or len(pullers[key]) >= MAX_VIA:
                continue
            pullers[key].append(name)
            for entry in by_key.get(key, ()):
                if entry.dev is None:
                    entry.dev = root.dev
                waiting += entry.needs
    for entry in entries:
        names = {name for key in entry.keys for name in pullers.get(key, ())}
        entry.direct = entry in direct if names else entry.direct
        entry.via = () if entry.direct else tuple(sorted(names)[:MAX_VIA])
