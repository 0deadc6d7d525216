"""Crible's own overhead: from the start of the command to its first request to a model.

Usage: python benchmarks/agent.py [TARGET]

TARGET is vetted offline, against your advisory store. The model is a loopback server that notes
the time and refuses. Each figure stands beside the bare import of that provider's client.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from measure import CRIBLE, Scorecard, measure

TARGET_SECONDS = 3
RUNS = 3
CLIENTS = {"google": "google", "anthropic": "anthropic", "openai-chat": "openai"}

arrivals: list[float] = []


class Refusal(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        arrivals.append(time.perf_counter())
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(401)

    def log_message(self, *arguments: object) -> None:
        pass


def overhead(arguments: list[str], env: dict[str, str]) -> tuple[float, float]:
    """The median wait for the first request, and the CPU time of a whole run."""
    starts: list[float] = []
    arrivals.clear()
    cost = measure(
        [*CRIBLE, *arguments],
        runs=RUNS,
        env=env,
        ok=(0, 1, 2),
        before=lambda: starts.append(time.perf_counter()),
    )
    waits = (arrival - start for start, arrival in zip(starts, arrivals, strict=True))
    return statistics.median(waits), cost.cpu_seconds


def main() -> int:
    target = sys.argv[1] if len(sys.argv) > 1 else "pypi:django@3.2.1"
    server = HTTPServer(("127.0.0.1", 0), Refusal)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    card = Scorecard()
    with tempfile.TemporaryDirectory() as folder:
        trace = os.path.join(folder, "trace.db")
        subprocess.run([*CRIBLE, "trace", "run", "-o", trace, "--", "ls", folder], check=True)
        commands = {
            "ask": ["ask", f"Can I use {target}?"],
            "trace chat": ["trace", "chat", trace, "-p", "What did it read?"],
        }
        for provider, module in CLIENTS.items():
            env = {
                "CRIBLE_OFFLINE": "1",
                "CRIBLE_MODEL": provider,
                "CRIBLE_MODEL_URL": f"http://127.0.0.1:{server.server_port}",
                "MCP_SERVERS_CONFIG": "{}",
            }
            bare = measure([sys.executable, "-c", f"import pydantic_ai.models.{module}"], runs=RUNS)
            card.note(f"{provider}: importing its client", bare)
            for name, arguments in commands.items():
                wait, cpu = overhead(arguments, env)
                label = f"{name}, {provider} ({cpu:.2f} CPU s, {cpu / bare.cpu_seconds:.2f} x that)"
                card.at_most(label, wait, TARGET_SECONDS, "s")
    return card.status


if __name__ == "__main__":
    sys.exit(main())
