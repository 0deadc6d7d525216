"""Makes a trace database from logs that already exist."""

from collections.abc import Sequence
from pathlib import Path

from crible.errors import InvalidInput
from crible.model.progress import Progress, unwatched
from crible.model.tracing import Outcome
from crible.running.indexing import indexing
from crible.running.origin import Origin
from crible.running.store import NewTrace
from crible.running.strace.logs import Logs


def import_logs(
    paths: Sequence[Path],
    database: Path,
    *,
    overwrite: bool = False,
    progress: Progress = unwatched,
) -> Outcome:
    logs = Logs(paths, progress)
    if database.exists() and any(file.exists() and file.samefile(database) for file in logs.files):
        raise InvalidInput(f"{database} is one of the logs", "Name another database with -o.")
    trace = NewTrace(database, overwrite)
    try:
        with indexing(trace, Origin(mode="import")) as indexer:
            indexer.index(logs.events())
            if not indexer.calls:
                raise InvalidInput(
                    f"No system call was found in {', '.join(map(str, paths))}",
                    "Give the output of strace, such as from: strace -f -ttt -yy -o LOG COMMAND",
                )
            indexer.finish(logs.first_pid)
    except BaseException:
        trace.discard()
        raise
    trace.keep()
    return Outcome(database=database, calls=indexer.calls, unparsed=indexer.unparsed)
