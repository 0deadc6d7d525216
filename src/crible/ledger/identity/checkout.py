"""The reviewed files, where the server can see them: they tell a move from a copy."""

from collections.abc import Callable

from crible.model.identity import squeezed


class Checkout:
    """`read` gives a file's masked text, and `lacks` whether it is surely not there."""

    def __init__(self, read: Callable[[str], str | None], lacks: Callable[[str], bool]) -> None:
        self._read = read
        self.lacks = lacks
        self._code: dict[str, str] = {}

    def copies(self, path: str, code: str) -> int:
        """How often the file holds this squeezed code."""
        if not path or not code:
            return 0
        if path not in self._code:
            self._code[path] = squeezed(self._read(path) or "")
        return self._code[path].count(code)
