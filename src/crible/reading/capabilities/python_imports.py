"""Which of a package's own files a Python import runs, and what it gives."""

import posixpath

from crible.reading.capabilities.journal import Spot
from crible.reading.capabilities.reader import Reader
from crible.reading.capabilities.values import UNKNOWN, Namespace, Value, api, either
from crible.reading.capabilities.walk import Walk


def imported(reader: Reader, name: str, spot: Spot) -> Value:
    walk, relative = reader.walk, name.lstrip(".")
    parts = relative.split(".") if relative else []
    if level := len(name) - len(relative):
        folder = posixpath.normpath(posixpath.join(reader.path, *[".."] * level))
        return _descend(walk, "" if folder == "." else f"{folder}/", parts)
    beside = [posixpath.dirname(reader.path) + "/"] if reader.main else []
    for root in [*beside, *walk.roots] if parts else []:
        if any(_file_of(walk, root + "/".join(parts[:n])) for n in {1, len(parts)}):
            own = _descend(walk, root.lstrip("/"), parts)
            # A file named after a library may or may not be the one that Python finds.
            return either([own, api(name)]) if len(parts) == 1 else own
    return reader.library(name, spot)


def _descend(walk: Walk, folder: str, parts: list[str]) -> Value:
    """Importing `a.b` runs `a` first, and leaves `b` in it."""
    if not walk.follow:
        return UNKNOWN
    module = _module(walk, folder.rstrip("/")) if not parts else UNKNOWN
    for part in parts:
        parent = _module(walk, folder.rstrip("/")) if folder not in walk.roots else UNKNOWN
        module = _module(walk, folder + part)
        for package in parent.objects:
            package.bind(part, module)
        folder += f"{part}/"
    return module


def _module(walk: Walk, stem: str) -> Value:
    if path := _file_of(walk, stem):
        return walk.module(path, "python")
    return walk.packages.setdefault(stem, Namespace()).value


def _file_of(walk: Walk, stem: str) -> str | None:
    paths = (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py".lstrip("/"))
    return next((path for path in paths if path in walk.files), None)
