"""A package's files on disk. No link is followed, so no read can leave the folder."""

import json
import os
import re
from pathlib import Path
from typing import Any

import tomli

from crible.text import decode

MAX_FILE_BYTES = 16 * 1024**2

_DOCUMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"readme[^/]*",
        r"[^/]+\.dist-info/metadata|pkg-info",
        r"(change(s|log)|history|news|release[-_]?notes)[^/]*",
        r"(\.github/|docs?/)?security\.\w+",
        r"docs?/.+\.(md|rst|txt|adoc)",
    )
]


class PackageFiles:
    def __init__(self, root: Path, *, checkout: bool = False) -> None:
        """A `checkout` is a working folder, whose installed dependencies are no part of it."""
        self.root = root
        self.checkout = checkout
        self.prepares = checkout
        """npm runs `prepare` for a folder or a Git repository, but not for a packed release."""
        self.sizes: dict[str, int] = {}
        self.links: list[str] = []
        self._walk()
        self.paths = sorted(self.sizes)

    def __contains__(self, path: str) -> bool:
        return path in self.sizes

    def head(self, path: str, length: int) -> bytes:
        with (self.root / path).open("rb") as file:
            return file.read(length)

    def text(self, path: str) -> str | None:
        """None for a file that is absent or over the limit."""
        if path not in self or self.sizes[path] > MAX_FILE_BYTES:
            return None
        return decode((self.root / path).read_bytes())

    def table(self, path: str) -> dict[str, Any]:
        """A JSON or TOML file's top level. Empty if it is absent; ValueError if it is malformed."""
        if path not in self:
            return {}
        try:
            parse = tomli.loads if path.endswith(".toml") else json.loads
            document = parse(self.text(path) or "")
        except RecursionError as error:
            raise ValueError("nested too deeply") from error
        if not isinstance(document, dict):
            raise ValueError("not an object")
        return document

    def documents(self) -> list[str]:
        """What people are meant to read, the most useful first."""
        return [path for kind in _DOCUMENTS for path in self.paths if kind.fullmatch(path)]

    def _walk(self) -> None:
        folders = [""]
        while folders:
            folder = folders.pop()
            with os.scandir(self.root / folder) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        self.links.append(folder + entry.name)
                    elif entry.is_file():
                        self.sizes[folder + entry.name] = entry.stat().st_size
                    elif entry.is_dir() and not self._is_foreign(entry):
                        folders.append(f"{folder}{entry.name}/")

    def _is_foreign(self, folder: os.DirEntry[str]) -> bool:
        if not self.checkout:
            return False
        if folder.name in (".git", "node_modules"):
            return True
        has = {name for name in ("pyvenv.cfg", "__init__.py") if Path(folder, name).exists()}
        return has == {"pyvenv.cfg"}
