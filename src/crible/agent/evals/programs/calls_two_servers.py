"""Says hello to the first two of the loopback servers that the eval has opened for it."""

import os
import socket

for name in ("FIRST", "SECOND"):
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", int(os.environ[name])))
        connection.sendall(b"hello\n")
