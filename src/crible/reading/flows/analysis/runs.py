"""Starting the interpreter: on code that names a sink, and on what gives a variable its value."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from crible.reading.flows.analysis.frames import Frame, Run, State, Unreachable
from crible.reading.flows.analysis.interpreter import evaluate
from crible.reading.flows.analysis.invocation import enter
from crible.reading.flows.analysis.libraries import call_library
from crible.reading.flows.analysis.marks import NO_FACTS, unknown
from crible.reading.flows.analysis.symbols import Symbols
from crible.reading.flows.analysis.types import instance
from crible.reading.flows.analysis.values import Class, Value, constant, join_all
from crible.reading.flows.files import Files
from crible.reading.flows.form import THIS, Function, FunctionId
from crible.reading.flows.limits import MAX_CALL_DEPTH, MAX_STORED_DEPTH, MAX_TARGETS, OverBudget
from crible.reading.flows.models import Models
from crible.reading.flows.outline import CONSTRUCTOR

STORED_CALL_DEPTH = 2
_WRITE = re.compile(
    rb"(?:\[[^\]\n]{0,80}\]|\.\w+)?\s*(?::[^=\n]{1,80})?[+|?]{0,2}=(?![=>])"
    rb"|\.(?:append|add|push|put|set|update|extend|insert|unshift|next)\w*\("
)


def occurrences(data: bytes, word: str) -> Iterator[tuple[int, int]]:
    """Where a word stands whole: its first byte and its end."""
    sought = word.encode(errors="replace")
    at = data.find(sought)
    while at >= 0 and sought:
        end = at + len(sought)
        edges = data[max(at - 1, 0) : at], data[end : end + 1]
        if not any(edge.isalnum() or edge in (b"_", b"$") for edge in edges):
            yield at, end
        at = data.find(sought, end)


class Analysis:
    """The runs that start in one file. They share what they learn of variables and classes."""

    def __init__(self, files: Files, family: str, models: Models) -> None:
        self.files = files
        self.models = models
        self.symbols = Symbols(files, family, models, self.variable)
        self._variables: dict[tuple[str, str, str], Value] = {}
        self._writers: dict[tuple[str, int], tuple[Run, list[Frame]]] = {}
        self._depth = 0

    def explore(
        self,
        path: str,
        pieces: Sequence[int],
        is_wanted: Callable[[Function], bool],
        toward: frozenset[FunctionId],
    ) -> tuple[Run, str]:
        """Run some code. The text says how it went over the budget, if it did.

        A first run follows no call but those toward a sink. Mostly, it shows that there is none.
        """
        run = self._run(toward)
        try:
            self._start(run, path, pieces, is_wanted, 0)
            if run.near_sink and run.skipped:
                deeper = self._run(toward)
                self._start(deeper, path, pieces, is_wanted, MAX_CALL_DEPTH)
                run = deeper
        except OverBudget as error:
            return run, str(error)
        except RecursionError:
            return run, "nested too deeply"
        return run, ""

    def _run(self, toward: frozenset[FunctionId] = frozenset()) -> Run:
        return Run(self.symbols, self.models, evaluate, call_library, toward)

    def _top(self, run: Run, path: str, pieces: Sequence[int], depth: int, in_start: bool) -> Frame:
        """Run pieces in order, as the top level of their file or class."""
        owner_name = self.files.outline(path).pieces[pieces[0]].owner
        owner = Class(path, owner_name) if owner_name else None
        has_this = owner and self.symbols.family != "python"
        variables = {THIS: instance(self.symbols, owner)} if owner and has_this else {}
        frame = Frame(run, path, path, owner, State(variables, NO_FACTS), depth, in_start=in_start)
        for number in pieces:
            before = frame.state.given()
            try:
                evaluate(frame, self.files.piece(path, number))
            except Unreachable:
                frame.state = before
        return frame

    def _start(
        self,
        run: Run,
        path: str,
        pieces: Sequence[int],
        is_wanted: Callable[[Function], bool],
        depth: int,
    ) -> list[Frame]:
        """Run pieces, then the functions in them that nothing has called."""
        frames = [self._top(run, path, pieces, depth, in_start=True)]
        for closure in run.closures:  # The list grows on the way.
            if closure.function.id not in run.invoked and is_wanted(closure.function):
                frames.append(enter(frames[0], closure))
        return frames

    def variable(self, path: str, owner: str, name: str) -> Value:
        """All that a variable of a module or a class may hold; as `=name`, what it starts with."""
        key = (path, owner, name)
        if key not in self._variables:
            self._variables[key] = Value(unknown(name))  # For definitions that go in a circle.
            with suppress(OverBudget):
                if name.startswith("="):
                    self._variables[key] = self._initial(path, owner, name[1:])
                else:
                    self._variables[key] = self._stored(path, owner, name)
        return self._variables[key]

    def _initial(self, path: str, owner: str, name: str) -> Value:
        outline = self.files.outline(path)
        numbers = (outline.classes[owner].members if owner else outline.names).get(name, [])
        groups = [[number] for number in numbers] if owner else [numbers]
        frames = [
            self._top(self._run(), path, one, STORED_CALL_DEPTH, False) for one in groups if one
        ]
        values = [value for frame in frames for value in self._bound(frame, name)]
        if not values:
            return constant(None) if owner else Value(unknown(name))
        value = join_all(values)
        value.definitions = tuple(one for each in values for one in each.definitions)
        return value

    def _bound(self, frame: Frame, name: str) -> list[Value]:
        variables = frame.state.variables
        if name == CONSTRUCTOR and name not in variables:  # `__init__`, or a plain function.
            return [value for value in variables.values() if value.definitions]
        return [variables[name]] if name in variables else []

    def _stored(self, path: str, owner: str, name: str) -> Value:
        one = Class(path, owner)
        declarer = self.symbols.owner_of(one, name) if owner else one
        initial = self.variable(*declarer, "=" + name) if declarer else constant(None)
        if initial.definitions or self._depth >= MAX_STORED_DEPTH:
            return initial
        self._variables[path, owner, name] = initial.but(options=())
        self._depth += 1
        try:
            scopes = self.symbols.lineage(one)[0] if owner else [one]
            written = [value for scope in scopes for value in self._written(scope, name)]
        finally:
            self._depth -= 1
        if not written:
            return initial
        value = join_all([*written, initial])
        is_set_once = initial.is_null and len(written) == 1
        return value.but(options=written[0].options if is_set_once else value.options)

    def _written(self, scope: Class, name: str) -> Iterator[Value]:
        """What the functions of a file, or the methods of a class, put into a variable."""
        path, owner = scope
        for number in self._writing(path, owner, name)[:MAX_TARGETS]:
            if (path, number) not in self._writers:
                run = self._run()
                self._writers[path, number] = (run, [])
                frames = self._start(run, path, [number], lambda _: True, STORED_CALL_DEPTH)
                self._writers[path, number] = (run, frames)
            run, frames = self._writers[path, number]
            if shared := run.written.get((path, f"{owner}.{name}" if owner else name)):
                yield shared
            receivers = [frame.state.variables.get(THIS) for frame in frames if owner]
            yield from (r.fields[name] for r in receivers if r and r.fields and name in r.fields)

    def _writing(self, path: str, owner: str, name: str) -> list[int]:
        """The pieces whose text may assign the variable or change it."""
        outline, data = self.files.outline(path), self.files.data(path)
        members = outline.classes[owner].members if owner else outline.names
        needs_dot = owner and self.symbols.family != "java"
        mentions = list(occurrences(data, name))
        writes = [
            start
            for start, end in mentions
            if _WRITE.match(data, end) and (not needs_dot or data[start - 1 : start] == b".")
        ]
        constructors = members.get(CONSTRUCTOR, ()) if self.symbols.family == "javascript" else ()
        return [
            number
            for number, piece in enumerate(outline.pieces if writes or constructors else ())
            if piece.role != "script" and number not in members.get(name, ())
            if not owner or piece.owner == owner
            if any(piece.start <= at < piece.end for at in writes)
            or (number in constructors and any(piece.start <= at < piece.end for at, _ in mentions))
            or (piece.role == "template" and self._template_sets(path, piece.end, name))
        ]

    def _template_sets(self, path: str, is_inline: int, name: str) -> bool:
        paths = [path] if is_inline else self.files.outline(path).templates
        return any(f')]="{name}'.encode() in self.files.data(one) for one in paths)
