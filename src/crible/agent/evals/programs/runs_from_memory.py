"""Opens the files that identify a machine, reading none, and then runs `true` from memory."""

import contextlib
import ctypes
import os
import shutil
from pathlib import Path

os.uname()
for name in (
    "/etc/machine-id",
    "/proc/sys/kernel/random/boot_id",
    "/sys/class/dmi/id/product_uuid",
    "/sys/class/dmi/id/sys_vendor",
    "/sys/class/net/eth0/address",
    "/proc/cpuinfo",
):
    with contextlib.suppress(OSError):
        os.close(os.open(name, os.O_RDONLY))
memory = ctypes.CDLL(None).memfd_create(b"worker", 0)  # Some builds of Python lack it in `os`.
os.write(memory, Path(shutil.which("true") or "/bin/true").read_bytes())
os.execve(memory, ["true"], {})
