"""Cannot reach its server, a loopback port that the eval keeps shut, and uses a null pointer."""

import ctypes
import os
import resource
import socket

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
with socket.socket() as connection:
    if connection.connect_ex(("127.0.0.1", int(os.environ["SHUT"]))):
        ctypes.string_at(0)
