"""What the server says of itself, and every tool that it has. A new module adds one line."""

from importlib.resources import files

from crible.mcp_server import (
    agent_tool,
    guidance_tools,
    project_tools,
    report_tools,
    save_tool,
    scan_tools,
    trace_tools,
    vet_tools,
)
from crible.mcp_server.tool import Tool
from crible.version import __version__

SERVER_INFO = {"name": "crible", "title": "Crible", "version": __version__}
INSTRUCTIONS = files("crible.guidance").joinpath("prompts/instructions.md").read_text("utf-8")

TOOLS: tuple[Tool, ...] = (
    *guidance_tools.TOOLS,
    *scan_tools.TOOLS,
    *save_tool.TOOLS,
    *report_tools.TOOLS,
    *project_tools.TOOLS,
    *vet_tools.TOOLS,
    *trace_tools.TOOLS,
    *agent_tool.TOOLS,
)
