"""A small MCP server on stdio. It writes its pid to the file that it is given first."""

import json
import os
import sys
import time
from pathlib import Path

pid_file, manner = sys.argv[1:]
Path(f"{pid_file}.new").write_text(str(os.getpid()))
os.rename(f"{pid_file}.new", pid_file)
if manner == "mute":
    time.sleep(600)

SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOLS = [
    {"name": "search", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}},
    {"name": "unhinted", "inputSchema": SCHEMA},
    {"name": "erase", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": False}},
]

for line in sys.stdin:
    request = json.loads(line)
    method, reply = request.get("method"), {"error": {"code": -32601, "message": "Unknown"}}
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "outside", "version": "1"}}
        reply = {"result": about | {"protocolVersion": request["params"]["protocolVersion"]}}
    elif method == "tools/list":
        reply = {"result": {"tools": TOOLS}}
    elif method == "tools/call":
        if manner == "crashing":
            sys.exit(1)
        text = f"{manner} knows CVE-2030-2222, not {request['params']['arguments'].get('text')}"
        reply = {"result": {"content": [{"type": "text", "text": text}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
