"""Regular expressions that rules bring. RE2 runs them, so none can backtrack."""

from collections.abc import Iterator

import re2

from crible.errors import InvalidInput


class Expression:
    def __init__(self, pattern: object, key: str) -> None:
        if not isinstance(pattern, str) or not pattern:
            raise InvalidInput(f"`{key}` must be a regular expression, as text")
        options = re2.Options()
        options.log_errors = False
        try:
            self._compiled = re2.compile(b"(?m)" + pattern.encode(), options)
        except re2.error as error:
            cause = error.args[0]
            reason = cause.decode(errors="replace") if isinstance(cause, bytes) else cause
            raise InvalidInput(
                f"`{key}` is not a valid expression: {reason.replace('(?m)', '', 1)}",
                "The syntax is RE2's, which has no look-around and no back-references.",
            ) from error

    def found_in(self, text: str) -> bool:
        return self._compiled.search(text.encode(errors="replace")) is not None

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        return (found.span() for found in self._compiled.finditer(data))
