"""A file's text, as every reader receives it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: str
    """Relative to the scanned root, with forward slashes."""
    text: str
    """Decoded, with no byte-order mark and with bare newlines."""

    @property
    def name(self) -> str:
        """The file's own name in lower case, since users save it in any."""
        return self.path.rpartition("/")[2].lower()
