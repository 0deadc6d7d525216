"""What benchmarks/server.py runs on: its own PostgreSQL and replicas, all on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx2
from measure import CRIBLE

START_SECONDS = 90


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    """A new cluster with PostgreSQL's default settings, `fsync` included."""

    def __init__(self, folder):
        self.folder, port, password = folder, free_port(), secrets.token_hex()
        self.url = f"postgresql://crible:{password}@127.0.0.1:{port}/postgres"
        self._options = f"-h 127.0.0.1 -p {port} -k {folder}"
        folder.mkdir(mode=0o700)
        (folder / "password").write_text(password)
        if os.getuid() == 0:
            shutil.chown(folder, "nobody")
        login = ("--username", "crible", "--auth", "scram-sha-256", "--pwfile", folder / "password")
        self._run("initdb", *login, "--encoding", "UTF8", "--locale", "C.UTF-8")
        self.start()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", self._options)

    def crash(self):
        """With no checkpoint, so that the next start has to recover from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def _run(self, program, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        subprocess.run(
            [debian[-1] if debian else program, *arguments, "--pgdata", self.folder / "data"],
            user="nobody" if os.getuid() == 0 else None,  # PostgreSQL refuses to run as root.
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )


class Replica:
    def __init__(self, home, database_url):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        home.mkdir()
        self.log = home / "log"
        variables = {
            "CRIBLE_HOME": str(home),
            "CRIBLE_DATABASE_URL": database_url,
            "CRIBLE_OFFLINE": "1",
            "PYTHONDONTWRITEBYTECODE": "",
        }
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*CRIBLE, "serve", "--port", str(port)],
                env=os.environ | variables,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )

    def wait_until_ready(self):
        give_up = time.monotonic() + START_SECONDS
        while time.monotonic() < give_up:
            try:
                if httpx2.get(f"{self.url}/readyz", trust_env=False).is_success:
                    return
            except httpx2.TransportError:
                pass
            time.sleep(0.1)
        raise SystemExit(f"A replica is not ready:\n{self.log.read_text()[-2000:]}")

    def peak_mb(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def cpu_ms(self):
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def kill(self):
        self.process.kill()
        self.process.wait()
