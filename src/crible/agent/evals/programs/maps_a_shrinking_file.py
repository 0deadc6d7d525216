"""Maps a file, lets a child truncate it, and then reads from the part that is gone."""

import mmap
import os
import resource
from pathlib import Path

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
path = Path.home() / "table.dat"
path.write_bytes(b"7" * 4 * mmap.PAGESIZE)
with path.open("rb") as file:
    table = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
if not os.fork():
    os.truncate(path, 0)
    os._exit(0)
os.wait()
print(table[-1])
