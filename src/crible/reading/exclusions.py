"""Patterns that keep paths out of a scan: `.gitignore` files and the `exclude` setting."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

MAX_PATTERNS = 5_000


class Patterns:
    """Lines in `.gitignore` syntax, which speak of the paths below one folder.

    Paths are relative to the top of the repository, and a folder's ends with `/`.
    """

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._folder = folder
        self._lines = [line for line in lines if line.strip() and not line.startswith("#")]
        self._spec: Any = None

    def hides(self, path: str) -> bool | None:
        """False where a `!` line brings the path back, and None where no line speaks of it."""
        if not self._lines or not path.startswith(self._folder) or path == self._folder:
            return None
        if self._spec is None:
            self._spec = _compile(self._lines[:MAX_PATTERNS])
        relative = path[len(self._folder) :].encode(errors="replace").decode()
        hidden: bool | None = self._spec.check_file(relative).include
        return hidden

    def sparing(self, folders: Iterable[str]) -> "Patterns":
        """Without the lines that hide one of `folders`, which the user has asked for by name."""
        hidden = [folder for folder in folders if self.hides(folder)]
        if not hidden:
            return self
        alone = {line: Patterns(self._folder, [line]) for line in self._lines}
        return Patterns(
            self._folder, (line for line in alone if not any(map(alone[line].hides, hidden)))
        )


def hidden_by(stack: Iterable[Patterns], path: str) -> bool:
    """`stack` has the deepest `.gitignore` first, since that one decides."""
    return next((said for patterns in stack if (said := patterns.hides(path)) is not None), False)


def _compile(lines: list[str]) -> Any:
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    patterns = []
    for line in lines:
        with suppress(ValueError):  # Git too passes over a line that it cannot read.
            patterns.append(GitIgnoreSpecPattern(line))
    # With `re`, a line such as `*a*a*a*a*a*b` could backtrack for hours.
    return GitIgnoreSpec(patterns, backend="re2")
