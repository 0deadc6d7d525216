"""The search for flows, from sinks up to their callers, one level of callers a round.

Only code that names a sink is analysed at first. Where a parameter reaches the sink, the users of
that function are next. Each file's part in a round is a task of its own, which depends on nothing
but the project: so tasks can run in any process and any order, and be cached.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from crible.model.identity import digest
from crible.reading.flows.limits import MAX_CALLER_LEVELS
from crible.reading.flows.models import EVERYDAY, UNOWNED, Models
from crible.reading.flows.project import Project
from crible.reading.flows.reports import Report, Task, Way
from crible.reading.languages import is_test_path
from crible.workers import run_in_workers

if TYPE_CHECKING:
    from crible.reading.flows.files import Shelf

MIN_TASKS_A_WORKER = 12
MAX_NAMESAKE_FILES = 12
"""A word in more files than this is sought only in those that also name where it is defined."""


class Cache(Protocol):
    def get(self, key: str, /) -> bytes | None: ...
    def __setitem__(self, key: str, value: bytes, /) -> None: ...


@dataclass
class Search:
    project: Project
    read: Callable[[str], str | None]
    family: str
    models: Models
    rules_digest: str
    jobs: int
    cache: Cache | None
    hints: Mapping[str, Sequence[int]]
    _shelf: "Shelf | None" = None
    _followed: dict[tuple[str, str], Way] = field(default_factory=dict)

    def reports(self) -> Iterator[tuple[str, Report]]:
        tasks = self._first_tasks()
        for level in range(MAX_CALLER_LEVELS + 1):
            reports = self._perform_all(tasks, level)
            yield from reports.items()
            if not (tasks := self._next_tasks(reports)):
                return

    def _first_tasks(self) -> list[Task]:
        """A sink's word counts where its owner is named: in the file or, if rare, anywhere."""
        owners = {word: set().union(*uses.values()) for word, uses in self.models.triggers.items()}
        mentions = self.project.mentions(self.family, set(owners).union(*owners.values()))
        anywhere = set(UNOWNED).union(*mentions.values())
        tasks = []
        for path, present in mentions.items():
            here = present | UNOWNED
            words = [
                word
                for word in sorted(present & owners.keys())
                if owners[word] & (here if word in EVERYDAY else anywhere)
            ]
            if words:
                hints = self._hints_in([path])
                tasks.append(
                    Task(path, tuple((word, Way()) for word in words), hints, at_sinks=True)
                )
        return tasks

    def _next_tasks(self, reports: Mapping[str, Report]) -> list[Task]:
        wanted = self._newly_wanted(reports.values())
        homes = {path: self._names_of(path) for _, path in wanted}
        users: dict[str, set[str]] = {}
        words = {word for word, _ in wanted}.union(*homes.values())
        for path, present in self.project.mentions(self.family, words).items():
            for word in present:
                users.setdefault(word, set()).add(path)
        asked: dict[str, dict[str, Way]] = {}
        for (word, home), way in sorted(wanted.items()):
            paths = users.get(word, set())
            if len(paths) > MAX_NAMESAKE_FILES and word not in homes[home]:
                paths = paths & {home}.union(*(users.get(name, ()) for name in homes[home]))
            for path in paths:
                if is_test_path(home) or not is_test_path(path):
                    ways = asked.setdefault(path, {})
                    ways[word] = ways[word].joined(way) if word in ways else way
        return [
            Task(path, tuple(ways.items()), self._hints_in(_sink_files(ways.values())))
            for path, ways in sorted(asked.items())
        ]

    def _newly_wanted(self, reports: Iterable[Report]) -> dict[tuple[str, str], Way]:
        """What the reports want, less the summaries whose callers have been analysed before."""
        wanted: dict[tuple[str, str], Way] = {}
        for report in reports:
            for key, way in report.wanted.items():
                wanted[key] = wanted.get(key, Way()).joined(way)
        new = {}
        for key, way in wanted.items():
            known = self._followed.get(key)
            seen = dict(known.reaches if known else ())
            reaches = tuple(entry for entry in way.reaches if entry[0] not in seen)
            if known is None or reaches:
                new[key] = Way(way.toward, reaches)
                self._followed[key] = way.joined(known or Way())
        return new

    def _hints_in(self, paths: Iterable[str]) -> tuple[tuple[str, int], ...]:
        return tuple((path, n) for path in sorted(set(paths)) for n in self.hints.get(path, ()))

    def _names_of(self, path: str) -> set[str]:
        """The words by which other files refer to this one, or to what it implements."""
        facts = self.project.files[path]
        folder, _, name = path.rpartition("/")
        stem = name.partition(".")[0]
        module = folder.rpartition("/")[2] if stem in ("index", "__init__") else stem
        return {module.rpartition("-")[2], *facts.classes, *facts.bases}

    def _perform_all(self, tasks: list[Task], level: int) -> dict[str, Report]:
        reports = {task.path: self._recall(task, level) for task in tasks}
        missing = [task for task in tasks if reports[task.path] is None]
        jobs = min(self.jobs, len(missing) // MIN_TASKS_A_WORKER)
        for task, data in zip(missing, run_in_workers(self._perform, missing, jobs), strict=True):
            reports[task.path] = Report.from_bytes(data)
            if self.cache is not None:
                self.cache[f"flows/{level}/{task.path}"] = self._seal(task) + data
        return {path: report for path, report in reports.items() if report}

    def _seal(self, task: Task) -> bytes:
        return digest(self.rules_digest, repr(task)).encode()

    def _recall(self, task: Task, level: int) -> Report | None:
        data = self.cache.get(f"flows/{level}/{task.path}") if self.cache is not None else None
        if not data or not data.startswith(seal := self._seal(task)):
            return None
        report = Report.from_bytes(data[len(seal) :])
        holds = all(self.project.ask(question) == old for question, old in report.asked.items())
        return report if holds else None

    def _perform(self, task: Task) -> bytes:
        # The analysis is imported late: a scan whose every task is cached never needs it.
        from crible.reading.flows.files import Shelf
        from crible.reading.flows.tasks import perform

        self._shelf = self._shelf or Shelf(self.project, self.read)
        return perform(self._shelf, self.family, self.models, task).to_bytes()


def _sink_files(ways: Iterable[Way]) -> set[str]:
    return {reach[3] for way in ways for reach, _ in way.reaches}
