"""Unpacking a stranger's archive. Only plain files are ever made, and only inside the folder."""

import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import IO

from crible.errors import InvalidInput

MAX_ENTRIES = 100_000
MAX_BYTES = 2 * 1024**3
MAX_RATIO = 200
RATIO_FREE_BYTES = 32 * 1024**2
"""A small archive of repetitive text can honestly pass any ratio."""
MAX_HEADER_BYTES = 1024**2
MAX_PATH_DEPTH = 100
_CHUNK_BYTES = 1024**2

_DAMAGED = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,  # zipfile's word for a password, or for a compression that it lacks
)


@dataclass(slots=True)
class Unpacked:
    names: list[str] = field(default_factory=list)
    """Every file of the archive, written or not."""
    escapes: list[str] = field(default_factory=list)
    """Entries that would have landed outside the folder. None was written."""
    left_out: list[str] = field(default_factory=list)
    """Devices, pipes, and links to anything but a file of the archive."""


@dataclass(frozen=True, slots=True)
class _Entry:
    name: str
    size: int = 0
    content: IO[bytes] | None = None
    link: str | None = None
    """What a link points at, from the top of the archive."""
    executable: bool = False
    folder: bool = False


def unpack(archive: Path, folder: Path, wanted: Callable[[str], bool] | None = None) -> Unpacked:
    """Unpack a zip or a tar into the empty `folder`. A link to a file becomes a copy of it."""
    writer = _Writer(folder, archive)
    try:
        with archive.open("rb") as stream:
            # By the first bytes: zipfile would also accept a tar that merely ends with a zip.
            entries = _zip_entries if stream.read(2) == b"PK" else _tar_entries
            stream.seek(0)
            for entry in entries(stream):
                writer.add(entry, wanted)
        writer.copy_links()
    except _DAMAGED as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(":")
        if isinstance(error, tarfile.ReadError) and not writer.unpacked.names:
            cause = "it is not a zip or a tar archive"
        raise InvalidInput(f"{archive.name} cannot be unpacked: {cause}") from error
    return writer.unpacked


class _Writer:
    def __init__(self, folder: Path, archive: Path) -> None:
        self.unpacked = Unpacked()
        self._folder = folder
        self._archive = archive.name
        self._limit = min(MAX_BYTES, max(RATIO_FREE_BYTES, MAX_RATIO * archive.stat().st_size))
        self._bytes = 0
        self._entries = 0
        self._links: dict[str, str] = {}

    def add(self, entry: _Entry, wanted: Callable[[str], bool] | None) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise InvalidInput(f"{self._archive} has over {MAX_ENTRIES:,} entries")
        self._count(entry.size)
        name = _inside(entry.name)
        if name is None:
            self.unpacked.escapes.append(entry.name)
        elif entry.link is not None:
            self._links[name] = entry.link
        elif entry.content is not None:
            self.unpacked.names.append(name)
            if wanted is None or wanted(name):
                self._write(name, entry.content, entry.executable)
        elif not entry.folder:
            self.unpacked.left_out.append(name)

    def copy_links(self) -> None:
        for name, link in self._links.items():
            source = _inside(link)
            if source is None or source == name or not (self._folder / source).is_file():
                self.unpacked.left_out.append(name)
            elif (self._folder / name).is_dir():
                self.unpacked.escapes.append(name)
            else:
                self._count((self._folder / source).stat().st_size)
                self.unpacked.names.append(name)
                with (self._folder / source).open("rb") as content:
                    self._write(name, content, executable=False)
        # A file under a link is how an archive writes through it to somewhere else.
        for name in self.unpacked.names if self._links else []:
            folders = accumulate(name.split("/")[:-1], posixpath.join)
            if any(folder in self._links for folder in folders):
                self.unpacked.escapes.append(name)

    def _count(self, size: int) -> None:
        """Declared sizes can be relied on: neither library reads an entry past its own."""
        self._bytes += size
        if self._bytes > self._limit:
            raise InvalidInput(
                f"{self._archive} unpacks to over {self._limit // 1024**2:,} MB, "
                "the limit for an archive of its size"
            )

    def _write(self, name: str, content: IO[bytes], executable: bool) -> None:
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            while chunk := content.read(_CHUNK_BYTES):
                file.write(chunk)
        if executable:
            path.chmod(0o755)


def _inside(name: str) -> str | None:
    """The entry's path under the folder, or None if any system would put it elsewhere."""
    name = posixpath.normpath(name.replace("\\", "/"))
    if re.match(r"/|\.\.(?:/|$)", name) or re.search(r"(?:^|/)[A-Za-z]:", name):
        return None
    if name.count("/") > MAX_PATH_DEPTH:
        raise ValueError(f"a path is over {MAX_PATH_DEPTH} folders deep")
    return name


def _zip_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    # A link in a zip is written as a file that holds its target, which is what pip does too.
    with zipfile.ZipFile(stream) as archive:
        for info in archive.infolist():
            if info.is_dir():
                yield _Entry(info.filename, folder=True)
                continue
            executable = bool(info.external_attr >> 16 & stat.S_IXUSR)
            with archive.open(info) as content:
                yield _Entry(info.filename, info.file_size, content, executable=executable)


class _BoundedHeader(tarfile.TarInfo):
    """tarfile reads a long name or an extended header into memory, whatever size it claims."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if self.size < 0 or (not self.isreg() and self.size > MAX_HEADER_BYTES):
            raise ValueError("an entry's header has an impossible size")
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


def _tar_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    with tarfile.open(fileobj=stream, tarinfo=_BoundedHeader) as archive:
        for info in archive:
            if info.isreg():
                executable = bool(info.mode & stat.S_IXUSR)
                yield _Entry(info.name, info.size, archive.extractfile(info), None, executable)
            elif info.issym() or info.islnk():
                start = posixpath.dirname(info.name) if info.issym() else ""
                yield _Entry(info.name, link=posixpath.join(start, info.linkname))
            else:
                yield _Entry(info.name, folder=info.isdir())
