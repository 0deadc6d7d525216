"""What a line of a log can say."""

from collections.abc import Sequence
from dataclasses import dataclass

UNKNOWN_PID = 0
"""Stands for the first process in a log whose lines do not name it."""

FORKS = frozenset({"clone", "clone3", "fork", "vfork"})
EXECS = frozenset({"execve", "execveat"})


@dataclass(slots=True)
class Call:
    pid: int
    time: float | None
    name: str
    text: str
    """The arguments, as strace wrote them."""
    result: int | None = None
    errno: str | None = None
    note: str | None = None
    """What `-y` says of a returned descriptor, without the angle brackets."""
    duration: float | None = None
    id: int = 0
    """This and `args` are set when the call is stored."""
    args: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Forking:
    """A fork has begun. Its child may speak before the call returns."""

    pid: int
    time: float | None


@dataclass(frozen=True, slots=True)
class Signal:
    pid: int
    time: float | None
    name: str
    text: str


@dataclass(frozen=True, slots=True)
class Exit:
    pid: int
    time: float | None
    code: int | None
    signal: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Unparsed:
    pid: int
    time: float | None
    source: str
    line: int
    text: str


Event = Call | Forking | Signal | Exit | Unparsed
